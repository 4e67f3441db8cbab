//! The mission file: a versioned JSON document with checksums of the mission and the pose graph.

use super::MissionSnapshot;
use crate::api::{CheckpointFiles, Error};
use crate::geometry::Pose;
use serde::{Deserialize, Serialize};
use serde_json::value::{to_raw_value, RawValue};
use serde_json::Value;

const FORMAT_NAME: &str = "frontier_explorer mission";
/// Incremented by every change that an earlier reader would misinterpret.
const FORMAT_VERSION: u64 = 1;
/// The limit of [`Pose::is_plausible`], which also exceeds every duration and distance.
const MAX_MAGNITUDE: f64 = 1e8;

/// The fields that every version has.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: String,
    version: u64,
    /// In the order of [`Checkpoint::POSE_GRAPH_SUFFIXES`].
    pose_graph_crc32: Option<[u32; 2]>,
    /// Of the text of `mission`.
    mission_crc32: u32,
    mission: Box<RawValue>,
}

/// A stored mission whose files have been verified.
#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub(in crate::mission) mission: MissionSnapshot,
    has_pose_graph: bool,
}

impl Checkpoint {
    /// What `save_map` is extended by to name the mission file.
    pub const MISSION_SUFFIX: &'static str = ".mission.json";
    /// The same for slam_toolbox's two files.
    pub const POSE_GRAPH_SUFFIXES: [&'static str; 2] = [".data", ".posegraph"];
    /// The size limit of a mission file. A reader needs at most one byte more.
    pub const MAX_BYTES: usize = 4 << 20;

    /// Continues the checksum of a file, which starts at 0, over its next `bytes`.
    pub fn update_checksum(checksum: u32, bytes: &[u8]) -> u32 {
        let mut hasher = crc32fast::Hasher::new_with_initial(checksum);
        hasher.update(bytes);
        hasher.finalize()
    }

    /// Binds the text of `Command::SaveMission` to the pose graph
    /// that was saved with it.
    pub fn add_pose_graph(text: &str, checksums: [u32; 2]) -> Result<String, String> {
        let document = parse_document(text.as_bytes())?;
        Ok(format_document(&Document { pose_graph_crc32: Some(checksums), ..document }))
    }

    /// Whether `bytes` is a mission file that is bound to a pose graph.
    pub fn refers_to_pose_graph(bytes: &[u8]) -> bool {
        parse_document(bytes).is_ok_and(|document| document.pose_graph_crc32.is_some())
    }

    /// Verifies the files at `path`, a path without extension. The error names the refused file.
    pub fn decode(path: &str, files: CheckpointFiles) -> Result<Self, Error> {
        let refuse = |problem| Self::create_error(path, problem);
        let document = parse_document(files.mission).map_err(refuse)?;
        let mission = parse_mission(&document).map_err(refuse)?;
        for (index, expected) in document.pose_graph_crc32.into_iter().flatten().enumerate() {
            let problem = match files.pose_graph_checksums[index] {
                Some(actual) if actual == expected => continue,
                Some(_) => "is damaged, or was not saved with",
                None => "cannot be read, and belongs to",
            };
            return Err(Error::Checkpoint {
                file: format!("{path}{}", Self::POSE_GRAPH_SUFFIXES[index]),
                problem: format!("{problem} {path}{}", Self::MISSION_SUFFIX),
            });
        }
        Ok(Self { mission, has_pose_graph: document.pose_graph_crc32.is_some() })
    }

    /// Whether slam_toolbox's pose graph is part of the checkpoint.
    pub fn has_pose_graph(&self) -> bool {
        self.has_pose_graph
    }

    /// The robot's pose when the mission started.
    pub fn get_start_pose(&self) -> Option<Pose> {
        self.mission.state.start_pose
    }

    /// The robot's pose when the checkpoint was saved.
    pub fn get_last_pose(&self) -> Option<Pose> {
        self.mission.last_pose
    }

    /// The free area in square metres, the distance in metres and the duration in seconds.
    pub fn get_totals(&self) -> (f64, f64, f64) {
        (self.mission.map.free_area, self.mission.state.distance, self.mission.state.elapsed)
    }

    pub(in crate::mission) fn encode(mission: &MissionSnapshot) -> String {
        let mission = to_raw_value(mission).expect("a snapshot has only string keys");
        format_document(&Document {
            format: FORMAT_NAME.into(),
            version: FORMAT_VERSION,
            pose_graph_crc32: None,
            mission_crc32: Self::update_checksum(0, mission.get().as_bytes()),
            mission,
        })
    }

    pub(in crate::mission) fn create_error(path: &str, problem: String) -> Error {
        Error::Checkpoint { file: format!("{path}{}", Self::MISSION_SUFFIX), problem }
    }
}

fn format_document(document: &Document) -> String {
    serde_json::to_string_pretty(document).expect("a document has only string keys") + "\n"
}

fn describe_damage(cause: impl ToString) -> String {
    format!("is damaged: {:.200}", cause.to_string())
}

fn parse_document(bytes: &[u8]) -> Result<Document, String> {
    if bytes.len() > Checkpoint::MAX_BYTES {
        return Err(format!("exceeds the limit of {} MiB", Checkpoint::MAX_BYTES >> 20));
    }
    match serde_json::from_slice(bytes).map_err(describe_damage)? {
        Header { format, .. } if format != FORMAT_NAME => Err("is not a mission file".into()),
        Header { version: FORMAT_VERSION, .. } => {
            serde_json::from_slice(bytes).map_err(describe_damage)
        }
        Header { version: 0, .. } => Err(describe_damage("`version` is 0")),
        Header { version, .. } => Err(format!(
            "has the newer format version {version}; this release reads version {FORMAT_VERSION}"
        )),
    }
}

fn parse_mission(document: &Document) -> Result<MissionSnapshot, String> {
    let text = document.mission.get();
    if Checkpoint::update_checksum(0, text.as_bytes()) != document.mission_crc32 {
        return Err(describe_damage("`mission` does not match `mission_crc32`"));
    }
    let value: Value = serde_json::from_str(text).map_err(describe_damage)?;
    if !has_plausible_numbers(&value) {
        return Err(describe_damage(format!("a number exceeds {MAX_MAGNITUDE:e}")));
    }
    let mission: MissionSnapshot = serde_json::from_value(value).map_err(describe_damage)?;
    let parts = [
        ("state", mission.state.is_valid()),
        ("map", mission.map.is_valid()),
        ("failures", mission.failures.is_valid()),
        ("trail", mission.trail.is_valid()),
    ];
    match parts.into_iter().find(|(_, is_valid)| !is_valid) {
        Some((name, _)) => Err(describe_damage(format!("`{name}` has a value out of range"))),
        None => Ok(mission),
    }
}

fn has_plausible_numbers(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_f64().is_some_and(|n| n.abs() < MAX_MAGNITUDE),
        Value::Array(items) => items.iter().all(has_plausible_numbers),
        Value::Object(entries) => entries.values().all(has_plausible_numbers),
        _ => true,
    }
}
