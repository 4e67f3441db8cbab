//! The outputs of the explorer.

use super::{GoalId, Layer, Status};
use crate::geometry::Pose;

/// An output that the caller must execute, in the order polled.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Send a goal in `map_frame`. It preempts the previous one.
    SendGoal(GoalId, Pose),
    /// Send a goal to Nav2's behavior server, only if [`Senses::behaviors_ready`](super::Senses).
    /// It is reported and cancelled like a navigation goal.
    SendManeuver(GoalId, Maneuver),
    /// Cancel a goal. Ignore this if the goal has ended or is not yet accepted: the explorer
    /// repeats the command when an obsolete goal is accepted.
    CancelGoal(GoalId),
    /// Publish the status.
    Status(Status),
    /// Publish the ranked goals, best first.
    Suggest(Vec<Pose>),
    /// Call a save service, and respond with [`Event::Saved`](super::Event::Saved).
    Save {
        /// Identifies the call in the response.
        id: u64,
        /// The service to call.
        saver: Saver,
        /// A path without extension.
        path: String,
    },
    /// Write the mission's own files, as one set with those of the [`Save`](Self::Save) commands
    /// just before it. It needs no response.
    SaveMission {
        /// A path without extension.
        path: String,
        /// The content of the mission file of a `Checkpoint`.
        checkpoint: String,
        /// An HTML page.
        report: String,
        /// The files at `path` are from another mission or a larger map, so keep a copy of them.
        keeps_previous: bool,
    },
    /// Respond to `~/save` with this error, which is empty after a success.
    EndSave(String),
    /// Read a checkpoint, and respond with [`Event::CheckpointRead`](super::Event::CheckpointRead).
    ReadCheckpoint {
        /// Identifies the call in the response.
        id: u64,
        /// A path without extension.
        path: String,
    },
    /// Check the preconditions of a save, and respond with
    /// [`Event::SaveChecked`](super::Event::SaveChecked).
    CheckSave {
        /// A path without extension.
        path: String,
    },
    /// Broadcast this data to the team. It may be lost, delayed or reordered.
    SendTeamMessage(Vec<u8>),
    /// Publish the result of `Explorer::build_team_map`.
    PublishTeamMap,
    /// Recreate the subscription to a grid, so that the latched message arrives again.
    Resubscribe(Layer),
    /// Send the result of a request to `~/explore`.
    EndMission {
        /// From [`Event::Explore`](super::Event::Explore).
        id: u64,
        /// The terminal state.
        outcome: MissionOutcome,
        /// Reason, detail and totals.
        status: Status,
    },
    /// Write a line to the log.
    Log(Severity, String),
}

/// A motion relative to the robot's pose. Unlike a navigation goal, it may leave the map's bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Maneuver {
    /// Nav2's `spin`, by this angle in radians.
    Spin(f64),
    /// Nav2's `drive_on_heading`, by this distance in metres.
    Drive(f64),
}

impl Maneuver {
    /// The speed of [`Drive`](Self::Drive), within the limit of common indoor robots.
    pub const SPEED_M_S: f64 = 0.2;

    /// The pose at which the maneuver ends.
    pub fn predict_end(self, start: Pose) -> Pose {
        match self {
            Self::Spin(angle) => Pose { yaw: start.yaw + angle, ..start },
            Self::Drive(distance) => start.project_forward(distance).with_yaw(start.yaw),
        }
    }
}

/// A save service.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saver {
    /// Nav2's map saver: YAML and image.
    Map,
    /// slam_toolbox's `serialize_map`: the pose graph.
    PoseGraph,
    /// Nav2's map saver, for `~/team_map`. It appends `.team` to the path.
    TeamMap,
}

/// The terminal state of a request to `~/explore`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissionOutcome {
    /// The mission terminated normally, including any requested return and save.
    Succeeded,
    /// Refused, replaced, deactivated, stuck, not home or not saved.
    Aborted,
    /// Its caller cancelled it.
    Canceled,
}

/// The level of a log line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// A decision or a change of state.
    Info,
    /// A condition that the operator may have to act on.
    Warning,
}
