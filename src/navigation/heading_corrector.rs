//! Detects that the controller drives in reverse.
//!
//! MPPI reverses all the way to a goal behind the robot, at under half its forward speed. A goal at
//! the robot's own position makes it rotate first.

use crate::geometry::{Point, Pose};

const SAMPLE_DISTANCE_M: f64 = 0.05;
/// Motion at a larger angle to the heading is reverse motion.
const MIN_REVERSE_ANGLE_DEG: f64 = 120.0;
/// More than Nav2's backup recovery covers.
const MAX_REVERSE_DISTANCE_M: f64 = 0.5;
/// For a nearer target, a rotation takes longer than reversing.
const MIN_REMAINING_DISTANCE_M: f64 = 1.5;

#[derive(Default)]
pub(super) struct HeadingCorrector {
    last_position: Option<Point>,
    reverse_distance: f64,
}

impl HeadingCorrector {
    /// Samples the motion towards `target`, and returns the yaw to rotate to if that is due.
    pub(super) fn update_from_pose(&mut self, pose: Pose, target: Point) -> Option<f64> {
        let (position, last) = (pose.point(), *self.last_position.get_or_insert(pose.point()));
        let step = Some(last.distance(position)).filter(|&step| step >= SAMPLE_DISTANCE_M)?;
        let direction = last.get_bearing(position);
        let is_reverse = pose.get_yaw_error(direction).abs().to_degrees() > MIN_REVERSE_ANGLE_DEG;
        self.reverse_distance = if is_reverse { self.reverse_distance + step } else { 0.0 };
        self.last_position = Some(position);
        let is_far = position.distance(target) > MIN_REMAINING_DISTANCE_M;
        (self.reverse_distance > MAX_REVERSE_DISTANCE_M && is_far).then_some(direction)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drive_along_x(yaw: f64, target_x: f64) -> [Option<f64>; 4] {
        let mut corrector = HeadingCorrector::default();
        let target = Point::new(target_x, 0.0);
        [0.0, 0.2, 0.4, 0.6].map(|x| corrector.update_from_pose(Pose::new(x, 0.0, yaw), target))
    }

    #[test]
    fn requests_a_rotation_only_for_sustained_reversing_to_a_distant_target() {
        assert_eq!(drive_along_x(3.0, 5.0), [None, None, None, Some(0.0)]);
        assert_eq!(drive_along_x(3.0, 1.0), [None; 4]);
        assert_eq!(drive_along_x(0.0, 5.0), [None; 4]);
    }
}
