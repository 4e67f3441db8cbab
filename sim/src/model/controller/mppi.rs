//! Model predictive path integral control, with Nav2's stock parameters at a lower resolution.
//!
//! Nav2 samples 2,000 control sequences of 56 steps of 0.05 s. This model samples fewer sequences
//! with steps of [`STEP_S`] over the same horizon, and iterates as often per second. Slow starts,
//! early braking, wide turns, reversing and stalls result from the optimization, as in Nav2.

use super::mppi_critics::Critics;
use crate::model::base::{Base, Twist};
use crate::model::environment::PlanningGrid;
use crate::model::path::Path;
use crate::model::STEP_S;
use crate::world::random::sample_normal;
use fastrand::Rng;
use std::array;

pub(super) const BATCH_SIZE: usize = 128;
/// The prediction horizon of 2.8 s, in steps.
pub(super) const HORIZON_STEPS: usize = 14;
/// The controller runs at 20 Hz.
const ITERATIONS_PER_STEP: usize = 4;
/// The standard deviations of the sampling noise, and the softmin temperature. The exact
/// equivalents of Nav2's values are 0.1, 0.2 and 0.3. These larger values keep the mean update, which
/// is proportional to variance over temperature, about the same and compensate for the small batch.
const LINEAR_NOISE_M_S: f32 = 0.12;
const ANGULAR_NOISE_RAD_S: f32 = 0.22;
const TEMPERATURE: f32 = 0.42;
/// Nav2 applies its acceleration limits to the noisy samples, which delays their mean in each
/// iteration. These linear and angular delays are fitted to trajectories of the real controller.
const SAMPLE_LAGS_S: [f32; 2] = [0.025, 0.1];
const MIN_SPEED_M_S: f32 = -0.35;
const MAX_SPEED_M_S: f32 = 0.5;
const MAX_TURN_RATE_RAD_S: f32 = 1.9;
/// The weights of the control effort: `gamma` over the squares of `vx_std` and `wz_std`, for the
/// four of Nav2's steps that one step spans.
const LINEAR_EFFORT_WEIGHT: f32 = 4.0 * 0.015 / (0.2 * 0.2);
const ANGULAR_EFFORT_WEIGHT: f32 = 4.0 * 0.015 / (0.4 * 0.4);
/// The number of precomputed noise batches.
const NOISE_POOL_SIZE: usize = 512;

/// One value for each sampled trajectory.
pub(super) type Batch = [f32; BATCH_SIZE];

/// The state of all sampled trajectories at the end of one step, relative to the robot's position
/// and along the axes of the grid frame.
#[derive(Clone)]
pub(super) struct BatchState {
    pub(super) x: Batch,
    pub(super) y: Batch,
    /// The rotation from the robot's current heading.
    pub(super) rotation: Batch,
    pub(super) linear: Batch,
    angular: Batch,
}

pub(super) struct Mppi {
    /// The linear and angular velocity of each step of the optimal control sequence.
    controls: [[f32; 2]; HORIZON_STEPS],
    states: Vec<BatchState>,
    noise_pool: Vec<Batch>,
    rng: Rng,
}

impl Mppi {
    pub(super) fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(!seed);
        let noise_pool = (0..NOISE_POOL_SIZE).map(|_| sample_noise_batch(&mut rng)).collect();
        let zeros = [0.0; BATCH_SIZE];
        let state =
            BatchState { x: zeros, y: zeros, rotation: zeros, linear: zeros, angular: zeros };
        Self { controls: Default::default(), states: vec![state; HORIZON_STEPS], noise_pool, rng }
    }

    /// Discards the control sequence, so that the robot accelerates from rest.
    pub(super) fn reset(&mut self) {
        self.controls = Default::default();
    }

    /// Returns the velocity command, or `None` if every sampled trajectory collides.
    pub(super) fn compute_command(
        &mut self,
        grid: PlanningGrid,
        path: &Path,
        base: &Base,
    ) -> Option<Twist> {
        let critics = Critics::new(grid, path, base.pose)?;
        let Twist { linear, angular } = base.get_velocity();
        let mut velocity = [linear as f32, angular as f32];
        let mut command = Twist::default();
        for _ in 0..ITERATIONS_PER_STEP {
            self.apply_sample_lag(velocity);
            self.sample_trajectories(base.pose.yaw as f32);
            let Some(costs) = critics.score_trajectories(&self.states) else {
                self.reset();
                return None;
            };
            self.update_controls(costs);
            velocity = self.controls[0];
            command.linear += f64::from(velocity[0]) / ITERATIONS_PER_STEP as f64;
            command.angular += f64::from(velocity[1]) / ITERATIONS_PER_STEP as f64;
            self.shift_controls();
        }
        Some(command)
    }

    /// Delays the control sequence by [`SAMPLE_LAGS_S`], starting from the current `velocity`.
    fn apply_sample_lag(&mut self, velocity: [f32; 2]) {
        let mut previous = velocity;
        for control in &mut self.controls {
            let delayed = [0, 1].map(|axis| {
                control[axis]
                    + SAMPLE_LAGS_S[axis] / STEP_S as f32 * (previous[axis] - control[axis])
            });
            previous = std::mem::replace(control, delayed);
        }
    }

    /// Advances the control sequence by one controller period.
    fn shift_controls(&mut self) {
        for step in 1..HORIZON_STEPS {
            let (control, next) = (self.controls[step - 1], self.controls[step]);
            self.controls[step - 1] = [0, 1].map(|axis| {
                control[axis] + (next[axis] - control[axis]) / ITERATIONS_PER_STEP as f32
            });
        }
    }

    fn sample_trajectories(&mut self, yaw: f32) {
        let dt = STEP_S as f32;
        let [mut x, mut y, mut rotation] = [[0.0; BATCH_SIZE]; 3];
        let (mut sin, mut cos) = ([yaw.sin(); BATCH_SIZE], [yaw.cos(); BATCH_SIZE]);
        for (state, [linear, angular]) in self.states.iter_mut().zip(self.controls) {
            let [linear_noise, angular_noise] =
                [(); 2].map(|()| &self.noise_pool[self.rng.usize(..NOISE_POOL_SIZE)]);
            for sample in 0..BATCH_SIZE {
                state.linear[sample] = linear + LINEAR_NOISE_M_S * linear_noise[sample];
                state.angular[sample] = angular + ANGULAR_NOISE_RAD_S * angular_noise[sample];
                // Taylor series, which vectorize and are accurate for the rotation of one step.
                let angle = state.angular[sample] * dt;
                let (angle_sin, angle_cos) =
                    (angle - angle.powi(3) / 6.0, 1.0 - angle.powi(2) / 2.0);
                let next_sin = sin[sample] * angle_cos + cos[sample] * angle_sin;
                let next_cos = cos[sample] * angle_cos - sin[sample] * angle_sin;
                let half_distance = state.linear[sample] * dt / 2.0;
                x[sample] += half_distance * (cos[sample] + next_cos);
                y[sample] += half_distance * (sin[sample] + next_sin);
                rotation[sample] += angle;
                (sin[sample], cos[sample]) = (next_sin, next_cos);
            }
            (state.x, state.y, state.rotation) = (x, y, rotation);
        }
    }

    /// Replaces the control sequence with the mean of the samples, weighted by a softmin of `costs`.
    fn update_controls(&mut self, mut costs: Batch) {
        for (state, [linear, angular]) in self.states.iter().zip(self.controls) {
            let linear_gain = LINEAR_EFFORT_WEIGHT * linear;
            let angular_gain = ANGULAR_EFFORT_WEIGHT * angular;
            for (sample, cost) in costs.iter_mut().enumerate() {
                *cost += linear_gain * (state.linear[sample] - linear)
                    + angular_gain * (state.angular[sample] - angular);
            }
        }
        let min_cost = costs.into_iter().fold(f32::INFINITY, f32::min);
        let weights = costs.map(|cost| ((min_cost - cost) / TEMPERATURE).exp());
        let total_weight: f32 = weights.iter().sum();
        for (state, control) in self.states.iter().zip(&mut self.controls) {
            let [linear, angular] =
                [&state.linear, &state.angular].map(|batch| dot(batch, &weights) / total_weight);
            *control = [
                linear.clamp(MIN_SPEED_M_S, MAX_SPEED_M_S),
                angular.clamp(-MAX_TURN_RATE_RAD_S, MAX_TURN_RATE_RAD_S),
            ];
        }
    }
}

/// Samples standard normal noise in antithetic pairs, so that the small batch has a mean of zero.
fn sample_noise_batch(rng: &mut Rng) -> Batch {
    let half: [f32; BATCH_SIZE / 2] = array::from_fn(|_| sample_normal(rng) as f32);
    array::from_fn(|sample| if sample % 2 == 0 { half[sample / 2] } else { -half[sample / 2] })
}

/// Returns the dot product. It accumulates in independent lanes, so that the loop vectorizes.
fn dot(first: &Batch, second: &Batch) -> f32 {
    const LANE_COUNT: usize = 8;
    let mut sums = [0.0; LANE_COUNT];
    for (first, second) in first.chunks_exact(LANE_COUNT).zip(second.chunks_exact(LANE_COUNT)) {
        sums = array::from_fn(|lane| sums[lane] + first[lane] * second[lane]);
    }
    sums.iter().sum()
}
