//! Describes the robot's state to its teammates.

use crate::api::{Activity, Reason, State, Status};
use crate::coordination::RobotReport;
use crate::navigation::{NavigationTask, TaskPurpose};
use crate::params::Params;
use crate::robot::RobotState;

pub(super) fn build_team_report(
    status: &Status,
    task: Option<&NavigationTask>,
    is_map_complete: bool,
    robot: &RobotState,
    params: &Params,
) -> RobotReport {
    let activity = match (status.state, status.reason) {
        _ if params.suggest_only => Activity::Stopped,
        (State::Exploring, _) | (State::Waiting, Reason::Cooling | Reason::Yielding) => {
            Activity::Exploring
        }
        (State::Waiting, Reason::Teammates | Reason::Confirming) => Activity::Available,
        (State::Returning, _) => Activity::Returning,
        _ => Activity::Stopped,
    };
    let (pose, route) = (robot.get_pose(), task.map_or(&[][..], |task| &task.route));
    let get_distance = |index: &usize| route[*index].distance(pose.unwrap_or_default().point());
    let nearest = (0..route.len()).min_by(|a, b| get_distance(a).total_cmp(&get_distance(b)));
    let route = &route[nearest.unwrap_or(0)..];
    RobotReport {
        activity,
        pose,
        radius: robot.get_effective_radius(params),
        target: task.filter(|task| task.purpose == TaskPurpose::Observe).map(|task| task.target),
        route_length: route.windows(2).map(|pair| pair[0].distance(pair[1])).sum(),
        route: route.to_vec(),
        is_map_complete,
    }
}
