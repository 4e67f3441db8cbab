//! Tracks goals on an action server that may respond late, out of order or never.

use crate::api::{Command, CommandQueue, GoalId, GoalOutcome, GoalUuid, Maneuver};
use crate::geometry::{Point, Pose};
use std::collections::VecDeque;

/// A goal that is not accepted within this time counts as rejected.
const ACCEPT_TIMEOUT_S: f64 = 10.0;
/// Within this time a cancel request can also cancel a goal that is sent after it.
const CANCEL_TIMEOUT_S: f64 = 2.0;
/// After this many cancel requests the server is assumed to have lost the goal.
const MAX_CANCEL_REQUESTS: u32 = 10;
const MAX_TRACKED_GOALS: usize = 64;
/// The rate limit: one goal per interval on average, and this many in immediate succession.
const MIN_GOAL_INTERVAL_S: f64 = 0.4;
const MAX_GOAL_BURST: f64 = 3.0;

/// A goal that may still be running.
struct TrackedGoal {
    id: GoalId,
    position: Point,
    is_accepted: bool,
    /// When it was sent, accepted or last cancelled.
    request_time: f64,
    cancel_count: u32,
    /// It was sent after a cancel request that may still affect it.
    has_pending_cancel: bool,
}

#[derive(Default)]
pub(super) struct GoalTracker {
    goals: Vec<TrackedGoal>,
    last_id: GoalId,
    /// The earliest time at which the rate limit allows the next goal.
    next_send_time: Option<f64>,
    /// The last goal has neither ended nor been cancelled.
    is_active: bool,
    outcome: Option<GoalOutcome>,
    /// Goals that do not count as an override, newest first.
    known_goal_uuids: VecDeque<GoalUuid>,
    server_goal_uuids: Vec<GoalUuid>,
    /// The goals of other actions that move the robot, each with the name of its action.
    external_goals: Vec<(String, GoalUuid)>,
    is_cancelled_externally: bool,
}

impl GoalTracker {
    /// False while a new goal would race with an outstanding response, or exceed the rate limit.
    pub(super) fn is_ready(&self, now: f64) -> bool {
        let is_cancelling = |goal: &TrackedGoal| {
            goal.is_accepted && goal.cancel_count == 1 && now < goal.request_time + CANCEL_TIMEOUT_S
        };
        self.get_active_goal().map_or(true, |goal| goal.is_accepted)
            && !self.goals.iter().any(is_cancelling)
            && self.next_send_time.map_or(true, |time| now >= time)
    }

    pub(super) fn is_accepted(&self) -> bool {
        self.get_active_goal().is_some_and(|goal| goal.is_accepted)
    }

    pub(super) fn get_active_position(&self) -> Option<Point> {
        self.get_active_goal().map(|goal| goal.position)
    }

    /// Sends `pose` to the navigator, or the `maneuver` that ends there to the behavior server.
    pub(super) fn send_goal(
        &mut self,
        pose: Pose,
        maneuver: Option<Maneuver>,
        now: f64,
        commands: &mut CommandQueue,
    ) -> GoalId {
        let id = self.last_id + 1;
        let burst_start = now - (MAX_GOAL_BURST - 1.0) * MIN_GOAL_INTERVAL_S;
        let send_time = self.next_send_time.map_or(burst_start, |time| time.max(burst_start));
        self.next_send_time = Some(send_time + MIN_GOAL_INTERVAL_S);
        let has_pending_cancel = self.goals.iter().any(|goal| goal.cancel_count > 0);
        (self.last_id, self.is_active, self.outcome) = (id, true, None);
        if self.goals.len() == MAX_TRACKED_GOALS {
            self.goals.remove(0);
        }
        self.goals.push(TrackedGoal {
            id,
            position: pose.point(),
            is_accepted: false,
            request_time: now,
            cancel_count: 0,
            has_pending_cancel,
        });
        commands
            .push(maneuver.map_or(Command::SendGoal(id, pose), |m| Command::SendManeuver(id, m)));
        id
    }

    /// Includes preempted goals, which keep running if their successor never started.
    pub(super) fn cancel_goals(&mut self, now: f64, commands: &mut CommandQueue) {
        (self.is_active, self.outcome) = (false, None);
        for goal in &mut self.goals {
            if goal.cancel_count == 0 || now >= goal.request_time + CANCEL_TIMEOUT_S {
                (goal.request_time, goal.cancel_count) = (now, goal.cancel_count + 1);
                commands.push(Command::CancelGoal(goal.id));
            }
        }
        self.goals.retain(|goal| goal.cancel_count < MAX_CANCEL_REQUESTS);
    }

    /// Records an acceptance, and returns whether the goal is obsolete and must be cancelled.
    pub(super) fn record_acceptance(&mut self, id: GoalId, uuid: GoalUuid, now: f64) -> bool {
        self.known_goal_uuids.truncate(2 * MAX_TRACKED_GOALS);
        self.known_goal_uuids.push_front(uuid);
        let is_obsolete = !self.is_active || id != self.last_id;
        if let Some(goal) = self.goals.iter_mut().find(|goal| goal.id == id) {
            (goal.is_accepted, goal.request_time) = (true, now);
            goal.cancel_count = u32::from(is_obsolete);
        }
        is_obsolete && id <= self.last_id
    }

    pub(super) fn record_outcome(&mut self, id: GoalId, outcome: GoalOutcome) {
        // Includes a goal whose successor is in transit, which a cancel-all does not reach.
        let is_uncancelled = |goal: &TrackedGoal| {
            goal.id == id && goal.cancel_count == 0 && !goal.has_pending_cancel
        };
        self.is_cancelled_externally |=
            outcome == GoalOutcome::Canceled && self.goals.iter().any(is_uncancelled);
        self.goals.retain(|goal| goal.id != id);
        if self.is_active && id == self.last_id {
            (self.is_active, self.outcome) = (false, Some(outcome));
        }
    }

    /// Returns the outcome of the last goal once.
    pub(super) fn take_outcome(&mut self, now: f64) -> Option<GoalOutcome> {
        match self.get_active_goal() {
            Some(goal) if !goal.is_accepted && now >= goal.request_time + ACCEPT_TIMEOUT_S => {
                Some(GoalOutcome::Rejected)
            }
            _ => self.outcome.take(),
        }
    }

    pub(super) fn set_server_goals(&mut self, uuids: &[GoalUuid]) {
        self.server_goal_uuids = uuids.iter().copied().take(MAX_TRACKED_GOALS).collect();
    }

    pub(super) fn set_external_goals(&mut self, action: &str, uuids: &[GoalUuid]) {
        self.external_goals.retain(|(name, _)| name != action);
        self.external_goals.extend(uuids.iter().map(|&uuid| (action.into(), uuid)));
        self.external_goals.truncate(MAX_TRACKED_GOALS);
    }

    /// Discards the goals and cancel requests of other clients so far.
    pub(super) fn clear_override(&mut self) {
        self.known_goal_uuids.truncate(MAX_TRACKED_GOALS);
        let external = self.external_goals.drain(..).map(|(_, uuid)| uuid);
        for uuid in self.server_goal_uuids.drain(..).chain(external) {
            self.known_goal_uuids.push_front(uuid);
        }
        self.is_cancelled_externally = false;
    }

    /// Describes how another client took control of the robot, if one did.
    pub(super) fn find_override(&self) -> Option<String> {
        let is_unknown = |uuid: &GoalUuid| !self.known_goal_uuids.contains(uuid);
        if let Some((action, _)) = self.external_goals.iter().find(|(_, uuid)| is_unknown(uuid)) {
            return Some(format!("another client sent a goal to `{action}`"));
        }
        // The server may list one of our goals before the acceptance reports its UUID.
        let pending_count = self.goals.iter().filter(|goal| !goal.is_accepted).count();
        if self.server_goal_uuids.iter().copied().filter(is_unknown).count() > pending_count {
            return Some("another client sent the navigator a goal".into());
        }
        self.is_cancelled_externally.then(|| "another client cancelled the goal".into())
    }

    fn get_active_goal(&self) -> Option<&TrackedGoal> {
        self.goals.last().filter(|_| self.is_active)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn send_accepted_goal(tracker: &mut GoalTracker) -> GoalId {
        let id = tracker.send_goal(Pose::default(), None, 0.0, &mut CommandQueue::default());
        assert!(!tracker.record_acceptance(id, [id as u8; 16], 0.0));
        id
    }

    #[test]
    fn ignores_the_result_of_a_preempted_goal() {
        let mut tracker = GoalTracker::default();
        let [first, second] = [(); 2].map(|()| send_accepted_goal(&mut tracker));
        tracker.record_outcome(first, GoalOutcome::Aborted(0));
        assert_eq!(tracker.take_outcome(1.0), None);
        tracker.record_outcome(second, GoalOutcome::Succeeded);
        assert_eq!(tracker.take_outcome(1.0), Some(GoalOutcome::Succeeded));
    }

    #[test]
    fn cancels_a_goal_that_is_accepted_after_its_timeout() {
        let (mut tracker, mut commands) = (GoalTracker::default(), CommandQueue::default());
        let id = tracker.send_goal(Pose::default(), None, 0.0, &mut commands);
        assert_eq!((tracker.is_ready(9.0), tracker.take_outcome(9.0)), (false, None));
        assert_eq!(tracker.take_outcome(10.0), Some(GoalOutcome::Rejected));
        tracker.cancel_goals(10.0, &mut commands);
        assert!(tracker.record_acceptance(id, [1; 16], 11.0));
    }

    #[test]
    fn reports_only_foreign_goals_as_an_override() {
        let mut tracker = GoalTracker::default();
        send_accepted_goal(&mut tracker);
        tracker.set_server_goals(&[[1; 16]]);
        assert_eq!(tracker.find_override(), None);
        tracker.set_server_goals(&[[9; 16]]);
        assert!(tracker.find_override().is_some());
        tracker.clear_override();
        tracker.set_server_goals(&[[9; 16]]);
        assert_eq!(tracker.find_override(), None);
    }
}
