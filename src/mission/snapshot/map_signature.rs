//! Recognizes a map after SLAM has reloaded it, and whether the robot is localized in it.

use crate::api::Scan;
use crate::geometry::Point;
use crate::map::{BitGrid, PackedGrid};
use serde::{Deserialize, Serialize};

const MAX_SAMPLES: usize = 256;
/// SLAM optimizes the pose graph again when it loads it, which moves the walls.
const MATCH_RADIUS_M: f64 = 0.25;
/// The same map has at least these fractions of the samples. Obstacles may have moved.
const MIN_FREE_RATIO: f64 = 0.9;
const MIN_OCCUPIED_RATIO: f64 = 0.7;
const MAX_COMPARED_BEAMS: usize = 360;
/// People near the robot, and furniture that has moved, also contradict the map.
const MAX_CONTRADICTION_RATIO: f64 = 0.35;
/// A beam may graze a wall of the map in this last part of its length.
const GRAZING_RATIO: f64 = 0.3;

/// Evenly spread samples of a map, in map-frame metres.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(in crate::mission) struct MapSignature {
    pub(in crate::mission) free_area: f64,
    free: Vec<Point>,
    occupied: Vec<Point>,
}

impl MapSignature {
    pub(in crate::mission) fn new(map: &PackedGrid) -> Self {
        let sample = |cells: &BitGrid| {
            let step = cells.count_cells().div_ceil(MAX_SAMPLES).max(1);
            let centres = cells.iter_cells().step_by(step).map(|c| map.geometry.get_centre(c));
            centres.map(Point::round_to_millimetres).collect()
        };
        let free_area = map.geometry.cells_to_area(map.free.count_cells());
        Self { free_area, free: sample(&map.free), occupied: sample(&map.occupied) }
    }

    pub(super) fn is_valid(&self) -> bool {
        self.free_area >= 0.0 && self.free.len().max(self.occupied.len()) <= MAX_SAMPLES
    }

    /// Describes how `map` differs, unless it is the sampled map or an extension of it.
    pub(super) fn find_mismatch(&self, map: &PackedGrid) -> Option<String> {
        let layers = [
            ("free space", &self.free, &map.free, MIN_FREE_RATIO),
            ("obstacles", &self.occupied, &map.occupied, MIN_OCCUPIED_RATIO),
        ];
        layers.into_iter().find_map(|(name, samples, cells, min_ratio)| {
            let count = samples.iter().filter(|&&point| is_near(map, cells, point)).count();
            let ratio = count as f64 / samples.len() as f64;
            (ratio < min_ratio).then(|| format!("{:.0}% of its {name}", 100.0 * ratio))
        })
    }
}

/// The percentage of the returns of `scan` that contradict `map`, if the robot's pose must be wrong.
pub(super) fn find_scan_mismatch(scan: &Scan, map: &PackedGrid) -> Option<f64> {
    let origin = scan.robot_pose.compose(scan.mount).point();
    let (mut confirmed, mut contradicted) = (0.0, 0.0);
    let step = scan.ranges.len().div_ceil(MAX_COMPARED_BEAMS);
    for (index, &range) in scan.ranges.iter().enumerate().step_by(step) {
        let range = f64::from(range);
        if !(range > scan.range_min && range < scan.range_max) {
            continue;
        }
        let beam = origin.with_yaw(scan.robot_pose.yaw + scan.get_beam_yaw(index as f64));
        let clear_length = (range - MATCH_RADIUS_M).max(0.0) * (1.0 - GRAZING_RATIO);
        let end = beam.project_forward(range);
        if map.cast_ray(beam, clear_length).1 {
            contradicted += 1.0;
        } else if is_near(map, &map.occupied, end) {
            confirmed += 1.0;
        } else if map.free.get(map.geometry.to_cell(end)) {
            contradicted += 1.0;
        }
    }
    let ratio: f64 = contradicted / (confirmed + contradicted);
    (ratio > MAX_CONTRADICTION_RATIO).then_some(100.0 * ratio)
}

fn is_near(map: &PackedGrid, cells: &BitGrid, point: Point) -> bool {
    let radius = map.geometry.length_to_cells(MATCH_RADIUS_M);
    map.geometry.to_cell(point).iter_square(radius, 1).any(|cell| cells.get(cell))
}
