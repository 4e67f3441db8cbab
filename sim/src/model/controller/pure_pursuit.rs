//! Regulated Pure Pursuit, with the default parameters of Nav2's plugin.

use super::XY_TOLERANCE_M;
use crate::model::base::{Base, Twist};
use crate::model::environment::PlanningGrid;
use crate::model::path::Path;
use crate::model::STEP_S;
use std::f64::consts::FRAC_PI_4;

const MAX_SPEED_M_S: f64 = 0.5;
const LOOKAHEAD_M: f64 = 0.6;
/// At a larger bearing error to the lookahead point, the robot rotates in place.
const MAX_BEARING_ERROR_RAD: f64 = FRAC_PI_4;
const ROTATION_RATE_RAD_S: f64 = 1.8;
/// The speed is reduced in proportion below this turning radius and this obstacle distance.
const REGULATION_RADIUS_M: f64 = 0.9;
const REGULATION_OBSTACLE_DISTANCE_M: f64 = 0.6;
const MIN_REGULATED_SPEED_M_S: f64 = 0.25;
/// The speed is reduced in proportion within this distance of the end of the path.
const APPROACH_DISTANCE_M: f64 = 0.6;
const MIN_APPROACH_SPEED_M_S: f64 = 0.05;
const COLLISION_HORIZON_S: f64 = 1.0;

/// Returns the velocity command, or `None` if it would lead to a collision.
pub(super) fn compute_command(grid: PlanningGrid, path: &Path, base: &Base) -> Option<Twist> {
    let (pose, target) = (base.pose, path.get_lookahead_point(LOOKAHEAD_M));
    let target_distance = pose.point().distance(target);
    let bearing_error = pose.get_yaw_error(pose.point().get_bearing(target));
    if target_distance < XY_TOLERANCE_M {
        return Some(rotate_in_place(pose.get_yaw_error(path.goal.yaw)));
    } else if bearing_error.abs() > MAX_BEARING_ERROR_RAD {
        return Some(rotate_in_place(bearing_error));
    }
    let curvature = 2.0 * bearing_error.sin() / target_distance;
    let obstacle_distance = grid.costmap.get_obstacle_distance(grid.world.find_cell(pose.point())?);
    let scale = (1.0 / (curvature.abs() * REGULATION_RADIUS_M))
        .min(obstacle_distance / REGULATION_OBSTACLE_DISTANCE_M);
    let mut linear = (scale * MAX_SPEED_M_S).clamp(MIN_REGULATED_SPEED_M_S, MAX_SPEED_M_S);
    if path.get_remaining_length() < APPROACH_DISTANCE_M {
        let approach_speed = linear * target_distance / APPROACH_DISTANCE_M;
        linear = approach_speed.clamp(MIN_APPROACH_SPEED_M_S, linear);
    }
    let command = Twist { linear, angular: linear * curvature };
    let horizon = COLLISION_HORIZON_S.min(target_distance / linear);
    (!grid.predicts_collision(pose, command, horizon)).then_some(command)
}

fn rotate_in_place(yaw_error: f64) -> Twist {
    let angular = (yaw_error / STEP_S).clamp(-ROTATION_RATE_RAD_S, ROTATION_RATE_RAD_S);
    Twist { linear: 0.0, angular }
}
