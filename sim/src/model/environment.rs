//! The world grid and Nav2's global costmap, kept consistent as the map and the obstacles change.

use super::base::Twist;
use super::costmap::Costmap;
use super::lidar::Lidar;
use super::world_grid::{flag, WorldGrid, OCCUPIED};
use crate::world::grid_mask::CellRect;
use crate::{MapFile, Obstacle, Settings};
use frontier_explorer::{Point, Pose};

/// The obstacle layer's stock `obstacle_max_range` and `raytrace_max_range`.
const MAX_MARKING_RANGE_M: f32 = 2.5;
const MAX_CLEARING_RANGE_M: f64 = 3.0;
/// The number of poses at which a predicted motion is checked for a collision.
const COLLISION_CHECK_COUNT: u32 = 10;

/// The inputs of the planner and the controller.
#[derive(Clone, Copy)]
pub(super) struct PlanningGrid<'a> {
    pub(super) world: &'a WorldGrid,
    pub(super) costmap: &'a Costmap,
    /// The cells that the global costmap covers.
    pub(super) bounds: CellRect,
    /// Incremented whenever another field's content changes.
    pub(super) revision: u64,
}

impl PlanningGrid<'_> {
    /// Returns the cell that contains `point`, if the global costmap covers it.
    pub(super) fn find_costmap_cell(self, point: Point) -> Option<usize> {
        let width = self.world.info.width;
        self.world.find_cell(point).filter(|cell| self.bounds.contains(cell % width, cell / width))
    }

    /// Whether driving from `pose` at `velocity` for `duration` seconds hits a known obstacle.
    pub(super) fn predicts_collision(self, mut pose: Pose, velocity: Twist, duration: f64) -> bool {
        let Some(start_cell) = self.world.find_cell(pose.point()) else { return true };
        let min_clearance = self.costmap.get_min_safe_clearance(start_cell);
        (0..COLLISION_CHECK_COUNT).any(|_| {
            pose = velocity.integrate(pose, duration / f64::from(COLLISION_CHECK_COUNT));
            let cell = self.world.find_cell(pose.point());
            cell.map_or(true, |cell| self.costmap.get_clearance(cell) < min_clearance)
        })
    }
}

pub(super) struct Environment {
    pub(super) world: WorldGrid,
    costmap: Costmap,
    radius: f64,
    margin: usize,
    costmap_bounds: CellRect,
    revision: u64,
    /// The cells whose value may have changed since the map, or the costmap, was last published.
    pub(super) map_dirty_rect: CellRect,
    pub(super) costmap_dirty_rect: CellRect,
    /// The current obstacles that are not in the floor plan.
    pub(super) obstacles: Vec<(Obstacle, CellRect)>,
}

impl Environment {
    pub(super) fn new(world: WorldGrid, settings: &Settings) -> Self {
        let mut environment = Self {
            costmap: Costmap::new(&world, settings.radius),
            radius: settings.radius,
            margin: settings.slam.get_profile().margin,
            costmap_bounds: CellRect::EMPTY,
            revision: 0,
            map_dirty_rect: CellRect::EMPTY,
            costmap_dirty_rect: CellRect::EMPTY,
            obstacles: Vec::new(),
            world,
        };
        if let Some(mask) = &settings.keepout {
            environment.apply_keepout_mask(mask);
        }
        environment
    }

    pub(super) fn get_planning_grid(&self) -> PlanningGrid<'_> {
        let Self { world, costmap, revision, .. } = self;
        PlanningGrid { world, costmap, bounds: self.costmap_bounds, revision: *revision }
    }

    /// Returns the cells that the SLAM map covers.
    pub(super) fn get_map_bounds(&self) -> CellRect {
        self.world.bounds.expand(self.margin)
    }

    /// Resizes the global costmap to the SLAM map.
    pub(super) fn resize_costmap(&mut self) {
        self.revision += u64::from(self.costmap_bounds != self.get_map_bounds());
        self.costmap_bounds = self.get_map_bounds();
    }

    /// Writes cell values to the SLAM map and the costmap's static layer. Returns their bounds.
    pub(super) fn set_map_cells(&mut self, changes: &[(usize, i8)]) -> CellRect {
        let (mut changed_rect, mut cleared_rect) = (CellRect::EMPTY, CellRect::EMPTY);
        for &(cell, value) in changes {
            let cell_rect = CellRect::from_cell(cell, self.world.info.width);
            changed_rect = changed_rect.union(cell_rect);
            let was_lethal = self.world.is_lethal(cell);
            self.world.set_map_value(cell, value);
            if value == OCCUPIED && !was_lethal {
                self.costmap.add_obstacle(&self.world, cell);
            } else if was_lethal && !self.world.is_lethal(cell) {
                cleared_rect = cleared_rect.union(cell_rect);
            }
        }
        if cleared_rect != CellRect::EMPTY {
            self.costmap.rebuild(&self.world, cleared_rect);
        }
        self.map_dirty_rect = self.map_dirty_rect.union(changed_rect);
        self.mark_costmap_dirty(changed_rect);
        changed_rect
    }

    /// Adds the lidar's latest scan to the costmap's obstacle layer: near returns are lethal, and
    /// the near cells on their rays are no longer unknown.
    pub(super) fn update_obstacle_layer(&mut self, lidar: &Lidar, pose: Pose) {
        let Self { world, costmap, .. } = self;
        let mut changed_rect = CellRect::EMPTY;
        for (&hit_cell, &range) in lidar.hit_cells.iter().zip(&lidar.ranges) {
            let Some(cell) = hit_cell.filter(|_| range < MAX_MARKING_RANGE_M) else { continue };
            if !world.is_lethal(cell) {
                costmap.add_obstacle(world, cell);
                changed_rect = changed_rect.union(CellRect::from_cell(cell, world.info.width));
            }
            world.flags[cell] |= flag::SCAN_OBSTACLE;
        }
        for &cell in &lidar.observed_cells {
            let center = world.get_center(cell);
            let squared_distance = (center.x - pose.x).powi(2) + (center.y - pose.y).powi(2);
            if squared_distance < MAX_CLEARING_RANGE_M.powi(2)
                && !world.has_flag(cell, flag::OPAQUE)
            {
                world.flags[cell] &= !flag::COSTMAP_UNKNOWN;
                changed_rect = changed_rect.union(CellRect::from_cell(cell, world.info.width));
            }
        }
        self.mark_costmap_dirty(changed_rect);
    }

    /// Removes cells from the costmap's obstacle layer.
    pub(super) fn clear_scan_obstacles(&mut self, cells: &[usize]) {
        let mut rects: Vec<CellRect> = Vec::new();
        for &cell in cells {
            if self.world.has_flag(cell, flag::SCAN_OBSTACLE) {
                self.world.flags[cell] &= !flag::SCAN_OBSTACLE;
                let rect = CellRect::from_cell(cell, self.world.info.width);
                // One rebuild for each cluster of cells.
                let margin = self.costmap.get_inflation_cells();
                match rects.iter_mut().find(|r| r.expand(margin).contains(rect.left, rect.bottom)) {
                    Some(cluster) => *cluster = cluster.union(rect),
                    None => rects.push(rect),
                }
            }
        }
        for rect in rects {
            self.costmap.rebuild(&self.world, rect);
            self.mark_costmap_dirty(rect);
        }
    }

    /// Returns the cells between two opposite corners in the grid frame.
    pub(super) fn to_cell_rect(&self, corners: [Point; 2]) -> CellRect {
        let get_interval = |axis: fn(Point) -> f64| {
            let [first, second] =
                corners.map(|corner| (axis(corner) / self.world.info.resolution).round() as usize);
            (first.min(second), first.max(second))
        };
        let ((left, right), (bottom, top)) =
            (get_interval(|corner| corner.x), get_interval(|corner| corner.y));
        CellRect { left, bottom, right, top }.intersect(self.world.get_extent())
    }

    pub(super) fn set_obstacle(&mut self, obstacle: Obstacle, rect: CellRect, is_present: bool) {
        self.obstacles.retain(|&other| other != (obstacle, rect));
        self.obstacles.extend(is_present.then_some((obstacle, rect)));
        let radius_cells = (self.radius / self.world.info.resolution) as usize;
        let rect = rect.expand(if obstacle == Obstacle::Glass { radius_cells } else { 0 });
        for cell in rect.intersect(self.world.get_extent()).iter_cells(self.world.info.width) {
            self.world.flags[cell] &= !(obstacle.get_flags() | flag::SCAN_OBSTACLE);
            self.world.flags[cell] |= flag::OUTDATED;
            self.world.flags[cell] |= if is_present { obstacle.get_flags() } else { 0 };
        }
        self.costmap.rebuild(&self.world, rect);
        self.mark_costmap_dirty(rect);
    }

    fn apply_keepout_mask(&mut self, mask: &MapFile) {
        for cell in 0..self.world.flags.len() {
            let (column, row) =
                mask.info.to_cells(self.world.to_map_frame(self.world.get_center(cell)));
            let is_in_mask = (0.0..mask.info.width as f64).contains(&column)
                && (0.0..mask.info.height as f64).contains(&row);
            if is_in_mask
                && mask.cells[row as usize * mask.info.width + column as usize] == OCCUPIED
            {
                self.world.flags[cell] |= flag::KEEPOUT;
            }
        }
        self.costmap.rebuild(&self.world, self.world.get_extent());
        self.mark_costmap_dirty(self.world.get_extent());
    }

    fn mark_costmap_dirty(&mut self, cells: CellRect) {
        if cells == CellRect::EMPTY {
            return;
        }
        let inflated =
            cells.expand(self.costmap.get_inflation_cells()).intersect(self.world.get_extent());
        self.costmap_dirty_rect = self.costmap_dirty_rect.union(inflated);
        self.revision += 1;
    }
}
