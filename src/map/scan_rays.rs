//! Converts a scan into rays, and decides which beams without a return show free space.

use crate::api::Scan;
use crate::geometry::{Point, Pose};

/// A beam without a return clears this fraction of the range: returns are unreliable at its end.
const CLEARING_RANGE_RATIO: f64 = 0.9;
/// Beyond this distance, a missing return is more likely a dark surface than open space.
const MAX_CLEARING_RANGE_M: f64 = 6.0;
/// A surface that returns within this distance of `range_min` continues below it.
const NEAR_LIMIT_MARGIN_M: f64 = 0.1;
/// Allows for the errors of the pose and the map when a scan contradicts a mapped obstacle.
const SEE_THROUGH_MARGIN_M: f64 = 0.15;
/// Sparser rays could miss a table leg.
const MIN_SEE_THROUGH_RAYS: usize = 10;
/// A scan covers a corridor if it has rays along it and 20 degrees to each side.
const CORRIDOR_PROBE_SINES: [f64; 3] = [-0.35, 0.0, 0.35];
const MAX_PROBE_OFFSET: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Ray {
    /// A unit vector in `base_frame`.
    pub(super) direction: [f32; 2],
    pub(super) length: f32,
    pub(super) has_return: bool,
    /// The gap to the previous ray's return is too narrow for the robot.
    pub(super) is_connected: bool,
}

/// The usable beams of one scan.
pub(super) struct ScanRays {
    pub(super) stamp: f64,
    robot_pose: Pose,
    origin: Point,
    pub(super) min_range: f64,
    pub(super) rays: Vec<Ray>,
}

impl ScanRays {
    /// `range` is the usable range of the sensor, and `radius` the robot's.
    pub(super) fn new(scan: &Scan, range: f64, radius: f64) -> Self {
        let (range, origin) = (range.min(scan.range_max), scan.mount.point());
        // Drivers round `range_max` to single precision.
        let is_return = |value: f32| value > scan.range_min as f32 && value < range as f32;
        let clearing_length = (CLEARING_RANGE_RATIO * range).min(MAX_CLEARING_RANGE_M) as f32;
        let (step_sin, step_cos) = (scan.get_beam_yaw(1.0) - scan.get_beam_yaw(0.0)).sin_cos();
        let (mut sin, mut cos) = scan.get_beam_yaw(0.0).sin_cos();
        let mut rays: Vec<Ray> = Vec::with_capacity(scan.ranges.len());
        let mut last_return: Option<(Point, usize)> = None;
        let mut is_below_limit = false;
        // Without any of these values, the scan cannot be told from that of a failed sensor.
        let is_alive = scan.ranges.iter().any(|&value| value > scan.range_min as f32);
        for &value in scan.ranges.iter().filter(|_| is_alive) {
            let mut ray = Ray {
                direction: [cos as f32, sin as f32],
                length: clearing_length,
                has_return: is_return(value),
                is_connected: false,
            };
            // -inf and a positive value under `range_min` both mean "too near" (REP 117).
            let is_too_near = value != 0.0 && value <= scan.range_min as f32;
            if ray.has_return {
                let length = f64::from(value);
                let end = Point::new(origin.x + length * cos, origin.y + length * sin);
                ray.length = value;
                ray.is_connected = last_return.is_some_and(|(p, _)| p.distance(end) < 2.0 * radius);
                is_below_limit = length < scan.range_min + NEAR_LIMIT_MARGIN_M;
                // The beams since the last return were dropouts, or hit a surface that is too near.
                if ray.is_connected || is_below_limit {
                    rays.truncate(last_return.map_or(0, |(_, count)| count));
                }
                // A return from inside the footprint is the robot's own structure.
                if end.distance(Point::default()) > radius / 2.0 {
                    rays.push(ray);
                    last_return = Some((end, rays.len()));
                }
            } else if !is_below_limit && !is_too_near {
                rays.push(ray);
            }
            (sin, cos) = (sin * step_cos + cos * step_sin, cos * step_cos - sin * step_sin);
        }
        Self {
            stamp: scan.stamp,
            robot_pose: scan.robot_pose,
            origin,
            min_range: scan.range_min,
            rays,
        }
    }

    /// Whether several rays pass within `SEE_THROUGH_MARGIN_M` of `point`, and all end well beyond it.
    pub(super) fn passes_through(&self, point: Point) -> bool {
        let origin = self.locate_origin(self.robot_pose);
        let distance = origin.point().distance(point);
        let (sin, cos) = origin.get_yaw_error(origin.point().get_bearing(point)).sin_cos();
        let min_alignment = SEE_THROUGH_MARGIN_M.atan2(distance).cos();
        let nearby = self.rays.iter().filter(|Ray { direction: [x, y], .. }| {
            f64::from(*x) * cos + f64::from(*y) * sin >= min_alignment
        });
        nearby.clone().count() >= MIN_SEE_THROUGH_RAYS
            && nearby
                .map(|ray| f64::from(ray.length))
                .all(|m| m > distance + 2.0 * SEE_THROUGH_MARGIN_M)
    }

    /// The length of the free corridor of `half_width` from the robot along the map-frame `yaw`. `None`
    /// if the scan does not cover that direction.
    pub(super) fn measure_corridor(&self, yaw: f64, half_width: f64) -> Option<f64> {
        let (sin, cos) = self.robot_pose.get_yaw_error(yaw).sin_cos();
        let rotate = |x: f64, y: f64| (cos * x + sin * y, cos * y - sin * x);
        let origin = rotate(self.origin.x, self.origin.y);
        let (mut length, mut is_covered) = (f64::MAX, [false; 3]);
        for ray in &self.rays {
            let (forward, left) = rotate(ray.direction[0].into(), ray.direction[1].into());
            let range = f64::from(ray.length);
            let end = (origin.0 + range * forward, origin.1 + range * left);
            if end.0 > 0.0 && end.1.abs() < half_width {
                length = length.min(end.0);
            }
            for (is_covered, side) in is_covered.iter_mut().zip(CORRIDOR_PROBE_SINES) {
                *is_covered |= forward > 0.0 && (left - side).abs() < MAX_PROBE_OFFSET;
            }
        }
        (is_covered == [true; 3]).then_some(length)
    }

    /// The map-frame pose of the sensor's origin, with the robot's yaw.
    pub(super) fn locate_origin(&self, robot_pose: Pose) -> Pose {
        let (sin, cos) = robot_pose.yaw.sin_cos();
        let Point { x, y } = self.origin;
        Pose::new(
            robot_pose.x + cos * x - sin * y,
            robot_pose.y + sin * x + cos * y,
            robot_pose.yaw,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The length of each ray, negative without a return.
    fn convert(ranges: &[f32]) -> Vec<f32> {
        let scan = Scan {
            angle_increment: 0.05,
            range_min: 0.5,
            range_max: 5.0,
            ranges,
            ..Scan::default()
        };
        let rays = ScanRays::new(&scan, 8.0, 0.22).rays;
        rays.iter().map(|ray| if ray.has_return { ray.length } else { -ray.length }).collect()
    }

    #[test]
    fn treats_every_encoding_of_a_missing_return_alike() {
        for value in [f32::INFINITY, f32::NAN, 0.0, 5.0, 6.0] {
            assert_eq!(convert(&[1.0, value, 4.0]), [1.0, -4.5, 4.0], "{value}");
        }
    }

    #[test]
    fn clears_nothing_for_dropouts_near_surfaces_or_a_failed_sensor() {
        assert_eq!(convert(&[2.0, 0.0, f32::INFINITY, 2.0]), [2.0, 2.0]);
        assert_eq!(convert(&[0.0, 0.55, 0.0, 0.0]), [0.55]);
        assert_eq!(convert(&[1.0, f32::NEG_INFINITY, 0.3, 4.0]), [1.0, 4.0]);
        assert!(convert(&[0.0, f32::NAN, 0.0]).is_empty());
    }

    #[test]
    fn measures_corridor_only_inside_field_of_view() {
        // A wall 2 m ahead, and a post 1 m ahead and 0.42 m to the left.
        let get_range =
            |beam: i32| if beam == 110 { 1.09 } else { 2.0 / (0.01 * (beam - 70) as f32).cos() };
        let ranges: Vec<_> = (0..=140).map(get_range).collect();
        let scan = Scan {
            angle_min: -0.7,
            angle_increment: 0.01,
            range_max: 5.0,
            ranges: &ranges,
            ..Scan::default()
        };
        let rays = ScanRays::new(&scan, 5.0, 0.22);
        let measure = |yaw, half_width| rays.measure_corridor(yaw, half_width).map(f64::round);
        assert_eq!(
            [measure(0.0, 0.3), measure(0.0, 0.5), measure(0.6, 0.3)],
            [Some(2.0), Some(1.0), None]
        );
    }
}
