//! Karto's occupancy grid: each cell is classified by the rays that cross it and that end in it.

use crate::model::lidar::Lidar;
use crate::model::world_grid::{flag, WorldGrid, FREE, OCCUPIED, UNKNOWN};
use crate::world::grid_mask::CellRect;
use frontier_explorer::Pose;

/// A cell with a lower pass count is unknown.
const MIN_PASS_COUNT: u32 = 3;
/// A cell is occupied if its pass count is less than this multiple of its hit count.
const MAX_PASSES_PER_HIT: u32 = 10;
/// The stock `max_laser_range`. A longer reading is traced to this length and has no hit.
const MAX_LASER_RANGE_M: f64 = 20.0;
/// The fraction bits of the fixed-point coordinates along a ray.
const FRACTION_BITS: u32 = 32;

pub(in crate::model) struct RayCounts {
    pass_counts: Vec<u32>,
    hit_counts: Vec<u32>,
    /// The cells whose counts may have changed since the last [`take_changes`](Self::take_changes).
    dirty_rect: CellRect,
    /// The corners of the box around all hits and the centers of the sensor's cells, in cells.
    min_corner: [f64; 2],
    max_corner: [f64; 2],
}

impl RayCounts {
    pub(super) fn new(world: &WorldGrid) -> Self {
        Self {
            pass_counts: vec![0; world.flags.len()],
            hit_counts: vec![0; world.flags.len()],
            dirty_rect: CellRect::EMPTY,
            min_corner: [f64::INFINITY; 2],
            max_corner: [0.0; 2],
        }
    }

    /// Counts the rays of the lidar's latest scan. A beam without a return contributes nothing.
    pub(super) fn add_scan(&mut self, world: &WorldGrid, lidar: &Lidar, pose: Pose) {
        let (width, resolution) = (world.info.width, world.info.resolution);
        let origin = [pose.x / resolution, pose.y / resolution];
        let (sin, cos) = pose.yaw.sin_cos();
        self.extend_bounds(origin.map(|coordinate| coordinate.floor() + 0.5));
        for (beam, &(beam_sin, beam_cos)) in lidar.directions.iter().enumerate() {
            let Some(hit_cell) = lidar.hit_cells[beam] else { continue };
            let range = f64::from(lidar.ranges[beam]);
            let length = range.min(MAX_LASER_RANGE_M) / resolution;
            let x = origin[0] + length * (cos * beam_cos - sin * beam_sin);
            let y = origin[1] + length * (sin * beam_cos + cos * beam_sin);
            let end =
                [x.clamp(0.0, width as f64 - 1.0), y.clamp(0.0, world.info.height as f64 - 1.0)];
            let end_cell = end[1] as usize * width + end[0] as usize;
            self.count_passes(origin, end, width);
            if range < MAX_LASER_RANGE_M {
                self.extend_bounds(end);
                if !world.has_flag(hit_cell, flag::TRANSIENT) {
                    // Karto counts the last cell of a ray twice, so two hits make a cell known.
                    self.pass_counts[end_cell] += 1;
                    self.hit_counts[end_cell] += 1;
                }
            }
        }
    }

    /// Returns each cell whose classification differs from the world's map, with its new value.
    pub(super) fn take_changes(&mut self, world: &WorldGrid) -> Vec<(usize, i8)> {
        let dirty_rect = std::mem::replace(&mut self.dirty_rect, CellRect::EMPTY);
        let mut changes = Vec::new();
        for row in dirty_rect.iter_rows(world.info.width) {
            let values = row
                .map(|cell| (cell, classify_cell(self.pass_counts[cell], self.hit_counts[cell])));
            changes.extend(values.filter(|&(cell, value)| value != world.slam_map[cell]));
        }
        changes
    }

    /// Returns the unpadded bounds of the map. Karto rounds the size to whole cells, which can drop
    /// the last row and column of hits.
    pub(super) fn get_bounds(&self) -> CellRect {
        let [left, bottom] = self.min_corner.map(|coordinate| coordinate as usize);
        let [right, top] = self.max_corner.map(|coordinate| coordinate.round() as usize);
        CellRect { left, bottom, right, top }
    }

    fn extend_bounds(&mut self, point: [f64; 2]) {
        self.min_corner = [0, 1].map(|axis| self.min_corner[axis].min(point[axis]));
        self.max_corner = [0, 1].map(|axis| self.max_corner[axis].max(point[axis]));
    }

    /// Increments the pass count along the 8-connected line between the cells of two points.
    fn count_passes(&mut self, start: [f64; 2], end: [f64; 2], width: usize) {
        let [start, end] = [start, end].map(|point| point.map(|coordinate| coordinate as i64));
        let step_count = (end[0] - start[0]).abs().max((end[1] - start[1]).abs());
        let [x_step, y_step] =
            [0, 1].map(|axis| ((end[axis] - start[axis]) << FRACTION_BITS) / step_count.max(1));
        let [mut x, mut y] = start.map(|index| (2 * index + 1) << (FRACTION_BITS - 1));
        for _ in 0..=step_count {
            let [column, row] = [x, y].map(|coordinate| (coordinate >> FRACTION_BITS) as usize);
            self.pass_counts[row * width + column] += 1;
            (x, y) = (x + x_step, y + y_step);
        }
        for [left, bottom] in [start, end].map(|point| point.map(|index| index as usize)) {
            let cell_rect = CellRect { left, bottom, right: left + 1, top: bottom + 1 };
            self.dirty_rect = self.dirty_rect.union(cell_rect);
        }
    }
}

fn classify_cell(pass_count: u32, hit_count: u32) -> i8 {
    if pass_count < MIN_PASS_COUNT {
        UNKNOWN
    } else if pass_count < MAX_PASSES_PER_HIT * hit_count {
        OCCUPIED
    } else {
        FREE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cell_needs_three_passes_and_more_than_a_tenth_of_hits() {
        let cases =
            [(2, 1, UNKNOWN), (3, 0, FREE), (3, 1, OCCUPIED), (9, 1, OCCUPIED), (10, 1, FREE)];
        for (pass_count, hit_count, expected) in cases {
            assert_eq!(classify_cell(pass_count, hit_count), expected, "{hit_count}/{pass_count}");
        }
    }
}
