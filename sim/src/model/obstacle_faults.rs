//! The faults that place obstacles.

use super::environment::Environment;
use super::faults::FaultInjector;
use super::navigator::Navigator;
use super::world_grid::{flag, WorldGrid};
use crate::world::grid_mask::CellRect;
use crate::world::random::sample_uniform;
use crate::{Fault, Obstacle};
use frontier_explorer::Point;

const FLOOR_PER_OBSTACLE_M2: f64 = 30.0;
/// The minimum distance from the robot to a new obstacle.
const MIN_ROBOT_DISTANCE_M: f64 = 1.2;
/// The maximum distance from the robot to a closing door.
const MAX_DOOR_DISTANCE_M: f64 = 5.0;
const MAX_DOOR_WIDTH_M: f64 = 2.5;

/// Places low obstacles and glass panes at random floor positions.
pub(super) fn place_hidden_obstacles(
    environment: &mut Environment,
    robot_position: Point,
    faults: &mut FaultInjector,
) {
    let (world, rng) = (&environment.world, &mut faults.rng);
    let floor = (0..world.flags.len()).filter(|&cell| world.has_flag(cell, flag::FLOOR));
    let candidates = floor
        .map(|cell| world.get_center(cell))
        .filter(|position| position.distance(robot_position) > MIN_ROBOT_DISTANCE_M);
    let count = (world.get_floor_area() / FLOOR_PER_OBSTACLE_M2).ceil() as usize;
    for Point { x, y } in rng.choose_multiple(candidates, count) {
        let [half_width, half_height] = [(); 2].map(|()| sample_uniform(rng, 0.05..0.4));
        let rect = environment.to_cell_rect([
            Point::new(x - half_width, y - half_height),
            Point::new(x + half_width, y + half_height),
        ]);
        environment.set_obstacle(
            if rng.bool() { Obstacle::Low } else { Obstacle::Glass },
            rect,
            true,
        );
    }
}

/// An obstacle that blocks a passage while its fault is active.
pub(super) struct PassageBlocker {
    fault: Fault,
    obstacle: Obstacle,
    blocked_rect: Option<CellRect>,
}

impl PassageBlocker {
    pub(super) fn new(fault: Fault, obstacle: Obstacle) -> Self {
        Self { fault, obstacle, blocked_rect: None }
    }

    pub(super) fn get_blocked_rect(&self) -> Option<CellRect> {
        self.blocked_rect
    }

    pub(super) fn step(
        &mut self,
        environment: &mut Environment,
        navigator: &Navigator,
        faults: &FaultInjector,
    ) {
        let is_active = faults.is_active(self.fault);
        if is_active == self.blocked_rect.is_some() {
            return;
        }
        let find_passage = || find_narrowest_passage(&environment.world, navigator);
        if let Some(rect) = self.blocked_rect.take().or_else(find_passage) {
            environment.set_obstacle(self.obstacle, rect, is_active);
            self.blocked_rect = is_active.then_some(rect);
        }
    }
}

/// Finds the shortest axis-aligned wall-to-wall segment through a point of the remaining path.
fn find_narrowest_passage(world: &WorldGrid, navigator: &Navigator) -> Option<CellRect> {
    let (robot_position, width) = (navigator.base.pose.point(), world.info.width);
    let max_length = (MAX_DOOR_WIDTH_M / world.info.resolution) as isize;
    let find_segment = |cell: usize, stride: isize| {
        let find_wall = |stride: isize| {
            let mut ray = (0..max_length).map(|offset| cell.wrapping_add_signed(offset * stride));
            ray.find(|&cell| world.has_flag(cell, flag::WALL))
                .map(|cell| CellRect::from_cell(cell, width))
        };
        Some(find_wall(stride)?.union(find_wall(-stride)?))
    };
    let get_length = |segment: &CellRect| segment.get_width().max(segment.get_height());
    let is_clear_of_robot = |segment: &CellRect| {
        segment
            .iter_cells(width)
            .all(|cell| world.get_center(cell).distance(robot_position) > MIN_ROBOT_DISTANCE_M)
    };
    let nearby_points = navigator
        .get_remaining_path()
        .iter()
        .take_while(|point| point.distance(robot_position) < MAX_DOOR_DISTANCE_M);
    let cells = nearby_points.filter_map(|&point| world.find_cell(point));
    let segments = cells
        .flat_map(|cell| [find_segment(cell, 1), find_segment(cell, width as isize)])
        .flatten();
    let doors = segments
        .filter(|segment| get_length(segment) <= max_length as usize)
        .filter(is_clear_of_robot);
    // Two cells thick, so that no diagonal step crosses it.
    doors.min_by_key(get_length).map(|segment| CellRect {
        right: segment.right + 1,
        top: segment.top + 1,
        ..segment
    })
}
