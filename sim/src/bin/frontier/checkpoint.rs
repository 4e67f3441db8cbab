//! `frontier checkpoint`: verifies a checkpoint, and prints the request that loads it into SLAM.

use crate::options::parse_pose;
use crate::output::{
    escape_control_characters, format_duration, print_stdout, round_to_3_decimals,
};
use crate::Result;
use frontier_explorer::{Checkpoint, Pose};
use frontier_sim::{InFile, StoredCheckpoint};
use serde_json::json;

/// `START_AT_GIVEN_POSE` of slam_toolbox's `DeserializePoseGraph`.
const MATCH_TYPE: u8 = 2;

/// Verify the checkpoint of a mission
#[derive(clap::Args)]
pub(crate) struct CheckpointArgs {
    /// The mission's save_map: a path without extension
    path: String,
    /// Print the request for slam_toolbox's deserialize_map. POSE is where the robot is now: `start`
    /// of the mission, `last` pose of the checkpoint, or X,Y,YAW in the saved map
    #[arg(long, value_name = "POSE", value_parser = parse_robot_pose, allow_hyphen_values = true)]
    slam_request: Option<RobotPose>,
}

#[derive(Clone, Copy)]
enum RobotPose {
    Start,
    Last,
    Given(Pose),
}

impl CheckpointArgs {
    pub(crate) fn run(self) -> Result {
        let path = self.path.strip_suffix(Checkpoint::MISSION_SUFFIX).unwrap_or(&self.path);
        let [mission_file, _] = StoredCheckpoint::get_paths(path);
        let stored = StoredCheckpoint::load(path).in_file(&mission_file)?;
        let checkpoint = Checkpoint::decode(path, stored.as_files())?;
        let pose = match self.slam_request {
            None => return Ok(print_stdout(format_summary(path, &checkpoint))?),
            Some(_) if !checkpoint.has_pose_graph() => {
                Err("was saved without slam_toolbox's pose graph").in_file(&mission_file)?
            }
            Some(RobotPose::Start) => checkpoint.get_start_pose(),
            Some(RobotPose::Last) => checkpoint.get_last_pose(),
            Some(RobotPose::Given(pose)) => Some(pose),
        };
        let pose = pose.ok_or("does not have that pose; pass X,Y,YAW").in_file(&mission_file)?;
        let [x, y, theta] = [pose.x, pose.y, pose.yaw].map(round_to_3_decimals);
        // slam_toolbox has its own working directory.
        let filename = std::env::current_dir()?.join(path);
        let initial_pose = json!({"x": x, "y": y, "theta": theta});
        Ok(print_stdout(
            json!({"filename": filename.to_string_lossy(), "match_type": MATCH_TYPE, "initial_pose": initial_pose}),
        )?)
    }
}

fn format_summary(path: &str, checkpoint: &Checkpoint) -> String {
    let (area, distance, duration) = checkpoint.get_totals();
    let format_pose = |pose: Option<Pose>| {
        pose.map_or("not known".into(), |Pose { x, y, yaw }| format!("{x:.2},{y:.2},{yaw:.2}"))
    };
    let scope = if checkpoint.has_pose_graph() { "with" } else { "without" };
    [
        format!("{}: valid, {scope} a pose graph", escape_control_characters(path)),
        format!("  mapped  {area:.1} m²"),
        format!("  driven  {distance:.1} m in {}", format_duration(duration)),
        format!("  start   {}", format_pose(checkpoint.get_start_pose())),
        format!("  last    {}", format_pose(checkpoint.get_last_pose())),
    ]
    .join("\n")
}

fn parse_robot_pose(text: &str) -> Result<RobotPose, &'static str> {
    let given = parse_pose(text).ok().filter(|_| text.split(',').count() == 3);
    match text {
        "start" => Ok(RobotPose::Start),
        "last" => Ok(RobotPose::Last),
        _ => given
            .map(RobotPose::Given)
            .ok_or("expected start, last or X,Y,YAW in metres and radians"),
    }
}
