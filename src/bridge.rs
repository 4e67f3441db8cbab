//! The library's interface for `cpp_shim/`. Each record mirrors the library type of the same name.
//!
//! An `Err` becomes a C++ exception. Panics do not reach C++: see [`GuardedExplorer`].

mod allocator;
mod checkpoint;
mod convert;
mod guarded_explorer;
mod panic_guard;
mod params;

use allocator::request_huge_pages;
use checkpoint::{add_pose_graph, get_max_mission_bytes, refers_to_pose_graph, update_checksum};
use guarded_explorer::{create_explorer, GuardedExplorer};
use params::{check_param_values, check_unknown_name, describe_param_file, get_param_specs};

#[allow(unreachable_pub)] // cxx makes every record public.
#[cxx::bridge(namespace = "frontier_explorer::bridge")]
mod ffi {
    #[derive(Clone, Copy, Default)]
    struct Point {
        x: f64,
        y: f64,
    }

    #[derive(Clone, Copy, Default, PartialEq)]
    struct Pose {
        x: f64,
        y: f64,
        yaw: f64,
    }

    /// cxx has no `Option`.
    #[derive(Clone, Copy, Default, PartialEq)]
    struct OptionalPose {
        has_value: bool,
        value: Pose,
    }

    #[derive(Clone, Copy)]
    struct Senses {
        now: f64,
        pose: OptionalPose,
        pose_stamp: f64,
        navigator_ready: bool,
        behaviors_ready: bool,
        clock_missing: bool,
        footprint_advertised: bool,
        keepout_advertised: bool,
    }

    struct Grid<'a> {
        frame: &'a str,
        width: usize,
        height: usize,
        resolution: f64,
        origin: Pose,
        cells: &'a [i8],
    }

    struct Patch<'a> {
        column: i64,
        row: i64,
        width: usize,
        height: usize,
        cells: &'a [i8],
    }

    struct Scan<'a> {
        stamp: f64,
        robot_pose: Pose,
        mount: Pose,
        is_inverted: bool,
        angle_min: f64,
        angle_increment: f64,
        range_min: f64,
        range_max: f64,
        ranges: &'a [f32],
    }

    struct Uuid {
        bytes: [u8; 16],
    }

    /// The goal of `Explore.action`.
    #[derive(Default)]
    struct MissionRequest<'a> {
        boundary: &'a [f64],
        time_limit: f64,
        return_home: bool,
        skip_return_home: bool,
        save_map: String,
        resume: bool,
    }

    struct CheckpointFiles {
        mission: Vec<u8>,
        /// Negative for a file that cannot be read.
        pose_graph_checksums: [i64; 2],
        /// Why the mission file cannot be read; otherwise empty.
        error: String,
    }

    /// The events without a payload.
    enum SimpleEvent {
        Tick,
        Activate,
        Deactivate,
        Start,
        Pause,
        ReturnHome,
        Save,
    }

    enum Layer {
        Map,
        Costmap,
        Keepout,
    }

    enum GoalOutcome {
        Rejected,
        Succeeded,
        Canceled,
        Aborted,
    }

    enum SaveOutcome {
        Saved,
        Failed,
        NoServer,
        WriteFailed,
    }

    /// Numbered as in `diagnostic_msgs`.
    enum DiagnosticLevel {
        Ok,
        Warning,
        Error,
    }

    #[derive(Clone)]
    struct Status {
        state: String,
        reason: String,
        detail: String,
        diagnostic_level: DiagnosticLevel,
        mapped_area: f64,
        frontier_count: usize,
        distance: f64,
        elapsed: f64,
        /// Negative while it is not known.
        time_left: f64,
        teammate_count: usize,
        target: OptionalPose,
        saved_map: String,
        save_error: String,
    }

    /// The comment of each variant lists the fields of `Command` that it uses.
    #[derive(Debug)]
    enum CommandKind {
        /// `id`, and the single element of `poses`.
        SendGoal,
        /// `id`, and the angle in `displacement`.
        Spin,
        /// `id`, `displacement` and `speed`.
        DriveOnHeading,
        /// `id`.
        CancelGoal,
        /// `status`.
        PublishStatus,
        /// `poses`.
        PublishSuggestions,
        /// `id`, and the path in `text`.
        SaveMap,
        SavePoseGraph,
        SaveTeamMap,
        /// The path in `text`, `checkpoint`, `report` and `keeps_previous`.
        SaveMission,
        /// The error in `text`.
        EndSave,
        /// `id`, and the path in `text`.
        ReadCheckpoint,
        /// The path in `text`.
        CheckSave,
        /// `data`.
        SendTeamMessage,
        /// None.
        PublishTeamMap,
        /// `layer`.
        Resubscribe,
        /// `id` and `status`.
        SucceedMission,
        AbortMission,
        CancelMission,
        /// `text`.
        LogInfo,
        LogWarning,
        LogError,
    }

    struct Command {
        kind: CommandKind,
        id: u64,
        layer: Layer,
        poses: Vec<Pose>,
        displacement: f64,
        speed: f64,
        text: String,
        data: Vec<u8>,
        checkpoint: String,
        report: String,
        keeps_previous: bool,
        status: Status,
    }

    /// The cells of all frontiers with the same condition.
    struct FrontierCells {
        condition: String,
        cells: Vec<Point>,
    }

    #[derive(Default)]
    struct Overview {
        frontiers: Vec<FrontierCells>,
        resolution: f64,
        target: OptionalPose,
        route: Vec<Point>,
        boundary: Vec<Point>,
        keepout: Vec<Point>,
        home: OptionalPose,
        teammates: Vec<Point>,
        /// The position and the target of each teammate that has one.
        teammate_claims: Vec<Point>,
    }

    /// Empty without a map.
    #[derive(Default)]
    struct TeamMap {
        width: usize,
        height: usize,
        resolution: f64,
        origin: Pose,
        cells: Vec<i8>,
    }

    /// Selects the value field of a `Param`. `Unsupported` has a description in `string_value`.
    enum ParamType {
        Bool,
        Integer,
        Double,
        String,
        DoubleArray,
        Unsupported,
    }

    #[derive(Default)]
    struct Param {
        name: String,
        value_type: ParamType,
        bool_value: bool,
        integer_value: i64,
        double_value: f64,
        string_value: String,
        array_value: Vec<f64>,
    }

    struct ParamSpec {
        default_param: Param,
        description: String,
        constraints: String,
    }

    extern "Rust" {
        fn request_huge_pages(address: usize, size: usize);

        fn get_param_specs() -> Result<Vec<ParamSpec>>;
        /// Checks types and ranges, but not the constraints between parameters.
        fn check_param_values(params: &[Param]) -> Result<()>;
        /// Returns a warning for a `name` outside the table, or an error if it is a misspelling.
        fn check_unknown_name(name: &str) -> Result<String>;
        /// Returns a warning if `names` are those of explore_lite, otherwise an empty string.
        fn describe_param_file(names: &[String]) -> String;

        fn get_max_mission_bytes() -> usize;
        fn update_checksum(checksum: u32, bytes: &[u8]) -> u32;
        fn add_pose_graph(mission: &str, checksums: &[u32; 2]) -> Result<String>;
        fn refers_to_pose_graph(mission: &[u8]) -> Result<bool>;

        type GuardedExplorer;
        fn create_explorer(params: &[Param], starts_idle: bool) -> Result<Box<GuardedExplorer>>;
        fn set_params(&mut self, changes: &[Param]) -> Result<()>;
        fn get_exploration_period(&self) -> f64;

        /// Sets the `Senses` of all subsequent events.
        fn set_senses(&mut self, senses: Senses);
        /// Returns the error message if `event` is rejected, otherwise an empty string.
        fn handle_simple_event(&mut self, event: SimpleEvent) -> String;
        fn start_mission(&mut self, id: u64, request: &MissionRequest);
        fn cancel_mission(&mut self, id: u64);
        fn handle_grid(&mut self, layer: Layer, grid: &Grid);
        fn handle_patch(&mut self, layer: Layer, patch: &Patch);
        fn handle_scan(&mut self, scan: &Scan);
        fn handle_scan_kept(&mut self, stamp: f64, pose: Pose);
        fn handle_map_qos_mismatch(&mut self, policy: &str);
        fn handle_keepout_transform(&mut self, transform: OptionalPose);
        fn join_team(&mut self, robot_name: &str, instance_id: u64);
        fn handle_team_message(&mut self, data: &[u8]);
        fn handle_team_transform(&mut self, transform: OptionalPose);
        fn handle_tf_frames(&mut self, frames: &[String]);
        fn handle_footprint(&mut self, vertices: &[Point]);
        fn handle_goal_accepted(&mut self, id: u64, uuid: &Uuid);
        fn handle_goal_feedback(&mut self, id: u64);
        fn handle_goal_ended(&mut self, id: u64, outcome: GoalOutcome, error_code: u16);
        fn handle_navigator_goals(&mut self, uuids: &[Uuid]);
        fn handle_external_goals(&mut self, action: &str, uuids: &[Uuid]);
        fn handle_battery(&mut self, charge: f64);
        fn handle_checkpoint(&mut self, id: u64, files: &CheckpointFiles);
        fn handle_save_check(&mut self, has_server: bool, has_directory: bool);
        fn handle_save_result(&mut self, id: u64, outcome: SaveOutcome);

        /// Moves the next command into `command`. Returns false if the queue is empty.
        fn poll_command(&mut self, command: &mut Command) -> bool;
        fn build_overview(&mut self) -> Overview;
        fn build_team_map(&mut self) -> TeamMap;
    }
}
