//! An explorer whose panics are caught.

use super::ffi::{self, CommandKind, DiagnosticLevel};
use super::panic_guard::catch_panic;
use super::params::apply_changes;
use crate::{
    CheckpointFiles, Command, Error, Event, Explorer, GoalId, GoalOutcome, Params, Point,
    SaveOutcome, Senses,
};
use std::collections::VecDeque;

/// An [`Explorer`] that cannot abort the process, which may be shared with Nav2.
///
/// After a panic the explorer is dropped. The wrapper cancels the goal, aborts the missions,
/// publishes the panic message and rejects all subsequent events.
pub(super) struct GuardedExplorer {
    /// The explorer, or its panic message.
    explorer: Result<Explorer, String>,
    senses: Senses,
    /// The wrapper's own commands, which precede the explorer's.
    commands: VecDeque<ffi::Command>,
    /// The most recently accepted goal, which has preempted all earlier ones.
    last_accepted_goal: Option<GoalId>,
    /// The `~/explore` goals without a result.
    pending_missions: Vec<u64>,
}

pub(super) fn create_explorer(
    params: &[ffi::Param],
    starts_idle: bool,
) -> Result<Box<GuardedExplorer>, String> {
    let construct = if starts_idle { Explorer::new_idle } else { Explorer::new };
    let explorer = catch_panic(|| construct(apply_changes(Params::default(), params)?))?;
    let explorer = explorer.map_err(|error| error.to_string())?;
    Ok(Box::new(GuardedExplorer {
        commands: [Command::Status(explorer.status().clone()).into()].into(),
        explorer: Ok(explorer),
        senses: Senses::default(),
        last_accepted_goal: None,
        pending_missions: Vec::new(),
    }))
}

impl GuardedExplorer {
    pub(super) fn set_params(&mut self, changes: &[ffi::Param]) -> Result<(), String> {
        self.call_guarded(|explorer| {
            explorer.set_params(apply_changes(explorer.get_params().clone(), changes)?)
        })
    }

    pub(super) fn get_exploration_period(&self) -> f64 {
        match &self.explorer {
            Ok(explorer) => explorer.get_params().exploration_period,
            Err(_) => Params::default().exploration_period,
        }
    }

    pub(super) fn set_senses(&mut self, senses: ffi::Senses) {
        self.senses = senses.into();
    }

    pub(super) fn handle_simple_event(&mut self, event: ffi::SimpleEvent) -> String {
        let event = match event {
            ffi::SimpleEvent::Activate => Event::Activate,
            ffi::SimpleEvent::Deactivate => Event::Deactivate,
            ffi::SimpleEvent::Start => Event::Start,
            ffi::SimpleEvent::Pause => Event::Pause,
            ffi::SimpleEvent::ReturnHome => Event::ReturnHome,
            ffi::SimpleEvent::Save => Event::Save,
            _ => Event::Tick,
        };
        self.dispatch_event(event).unwrap_or_default()
    }

    pub(super) fn start_mission(&mut self, id: u64, request: &ffi::MissionRequest) {
        self.pending_missions.push(id);
        self.dispatch_event(Event::Explore { id, request: request.into() });
    }

    pub(super) fn cancel_mission(&mut self, id: u64) {
        self.dispatch_event(Event::CancelMission(id));
    }

    pub(super) fn handle_grid(&mut self, layer: ffi::Layer, grid: &ffi::Grid) {
        self.dispatch_event(Event::Grid(layer.into(), grid.into()));
    }

    pub(super) fn handle_patch(&mut self, layer: ffi::Layer, patch: &ffi::Patch) {
        self.dispatch_event(Event::Patch(layer.into(), patch.into()));
    }

    pub(super) fn handle_scan(&mut self, scan: &ffi::Scan) {
        self.dispatch_event(Event::Scan(scan.into()));
    }

    pub(super) fn handle_scan_kept(&mut self, stamp: f64, pose: ffi::Pose) {
        self.dispatch_event(Event::ScanKept { stamp, pose: pose.into() });
    }

    pub(super) fn handle_map_qos_mismatch(&mut self, policy: &str) {
        self.dispatch_event(Event::MapQosMismatch(policy));
    }

    pub(super) fn handle_keepout_transform(&mut self, transform: ffi::OptionalPose) {
        self.dispatch_event(Event::KeepoutTransform(transform.into()));
    }

    pub(super) fn join_team(&mut self, robot_name: &str, instance_id: u64) {
        self.dispatch_event(Event::JoinTeam { robot_name, instance_id });
    }

    pub(super) fn handle_team_message(&mut self, data: &[u8]) {
        self.dispatch_event(Event::TeamMessage(data));
    }

    pub(super) fn handle_team_transform(&mut self, transform: ffi::OptionalPose) {
        self.dispatch_event(Event::TeamTransform(transform.into()));
    }

    pub(super) fn handle_tf_frames(&mut self, frames: &[String]) {
        self.dispatch_event(Event::TfFrames(frames));
    }

    pub(super) fn handle_footprint(&mut self, vertices: &[ffi::Point]) {
        let vertices: Vec<_> = vertices.iter().map(|&ffi::Point { x, y }| Point { x, y }).collect();
        self.dispatch_event(Event::Footprint(&vertices));
    }

    pub(super) fn handle_goal_accepted(&mut self, id: GoalId, uuid: &ffi::Uuid) {
        self.last_accepted_goal = Some(id);
        self.dispatch_event(Event::GoalAccepted(id, uuid.bytes));
    }

    pub(super) fn handle_goal_feedback(&mut self, id: GoalId) {
        self.dispatch_event(Event::GoalFeedback(id));
    }

    pub(super) fn handle_goal_ended(
        &mut self,
        id: GoalId,
        outcome: ffi::GoalOutcome,
        error_code: u16,
    ) {
        let outcome = match outcome {
            ffi::GoalOutcome::Rejected => GoalOutcome::Rejected,
            ffi::GoalOutcome::Succeeded => GoalOutcome::Succeeded,
            ffi::GoalOutcome::Canceled => GoalOutcome::Canceled,
            _ => GoalOutcome::Aborted(error_code),
        };
        self.dispatch_event(Event::GoalEnded(id, outcome));
    }

    pub(super) fn handle_navigator_goals(&mut self, uuids: &[ffi::Uuid]) {
        let uuids: Vec<_> = uuids.iter().map(|uuid| uuid.bytes).collect();
        self.dispatch_event(Event::NavigatorGoals(&uuids));
    }

    pub(super) fn handle_external_goals(&mut self, action: &str, uuids: &[ffi::Uuid]) {
        let goals: Vec<_> = uuids.iter().map(|uuid| uuid.bytes).collect();
        self.dispatch_event(Event::ExternalGoals { action, goals: &goals });
    }

    pub(super) fn handle_battery(&mut self, charge: f64) {
        self.dispatch_event(Event::Battery(charge));
    }

    pub(super) fn handle_checkpoint(&mut self, id: u64, files: &ffi::CheckpointFiles) {
        let pose_graph_checksums = files.pose_graph_checksums.map(|value| value.try_into().ok());
        let result = match files.error.as_str() {
            "" => Ok(CheckpointFiles { mission: &files.mission, pose_graph_checksums }),
            error => Err(error),
        };
        self.dispatch_event(Event::CheckpointRead(id, result));
    }

    pub(super) fn handle_save_check(&mut self, has_server: bool, has_directory: bool) {
        self.dispatch_event(Event::SaveChecked { has_server, has_directory });
    }

    pub(super) fn handle_save_result(&mut self, id: u64, outcome: ffi::SaveOutcome) {
        let outcome = match outcome {
            ffi::SaveOutcome::Saved => SaveOutcome::Saved,
            ffi::SaveOutcome::NoServer => SaveOutcome::NoServer,
            ffi::SaveOutcome::WriteFailed => SaveOutcome::WriteFailed,
            _ => SaveOutcome::Failed,
        };
        self.dispatch_event(Event::Saved(id, outcome));
    }

    pub(super) fn poll_command(&mut self, command: &mut ffi::Command) -> bool {
        if self.commands.is_empty() {
            if let Ok(Some(next)) = self.call_guarded(|explorer| Ok(explorer.poll())) {
                if let Command::EndMission { id, .. } = next {
                    self.pending_missions.retain(|&pending_id| pending_id != id);
                }
                self.commands.push_back(next.into());
            }
        }
        self.commands.pop_front().map(|next| *command = next).is_some()
    }

    pub(super) fn build_overview(&mut self) -> ffi::Overview {
        self.call_guarded(|explorer| Ok(explorer.build_overview().into())).unwrap_or_default()
    }

    pub(super) fn build_team_map(&mut self) -> ffi::TeamMap {
        let map = self.call_guarded(|explorer| Ok(explorer.build_team_map()));
        map.ok().flatten().map(Into::into).unwrap_or_default()
    }

    /// Returns the error message if `event` is rejected. The explorer has already logged it.
    fn dispatch_event(&mut self, event: Event) -> Option<String> {
        let senses = self.senses;
        self.call_guarded(|explorer| explorer.handle(senses, event)).err()
    }

    fn call_guarded<T>(
        &mut self,
        function: impl FnOnce(&mut Explorer) -> Result<T, Error>,
    ) -> Result<T, String> {
        let message = match &mut self.explorer {
            Err(message) => message.clone(),
            Ok(explorer) => match catch_panic(|| function(explorer)) {
                Ok(result) => return result.map_err(|error| error.to_string()),
                Err(message) => {
                    self.explorer = Err(message.clone());
                    let log = ffi::Command::new_log(CommandKind::LogError, message.clone());
                    self.commands
                        .extend([log, build_error(CommandKind::PublishStatus, 0, &message)]);
                    message
                }
            },
        };
        // Runs on every later call too: a goal or a mission can be accepted after the panic.
        let cancel_goal = |id| ffi::Command::new(CommandKind::CancelGoal, id);
        let abort_mission = |id| build_error(CommandKind::AbortMission, id, &message);
        self.commands.extend(self.last_accepted_goal.take().map(cancel_goal));
        self.commands.extend(self.pending_missions.drain(..).map(abort_mission));
        Err(message)
    }
}

fn build_error(kind: CommandKind, id: u64, message: &str) -> ffi::Command {
    let mut command = ffi::Command::new(kind, id);
    command.status.reason = "internal_error".into();
    command.status.detail = message.into();
    command.status.diagnostic_level = DiagnosticLevel::Error;
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drain_commands(explorer: &mut GuardedExplorer) -> Vec<ffi::Command> {
        let poll_next = || {
            let mut command = ffi::Command::new(CommandKind::LogInfo, 0);
            explorer.poll_command(&mut command).then_some(command)
        };
        std::iter::from_fn(poll_next).collect()
    }

    fn format_commands(commands: &[ffi::Command]) -> Vec<String> {
        commands.iter().map(|command| format!("{:?} {}", command.kind, command.id)).collect()
    }

    #[test]
    fn cancels_goals_and_aborts_missions_after_panic() {
        let request = ffi::MissionRequest::default();
        let mut explorer = create_explorer(&[], false).unwrap();
        explorer.handle_simple_event(ffi::SimpleEvent::Activate);
        explorer.start_mission(4, &request);
        explorer.handle_goal_accepted(7, &ffi::Uuid { bytes: [7; 16] });
        drain_commands(&mut explorer);

        assert!(explorer.call_guarded::<()>(|_| panic!("index {} is out of bounds", 9)).is_err());
        let commands = drain_commands(&mut explorer);
        let expected = ["LogError 0", "PublishStatus 0", "CancelGoal 7", "AbortMission 4"];
        assert_eq!(format_commands(&commands), expected);
        assert_eq!(commands[1].status.reason, "internal_error");
        assert!(commands[1].status.detail.contains("index 9 is out of bounds"));

        assert!(explorer.handle_simple_event(ffi::SimpleEvent::Start).contains("internal error"));
        explorer.handle_goal_accepted(8, &ffi::Uuid { bytes: [8; 16] });
        explorer.start_mission(5, &request);
        let commands = drain_commands(&mut explorer);
        assert_eq!(format_commands(&commands), ["CancelGoal 8", "AbortMission 5"]);
    }
}
