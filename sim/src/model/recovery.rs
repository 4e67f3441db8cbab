//! Nav2's behavior server: the recoveries of the default behavior tree, and maneuvers.

use super::base::{Base, Twist};
use super::environment::PlanningGrid;
use super::{STEP_S, TIME_EPSILON_S};
use frontier_explorer::{GoalOutcome, Maneuver};

/// The velocity and the duration in seconds of each behavior, in round-robin order: clear the
/// costmaps, spin by 1.57 rad, wait, and back up by 0.3 m.
const BEHAVIORS: [(Twist, f64); 4] = [
    (Twist { linear: 0.0, angular: 0.0 }, STEP_S),
    (Twist { linear: 0.0, angular: 1.0 }, 1.6),
    (Twist { linear: 0.0, angular: 0.0 }, 5.0),
    (Twist { linear: -0.15, angular: 0.0 }, 2.0),
];

const SPIN_SPEED_RAD_S: f64 = 1.0;
/// The stock `simulate_ahead_time`.
const COLLISION_HORIZON_S: f64 = 2.0;
const COLLISION_AHEAD: GoalOutcome = GoalOutcome::Aborted(723);

/// A running behavior.
pub(super) struct Recovery {
    command: Twist,
    remaining_time: f64,
}

impl Recovery {
    /// Starts the behavior that follows `completed_count` earlier ones.
    pub(super) fn new(completed_count: usize) -> Self {
        let (command, remaining_time) = BEHAVIORS[completed_count % BEHAVIORS.len()];
        Self { command, remaining_time }
    }

    pub(super) fn from_maneuver(maneuver: Maneuver) -> Self {
        let (linear, angular, remaining_time) = match maneuver {
            Maneuver::Spin(angle) => {
                (0.0, SPIN_SPEED_RAD_S.copysign(angle), angle.abs() / SPIN_SPEED_RAD_S)
            }
            Maneuver::Drive(distance) => (Maneuver::SPEED_M_S, 0.0, distance / Maneuver::SPEED_M_S),
        };
        Self { command: Twist { linear, angular }, remaining_time }
    }

    /// Advances one step, and returns the outcome if the behavior has ended.
    pub(super) fn step(&mut self, grid: PlanningGrid, base: &mut Base) -> Option<GoalOutcome> {
        let horizon = self.remaining_time.min(COLLISION_HORIZON_S);
        if base.predicts_local_collision(grid.world, self.command, horizon) {
            return Some(COLLISION_AHEAD);
        }
        let (yaw, Twist { linear, angular }) = (base.pose.yaw, self.command);
        // A spin slows down at its end, and measures its angle.
        base.drive(
            grid.world,
            Twist { linear, angular: angular * (self.remaining_time / STEP_S).min(1.0) },
        );
        self.remaining_time -=
            if angular == 0.0 { STEP_S } else { (base.pose.yaw - yaw) / angular };
        (self.remaining_time < TIME_EPSILON_S).then_some(GoalOutcome::Succeeded)
    }
}
