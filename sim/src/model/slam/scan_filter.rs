//! slam_toolbox's selection of scans: the node's filter, followed by Karto's.

use crate::model::{STEP_S, TIME_EPSILON_S};
use frontier_explorer::Pose;

/// The stock `minimum_time_interval`, `minimum_travel_distance` and `minimum_travel_heading`.
const MIN_TIME_INTERVAL_S: f64 = 0.5;
const MIN_TRAVEL_DISTANCE_M: f64 = 0.5;
const MIN_TRAVEL_HEADING_RAD: f64 = 0.5;
/// The node's filter requires only this fraction of the squared travel distance.
const NODE_SQUARED_DISTANCE_RATIO: f64 = 0.8;
/// The filters run at a lidar's 10 Hz, because the scan rate decides how often a scan that just
/// passes the node's filter also passes Karto's.
const SCANS_PER_STEP: u32 = 2;

#[derive(Default)]
pub(in crate::model) struct ScanFilter(Option<FilterState>);

struct FilterState {
    previous_step_pose: Pose,
    /// The pose of the last scan that passed the node's filter, and the time since.
    forwarded_pose: Pose,
    forwarded_age: f64,
    /// The pose of the last scan that passed both filters.
    kept_pose: Pose,
}

impl ScanFilter {
    /// Returns whether a scan is kept during the simulation step that ends at `pose`.
    pub(super) fn accept_step(&mut self, pose: Pose) -> bool {
        let Some(state) = &mut self.0 else {
            self.0 = Some(FilterState {
                previous_step_pose: pose,
                forwarded_pose: pose,
                forwarded_age: 0.0,
                kept_pose: pose,
            });
            return true;
        };
        let start = std::mem::replace(&mut state.previous_step_pose, pose);
        let mut is_kept = false;
        for index in 1..=SCANS_PER_STEP {
            let fraction = f64::from(index) / f64::from(SCANS_PER_STEP);
            is_kept |= state.accept_scan(Pose::new(
                start.x + fraction * (pose.x - start.x),
                start.y + fraction * (pose.y - start.y),
                start.yaw + fraction * start.get_yaw_error(pose.yaw),
            ));
        }
        is_kept
    }
}

impl FilterState {
    fn accept_scan(&mut self, pose: Pose) -> bool {
        self.forwarded_age += STEP_S / f64::from(SCANS_PER_STEP);
        let min_distance = NODE_SQUARED_DISTANCE_RATIO.sqrt() * MIN_TRAVEL_DISTANCE_M;
        if self.forwarded_age < MIN_TIME_INTERVAL_S - TIME_EPSILON_S
            || self.forwarded_pose.point().distance(pose.point()) < min_distance
        {
            return false;
        }
        (self.forwarded_pose, self.forwarded_age) = (pose, 0.0);
        let is_kept = self.kept_pose.get_yaw_error(pose.yaw).abs() >= MIN_TRAVEL_HEADING_RAD
            || self.kept_pose.point().distance(pose.point()) >= MIN_TRAVEL_DISTANCE_M;
        if is_kept {
            self.kept_pose = pose;
        }
        is_kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the steps at which a scan is kept, for a constant velocity along x and in yaw.
    fn list_kept_steps(speed: f64, turn_rate: f64) -> Vec<u32> {
        let mut filter = ScanFilter::default();
        let get_pose = |time: f64| Pose::new(speed * time, 0.0, turn_rate * time);
        (0..=20).filter(|&step| filter.accept_step(get_pose(f64::from(step) * STEP_S))).collect()
    }

    #[test]
    fn keeps_every_second_forwarded_scan_on_straight_line() {
        // The node forwards a scan every 0.45 m, which is less than Karto's 0.5 m.
        assert_eq!(list_kept_steps(0.45, 0.0), [0, 10, 20]);
    }

    #[test]
    fn keeps_every_forwarded_scan_while_turning() {
        assert_eq!(list_kept_steps(0.45, 0.6), [0, 5, 10, 15, 20]);
    }

    #[test]
    fn keeps_only_first_scan_while_rotating_in_place() {
        assert_eq!(list_kept_steps(0.0, 1.0), [0]);
    }
}
