//! Schedules the saves of the map, slam_toolbox's pose graph and the mission, and tracks their results.

use crate::api::{Command, CommandQueue, Error, Log, SaveOutcome, Saver};
use crate::params::Params;

/// Serializing a large pose graph is slow.
const SAVE_TIMEOUT_S: f64 = 60.0;
/// The discovery of a service can lag this long behind the start of a mission.
const CHECK_TIMEOUT_S: f64 = 5.0;
/// A map with less than this fraction of the saved area is not the same map: SLAM has restarted.
const MIN_AREA_RATIO: f64 = 0.75;

/// The content of the mission's own files.
#[derive(Default)]
pub(super) struct MissionFiles {
    pub(super) checkpoint: String,
    pub(super) report: String,
    pub(super) free_area: f64,
}

/// The check of the preconditions for saving to one path.
#[derive(Default)]
struct SaveCheck {
    path: String,
    /// From then on a problem is reported. `None` once the check has passed.
    deadline: Option<f64>,
    error: Option<String>,
}

/// A call without a response.
struct SaveCall {
    id: u64,
    saver: Saver,
    service: String,
    path: String,
    deadline: f64,
    /// False for a call of an earlier mission or save, whose failure is only logged.
    is_current: bool,
}

#[derive(Default)]
pub(super) struct MapSaver {
    last_id: u64,
    pending_calls: Vec<SaveCall>,
    saved_path: String,
    /// The error of the last current call to each [`Saver`].
    errors: [Option<String>; 3],
    check: SaveCheck,
    /// The path and the free area of this mission's last save.
    last_save: Option<(String, f64)>,
    /// When `checkpoint_period` started. It excludes the duration of the saves.
    period_start: Option<f64>,
    /// The id before those of the calls for `~/save`, and their errors, until it has a response.
    request: Option<(u64, Vec<String>)>,
}

impl MapSaver {
    /// Call at the start of a mission.
    pub(super) fn clear_state(&mut self) {
        self.clear_result();
        (self.last_save, self.period_start) = (None, None);
    }

    pub(super) fn clear_result(&mut self) {
        self.pending_calls.iter_mut().for_each(|call| call.is_current = false);
        (self.saved_path, self.errors, self.check) = Default::default();
    }

    /// Makes the files at `path` those of this mission.
    pub(super) fn record_resumption(&mut self, path: &str, free_area: f64) {
        self.last_save = Some((path.into(), free_area));
    }

    /// Makes the next save the one that `~/save` waits for.
    pub(super) fn record_request(&mut self) -> Result<(), Error> {
        if self.request.is_some() {
            return Err(Error::SaveInProgress);
        }
        self.request = Some((self.last_id, Vec::new()));
        Ok(())
    }

    /// Whether `checkpoint_period` has passed since the last save ended.
    pub(super) fn poll_period(&mut self, params: &Params, now: f64) -> bool {
        let period = params.checkpoint_period;
        let is_idle = self.pending_calls.is_empty();
        period > 0.0 && is_idle && now >= *self.period_start.get_or_insert(now) + period
    }

    /// Requests a check of `save_map`, unless it is empty or has passed.
    pub(super) fn request_check(&mut self, params: &Params, now: f64, commands: &mut CommandQueue) {
        let path = &params.save_map;
        if self.check.path != *path {
            let deadline = (!path.is_empty()).then_some(now + CHECK_TIMEOUT_S);
            self.check = SaveCheck { path: path.clone(), deadline, error: None };
        }
        if self.check.deadline.is_some() {
            commands.push(Command::CheckSave { path: path.clone() });
        }
    }

    pub(super) fn record_check(
        &mut self,
        (has_server, has_directory): (bool, bool),
        params: &Params,
        now: f64,
        log: &mut dyn Log,
    ) {
        let SaveCheck { path, deadline, error } = &mut self.check;
        let problem = match (has_server, has_directory) {
            (true, true) => {
                (*deadline, *error) = (None, None);
                return;
            }
            (false, _) => format!("`{}` has no server", params.save_map_service),
            (true, false) => "its directory does not exist on this host".into(),
        };
        let message = format!("saving to {path} may fail: {problem}");
        if deadline.is_some_and(|deadline| now >= deadline) && error.as_ref() != Some(&message) {
            log.log_warning(error.insert(message).clone());
        }
    }

    /// Calls the services. The result of an earlier save remains until they respond.
    pub(super) fn start_save(
        &mut self,
        params: &Params,
        MissionFiles { checkpoint, report, free_area }: MissionFiles,
        now: f64,
        commands: &mut CommandQueue,
    ) {
        let has_team = !params.team_name.is_empty();
        if has_team {
            commands.push(Command::PublishTeamMap);
        }
        let services = [
            (Saver::Map, &params.save_map_service),
            (Saver::PoseGraph, &params.serialize_map_service),
        ];
        for (saver, service) in services
            .into_iter()
            .chain(has_team.then_some((Saver::TeamMap, &params.save_map_service)))
        {
            if !service.is_empty() {
                self.last_id += 1;
                let (id, service, path) = (self.last_id, service.clone(), params.save_map.clone());
                commands.push(Command::Save { id, saver, path: path.clone() });
                let (deadline, is_current) = (now + SAVE_TIMEOUT_S, true);
                self.pending_calls.push(SaveCall {
                    id,
                    saver,
                    service,
                    path,
                    deadline,
                    is_current,
                });
            }
        }
        let path = params.save_map.clone();
        let is_continuation =
            (self.last_save.replace((path.clone(), free_area))).is_some_and(|(last_path, area)| {
                last_path == path && free_area >= MIN_AREA_RATIO * area
            });
        commands.push(Command::SaveMission {
            path,
            checkpoint,
            report,
            keeps_previous: !is_continuation,
        });
        self.period_start = None;
    }

    pub(super) fn record_response(&mut self, id: u64, outcome: SaveOutcome, log: &mut dyn Log) {
        let Some(index) = self.pending_calls.iter().position(|call| call.id == id) else { return };
        let call = self.pending_calls.remove(index);
        let problem = match (outcome, call.saver) {
            // Only slam_toolbox has a pose graph.
            (SaveOutcome::Saved, _) | (SaveOutcome::NoServer, Saver::PoseGraph) => None,
            // The call for the robot's own map reports that.
            (SaveOutcome::NoServer, Saver::TeamMap) => None,
            (SaveOutcome::NoServer, Saver::Map) => Some("has no server"),
            (SaveOutcome::Failed, Saver::TeamMap) => Some("failed for `~/team_map`"),
            (SaveOutcome::Failed, _) => Some("failed"),
            (SaveOutcome::WriteFailed, _) => {
                Some("succeeded, but a file operation failed: see the log")
            }
        };
        self.end_call(call, problem, log);
    }

    /// Whether every call of the current save has a response or has timed out.
    pub(super) fn poll_completion(&mut self, now: f64, commands: &mut CommandQueue) -> bool {
        while self.pending_calls.first().is_some_and(|call| now >= call.deadline) {
            let call = self.pending_calls.remove(0);
            self.end_call(call, Some("did not respond"), commands);
        }
        if self.pending_calls.is_empty() {
            if let Some((_, errors)) = self.request.take() {
                commands.push(Command::EndSave(errors.join("; ")));
            }
        }
        !self.pending_calls.iter().any(|call| call.is_current)
    }

    /// The saved path and the errors, each empty if there is none.
    pub(super) fn get_result(&self) -> (String, String) {
        let errors = Vec::from_iter(self.errors.iter().flatten().map(String::as_str));
        (self.saved_path.clone(), self.check.error.clone().unwrap_or_else(|| errors.join("; ")))
    }

    fn end_call(&mut self, call: SaveCall, problem: Option<&str>, log: &mut dyn Log) {
        let SaveCall { id, saver, service, path, is_current, .. } = call;
        let error = problem.map(|problem| format!("not saved to {path}: `{service}` {problem}"));
        error.iter().for_each(|error| log.log_warning(error.clone()));
        if let Some((_, errors)) = self.request.as_mut().filter(|(last_id, _)| id > *last_id) {
            errors.extend(error.clone());
        }
        if is_current {
            if saver == Saver::Map && error.is_none() {
                self.saved_path = path;
            }
            self.errors[saver as usize] = error;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reports_the_saved_map_and_a_pose_graph_timeout() {
        let (mut saver, mut commands) = (MapSaver::default(), CommandQueue::default());
        let params = Params { save_map: "/maps/a".into(), ..Params::default() };
        saver.start_save(&params, MissionFiles::default(), 0.0, &mut commands);
        saver.record_response(1, SaveOutcome::Saved, &mut commands);
        assert!(!saver.poll_completion(59.0, &mut commands));
        assert!(saver.poll_completion(60.0, &mut commands));
        let error = "not saved to /maps/a: `slam_toolbox/serialize_map` did not respond";
        assert_eq!(saver.get_result(), ("/maps/a".into(), error.into()));
    }
}
