//! Loads a checkpoint, and holds it until SLAM's map and the robot's pose agree with it.

use super::map_signature::find_scan_mismatch;
use super::{Checkpoint, MissionSnapshot};
use crate::api::{Cause, CheckpointFiles, Command, CommandQueue, Error, Layer, Reason, Scan};
use crate::context::UpdateContext;
use crate::map::PackedGrid;

/// The files may be large, and are read after any pending save.
const READ_TIMEOUT_S: f64 = 180.0;
/// SLAM may still be loading the pose graph.
const MISMATCH_TIMEOUT_S: f64 = 20.0;
/// Without a scan in this time, the robot's pose is not verified.
const SCAN_TIMEOUT_S: f64 = 3.0;

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    Reading,
    Verifying(Box<MissionSnapshot>),
    Refused(Error),
}

#[derive(Default)]
pub(in crate::mission) struct Resumption {
    stage: Stage,
    /// The id and the path of the last read.
    id: u64,
    path: String,
    /// The mission time in this stage; in `Verifying`, only with all required inputs.
    duration: f64,
    /// The result of the last scan in this stage.
    scan_mismatch: Option<Option<f64>>,
    /// No request started this mission, so a stored pause still applies.
    keeps_pause: bool,
}

impl Resumption {
    pub(in crate::mission) fn start_reading(
        &mut self,
        path: &str,
        keeps_pause: bool,
        commands: &mut CommandQueue,
    ) {
        let (stage, id, path) = (Stage::Reading, self.id + 1, path.to_owned());
        commands.push(Command::ReadCheckpoint { id, path: path.clone() });
        *self = Self { stage, id, path, keeps_pause, ..Self::default() };
    }

    pub(in crate::mission) fn clear_state(&mut self) {
        self.stage = Stage::Idle;
    }

    /// Fails from the start of a resumption until it succeeds or another mission starts. Until then
    /// home is not known, and a save would overwrite the checkpoint.
    pub(in crate::mission) fn check_is_restored(&self) -> Result<(), Error> {
        match &self.stage {
            Stage::Idle => Ok(()),
            Stage::Refused(error) => Err(error.clone()),
            _ => Err(Checkpoint::create_error(&self.path, "has not been restored".into())),
        }
    }

    pub(in crate::mission) fn record_files(
        &mut self,
        id: u64,
        files: Result<CheckpointFiles, &str>,
    ) {
        if id == self.id && matches!(self.stage, Stage::Reading) {
            let checkpoint = files
                .map_err(|e| Checkpoint::create_error(&self.path, format!("cannot be read: {e}")))
                .and_then(|files| Checkpoint::decode(&self.path, files));
            self.stage =
                checkpoint.map_or_else(Stage::Refused, |c| Stage::Verifying(c.mission.into()));
            self.duration = 0.0;
        }
    }

    pub(in crate::mission) fn record_scan(&mut self, scan: &Scan, map: Option<&PackedGrid>) {
        if let (Stage::Verifying(_), Some(map)) = (&self.stage, map) {
            self.scan_mismatch = Some(find_scan_mismatch(scan, map));
        }
    }

    /// Returns the snapshot once it is verified, and nothing if no resumption is in progress. The
    /// error is the cause of a wait, or has the reason `Refused`.
    pub(in crate::mission) fn poll_snapshot<'a>(
        &mut self,
        interval: f64,
        build_context: impl FnOnce() -> Result<UpdateContext<'a>, Cause>,
    ) -> Result<Option<MissionSnapshot>, Cause> {
        let (problem, timeout) = match &self.stage {
            Stage::Idle => return Ok(None),
            Stage::Refused(error) => return Err(Cause::new(Reason::Refused, error.to_string())),
            Stage::Reading => ("has not been read".into(), READ_TIMEOUT_S),
            Stage::Verifying(snapshot) => match self.find_problem(snapshot, &build_context()?) {
                Some(problem) => (problem, MISMATCH_TIMEOUT_S),
                None => {
                    let mut snapshot = MissionSnapshot::clone(snapshot);
                    snapshot.state.is_paused &= self.keeps_pause;
                    self.stage = Stage::Idle;
                    return Ok(Some(snapshot));
                }
            },
        };
        self.duration += interval;
        if self.duration < timeout {
            let detail = format!("{}{} {problem}", self.path, Checkpoint::MISSION_SUFFIX);
            return Err(Cause::new(Reason::Resuming, detail));
        }
        let error = Checkpoint::create_error(&self.path, problem);
        self.stage = Stage::Refused(error.clone());
        Err(Cause::new(Reason::Refused, error.to_string()))
    }

    fn find_problem(&self, snapshot: &MissionSnapshot, context: &UpdateContext) -> Option<String> {
        let (map_topic, scan_topic) = (&context.params.map_topic, &context.params.scan_topic);
        // `slam_map` also has the maps of the teammates.
        let own_map = context.maps.get_grid(Layer::Map).unwrap_or(context.slam_map);
        if let Some(mismatch) = snapshot.map.find_mismatch(own_map) {
            return Some(format!(
                "is from another map: `{map_topic}` has {mismatch}; load its pose graph into SLAM"
            ));
        }
        match self.scan_mismatch {
            Some(mismatch) => mismatch.map(|percent| {
                format!(
                    "does not match the robot's surroundings: {percent:.0}% of `{scan_topic}` \
                     contradicts the map; load its pose graph with the robot's true pose"
                )
            }),
            None => (!scan_topic.is_empty() && self.duration < SCAN_TIMEOUT_S)
                .then(|| format!("has not been compared with `{scan_topic}`")),
        }
    }
}
