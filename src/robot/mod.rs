//! Derives a monotonic time and a validated pose from a clock and a transform that may jump or stop.

mod motion_timer;
mod sensor_model;

pub(crate) use motion_timer::MotionTimer;
pub(crate) use sensor_model::SensorModel;

use crate::api::{Scan, Senses};
use crate::geometry::{iter_edges, Point, Pose};
use crate::params::Params;

/// Nav2's stock `robot_radius`.
const DEFAULT_RADIUS_M: f64 = 0.22;
/// A transform whose stamp does not change for this long has stopped.
const POSE_TIMEOUT_S: f64 = 3.0;
/// A longer interval between events is a clock jump.
const MAX_CLOCK_STEP_S: f64 = 10.0;
/// The odometer ignores smaller displacements, which may be localization noise.
const MIN_ODOMETER_STEP_M: f64 = 0.1;

/// The change since the previous event.
#[derive(Clone, Copy, Default)]
pub(crate) struct Motion {
    pub(crate) duration: f64,
    pub(crate) distance: f64,
    /// The pose changed faster than a robot can move: a loop closure or a localization failure.
    pub(crate) is_pose_jump: bool,
}

#[derive(Default)]
pub(crate) struct RobotState {
    now: f64,
    pose: Option<Pose>,
    last_clock: Option<f64>,
    last_stamp: Option<f64>,
    pose_deadline: f64,
    /// The last pose, and the time at which it was last updated.
    last_pose: Option<(Pose, f64)>,
    odometer_position: Point,
    footprint_radius: Option<f64>,
    sensor: SensorModel,
}

impl RobotState {
    /// Seconds that never jump or decrease.
    pub(crate) fn get_time(&self) -> f64 {
        self.now
    }

    /// `None` while the transform is missing or has stopped.
    pub(crate) fn get_pose(&self) -> Option<Pose> {
        self.pose
    }

    pub(crate) fn get_radius(&self) -> f64 {
        self.footprint_radius.unwrap_or(DEFAULT_RADIUS_M)
    }

    /// `robot_radius` if that is set, otherwise the footprint's.
    pub(crate) fn get_effective_radius(&self, params: &Params) -> f64 {
        if params.robot_radius > 0.0 {
            params.robot_radius
        } else {
            self.get_radius()
        }
    }

    pub(crate) fn get_sensor(&self, params: &Params) -> SensorModel {
        self.sensor.apply_params(params)
    }

    pub(crate) fn update_sensor(&mut self, scan: &Scan) {
        self.sensor.update_from_scan(scan);
    }

    pub(crate) fn has_footprint(&self) -> bool {
        self.footprint_radius.is_some()
    }

    pub(crate) fn update_state(&mut self, senses: Senses, tick_period: f64) -> Motion {
        let step = senses.now - self.last_clock.replace(senses.now).unwrap_or(senses.now);
        let is_valid_step = step > 0.0 && step <= MAX_CLOCK_STEP_S.max(3.0 * tick_period);
        let duration = if is_valid_step { step } else { 0.0 };
        let mut motion = Motion { duration, ..Motion::default() };
        self.now += duration;

        self.pose = senses.pose.filter(|pose| pose.is_plausible());
        let Some(pose) = self.pose else { return motion };
        let stamp = senses.pose_stamp;
        // A changing stamp suffices, since the transform's clock may differ from the node's.
        let is_new = match self.last_stamp.replace(stamp) {
            Some(last_stamp) => last_stamp != stamp,
            None => (senses.now - stamp).abs() <= POSE_TIMEOUT_S,
        };
        if is_new || stamp == 0.0 {
            self.pose_deadline = self.now + POSE_TIMEOUT_S;
        }
        self.pose = self.pose.filter(|_| self.now < self.pose_deadline);

        match self.last_pose {
            None => self.odometer_position = pose.point(),
            Some((last, _)) if last == pose && !is_new => return motion,
            Some((last, time)) => {
                // During a longer outage of the transform the robot has stopped.
                let age = (self.now - time).min(POSE_TIMEOUT_S.max(duration));
                motion.is_pose_jump = last.point().distance(pose.point()) > 1.0 + 3.0 * age
                    || last.get_yaw_error(pose.yaw).abs() > 0.8 + 2.0 * age;
            }
        }
        self.last_pose = Some((pose, self.now));
        let displacement = self.odometer_position.distance(pose.point());
        if displacement >= MIN_ODOMETER_STEP_M || motion.is_pose_jump {
            self.odometer_position = pose.point();
            motion.distance = if motion.is_pose_jump { 0.0 } else { displacement };
        }
        motion
    }

    /// Stores the inscribed radius as Nav2 defines it: the distance from the origin of the base frame
    /// to the nearest edge. A degenerate footprint is ignored.
    pub(crate) fn set_footprint(&mut self, vertices: &[Point]) {
        let distances =
            iter_edges(vertices).map(|(a, b)| Point::default().distance_to_segment(a, b));
        // Rounded to millimetres, since the vertices carry the rounding errors of two transforms.
        let radius = (distances.fold(f64::INFINITY, f64::min) * 1e3).round() / 1e3;
        let has_changed = self.footprint_radius.map_or(true, |old| (radius - old).abs() > 0.0015);
        if vertices.len() >= 3 && (0.01..=5.0).contains(&radius) && has_changed {
            self.footprint_radius = Some(radius);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn update(robot: &mut RobotState, now: f64, x: f64, pose_stamp: f64) -> Motion {
        let pose = Some(Pose::new(x, 0.0, 0.0));
        robot.update_state(Senses { now, pose, pose_stamp, ..Senses::default() }, 1.0)
    }

    #[test]
    fn ignores_clock_jumps_in_both_directions() {
        let mut robot = RobotState::default();
        for now in [100.0, 101.0, 5000.0, 5001.0, 3.0, 4.0] {
            update(&mut robot, now, 0.0, now);
        }
        assert_eq!(robot.get_time(), 3.0);
    }

    #[test]
    fn drops_the_pose_when_its_stamp_stops() {
        let mut robot = RobotState::default();
        let has_pose = [10.0, 12.0, 13.0].map(|now| {
            update(&mut robot, now, 0.0, 10.0);
            robot.get_pose().is_some()
        });
        assert_eq!(has_pose, [true, true, false]);
    }

    #[test]
    fn excludes_a_pose_jump_from_the_distance() {
        let mut robot = RobotState::default();
        let motions = [(1.0, 0.0), (2.0, 0.5), (2.25, 5.0)].map(|(now, x)| {
            let motion = update(&mut robot, now, x, now);
            (motion.distance, motion.is_pose_jump)
        });
        assert_eq!(motions, [(0.0, false), (0.5, false), (0.0, true)]);
    }
}
