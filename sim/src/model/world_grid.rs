//! The per-cell state of the simulated world: ground truth, obstacles and the SLAM map.

use crate::world::grid_mask::{dilate, extract_component, find_largest_component, CellRect};
use crate::world::CLEARANCE_MARGIN_M;
use crate::{FloorPlan, Settings, SetupError};
use frontier_explorer::{GridInfo, Point, Pose};

/// The wall border around the plan. It terminates every ray and contains the published map's
/// margin.
pub(super) const PADDING_CELLS: usize = 16;

pub(super) const UNKNOWN: i8 = -1;
pub(super) const FREE: i8 = 0;
pub(super) const OCCUPIED: i8 = 100;

pub(super) type Flags = u16;

/// The bit flags of a cell.
pub(super) mod flag {
    use super::Flags;

    /// An obstacle of the floor plan.
    pub(in crate::model) const WALL: Flags = 1;
    /// An obstacle that is too short-lived to be mapped.
    pub(in crate::model) const TRANSIENT: Flags = 1 << 1;
    /// An obstacle that is mapped like a wall, and can leave.
    pub(in crate::model) const MOVABLE: Flags = 1 << 2;
    /// The flags that block rays and the robot.
    pub(in crate::model) const OPAQUE: Flags = WALL | TRANSIENT | MOVABLE | ROBOT;
    /// A robot centered here collides with an obstacle that no sensor detects.
    pub(in crate::model) const COLLISION: Flags = 1 << 3;
    /// Traversable by the robot's body; the denominator of coverage.
    pub(in crate::model) const FLOOR: Flags = 1 << 4;
    /// Floor that SLAM can mark as free; the denominator of mappable coverage.
    pub(in crate::model) const MAPPABLE: Flags = 1 << 5;
    /// Ideal SLAM has not observed the cell since its ground truth last changed.
    pub(in crate::model) const OUTDATED: Flags = 1 << 6;
    /// An obstacle that Nav2's costmap has from a sensor other than the lidar.
    pub(in crate::model) const COSTMAP_ONLY: Flags = 1 << 7;
    /// An obstacle that Nav2's costmap has from the live scan.
    pub(in crate::model) const SCAN_OBSTACLE: Flags = 1 << 8;
    /// Unknown in Nav2's costmap: neither mapped by SLAM nor cleared by the live scan.
    pub(in crate::model) const COSTMAP_UNKNOWN: Flags = 1 << 9;
    /// In a keep-out zone.
    pub(in crate::model) const KEEPOUT: Flags = 1 << 10;
    /// The body of another robot. It is mapped like a wall.
    pub(in crate::model) const ROBOT: Flags = 1 << 11;
    /// Known in the SLAM map of this robot or of a teammate; the numerator of coverage.
    pub(in crate::model) const MAPPED: Flags = 1 << 12;
}

/// An obstacle that is not in the floor plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// Blocks the lidar and is in Nav2's costmap; the SLAM map keeps its cells free.
    Door,
    /// Below the lidar plane; only Nav2's costmap contains it.
    Low,
    /// Blocks the robot, but no sensor detects it.
    Glass,
    /// Blocks the lidar and is mapped. After it leaves, only new rays clear it from the map.
    Person,
}

impl Obstacle {
    pub(super) fn get_flags(self) -> Flags {
        match self {
            Self::Door => flag::TRANSIENT | flag::COSTMAP_ONLY,
            Self::Low => flag::COSTMAP_ONLY,
            Self::Glass => flag::COLLISION,
            Self::Person => flag::MOVABLE,
        }
    }
}

/// The padded floor plan. Its grid frame is in metres from the grid's corner, along the grid's
/// axes.
pub(super) struct WorldGrid {
    /// The size of the padded grid and its origin in the map frame.
    pub(super) info: GridInfo,
    pub(super) flags: Vec<Flags>,
    /// The occupancy value of each cell in the SLAM map.
    pub(super) slam_map: Vec<i8>,
    /// The extent of the SLAM map, without its margin.
    pub(super) bounds: CellRect,
    floor_cell_count: usize,
    mapped_floor_cell_count: usize,
    /// The cells that this robot was the first to map, while it has teammates to tell.
    pub(super) newly_mapped_cells: Option<Vec<usize>>,
}

impl WorldGrid {
    pub(super) fn new(
        plan: &FloorPlan,
        start: Pose,
        settings: &Settings,
    ) -> Result<Self, SetupError> {
        let plan_info = plan.get_info();
        let (width, height) =
            (plan_info.width + 2 * PADDING_CELLS, plan_info.height + 2 * PADDING_CELLS);
        let corner = plan_info.to_world(-(PADDING_CELLS as f64), -(PADDING_CELLS as f64));
        let info =
            GridInfo { width, height, origin: corner.with_yaw(plan_info.origin.yaw), ..plan_info };
        let mut walls = vec![true; width * height];
        for (row, line) in plan.get_walls().chunks(plan_info.width).enumerate() {
            walls[(row + PADDING_CELLS) * width + PADDING_CELLS..][..plan_info.width]
                .copy_from_slice(line);
        }

        let (column, row) = plan_info.to_cells(start.point());
        let is_in_range =
            |coordinate: f64, cell_count: usize| (0.0..cell_count as f64).contains(&coordinate);
        if !(is_in_range(column, plan_info.width)
            && is_in_range(row, plan_info.height)
            && start.yaw.is_finite())
        {
            return Err(SetupError::StartOutsidePlan(start.point()));
        }
        let start_cell = (row as usize + PADDING_CELLS) * width + column as usize + PADDING_CELLS;
        if walls[start_cell] {
            return Err(SetupError::StartInWall(start.point()));
        }
        let floor = find_traversable_floor(&walls, info, start_cell, settings.radius)
            .ok_or(SetupError::NoClearance(start.point()))?;
        // A ray with a return crosses only cells within range of a wall. Conversely, the robot can
        // drive to such a cell, and its ray to the nearest wall starts there.
        let has_return = (!settings.slam.get_profile().clears_without_return)
            .then(|| dilate(&walls, width, settings.range / info.resolution));
        let get_ground_truth = |cell: usize| match (walls[cell], floor[cell]) {
            (true, _) => flag::WALL,
            (false, false) => 0,
            (false, true) if has_return.as_ref().is_some_and(|mask| !mask[cell]) => flag::FLOOR,
            (false, true) => flag::FLOOR | flag::MAPPABLE,
        };
        let flags: Vec<_> = (0..walls.len())
            .map(|cell| get_ground_truth(cell) | flag::OUTDATED | flag::COSTMAP_UNKNOWN)
            .collect();
        Ok(Self {
            info,
            slam_map: vec![UNKNOWN; flags.len()],
            bounds: CellRect::from_cell(start_cell, width),
            floor_cell_count: flags.iter().filter(|&flags| flags & flag::FLOOR != 0).count(),
            mapped_floor_cell_count: 0,
            newly_mapped_cells: (!settings.other_robots.is_empty()).then(Vec::new),
            flags,
        })
    }

    pub(super) fn get_extent(&self) -> CellRect {
        CellRect::from_size(self.info.width, self.info.height)
    }

    /// Returns the index of the cell that contains `point`, if it is inside the grid.
    pub(super) fn find_cell(&self, point: Point) -> Option<usize> {
        let [column, row] =
            [point.x, point.y].map(|coordinate| (coordinate / self.info.resolution) as usize);
        let is_inside = point.x >= 0.0 && point.y >= 0.0 && self.get_extent().contains(column, row);
        is_inside.then(|| row * self.info.width + column)
    }

    pub(super) fn get_center(&self, cell: usize) -> Point {
        let GridInfo { width, resolution, .. } = self.info;
        let [x, y] = [cell % width, cell / width].map(|index| (index as f64 + 0.5) * resolution);
        Point::new(x, y)
    }

    pub(super) fn has_flag(&self, cell: usize, flags: Flags) -> bool {
        self.flags[cell] & flags != 0
    }

    pub(super) fn to_map_frame(&self, point: Point) -> Point {
        self.info.to_world(point.x / self.info.resolution, point.y / self.info.resolution)
    }

    /// Transforms a pose from the map frame to the grid frame.
    pub(super) fn to_grid_frame(&self, pose: Pose) -> Pose {
        let GridInfo { resolution, origin, .. } = self.info;
        let (column, row) = self.info.to_cells(pose.point());
        Pose::new(column * resolution, row * resolution, pose.yaw - origin.yaw)
    }

    /// Whether `cell` is an obstacle in Nav2's costmap, keep-out zones aside.
    pub(super) fn is_lethal(&self, cell: usize) -> bool {
        self.slam_map[cell] == OCCUPIED
            || self.has_flag(cell, flag::COSTMAP_ONLY | flag::SCAN_OBSTACLE)
    }

    /// Sets a cell of the SLAM map to free or occupied.
    pub(super) fn set_map_value(&mut self, cell: usize, value: i8) {
        self.slam_map[cell] = value;
        self.flags[cell] &= !flag::COSTMAP_UNKNOWN;
        if let (true, Some(cells)) = (self.mark_mapped(cell), &mut self.newly_mapped_cells) {
            cells.push(cell);
        }
    }

    /// Counts a cell towards coverage, and returns whether it is new.
    pub(super) fn mark_mapped(&mut self, cell: usize) -> bool {
        let is_new = !self.has_flag(cell, flag::MAPPED);
        self.mapped_floor_cell_count += usize::from(is_new && self.has_flag(cell, flag::FLOOR));
        self.flags[cell] |= flag::MAPPED;
        is_new
    }

    /// Returns the mapped percentage of the mappable floor; 100 if there is none.
    pub(super) fn compute_mappable_coverage(&self) -> f64 {
        let cells = (0..self.flags.len()).filter(|&cell| self.has_flag(cell, flag::MAPPABLE));
        let unmapped_count =
            cells.clone().filter(|&cell| !self.has_flag(cell, flag::MAPPED)).count();
        100.0 - 100.0 * unmapped_count as f64 / cells.count().max(1) as f64
    }

    pub(super) fn get_coverage(&self) -> f64 {
        100.0 * self.mapped_floor_cell_count as f64 / self.floor_cell_count as f64
    }

    pub(super) fn get_floor_area(&self) -> f64 {
        self.floor_cell_count as f64 * self.info.resolution.powi(2)
    }

    pub(super) fn find_largest_unmapped_area(&self) -> f64 {
        let is_unmapped =
            |cell| self.has_flag(cell, flag::FLOOR) && !self.has_flag(cell, flag::MAPPED);
        let mask = (0..self.flags.len()).map(is_unmapped).collect();
        find_largest_component(mask, self.info.width).len() as f64 * self.info.resolution.powi(2)
    }
}

/// Returns the cells that the body of a robot starting at `start_cell` can pass over. A start too
/// close to a wall is replaced by the nearest cell with enough clearance.
fn find_traversable_floor(
    walls: &[bool],
    info: GridInfo,
    start_cell: usize,
    radius: f64,
) -> Option<Vec<bool>> {
    let GridInfo { width, resolution, .. } = info;
    let clearance_cells = (radius + CLEARANCE_MARGIN_M) / resolution;
    let mut configuration_space: Vec<_> =
        dilate(walls, width, clearance_cells).iter().map(|is_blocked| !is_blocked).collect();

    let neighborhood =
        CellRect::from_cell(start_cell, width).expand(clearance_cells.ceil() as usize);
    let mut free_neighborhood = vec![false; walls.len()];
    neighborhood
        .intersect(CellRect::from_size(width, info.height))
        .iter_cells(width)
        .for_each(|cell| free_neighborhood[cell] = !walls[cell]);
    let seed = extract_component(&mut free_neighborhood, width, start_cell)
        .into_iter()
        .find(|&cell| configuration_space[cell])?;

    let mut reachable_space = vec![false; walls.len()];
    extract_component(&mut configuration_space, width, seed)
        .into_iter()
        .for_each(|cell| reachable_space[cell] = true);
    Some(dilate(&reachable_space, width, radius / resolution))
}
