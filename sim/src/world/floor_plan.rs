//! The ground-truth geometry of a building.

use crate::world::grid_mask::{dilate, extract_component, find_largest_component, CellRect};
use frontier_explorer::{Grid, GridInfo, Point, Pose};

/// A rectangle as left, bottom, right and top, in metres from a floor plan's origin.
pub type Rect = [f64; 4];

/// The cell size of a generated floor plan.
const RESOLUTION_M: f64 = 0.05;
/// The clearance, in addition to the robot radius, that a traversable position requires.
pub(crate) const CLEARANCE_MARGIN_M: f64 = 0.05;
/// The same for the start of a teammate.
const START_CLEARANCE_M: f64 = 0.15;

/// A building's cross-section at lidar height. Everything outside the grid is wall.
#[derive(Clone, Debug, PartialEq)]
pub struct FloorPlan {
    info: GridInfo,
    walls: Vec<bool>,
}

impl FloorPlan {
    /// Converts a map: values from 0 to 49 are floor; occupied and unknown cells are wall.
    pub fn from_grid(grid: Grid) -> Self {
        let walls = grid.cells.iter().map(|cell| !(0..50).contains(cell)).collect();
        Self { info: grid.info, walls }
    }

    /// Creates a plan of `width` by `height` metres that is all wall; see [`clear_rect`](Self::clear_rect).
    pub fn new_solid(width: f64, height: f64) -> Self {
        let [width, height] = [width, height].map(|side| (side / RESOLUTION_M).round() as usize);
        let info = GridInfo { width, height, resolution: RESOLUTION_M, origin: Pose::default() };
        Self { info, walls: vec![true; width * height] }
    }

    /// Sets the cells of a rectangle to floor.
    pub fn clear_rect(&mut self, area: Rect) -> &mut Self {
        self.set_cells(area, false)
    }

    /// Sets the cells of a rectangle to wall.
    pub fn fill_rect(&mut self, area: Rect) -> &mut Self {
        self.set_cells(area, true)
    }

    /// Adds a circular obstacle, such as a pillar or a table leg.
    pub fn add_circle(&mut self, x: f64, y: f64, radius: f64) -> &mut Self {
        let GridInfo { width, resolution, .. } = self.info;
        for cell in
            self.to_cell_rect([x - radius, y - radius, x + radius, y + radius]).iter_cells(width)
        {
            let [cell_x, cell_y] =
                [cell % width, cell / width].map(|index| (index as f64 + 0.5) * resolution);
            self.walls[cell] |= (cell_x - x).hypot(cell_y - y) <= radius;
        }
        self
    }

    /// Adds a straight wall segment with rounded ends.
    pub(crate) fn add_wall_segment(&mut self, from: Point, to: Point, thickness: f64) -> &mut Self {
        let circle_count = (2.0 * from.distance(to) / self.info.resolution).ceil().max(1.0);
        (0..=circle_count as usize).map(|index| index as f64 / circle_count).fold(
            self,
            |plan, fraction| {
                let (x, y) =
                    (from.x + fraction * (to.x - from.x), from.y + fraction * (to.y - from.y));
                plan.add_circle(x, y, thickness / 2.0)
            },
        )
    }

    /// Returns the plan rotated by `angle` radians, as SLAM maps it if the robot's initial heading
    /// is not aligned with the walls.
    pub(crate) fn rotate(&self, angle: f64) -> Self {
        let GridInfo { width, height, resolution, .. } = self.info;
        let [width_m, height_m] = [width, height].map(|cells| cells as f64 * resolution);
        let (sin, cos) = angle.sin_cos();
        let get_rotated_extent = |a: f64, b: f64| a * cos.abs() + b * sin.abs();
        let mut rotated = Self::new_solid(
            get_rotated_extent(width_m, height_m),
            get_rotated_extent(height_m, width_m),
        );
        let GridInfo { width: column_count, height: row_count, .. } = rotated.info;
        let get_center_offset =
            |index: usize, count: usize| index as f64 + 0.5 - count as f64 / 2.0;
        for (cell, is_wall) in rotated.walls.iter_mut().enumerate() {
            let (x, y) = (
                get_center_offset(cell % column_count, column_count),
                get_center_offset(cell / column_count, row_count),
            );
            let column = cos * x + sin * y + width as f64 / 2.0;
            let row = cos * y - sin * x + height as f64 / 2.0;
            if (0.0..width as f64).contains(&column) && (0.0..height as f64).contains(&row) {
                *is_wall = self.walls[row as usize * width + column as usize];
            }
        }
        rotated
    }

    /// Returns the size, resolution and origin.
    pub fn get_info(&self) -> GridInfo {
        self.info
    }

    /// Returns the row-major wall mask.
    pub fn get_walls(&self) -> &[bool] {
        &self.walls
    }

    /// Selects `count` start poses with clearance in the largest traversable region: the one
    /// nearest to its centroid, then by farthest-point sampling. Empty if a robot of `radius` fits
    /// nowhere.
    pub fn select_start_poses(&self, radius: f64, count: usize) -> Vec<Pose> {
        let GridInfo { width, height, resolution, .. } = self.info;
        let mut walls = self.walls.clone();
        let is_border = |cell: usize| {
            !(1..width - 1).contains(&(cell % width)) || !(1..height - 1).contains(&(cell / width))
        };
        (0..walls.len()).filter(|&cell| is_border(cell)).for_each(|cell| walls[cell] = true);
        let [traversable, high_clearance] =
            [radius + CLEARANCE_MARGIN_M, 2.0 * radius + CLEARANCE_MARGIN_M].map(|clearance| {
                Vec::from_iter(
                    dilate(&walls, width, clearance / resolution)
                        .iter()
                        .map(|is_blocked| !is_blocked),
                )
            });
        let mut cells = find_largest_component(traversable, width);
        if cells.iter().any(|&cell| high_clearance[cell]) {
            cells.retain(|&cell| high_clearance[cell]);
        }
        let get_center =
            |cell| self.info.to_world((cell % width) as f64 + 0.5, (cell / width) as f64 + 0.5);
        let points: Vec<_> = cells.into_iter().map(get_center).collect();
        let get_mean =
            |axis: fn(&Point) -> f64| points.iter().map(axis).sum::<f64>() / points.len() as f64;
        let centroid = Point::new(get_mean(|point| point.x), get_mean(|point| point.y));

        let mut starts: Vec<Pose> = Vec::new();
        for _ in 0..count {
            let get_score = |point: Point| {
                let distances = starts.iter().map(|start| start.point().distance(point));
                distances.reduce(f64::min).unwrap_or(-point.distance(centroid))
            };
            let best = points.iter().max_by(|&&a, &&b| get_score(a).total_cmp(&get_score(b)));
            starts.extend(best.map(|point| point.with_yaw(0.0)));
        }
        starts
    }

    /// Returns the cells whose centers are inside a rectangle.
    /// Returns `first` and the poses nearest to it by path that fit a robot of `radius` and lie
    /// `spacing` apart, `count` in all if there is space.
    pub fn select_nearby_starts(
        &self,
        first: Pose,
        radius: f64,
        spacing: f64,
        count: usize,
    ) -> Vec<Pose> {
        let (GridInfo { width, resolution, .. }, mut starts) = (self.info, vec![first]);
        let (column, row) = self.info.to_cells(first.point());
        if count == 1
            || !CellRect::from_size(width, self.info.height).contains(column as usize, row as usize)
        {
            return starts;
        }
        let get_space = |clearance: f64| {
            Vec::from_iter(
                dilate(&self.walls, width, clearance / resolution)
                    .iter()
                    .map(|is_blocked| !is_blocked),
            )
        };
        let (mut passable, roomy) = (get_space(radius), get_space(radius + START_CLEARANCE_M));
        for cell in extract_component(&mut passable, width, row as usize * width + column as usize)
        {
            let position =
                self.info.to_world((cell % width) as f64 + 0.5, (cell / width) as f64 + 0.5);
            let is_apart = starts.iter().all(|start| start.point().distance(position) >= spacing);
            starts.extend(
                (starts.len() < count && roomy[cell] && is_apart)
                    .then_some(position.with_yaw(first.yaw)),
            );
        }
        starts
    }

    pub(crate) fn to_cell_rect(&self, area: Rect) -> CellRect {
        let [left, bottom, right, top] =
            area.map(|coordinate| (coordinate / self.info.resolution).round() as usize);
        CellRect { left, bottom, right, top }
            .intersect(CellRect::from_size(self.info.width, self.info.height))
    }

    fn set_cells(&mut self, area: Rect, is_wall: bool) -> &mut Self {
        self.to_cell_rect(area)
            .iter_rows(self.info.width)
            .for_each(|row| self.walls[row].fill(is_wall));
        self
    }
}
