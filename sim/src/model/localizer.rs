//! The clock and the robot pose that the explorer receives.

use super::faults::FaultInjector;
use crate::world::random::sample_uniform;
use crate::Fault;
use frontier_explorer::{Pose, Senses};

/// The initial clock value. It is nonzero because a stamp of 0 denotes a static transform.
const INITIAL_CLOCK_S: f64 = 1000.0;

#[derive(Default)]
pub(super) struct Localizer {
    pub(super) senses: Senses,
    /// The clock and pose offsets, constant while the fault is active.
    clock_error: Option<f64>,
    pose_error: Option<[f64; 3]>,
}

impl Localizer {
    pub(super) fn update(&mut self, now: f64, estimated_pose: Pose, faults: &mut FaultInjector) {
        let is_jumping =
            [Fault::JumpingClock, Fault::JumpingPose].map(|fault| faults.is_active(fault));
        let mut sample_error = |limit: f64| sample_uniform(&mut faults.rng, -limit..limit);
        self.clock_error =
            is_jumping[0].then(|| self.clock_error.unwrap_or_else(|| sample_error(900.0)));
        self.pose_error = is_jumping[1]
            .then(|| self.pose_error.unwrap_or_else(|| [2.0, 2.0, 1.0].map(sample_error)));

        self.senses.now = INITIAL_CLOCK_S + now + self.clock_error.unwrap_or_default();
        self.senses.navigator_ready = !faults.is_active(Fault::LostNavigator);
        self.senses.behaviors_ready = self.senses.navigator_ready;
        if !faults.is_active(Fault::LostPose) {
            let [x, y, yaw] = self.pose_error.unwrap_or_default();
            self.senses.pose = Some(Pose::new(
                estimated_pose.x + x,
                estimated_pose.y + y,
                estimated_pose.yaw + yaw,
            ));
            self.senses.pose_stamp = self.senses.now;
        }
    }
}
