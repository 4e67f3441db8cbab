//! A planar lidar at the center of the robot.

use super::world_grid::{flag, Flags, WorldGrid};
use crate::world::random::sample_normal;
use crate::Settings;
use fastrand::Rng;
use frontier_explorer::Pose;
use std::f64::consts::TAU;

const BEAMS_PER_REVOLUTION: i32 = 720;
pub(super) const ANGLE_INCREMENT_RAD: f64 = TAU / BEAMS_PER_REVOLUTION as f64;
/// The offset of the beams from the heading, as a fraction of the beam spacing. It keeps them off
/// the grid's diagonals.
const BEAM_PHASE: f64 = 0.37;
/// The distance along a ray from the edge of an obstacle's cell to the reflecting surface. With
/// range noise it determines the thickness of mapped walls; it is fitted to slam_toolbox's maps.
const SURFACE_DEPTH_CELLS: f64 = 0.2;
/// The fixed-point representation of one cell of ray length.
const FIXED_POINT_ONE: f64 = (1u64 << 24) as f64;

/// One lidar scan, with the fields of `sensor_msgs/LaserScan`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scan<'a> {
    /// The time of the scan on the robot's clock, in seconds.
    pub stamp: f64,
    /// The sensor's pose in the map frame, as the robot's localization reports it.
    pub sensor_pose: Pose,
    /// The angle of the first beam from the sensor's heading, in radians.
    pub angle_min: f64,
    /// The counterclockwise angle between consecutive beams, in radians.
    pub angle_increment: f64,
    /// The minimum range, in metres.
    pub range_min: f64,
    /// The maximum range, in metres.
    pub range_max: f64,
    /// The range of each beam in metres; positive infinity if it has no return between the limits.
    pub ranges: &'a [f32],
}

pub(super) struct Lidar {
    pub(super) angle_min: f64,
    /// The sine and cosine of each beam's angle to the heading.
    pub(super) directions: Vec<(f64, f64)>,
    /// The measured range of each beam in the latest scan.
    pub(super) ranges: Vec<f32>,
    /// The cell that produced each beam's return in the latest scan.
    pub(super) hit_cells: Vec<Option<usize>>,
    /// The cells with a tracked flag that the latest scan observed, with duplicates.
    pub(super) observed_cells: Vec<usize>,
    min_range: f64,
    max_range: f64,
    range_noise: f64,
    clears_without_return: bool,
    rng: Rng,
}

impl Lidar {
    pub(super) fn new(settings: &Settings) -> Self {
        let angles: Vec<_> = (-BEAMS_PER_REVOLUTION / 2..BEAMS_PER_REVOLUTION / 2)
            .map(|beam| (f64::from(beam) + BEAM_PHASE) * ANGLE_INCREMENT_RAD)
            .filter(|angle| angle.abs() <= settings.fov.to_radians() / 2.0)
            .collect();
        let profile = settings.slam.get_profile();
        Self {
            angle_min: angles[0],
            directions: angles.into_iter().map(f64::sin_cos).collect(),
            ranges: Vec::new(),
            hit_cells: Vec::new(),
            observed_cells: Vec::new(),
            min_range: settings.min_range,
            max_range: settings.range,
            range_noise: profile.range_noise,
            clears_without_return: profile.clears_without_return,
            rng: Rng::with_seed(settings.seed).fork(),
        }
    }

    /// Takes a scan from `pose`, and collects the observed cells that have one of `tracked_flags`.
    pub(super) fn scan(&mut self, world: &WorldGrid, pose: Pose, tracked_flags: Flags) {
        self.ranges.clear();
        self.hit_cells.clear();
        self.observed_cells.clear();
        let (width, resolution) = (world.info.width, world.info.resolution);
        let [x, y, range_cells] =
            [pose.x, pose.y, self.max_range].map(|metres| metres / resolution);
        let start_cell = y as usize * width + x as usize;
        let (sin, cos) = pose.yaw.sin_cos();
        for &(beam_sin, beam_cos) in &self.directions {
            let crossings = [
                GridCrossings::new(x, cos * beam_cos - sin * beam_sin, range_cells, 1),
                GridCrossings::new(y, sin * beam_cos + cos * beam_sin, range_cells, width),
            ];
            let previous_count = self.observed_cells.len();
            let observed_cells = &mut self.observed_cells;
            let hit =
                trace_ray(&world.flags, start_cell, &crossings, tracked_flags, observed_cells);
            let distance = hit.map_or(f64::INFINITY, |cell| {
                get_surface_distance(&crossings, [cell % width, cell / width]) * resolution
            });
            if distance < self.min_range || hit.is_none() && !self.clears_without_return {
                self.observed_cells.truncate(previous_count);
            }
            let range = distance + self.range_noise * sample_normal(&mut self.rng);
            let has_return = (self.min_range..self.max_range).contains(&range);
            self.ranges.push(if has_return { range as f32 } else { f32::INFINITY });
            self.hit_cells.push(hit.filter(|_| has_return));
        }
    }
}

/// The distances along a ray at which it crosses the grid lines of one axis.
struct GridCrossings {
    /// The column or row in which the ray starts.
    start_index: usize,
    first: i64,
    spacing: i64,
    count: usize,
    /// The change of the cell index at each crossing.
    stride: isize,
}

impl GridCrossings {
    fn new(start: f64, direction: f64, range_cells: f64, stride: usize) -> Self {
        let start_index = start as usize;
        let cell_fraction = start - start_index as f64;
        let (first_offset, sign) =
            if direction > 0.0 { (1.0 - cell_fraction, 1) } else { (cell_fraction, -1) };
        let spacing = FIXED_POINT_ONE / direction.abs().max(1e-9);
        Self {
            start_index,
            first: (first_offset * spacing) as i64,
            spacing: spacing as i64,
            count: (range_cells * direction.abs() + 1.0 - first_offset) as usize,
            stride: sign * stride as isize,
        }
    }

    /// Returns the distances in cells at which the ray enters and leaves a column or row.
    fn get_interval(&self, index: usize) -> [f64; 2] {
        let exit = self.first + index.abs_diff(self.start_index) as i64 * self.spacing;
        [(exit - self.spacing).max(0), exit].map(|distance| distance as f64 / FIXED_POINT_ONE)
    }
}

/// Returns the distance in cells to the surface in the cell at `indexes` (column and row).
fn get_surface_distance(crossings: &[GridCrossings; 2], indexes: [usize; 2]) -> f64 {
    let [[x_entry, x_exit], [y_entry, y_exit]] =
        [0, 1].map(|axis| crossings[axis].get_interval(indexes[axis]));
    let (entry, exit) = (x_entry.max(y_entry), x_exit.min(y_exit));
    entry + SURFACE_DEPTH_CELLS.min((exit - entry) / 2.0)
}

/// Returns the first opaque cell along a ray. Appends the cells up to and including it that have
/// one of `tracked_flags` to `tracked_cells`, except for a transient obstacle.
fn trace_ray(
    flags: &[Flags],
    mut cell: usize,
    [x_crossings, y_crossings]: &[GridCrossings; 2],
    tracked_flags: Flags,
    tracked_cells: &mut Vec<usize>,
) -> Option<usize> {
    let mut crossing_difference = x_crossings.first - y_crossings.first;
    for _ in 0..=x_crossings.count + y_crossings.count {
        let cell_flags = flags[cell];
        if cell_flags & (tracked_flags | flag::OPAQUE) != 0 {
            if cell_flags & tracked_flags != 0 && cell_flags & flag::TRANSIENT == 0 {
                tracked_cells.push(cell);
            }
            if cell_flags & flag::OPAQUE != 0 {
                return Some(cell);
            }
        }
        // Branchless, because a branch here would be mispredicted at about every second cell.
        let x_step_mask = crossing_difference >> 63;
        crossing_difference +=
            (x_step_mask & (x_crossings.spacing + y_crossings.spacing)) - y_crossings.spacing;
        cell = cell.wrapping_add_signed(
            (x_step_mask as isize & (x_crossings.stride - y_crossings.stride)) + y_crossings.stride,
        );
    }
    None
}
