//! The phase, deadline and totals of a mission.

use crate::api::{Cause, MissionOutcome, MissionRequest, Reason, State, Status};
use crate::geometry::Pose;
use crate::params::{MissionConfig, Params};
use crate::robot::Motion;
use serde::{Deserialize, Serialize};

/// The reserve that is added to the expected duration of the return home.
const RETURN_RESERVE_S: f64 = 5.0;
const RETURN_RESERVE_RATIO: f64 = 0.25;
/// The prior of the speed estimate: this distance in this time.
const PRIOR_DISTANCE_M: f64 = 2.5;
const PRIOR_DURATION_S: f64 = 10.0;

/// From `Returning` on, each phase holds the cause that ended the exploration.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Phase {
    #[default]
    NotStarted,
    Exploring,
    Returning(Cause),
    Saving(Cause),
    Finished(Cause),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Lifecycle {
    /// The next activation may start a mission.
    #[default]
    New,
    Active,
    Inactive,
}

/// The part of [`MissionState`] that a checkpoint stores.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct StateSnapshot {
    pub(super) start_pose: Option<Pose>,
    pub(super) is_paused: bool,
    pub(super) elapsed: f64,
    pub(super) distance: f64,
    driving_time: f64,
    /// The overrides of the mission's request.
    boundary: Option<Vec<f64>>,
    time_limit: Option<f64>,
    return_home: Option<bool>,
}

impl StateSnapshot {
    pub(super) fn is_valid(&self) -> bool {
        let request = self.complete_request(MissionRequest::default());
        self.elapsed.min(self.distance).min(self.driving_time) >= 0.0
            && MissionConfig::new(&Params::default(), &request).is_ok()
    }

    /// Fills in the overrides that `request` does not have.
    fn complete_request(&self, request: MissionRequest) -> MissionRequest {
        MissionRequest {
            boundary: request.boundary.or_else(|| self.boundary.clone()),
            time_limit: request.time_limit.or(self.time_limit),
            return_home: request
                .return_home
                .or(self.return_home.filter(|_| !request.skip_return_home)),
            ..request
        }
    }
}

#[derive(Default)]
pub(super) struct MissionState {
    lifecycle: Lifecycle,
    phase: Phase,
    pause_cause: Option<Cause>,
    /// Why the last update could not proceed.
    wait_cause: Option<Cause>,
    /// The request to `~/explore` that has no result yet.
    caller: Option<u64>,
    request: MissionRequest,
    start_pose: Option<Pose>,
    /// `~/return_home` was called, which exempts the return from `time_limit`.
    is_return_requested: bool,
    return_failed: bool,
    elapsed: f64,
    distance: f64,
    /// The time with an active goal.
    driving_time: f64,
}

impl MissionState {
    /// The first activation starts a mission if `explore_on_activate`. Returns whether it did.
    pub(super) fn activate(&mut self, explore_on_activate: bool) -> bool {
        let starts_mission = self.lifecycle == Lifecycle::New && explore_on_activate;
        if starts_mission {
            self.phase = Phase::Exploring;
        }
        self.lifecycle = Lifecycle::Active;
        starts_mission
    }

    pub(super) fn deactivate(&mut self) {
        self.lifecycle = Lifecycle::Inactive;
    }

    pub(super) fn start_mission(&mut self, request: MissionRequest, caller: Option<u64>) {
        let (lifecycle, phase) = (self.lifecycle, Phase::Exploring);
        *self = Self { lifecycle, phase, request, caller, ..Self::default() };
    }

    pub(super) fn build_snapshot(&self) -> StateSnapshot {
        let Self { start_pose, elapsed, distance, driving_time, ref request, .. } = *self;
        StateSnapshot {
            start_pose,
            is_paused: self.pause_cause.is_some(),
            elapsed,
            distance,
            driving_time,
            boundary: request.boundary.clone(),
            time_limit: request.time_limit,
            return_home: request.skip_return_home.then_some(false).or(request.return_home),
        }
    }

    pub(super) fn restore_snapshot(&mut self, snapshot: StateSnapshot) {
        self.request = snapshot.complete_request(std::mem::take(&mut self.request));
        StateSnapshot {
            start_pose: self.start_pose,
            elapsed: self.elapsed,
            distance: self.distance,
            driving_time: self.driving_time,
            ..
        } = snapshot;
        if snapshot.is_paused {
            let detail = "the mission was paused at its checkpoint; call ~/start to resume";
            self.pause_mission(Cause::new(Reason::Requested, detail));
        }
    }

    /// Also applies before the first activation, so that the mission starts paused.
    pub(super) fn pause_mission(&mut self, cause: Cause) {
        if self.is_in_progress() || self.lifecycle == Lifecycle::New {
            self.pause_cause = Some(cause);
        }
    }

    pub(super) fn resume_mission(&mut self) {
        self.pause_cause = None;
    }

    pub(super) fn start_return(&mut self, cause: Cause) {
        (self.phase, self.return_failed) = (Phase::Returning(cause), false);
    }

    pub(super) fn record_return_request(&mut self) {
        self.is_return_requested = true;
    }

    /// Combines the result of the return with the cause that ended the exploration.
    pub(super) fn end_return(&mut self, result: Cause, is_at_home: bool) -> Cause {
        let Phase::Returning(mut cause) = self.phase.clone() else { return result };
        self.return_failed = !is_at_home;
        if self.return_failed {
            cause.detail = format!("{}; not home: {}", cause.detail, result.detail);
        }
        cause
    }

    pub(super) fn start_saving(&mut self, cause: Cause) {
        (self.phase, self.pause_cause) = (Phase::Saving(cause), None);
    }

    pub(super) fn end_saving(&mut self) {
        if let Phase::Saving(cause) = &self.phase {
            self.phase = Phase::Finished(cause.clone());
        }
    }

    pub(super) fn set_wait_cause(&mut self, cause: Option<Cause>) {
        self.wait_cause = cause;
    }

    pub(super) fn record_start_pose(&mut self, pose: Option<Pose>) {
        self.start_pose = self.start_pose.or(pose);
    }

    /// Adds `motion` to the totals while the mission runs, and returns the elapsed mission time.
    pub(super) fn record_motion(&mut self, motion: Motion, has_goal: bool) -> f64 {
        let motion = if self.is_running() { motion } else { Motion::default() };
        self.elapsed += motion.duration;
        self.distance += motion.distance;
        self.driving_time += if has_goal { motion.duration } else { 0.0 };
        motion.duration
    }

    pub(super) fn is_active(&self) -> bool {
        self.lifecycle == Lifecycle::Active
    }

    /// Whether the mission is exploring or returning, paused or not.
    pub(super) fn is_in_progress(&self) -> bool {
        matches!(self.phase, Phase::Exploring | Phase::Returning(_))
    }

    /// Whether the robot may drive.
    pub(super) fn is_running(&self) -> bool {
        self.is_active() && self.is_in_progress() && self.pause_cause.is_none()
    }

    pub(super) fn is_returning(&self) -> bool {
        matches!(self.phase, Phase::Returning(_))
    }

    pub(super) fn has_caller(&self, id: u64) -> bool {
        self.caller == Some(id)
    }

    pub(super) fn take_caller(&mut self) -> Option<u64> {
        self.caller.take()
    }

    /// Ends the mission if it has a caller, and returns that caller.
    pub(super) fn abort_request(&mut self) -> Option<u64> {
        if self.caller.is_some() && self.is_in_progress() {
            (self.phase, self.pause_cause) = (Phase::NotStarted, None);
        }
        self.take_caller()
    }

    pub(super) fn get_request(&self) -> &MissionRequest {
        &self.request
    }

    pub(super) fn get_home(&self, params: &Params) -> Option<Pose> {
        params.get_home_pose().or(self.start_pose)
    }

    /// The cause that ended the exploration, once the robot has stopped.
    pub(super) fn get_termination(&self) -> Option<&Cause> {
        match &self.phase {
            Phase::Saving(cause) | Phase::Finished(cause) => Some(cause),
            _ => None,
        }
    }

    /// The seconds per metre of this robot.
    pub(super) fn estimate_pace(&self) -> f64 {
        (self.driving_time + PRIOR_DURATION_S) / (self.distance + PRIOR_DISTANCE_M)
    }

    /// The time to reserve for a return home over `distance`.
    pub(super) fn estimate_return_reserve(&self, distance: f64) -> f64 {
        distance * self.estimate_pace() * (1.0 + RETURN_RESERVE_RATIO) + RETURN_RESERVE_S
    }

    /// The seconds until `time_limit` expires, if it applies.
    pub(super) fn get_time_to_limit(&self, params: &Params) -> Option<f64> {
        (params.time_limit > 0.0 && !self.is_return_requested)
            .then_some(params.time_limit - self.elapsed)
    }

    /// The cause if the phase must end regardless of the inputs. `get_distance` returns the route
    /// length to a pose, from which the duration of the return is estimated.
    pub(super) fn check_deadline(
        &self,
        params: &Params,
        get_distance: impl Fn(Pose) -> f64,
    ) -> Option<Cause> {
        if self.is_returning() && params.suggest_only {
            return Some(Cause::new(Reason::Stuck, "`suggest_only` allows no goal"));
        }
        let (limit, time_to_limit) = (params.time_limit, self.get_time_to_limit(params)?);
        let home = self.get_home(params).filter(|_| params.return_home && !self.is_returning());
        let reserve = home.map_or(0.0, |home| self.estimate_return_reserve(get_distance(home)));
        let is_due = reserve >= time_to_limit;
        is_due.then(|| Cause::new(Reason::TimeLimit, format!("`time_limit` is {limit} s")))
    }

    /// The terminal state for `~/explore`, once the mission has finished.
    pub(super) fn get_outcome(&self, save_failed: bool) -> Option<MissionOutcome> {
        let Phase::Finished(cause) = &self.phase else { return None };
        Some(match cause.reason {
            Reason::Canceled => MissionOutcome::Canceled,
            Reason::Stuck | Reason::Refused => MissionOutcome::Aborted,
            _ if self.return_failed || save_failed => MissionOutcome::Aborted,
            _ => MissionOutcome::Succeeded,
        })
    }

    /// The state, reason, detail and totals.
    pub(super) fn build_status(&self) -> Status {
        let (state, Cause { reason, detail }) =
            match (&self.phase, &self.pause_cause, &self.wait_cause) {
                _ if !self.is_active() => {
                    (State::Idle, Cause::new(Reason::Inactive, "the node is not active"))
                }
                (Phase::NotStarted, ..) => {
                    (State::Idle, Cause::new(Reason::NotStarted, "call ~/start or ~/explore"))
                }
                (Phase::Finished(cause), ..)
                    if matches!(cause.reason, Reason::Canceled | Reason::Refused) =>
                {
                    (State::Idle, cause.clone())
                }
                (Phase::Finished(cause), ..) => (State::Finished, cause.clone()),
                (Phase::Saving(_), ..) => {
                    (State::Waiting, Cause::new(Reason::Saving, "the map is being saved"))
                }
                (_, Some(cause), _) => (State::Paused, cause.clone()),
                (_, _, Some(cause)) => (State::Waiting, cause.clone()),
                (Phase::Returning(cause), ..) => (State::Returning, cause.clone()),
                (Phase::Exploring, ..) => (State::Exploring, Cause::default()),
            };
        let (distance, elapsed) = (self.distance, self.elapsed);
        Status { state, reason, detail, distance, elapsed, ..Status::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_running_mission() -> MissionState {
        let mut mission = MissionState::default();
        mission.activate(true);
        mission.record_start_pose(Some(Pose::default()));
        mission
    }

    #[test]
    fn excludes_pauses_from_the_totals() {
        let mut mission = create_running_mission();
        let motion = Motion { duration: 2.0, distance: 1.0, is_pose_jump: false };
        mission.record_motion(motion, true);
        mission.pause_mission(Cause::new(Reason::Requested, ""));
        mission.record_motion(motion, false);
        let Status { state, elapsed, distance, .. } = mission.build_status();
        assert_eq!((state, elapsed, distance), (State::Paused, 2.0, 1.0));
    }

    #[test]
    fn reserves_time_for_the_return_before_the_deadline() {
        let mission = create_running_mission();
        let params = Params { time_limit: 30.0, return_home: true, ..Params::default() };
        let is_due =
            [4.0, 6.0].map(|distance| mission.check_deadline(&params, |_| distance).is_some());
        assert_eq!(is_due, [false, true]);
    }

    #[test]
    fn aborts_the_action_after_a_failed_return() {
        let mut mission = create_running_mission();
        mission.start_return(Cause::new(Reason::Complete, "mapped"));
        let cause = mission.end_return(Cause::new(Reason::Stuck, "no route"), false);
        assert_eq!(cause, Cause::new(Reason::Complete, "mapped; not home: no route"));
        mission.start_saving(cause);
        assert_eq!(mission.get_outcome(false), None);
        mission.end_saving();
        assert_eq!(mission.get_outcome(false), Some(MissionOutcome::Aborted));
    }
}
