//! Nav2's action servers: goal acceptance, preemption, cancellation and results.

use super::environment::PlanningGrid;
use super::faults::FaultInjector;
use super::navigator::{Navigator, NO_PROGRESS};
use super::recovery::Recovery;
use super::{STEP_S, TIME_EPSILON_S};
use crate::Fault;
use frontier_explorer::{GoalId, GoalOutcome, Maneuver, Pose};
use std::collections::VecDeque;
use std::ops::Range;

/// The delay of a message under [`Fault::LateGoals`].
const MESSAGE_DELAY_S: Range<f64> = 0.5..4.0;
/// The mean lifetime of a goal under [`Fault::AbortedGoals`] or [`Fault::FalseSuccess`].
const MEAN_GOAL_LIFETIME_S: f64 = 4.0;
/// No error code, then the controller's codes (1xx) and the planner's (2xx).
const ABORT_CODES: [u16; 10] = [0, 102, 103, 104, 105, 106, 202, 204, 205, 208];

/// A message from the robot's software to the explorer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RobotEvent {
    /// The navigator accepted a goal.
    GoalAccepted(GoalId),
    /// The navigator is executing a goal, with this remaining path length in metres.
    GoalFeedback(GoalId, f64),
    /// A goal terminated or was rejected.
    GoalEnded(GoalId, GoalOutcome),
    /// A new [scan](crate::Robot::get_scan) is available. There is one in each step, unless the
    /// robot's transform is lost.
    Scan,
    /// SLAM kept the scan with this stamp, as slam_toolbox reports on its `pose` topic.
    ScanKept(f64),
    /// A new [global costmap](crate::Robot::get_costmap) is available.
    CostmapPublished,
    /// A new [map](crate::Robot::get_map) is available.
    MapPublished,
}

type GoalRequest = (GoalId, Pose, Option<Maneuver>);

struct ActiveGoal {
    id: GoalId,
    /// In the map frame.
    goal: Pose,
    /// Runs instead of the navigator.
    behavior: Option<Recovery>,
    is_cancel_requested: bool,
    abort_time: f64,
}

pub(super) struct ActionServer {
    pub(super) navigator: Navigator,
    /// The number of accepted goals.
    pub(super) accepted_goal_count: usize,
    abort_every: usize,
    now: f64,
    active_goal: Option<ActiveGoal>,
    /// The in-flight messages of each direction, with their arrival times.
    requests: VecDeque<(f64, GoalRequest)>,
    events: VecDeque<(f64, RobotEvent)>,
}

impl ActionServer {
    pub(super) fn new(navigator: Navigator, abort_every: usize) -> Self {
        let (requests, events) = Default::default();
        Self {
            navigator,
            accepted_goal_count: 0,
            abort_every,
            now: 0.0,
            active_goal: None,
            requests,
            events,
        }
    }

    pub(super) fn get_active_goal(&self) -> Option<(GoalId, Pose)> {
        self.active_goal.as_ref().map(|active_goal| (active_goal.id, active_goal.goal))
    }

    /// Whether a goal is active or a message is in flight.
    pub(super) fn is_busy(&self) -> bool {
        self.active_goal.is_some() || !self.requests.is_empty() || !self.events.is_empty()
    }

    /// `goal` is the pose at which a `maneuver` ends.
    pub(super) fn send_goal(
        &mut self,
        id: GoalId,
        goal: Pose,
        maneuver: Option<Maneuver>,
        faults: &mut FaultInjector,
    ) {
        if !faults.sample_occurrence(Fault::UnansweredGoals, 0.5) {
            let arrival_time =
                self.now + faults.sample_magnitude(Fault::LateGoals, MESSAGE_DELAY_S);
            self.requests.push_back((arrival_time, (id, goal, maneuver)));
            self.receive_requests(faults);
        }
    }

    pub(super) fn cancel_goal(&mut self, id: GoalId) {
        if let Some(active_goal) =
            self.active_goal.as_mut().filter(|active_goal| active_goal.id == id)
        {
            active_goal.is_cancel_requested = true;
        }
    }

    pub(super) fn poll(&mut self) -> Option<RobotEvent> {
        pop_arrived(&mut self.events, self.now)
    }

    pub(super) fn step(&mut self, now: f64, grid: PlanningGrid, faults: &mut FaultInjector) {
        self.now = now;
        if let Some(outcome) = self.execute_goal(grid, faults) {
            self.end_goal(outcome, faults);
        } else if let Some(((id, _), remaining_length)) =
            self.get_active_goal().zip(self.navigator.get_remaining_length())
        {
            self.events.push_back((now, RobotEvent::GoalFeedback(id, remaining_length)));
        }
        self.receive_requests(faults);
    }

    /// Stops the robot and terminates the active goal with `outcome`.
    pub(super) fn end_goal(&mut self, outcome: GoalOutcome, faults: &mut FaultInjector) {
        self.navigator.stop();
        self.send_result(outcome, faults);
    }

    fn execute_goal(
        &mut self,
        grid: PlanningGrid,
        faults: &mut FaultInjector,
    ) -> Option<GoalOutcome> {
        let active_goal = self.active_goal.as_mut()?;
        if active_goal.is_cancel_requested || faults.is_active(Fault::LostNavigator) {
            Some(GoalOutcome::Canceled)
        } else if self.now >= active_goal.abort_time {
            Some(NO_PROGRESS)
        } else if faults.sample_occurrence(Fault::AbortedGoals, STEP_S / MEAN_GOAL_LIFETIME_S) {
            faults.rng.choice(ABORT_CODES).map(GoalOutcome::Aborted)
        } else if faults.sample_occurrence(Fault::FalseSuccess, STEP_S / MEAN_GOAL_LIFETIME_S) {
            Some(GoalOutcome::Succeeded)
        } else {
            self.navigator.base.is_stalled = faults.is_active(Fault::StalledRobot);
            self.navigator.controller.can_reverse = faults.is_active(Fault::Reversing);
            self.navigator.always_recovers = faults.is_active(Fault::NoErrorCodes);
            match &mut active_goal.behavior {
                Some(behavior) => behavior.step(grid, &mut self.navigator.base),
                None => self.navigator.step(grid, grid.world.to_grid_frame(active_goal.goal)),
            }
        }
    }

    fn receive_requests(&mut self, faults: &mut FaultInjector) {
        while let Some((id, goal, maneuver)) = pop_arrived(&mut self.requests, self.now) {
            if faults.is_active(Fault::RejectedGoals) || faults.is_active(Fault::LostNavigator) {
                self.send_event(RobotEvent::GoalEnded(id, GoalOutcome::Rejected), faults);
                continue;
            }
            // Nav2 reports a preempted goal as aborted with error code 0, and does not stop the
            // robot.
            self.send_result(GoalOutcome::Aborted(0), faults);
            self.accepted_goal_count += 1;
            let should_abort = self.accepted_goal_count.checked_rem(self.abort_every) == Some(0);
            let abort_time =
                if should_abort { self.now + 1.0 - TIME_EPSILON_S } else { f64::INFINITY };
            let behavior = maneuver.map(Recovery::from_maneuver);
            self.active_goal =
                Some(ActiveGoal { id, goal, behavior, is_cancel_requested: false, abort_time });
            self.send_event(RobotEvent::GoalAccepted(id), faults);
        }
    }

    fn send_result(&mut self, outcome: GoalOutcome, faults: &mut FaultInjector) {
        let outcome = match outcome {
            GoalOutcome::Aborted(_) if faults.is_active(Fault::NoErrorCodes) => {
                GoalOutcome::Aborted(0)
            }
            outcome => outcome,
        };
        if let Some(active_goal) =
            self.active_goal.take().filter(|_| !faults.is_active(Fault::UnansweredGoals))
        {
            self.send_event(RobotEvent::GoalEnded(active_goal.id, outcome), faults);
        }
    }

    fn send_event(&mut self, event: RobotEvent, faults: &mut FaultInjector) {
        if !faults.is_active(Fault::LostNavigator) {
            self.events.push_back((
                self.now + faults.sample_magnitude(Fault::LateGoals, MESSAGE_DELAY_S),
                event,
            ));
        }
    }
}

/// Removes the first message if it has arrived. A delayed message also delays those behind it.
fn pop_arrived<T>(messages: &mut VecDeque<(f64, T)>, now: f64) -> Option<T> {
    messages.front().filter(|(arrival_time, _)| *arrival_time <= now)?;
    messages.pop_front().map(|(_, message)| message)
}
