//! Conversions between the library's types and the bridge's records.

use super::ffi::{self, CommandKind, DiagnosticLevel};
use crate::{
    Command, Condition, Grid, GridInfo, Layer, Maneuver, MissionOutcome, MissionRequest, Overview,
    Patch, Point, Pose, Saver, Scan, Senses, Severity, Status,
};

impl From<ffi::Pose> for Pose {
    fn from(pose: ffi::Pose) -> Self {
        Self::new(pose.x, pose.y, pose.yaw)
    }
}

impl From<Pose> for ffi::Pose {
    fn from(Pose { x, y, yaw }: Pose) -> Self {
        Self { x, y, yaw }
    }
}

impl From<Option<Pose>> for ffi::OptionalPose {
    fn from(pose: Option<Pose>) -> Self {
        Self { has_value: pose.is_some(), value: pose.unwrap_or_default().into() }
    }
}

impl From<ffi::OptionalPose> for Option<Pose> {
    fn from(pose: ffi::OptionalPose) -> Self {
        pose.has_value.then(|| pose.value.into())
    }
}

impl From<ffi::Senses> for Senses {
    fn from(senses: ffi::Senses) -> Self {
        Self {
            now: senses.now,
            pose: senses.pose.into(),
            pose_stamp: senses.pose_stamp,
            navigator_ready: senses.navigator_ready,
            behaviors_ready: senses.behaviors_ready,
            clock_missing: senses.clock_missing,
            footprint_advertised: senses.footprint_advertised,
            keepout_advertised: senses.keepout_advertised,
        }
    }
}

impl From<Layer> for ffi::Layer {
    fn from(layer: Layer) -> Self {
        match layer {
            Layer::Map => Self::Map,
            Layer::Costmap => Self::Costmap,
            Layer::Keepout => Self::Keepout,
        }
    }
}

impl From<ffi::Layer> for Layer {
    fn from(layer: ffi::Layer) -> Self {
        match layer {
            ffi::Layer::Costmap => Self::Costmap,
            ffi::Layer::Keepout => Self::Keepout,
            _ => Self::Map,
        }
    }
}

impl<'a> From<&ffi::Grid<'a>> for Grid<'a> {
    fn from(
        &ffi::Grid { frame, width, height, resolution, origin, cells }: &ffi::Grid<'a>,
    ) -> Self {
        Self { frame, info: GridInfo { width, height, resolution, origin: origin.into() }, cells }
    }
}

impl<'a> From<&ffi::Patch<'a>> for Patch<'a> {
    fn from(&ffi::Patch { column, row, width, height, cells }: &ffi::Patch<'a>) -> Self {
        Self { column, row, width, height, cells }
    }
}

impl<'a> From<&ffi::Scan<'a>> for Scan<'a> {
    fn from(scan: &ffi::Scan<'a>) -> Self {
        Self {
            stamp: scan.stamp,
            robot_pose: scan.robot_pose.into(),
            mount: scan.mount.into(),
            is_inverted: scan.is_inverted,
            angle_min: scan.angle_min,
            angle_increment: scan.angle_increment,
            range_min: scan.range_min,
            range_max: scan.range_max,
            ranges: scan.ranges,
        }
    }
}

/// ROS messages have no optional fields, so a zero value means `None`.
impl From<&ffi::MissionRequest<'_>> for MissionRequest {
    fn from(goal: &ffi::MissionRequest) -> Self {
        Self {
            boundary: (!goal.boundary.is_empty()).then(|| goal.boundary.to_vec()),
            time_limit: (goal.time_limit != 0.0).then_some(goal.time_limit),
            return_home: goal.return_home.then_some(true),
            skip_return_home: goal.skip_return_home,
            save_map: (!goal.save_map.is_empty()).then(|| goal.save_map.clone()),
            resume: goal.resume.then_some(true),
        }
    }
}

impl From<Status> for ffi::Status {
    fn from(status: Status) -> Self {
        let is_ok = status.get_diagnostic_level() == crate::DiagnosticLevel::Ok;
        Self {
            diagnostic_level: if is_ok { DiagnosticLevel::Ok } else { DiagnosticLevel::Warning },
            state: status.state.as_str().into(),
            reason: status.reason.as_str().into(),
            detail: status.detail,
            mapped_area: status.mapped_area,
            frontier_count: status.frontiers,
            distance: status.distance,
            elapsed: status.elapsed,
            time_left: status.time_left.unwrap_or(-1.0),
            teammate_count: status.teammates,
            target: status.target.into(),
            saved_map: status.saved_map,
            save_error: status.save_error,
        }
    }
}

impl ffi::Command {
    pub(super) fn new(kind: CommandKind, id: u64) -> Self {
        let (layer, status) = (ffi::Layer::Map, Status::default().into());
        let (poses, displacement, speed, text) = Default::default();
        let (checkpoint, report, keeps_previous) = Default::default();
        Self {
            kind,
            id,
            layer,
            poses,
            displacement,
            speed,
            text,
            checkpoint,
            report,
            keeps_previous,
            data: Vec::new(),
            status,
        }
    }

    pub(super) fn new_log(kind: CommandKind, text: String) -> Self {
        Self { text, ..Self::new(kind, 0) }
    }
}

impl From<Command> for ffi::Command {
    fn from(command: Command) -> Self {
        match command {
            Command::SendGoal(id, pose) => {
                Self { poses: vec![pose.into()], ..Self::new(CommandKind::SendGoal, id) }
            }
            Command::SendManeuver(id, Maneuver::Spin(displacement)) => {
                Self { displacement, ..Self::new(CommandKind::Spin, id) }
            }
            Command::SendManeuver(id, Maneuver::Drive(displacement)) => {
                let speed = Maneuver::SPEED_M_S;
                Self { displacement, speed, ..Self::new(CommandKind::DriveOnHeading, id) }
            }
            Command::CancelGoal(id) => Self::new(CommandKind::CancelGoal, id),
            Command::Status(status) => {
                Self { status: status.into(), ..Self::new(CommandKind::PublishStatus, 0) }
            }
            Command::Suggest(poses) => {
                let poses = poses.into_iter().map(Into::into).collect();
                Self { poses, ..Self::new(CommandKind::PublishSuggestions, 0) }
            }
            Command::Save { id, saver, path } => {
                let kind = match saver {
                    Saver::Map => CommandKind::SaveMap,
                    Saver::PoseGraph => CommandKind::SavePoseGraph,
                    Saver::TeamMap => CommandKind::SaveTeamMap,
                };
                Self { text: path, ..Self::new(kind, id) }
            }
            Command::SaveMission { path: text, checkpoint, report, keeps_previous } => Self {
                text,
                checkpoint,
                report,
                keeps_previous,
                ..Self::new(CommandKind::SaveMission, 0)
            },
            Command::EndSave(text) => Self { text, ..Self::new(CommandKind::EndSave, 0) },
            Command::ReadCheckpoint { id, path } => {
                Self { text: path, ..Self::new(CommandKind::ReadCheckpoint, id) }
            }
            Command::CheckSave { path } => {
                Self { text: path, ..Self::new(CommandKind::CheckSave, 0) }
            }
            Command::SendTeamMessage(data) => {
                Self { data, ..Self::new(CommandKind::SendTeamMessage, 0) }
            }
            Command::PublishTeamMap => Self::new(CommandKind::PublishTeamMap, 0),
            Command::Resubscribe(layer) => {
                Self { layer: layer.into(), ..Self::new(CommandKind::Resubscribe, 0) }
            }
            Command::EndMission { id, outcome, status } => {
                let kind = match outcome {
                    MissionOutcome::Succeeded => CommandKind::SucceedMission,
                    MissionOutcome::Aborted => CommandKind::AbortMission,
                    MissionOutcome::Canceled => CommandKind::CancelMission,
                };
                Self { status: status.into(), ..Self::new(kind, id) }
            }
            Command::Log(Severity::Info, text) => Self::new_log(CommandKind::LogInfo, text),
            Command::Log(Severity::Warning, text) => Self::new_log(CommandKind::LogWarning, text),
        }
    }
}

impl From<Overview> for ffi::Overview {
    fn from(overview: Overview) -> Self {
        let collect_cells = |&condition: &Condition| {
            let frontiers = overview.frontiers.iter().filter(|view| view.condition == condition);
            let cells = convert_points(frontiers.flat_map(|frontier| &frontier.cells));
            ffi::FrontierCells { condition: condition.as_str().into(), cells }
        };
        let claims = overview.teammates.iter().filter_map(|t| Some([t.pose.point(), t.target?]));
        Self {
            frontiers: Condition::ALL.iter().map(collect_cells).collect(),
            resolution: overview.resolution,
            target: overview.target.into(),
            route: convert_points(&overview.route),
            boundary: convert_points(&overview.boundary),
            keepout: convert_points(&overview.keepout),
            home: overview.home.into(),
            teammates: convert_points(&Vec::from_iter(
                overview.teammates.iter().map(|t| t.pose.point()),
            )),
            teammate_claims: convert_points(&Vec::from_iter(claims.flatten())),
        }
    }
}

impl From<crate::TeamMap> for ffi::TeamMap {
    fn from(crate::TeamMap { info, cells }: crate::TeamMap) -> Self {
        let GridInfo { width, height, resolution, origin } = info;
        Self { width, height, resolution, origin: origin.into(), cells }
    }
}

fn convert_points<'a>(points: impl IntoIterator<Item = &'a Point>) -> Vec<ffi::Point> {
    points.into_iter().map(|&Point { x, y }| ffi::Point { x, y }).collect()
}
