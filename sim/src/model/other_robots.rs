//! The bodies of the other robots of a team, which block the lidar and the base.

use super::base::BODY_RADIUS_RATIO;
use super::environment::Environment;
use super::world_grid::flag;
use crate::world::grid_mask::CellRect;
use frontier_explorer::Point;

/// A robot as the others see it, in the grid frame.
#[derive(Clone, Copy)]
pub(crate) struct Body {
    pub(super) position: Point,
    /// Nav2's `robot_radius`.
    pub(super) radius: f64,
}

#[derive(Default)]
pub(super) struct OtherRobots {
    /// Sorted.
    cells: Vec<usize>,
}

impl OtherRobots {
    /// Moves the bodies. Nav2's obstacle layer clears a vacated cell at once, and SLAM only by rays.
    pub(super) fn set_bodies(&mut self, environment: &mut Environment, bodies: &[Body]) {
        let world = &environment.world;
        let list_cells = |Body { position, radius }: Body| {
            let radius = (BODY_RADIUS_RATIO * radius).max(0.75 * world.info.resolution);
            let centre = world
                .find_cell(position)
                .map_or(CellRect::EMPTY, |c| CellRect::from_cell(c, world.info.width));
            let square = centre.expand((radius / world.info.resolution) as usize + 1);
            let cells = square.intersect(world.get_extent()).iter_cells(world.info.width);
            cells.filter(move |&cell| world.get_center(cell).distance(position) <= radius)
        };
        let mut cells = Vec::from_iter(bodies.iter().copied().flat_map(list_cells));
        cells.sort_unstable();
        let vacated = Vec::from_iter(
            self.cells.iter().copied().filter(|cell| cells.binary_search(cell).is_err()),
        );
        environment.clear_scan_obstacles(&vacated);
        for cell in vacated {
            environment.world.flags[cell] =
                environment.world.flags[cell] & !flag::ROBOT | flag::OUTDATED;
        }
        for &cell in cells.iter().filter(|cell| self.cells.binary_search(cell).is_err()) {
            environment.world.flags[cell] |= flag::ROBOT | flag::OUTDATED;
        }
        self.cells = cells;
    }
}
