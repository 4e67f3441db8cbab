//! The inputs of the explorer.

use super::{Grid, Patch, Scan};
use crate::geometry::{Point, Pose};

/// Identifies a navigation goal. The explorer numbers its goals from 1.
pub type GoalId = u64;
/// The action server's identifier of a goal.
pub type GoalUuid = [u8; 16];

/// The clock, pose and navigator availability at the time of an event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Senses {
    /// The node's clock, in seconds. It may stop or jump.
    pub now: f64,
    /// The latest transform from `map_frame` to `base_frame`, regardless of its age.
    pub pose: Option<Pose>,
    /// That transform's stamp, in seconds; 0 for a static one.
    pub pose_stamp: f64,
    /// Whether the navigation action has a server.
    pub navigator_ready: bool,
    /// Whether the `spin` and `drive_on_heading` actions have servers.
    pub behaviors_ready: bool,
    /// Whether `use_sim_time` is true and `/clock` has not set the clock yet.
    pub clock_missing: bool,
    /// Whether `footprint_topic` has a publisher.
    pub footprint_advertised: bool,
    /// Whether `keepout_topic` has a publisher.
    pub keepout_advertised: bool,
}

/// An input. Any event is valid in any state.
#[derive(Clone, Debug)]
pub enum Event<'a> {
    /// The timer, every `exploration_period`.
    Tick,
    /// The lifecycle transition.
    Activate,
    /// The lifecycle transition, and the first step of every teardown.
    Deactivate,
    /// `~/start`: start a mission or resume the paused one.
    Start,
    /// `~/pause`: cancel the goal and send no other.
    Pause,
    /// `~/return_home`: end the mission at home.
    ReturnHome,
    /// `~/save`: save a checkpoint. Unless it is rejected, one
    /// [`Command::EndSave`](super::Command::EndSave) follows.
    Save,
    /// `~/explore`: start a mission that replaces any other. It gets exactly one result.
    Explore {
        /// The caller's identifier of the request.
        id: u64,
        /// Overrides of the parameters.
        request: MissionRequest,
    },
    /// The caller of [`Explore`](Self::Explore) cancelled that request.
    CancelMission(u64),
    /// A full grid.
    Grid(Layer, Grid<'a>),
    /// A change to part of the last grid.
    Patch(Layer, Patch<'a>),
    /// A scan of the mapping sensor. Scans are optional.
    Scan(Scan<'a>),
    /// SLAM added a scan to its map, as slam_toolbox reports on its `pose` topic.
    ScanKept {
        /// The stamp of that scan.
        stamp: f64,
        /// SLAM's estimate of the robot's pose at that stamp.
        pose: Pose,
    },
    /// The map has a publisher that the subscription cannot match; the text names the QoS policy.
    MapQosMismatch(&'a str),
    /// The pose of the keep-out mask's frame in `map_frame`; `None` if TF has none. Precedes a mask
    /// in another frame, and is repeated when it changes.
    KeepoutTransform(Option<Pose>),
    /// Makes the robot a member of the team `team_name`. Send it once, if that parameter is set.
    JoinTeam {
        /// Identifies the robot in logs and across restarts. It must be unique in the team.
        robot_name: &'a str,
        /// A random number that is new after each restart.
        instance_id: u64,
    },
    /// The data of any robot's [`Command::SendTeamMessage`](super::Command::SendTeamMessage).
    TeamMessage(&'a [u8]),
    /// The pose of `map_frame` in `team_frame`; `None` if TF has none.
    TeamTransform(Option<Pose>),
    /// The frames that TF knows, while it has no transform to `base_frame`.
    TfFrames(&'a [String]),
    /// Nav2's published footprint, in `base_frame`.
    Footprint(&'a [Point]),
    /// The navigator accepted a goal.
    GoalAccepted(GoalId, GoalUuid),
    /// The navigator sent feedback: triggers an update between ticks. Cheap at any rate.
    GoalFeedback(GoalId),
    /// A goal reached a terminal state.
    GoalEnded(GoalId, GoalOutcome),
    /// The goals, ours and other clients', that the navigator lists as accepted or executing.
    NavigatorGoals(&'a [GoalUuid]),
    /// The accepted or executing goals of another action that moves the robot.
    ExternalGoals {
        /// The name of the action, such as `dock_robot`.
        action: &'a str,
        /// Replaces the previous list of this action.
        goals: &'a [GoalUuid],
    },
    /// The battery's charge, from 0 to 1; NaN if it is not measured.
    Battery(f64),
    /// The response to [`Command::ReadCheckpoint`](super::Command::ReadCheckpoint) with this id. The
    /// error says why the mission file cannot be read.
    CheckpointRead(u64, Result<CheckpointFiles<'a>, &'a str>),
    /// The response to the save command with this id.
    Saved(u64, SaveOutcome),
    /// The response to [`Command::CheckSave`](super::Command::CheckSave).
    SaveChecked {
        /// Whether `save_map_service` has a server.
        has_server: bool,
        /// Whether the directory of the path exists on this host.
        has_directory: bool,
    },
}

/// The files of a `Checkpoint`, not verified yet.
#[derive(Clone, Copy, Debug)]
pub struct CheckpointFiles<'a> {
    /// The content of the mission file.
    pub mission: &'a [u8],
    /// The checksum of each file of the pose graph; `None` if it cannot be read.
    pub pose_graph_checksums: [Option<u32>; 2],
}

/// Which grid a message holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// The SLAM map.
    Map,
    /// Nav2's global costmap, which can veto a goal.
    Costmap,
    /// The mask of Nav2's keep-out filter.
    Keepout,
}

/// The goal of `~/explore`. `None` takes the parameter of the same name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MissionRequest {
    /// A polygon as x, y pairs.
    pub boundary: Option<Vec<f64>>,
    /// Seconds.
    pub time_limit: Option<f64>,
    /// Whether to end at home.
    pub return_home: Option<bool>,
    /// Overrides `return_home` with false, which an action goal cannot express otherwise.
    pub skip_return_home: bool,
    /// A path without extension.
    pub save_map: Option<String>,
    /// Whether to continue the mission of the checkpoint at `save_map`.
    pub resume: Option<bool>,
}

/// How a navigation goal ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GoalOutcome {
    /// Never accepted, or could not be sent.
    Rejected,
    /// The navigator reports arrival.
    Succeeded,
    /// By the explorer or by another client.
    Canceled,
    /// With Nav2's `error_code`; 0 where there is none.
    Aborted(u16),
}

/// How a save ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveOutcome {
    /// The files are written.
    Saved,
    /// The service reported a failure.
    Failed,
    /// The service has no server.
    NoServer,
    /// The service succeeded, but the checkpoint could not be completed.
    WriteFailed,
}
