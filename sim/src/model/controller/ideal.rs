//! An ideal controller: it rotates in place, and moves exactly along the path at full speed.

use super::{XY_TOLERANCE_M, YAW_TOLERANCE_RAD};
use crate::model::base::Base;
use crate::model::navigator::NO_PROGRESS;
use crate::model::path::Path;
use crate::model::world_grid::WorldGrid;
use crate::model::STEP_S;
use frontier_explorer::{GoalOutcome, Pose};
use std::f64::consts::{FRAC_PI_4, PI};

const SPEED_M_S: f64 = 0.5;
const REVERSE_SPEED_M_S: f64 = 0.2;
/// The heading errors above which the robot starts to reverse, and continues to.
const REVERSE_START_ANGLE_DEG: f64 = 150.0;
const REVERSE_HOLD_ANGLE_DEG: f64 = 90.0;
const TURN_RATE_RAD_S: f64 = 1.0;
const LOOKAHEAD_M: f64 = 0.5;
/// The time that Nav2 spends on recoveries before it aborts the goal of a blocked robot.
const NO_PROGRESS_TIMEOUT_S: f64 = 150.0;

#[derive(Default)]
pub(super) struct IdealFollower {
    blocked_duration: f64,
    is_reversing: bool,
}

impl IdealFollower {
    pub(super) fn step(
        &mut self,
        world: &WorldGrid,
        path: &mut Path,
        base: &mut Base,
        can_reverse: bool,
    ) -> Option<GoalOutcome> {
        if path.get_remaining_length() <= XY_TOLERANCE_M {
            self.is_reversing = false;
            let error = rotate_towards(&mut base.pose, path.goal.yaw);
            return (error <= YAW_TOLERANCE_RAD).then_some(GoalOutcome::Succeeded);
        }
        let bearing = base.pose.point().get_bearing(path.get_lookahead_point(LOOKAHEAD_M));
        let reverse_threshold =
            if self.is_reversing { REVERSE_HOLD_ANGLE_DEG } else { REVERSE_START_ANGLE_DEG };
        self.is_reversing =
            can_reverse && base.pose.get_yaw_error(bearing).abs().to_degrees() > reverse_threshold;
        let (yaw, speed) = if self.is_reversing {
            (bearing + PI, REVERSE_SPEED_M_S)
        } else {
            (bearing, SPEED_M_S)
        };
        if rotate_towards(&mut base.pose, yaw) > FRAC_PI_4 {
            return None;
        }
        if base.try_translate(world, path.get_lookahead_point(speed * STEP_S)) {
            path.advance(speed * STEP_S);
            self.blocked_duration = 0.0;
        } else {
            self.blocked_duration += STEP_S;
        }
        (self.blocked_duration >= NO_PROGRESS_TIMEOUT_S).then_some(NO_PROGRESS)
    }
}

/// Rotates towards `yaw` for one step, and returns the absolute error before the rotation.
fn rotate_towards(pose: &mut Pose, yaw: f64) -> f64 {
    let error = pose.get_yaw_error(yaw);
    pose.yaw += error.clamp(-TURN_RATE_RAD_S * STEP_S, TURN_RATE_RAD_S * STEP_S);
    error.abs()
}
