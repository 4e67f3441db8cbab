//! The localization error that odometry drift accumulates between SLAM's corrections.

use crate::world::random::sample_normal;
use fastrand::Rng;
use frontier_explorer::Pose;

/// The heading bias per metre driven and per radian turned, relative to the drift.
const HEADING_BIAS_RATIO: f64 = 0.5;

pub(super) struct Odometry {
    drift: f64,
    true_pose: Pose,
    /// The estimated pose minus the true pose, in the grid frame.
    error: Pose,
    rng: Rng,
}

impl Odometry {
    pub(super) fn new(true_pose: Pose, drift: f64, seed: u64) -> Self {
        Self { drift, true_pose, error: Pose::default(), rng: Rng::with_seed(seed).fork().fork() }
    }

    /// Adds the error of the motion to `true_pose`: a scale error, a heading bias and a random walk
    /// of the heading, each proportional to the drift.
    pub(super) fn integrate_motion(&mut self, true_pose: Pose) {
        let previous = std::mem::replace(&mut self.true_pose, true_pose);
        let (dx, dy) = (true_pose.x - previous.x, true_pose.y - previous.y);
        let distance = dx * previous.yaw.cos() + dy * previous.yaw.sin();
        let (scale, (sin, cos)) = (1.0 + self.drift, self.error.yaw.sin_cos());
        self.error.x += scale * (cos * dx - sin * dy) - dx;
        self.error.y += scale * (sin * dx + cos * dy) - dy;
        let bias = HEADING_BIAS_RATIO * (distance + previous.get_yaw_error(true_pose.yaw));
        let random_walk = sample_normal(&mut self.rng) * distance.abs().sqrt();
        self.error.yaw += self.drift * (bias + random_walk);
    }

    /// Removes the error, as a successful scan match does.
    pub(super) fn apply_correction(&mut self) {
        self.error = Pose::default();
    }

    pub(super) fn get_estimated_pose(&self) -> Pose {
        let Self { true_pose, error, .. } = self;
        Pose::new(true_pose.x + error.x, true_pose.y + error.y, true_pose.yaw + error.yaw)
    }
}
