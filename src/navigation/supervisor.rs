//! Runs one navigation task at a time to its outcome. Nothing else sends or cancels goals.

use super::costmap_bounds::{CostmapBounds, COSTMAP_DELAY_S};
use super::goal_tracker::GoalTracker;
use super::heading_corrector::HeadingCorrector;
use super::progress_monitor::{PositionHistory, ProgressMonitor};
use super::{Failure, GoalPolicy, NavigationTask, TaskPurpose};
use crate::api::{Cause, Command, CommandQueue, Event, GoalOutcome, Layer, Log, Reason};
use crate::context::UpdateContext;
use crate::geometry::Point;
use crate::params::tuning::OBSERVATION_TOLERANCE_M;

/// The robot is stuck after this long without progress: one round of Nav2's recoveries.
const NO_PROGRESS_TIMEOUT_S: f64 = 150.0;
/// slam_toolbox adds a scan only after about this distance.
const MIN_SCAN_TRAVEL_M: f64 = 0.55;
/// A success that Nav2 reports within this distance of the goal is valid.
const SUCCESS_TOLERANCE_M: f64 = 0.6;
/// Nav2 follows the previous path for up to this long after a preemption.
const MAX_REPLAN_DELAY_S: f64 = 1.5;
/// Another client's goal aborts ours with code 0, and is listed within this time.
const PREEMPTION_DELAY_S: f64 = 0.5;
/// The timeout of a recovery move relative to `goal_timeout`; leaves time for other directions.
const RECOVERY_TIMEOUT_RATIO: f64 = 1.0 / 3.0;
const MAX_FAILURE_BACKOFF_S: f64 = 20.0;
const MAX_REJECTION_BACKOFF_S: f64 = 5.0;
/// Within this angle of its path the controller drives forward.
const HEADING_TOLERANCE_DEG: f64 = 75.0;
/// A robot that needs longer cannot rotate in place.
const ROTATION_TIMEOUT_S: f64 = 6.0;

#[derive(Default)]
enum TaskState {
    #[default]
    Idle,
    Active(NavigationTask),
    /// The task has ended, and its goal keeps running until the next one preempts it.
    Coasting,
    /// The goal is vetoed, and is cancelled unless a task preempts it in the same update.
    Vetoed,
    Rotating {
        yaw: f64,
        deadline: f64,
    },
    Backoff {
        deadline: f64,
    },
}

/// The state of navigation after one update.
pub(crate) struct NavigationUpdate<'a> {
    /// The task that ended in this update, with its result.
    pub(crate) ended: Option<(NavigationTask, Result<(), Failure>)>,
    pub(crate) task: Option<&'a NavigationTask>,
    /// The action client can send a goal.
    pub(crate) is_client_ready: bool,
    /// In addition, no backoff, rotation or maneuver is in progress and the robot is not stuck.
    pub(crate) is_ready: bool,
    /// Failures since the last progress.
    pub(crate) failure_count: u32,
    /// The time without progress in the current attempt.
    pub(crate) stall_time: f64,
    pub(crate) history: &'a PositionHistory,
    pub(crate) bounds: &'a CostmapBounds,
    pub(crate) stuck_cause: Option<Cause>,
}

#[derive(Default)]
pub(crate) struct NavigationSupervisor {
    state: TaskState,
    tracker: GoalTracker,
    progress: ProgressMonitor,
    history: PositionHistory,
    bounds: CostmapBounds,
    heading: HeadingCorrector,
    cannot_rotate: bool,
    failure_count: u32,
    /// Rejections since the last acceptance.
    rejection_count: u32,
    last_failure: Option<Failure>,
    /// Until then a success may refer to the preempted goal.
    replan_deadline: f64,
    /// Where and when the first goal of the current run of tasks was sent.
    start_position: Point,
    start_time: f64,
}

impl NavigationSupervisor {
    /// Stores an event of the action client; ignores any other.
    pub(crate) fn apply_event(&mut self, event: &Event, now: f64, commands: &mut CommandQueue) {
        match *event {
            Event::GoalAccepted(id, uuid) => {
                let is_obsolete = self.tracker.record_acceptance(id, uuid, now);
                if is_obsolete {
                    commands.push(Command::CancelGoal(id));
                }
            }
            Event::GoalEnded(id, outcome) => self.tracker.record_outcome(id, outcome),
            Event::NavigatorGoals(uuids) => self.tracker.set_server_goals(uuids),
            Event::ExternalGoals { action, goals } => {
                self.tracker.set_external_goals(action, goals)
            }
            _ => {}
        }
    }

    pub(crate) fn update_task(
        &mut self,
        context: &UpdateContext,
        commands: &mut CommandQueue,
    ) -> NavigationUpdate<'_> {
        let ended = match self.get_task().map(|task| task.policy) {
            Some(GoalPolicy::Fixed) => self.update_fixed_task(context, commands),
            _ => self.update_supervised_task(context, commands),
        };
        self.check_veto(context);
        self.bounds.update_from_map(context.costmap_geometry, context.now);
        let stuck_cause = self.is_stuck().then(|| {
            let last = self.last_failure.map(|failure| format!("; the last goal {failure}"));
            let problem =
                format!("no progress for {NO_PROGRESS_TIMEOUT_S} s{}", last.unwrap_or_default());
            Cause::new(Reason::Stuck, format!("{problem}: check that the robot can move"))
        });
        NavigationUpdate {
            ended,
            task: self.get_task(),
            is_client_ready: self.tracker.is_ready(context.now),
            is_ready: self.is_ready(context.now),
            failure_count: self.failure_count,
            stall_time: self.progress.get_attempt_stall_time(),
            history: &self.history,
            bounds: &self.bounds,
            stuck_cause,
        }
    }

    /// Starts `task`. The running goal is kept if it lies on the new route.
    pub(crate) fn start_task(
        &mut self,
        task: NavigationTask,
        now: f64,
        commands: &mut CommandQueue,
    ) {
        // Two servers must not command the robot at once. The next decision repeats the task.
        if task.get_maneuver().is_some() && self.tracker.get_active_position().is_some() {
            return self.cancel_task(now, commands);
        }
        let running = self.get_task().filter(|_| !task.forces_preemption);
        if running.is_some_and(|running| task.is_superseded_by(running)) {
            return;
        }
        let (is_first, continued) = (running.is_none(), running.and_then(|r| task.reuse_goal(r)));
        self.progress.start_task(&task);
        if is_first {
            (self.start_position, self.start_time) = (task.start, now);
        }
        if continued.is_none() {
            let delay = if self.tracker.is_accepted() { MAX_REPLAN_DELAY_S } else { 0.0 };
            self.replan_deadline = now + delay;
            let id = self.tracker.send_goal(task.goal, task.get_maneuver(), now, commands);
            if self.rejection_count == 0 {
                commands.log_info(format!("Goal {id}: {task}"));
            }
        }
        self.state = TaskState::Active(continued.unwrap_or(task));
    }

    /// Ends the task and leaves its goal running.
    pub(crate) fn release_task(&mut self) {
        self.take_task();
    }

    /// Ends the task and cancels its goal, without recording a failure. A backoff continues.
    pub(crate) fn cancel_task(&mut self, now: f64, commands: &mut CommandQueue) {
        if !matches!(self.state, TaskState::Backoff { .. }) {
            self.state = TaskState::Idle;
        }
        self.progress.end_attempt();
        self.heading = HeadingCorrector::default();
        self.tracker.cancel_goals(now, commands);
    }

    /// Ends an update: cancels a vetoed goal that no task has preempted.
    pub(crate) fn cancel_vetoed_goal(&mut self, now: f64, commands: &mut CommandQueue) {
        if matches!(self.state, TaskState::Vetoed) {
            self.cancel_task(now, commands);
        }
    }

    /// Cancels the task, and clears the failures and the backoff.
    pub(crate) fn reset_failures(&mut self, now: f64, commands: &mut CommandQueue) {
        (self.state, self.failure_count) = (TaskState::Idle, 0);
        self.progress.reset_total_stall_time();
        self.cancel_task(now, commands);
    }

    /// Discards the goal and the positions, which a pose jump has invalidated.
    pub(crate) fn clear_map_frame_state(&mut self, now: f64, commands: &mut CommandQueue) {
        self.progress.clear_positions();
        self.history.clear_positions();
        self.start_backoff(1.0_f64.max(self.get_remaining_backoff(now)), now, commands);
    }

    pub(crate) fn get_task(&self) -> Option<&NavigationTask> {
        match &self.state {
            TaskState::Active(task) => Some(task),
            _ => None,
        }
    }

    /// Why no goal is running while rejected goals are retried.
    pub(crate) fn get_wait_cause(&self) -> Option<Cause> {
        let detail = "the navigator rejects or ignores goals";
        (self.rejection_count > 0).then(|| Cause::new(Reason::NoNavigator, detail))
    }

    pub(crate) fn describe_repeated_failure(&self) -> Option<String> {
        let failure = self.last_failure.filter(|_| self.failure_count > 1)?;
        Some(format!("{} goals failed without progress; the last {failure}", self.failure_count))
    }

    pub(crate) fn find_override(&self) -> Option<String> {
        self.tracker.find_override()
    }

    pub(crate) fn clear_override(&mut self) {
        self.tracker.clear_override();
    }

    fn update_fixed_task(
        &mut self,
        context: &UpdateContext,
        commands: &mut CommandQueue,
    ) -> Option<(NavigationTask, Result<(), Failure>)> {
        self.rejection_count = 0;
        let result = match self.tracker.take_outcome(context.now) {
            Some(GoalOutcome::Succeeded) => Ok(()),
            Some(GoalOutcome::Rejected) => Err(Failure::Rejected),
            Some(GoalOutcome::Aborted(code)) => Err(Failure::Aborted(code)),
            Some(GoalOutcome::Canceled) => Err(Failure::Aborted(0)),
            None if !context.is_tick => return None,
            None if context.now - self.start_time <= context.params.goal_timeout => return None,
            None if self.tracker.is_accepted() => Err(Failure::TimedOut),
            None => Err(Failure::Rejected),
        };
        let task = self.take_task()?;
        self.cancel_task(context.now, commands);
        match result {
            Ok(()) => self.failure_count = 0,
            Err(failure) => self.record_failure(&task, failure, commands),
        }
        Some((task, result))
    }

    fn update_supervised_task(
        &mut self,
        context: &UpdateContext,
        commands: &mut CommandQueue,
    ) -> Option<(NavigationTask, Result<(), Failure>)> {
        let now = context.now;
        self.update_progress(context);
        let outcome = self.tracker.take_outcome(now);
        if outcome == Some(GoalOutcome::Rejected) {
            self.rejection_count += 1;
            let delay = compute_backoff(self.rejection_count + 1, MAX_REJECTION_BACKOFF_S);
            self.start_backoff(delay, now, commands);
        }
        self.update_rotation(context, outcome.is_some());
        let task = self.get_task()?;
        let remaining = context.position.distance(task.goal.point());
        let travelled = context.position.distance(self.start_position);
        let ends_early = task.purpose != TaskPurpose::ReturnHome
            && !(task.is_waypoint || task.requires_heading)
            && remaining <= OBSERVATION_TOLERANCE_M
            && travelled >= MIN_SCAN_TRAVEL_M;
        let is_short_move = matches!(task.purpose, TaskPurpose::Recover | TaskPurpose::Yield);
        let ratio = if is_short_move { RECOVERY_TIMEOUT_RATIO } else { 1.0 };
        let timeout = context.params.goal_timeout;
        let stall_time = self.progress.get_attempt_stall_time();
        // Outages of the navigator restart the attempt, and must not postpone the recovery moves.
        let is_stalled = stall_time >= ratio * timeout
            || (self.failure_count == 0 && self.progress.get_total_stall_time() >= 2.0 * timeout);
        let is_short = remaining > SUCCESS_TOLERANCE_M;
        let result = match outcome {
            Some(GoalOutcome::Succeeded) if is_short && now < self.replan_deadline => {
                self.cancel_task(now, commands);
                return None;
            }
            Some(GoalOutcome::Succeeded)
                if is_short || (travelled < 0.05 && !task.requires_heading) =>
            {
                Err(Failure::FalseSuccess)
            }
            Some(GoalOutcome::Succeeded) => Ok(()),
            Some(GoalOutcome::Aborted(code)) => Err(Failure::from_abort(code, stall_time)),
            Some(_) => Err(Failure::Aborted(0)),
            // The goal keeps running, so that the next one preempts it without a stop.
            None if ends_early => Ok(()),
            None if is_stalled => Err(Failure::TimedOut),
            None => {
                self.correct_heading(task.target, context, commands);
                return None;
            }
        };
        let task = self.take_task()?;
        self.rejection_count = 0;
        self.progress.end_attempt();
        if let Err(failure) = result {
            self.record_failure(&task, failure, commands);
            let min_delay = match failure {
                Failure::Aborted(0) | Failure::Unrecovered(0) => PREEMPTION_DELAY_S,
                Failure::Aborted(203 | 204) => COSTMAP_DELAY_S,
                _ => 0.0,
            };
            let delay = compute_backoff(self.failure_count, MAX_FAILURE_BACKOFF_S).max(min_delay);
            self.start_backoff(delay, now, commands);
        }
        Some((task, result))
    }

    fn record_failure(&mut self, task: &NavigationTask, failure: Failure, log: &mut dyn Log) {
        log.log_info(format!("The goal at {} {failure}", task.goal.point()));
        (self.failure_count, self.last_failure) = (self.failure_count + 1, Some(failure));
    }

    fn check_veto(&mut self, context: &UpdateContext) {
        let is_vetoed = |goal| match &self.state {
            TaskState::Rotating { .. } => false,
            TaskState::Active(task)
                if matches!(task.policy, GoalPolicy::Fixed | GoalPolicy::Maneuver(_)) =>
            {
                context.maps.is_occupied(Layer::Keepout, goal)
            }
            _ => context.is_vetoed(goal),
        };
        if self.tracker.get_active_position().is_some_and(is_vetoed) {
            self.state = TaskState::Vetoed;
        }
    }

    fn update_progress(&mut self, context: &UpdateContext) {
        let is_driving = self.tracker.is_accepted();
        if is_driving {
            self.rejection_count = 0;
        }
        let is_trying = self.rejection_count == 0
            && (self.get_task().is_some() || self.get_remaining_backoff(context.now) > 0.0);
        self.history.record_position(context.position);
        if self.progress.update_progress(context, is_driving, is_trying) {
            self.failure_count = 0;
        }
    }

    /// Replaces the task by a rotation if the robot is reversing. The next decision resumes it.
    fn correct_heading(
        &mut self,
        target: Point,
        context: &UpdateContext,
        commands: &mut CommandQueue,
    ) {
        let is_in_keepout = context.maps.is_occupied(Layer::Keepout, context.position);
        if self.cannot_rotate || is_in_keepout || !self.is_ready(context.now) {
            return;
        }
        if let Some(yaw) = self.heading.update_from_pose(context.pose, target) {
            let UpdateContext { position, now, .. } = *context;
            let id = self.tracker.send_goal(position.with_yaw(yaw), None, now, commands);
            commands.log_info(format!("Goal {id}: {position}, a rotation to stop reversing"));
            self.state = TaskState::Rotating { yaw, deadline: now + ROTATION_TIMEOUT_S };
            self.heading = HeadingCorrector::default();
        }
    }

    fn update_rotation(&mut self, context: &UpdateContext, has_goal_ended: bool) {
        let TaskState::Rotating { yaw, deadline } = self.state else { return };
        let is_aligned =
            context.pose.get_yaw_error(yaw).abs().to_degrees() <= HEADING_TOLERANCE_DEG;
        if is_aligned || context.now >= deadline {
            (self.state, self.cannot_rotate) = (TaskState::Coasting, !is_aligned);
        } else if has_goal_ended {
            self.state = TaskState::Backoff { deadline: context.now + PREEMPTION_DELAY_S };
        }
    }

    fn take_task(&mut self) -> Option<NavigationTask> {
        let task = self.get_task()?.clone();
        self.state = TaskState::Coasting;
        Some(task)
    }

    fn start_backoff(&mut self, delay: f64, now: f64, commands: &mut CommandQueue) {
        self.state = TaskState::Backoff { deadline: now + delay };
        self.cancel_task(now, commands);
    }

    fn get_remaining_backoff(&self, now: f64) -> f64 {
        match self.state {
            TaskState::Backoff { deadline } => (deadline - now).max(0.0),
            _ => 0.0,
        }
    }

    fn is_stuck(&self) -> bool {
        self.progress.get_total_stall_time() >= NO_PROGRESS_TIMEOUT_S
    }

    fn is_ready(&self, now: f64) -> bool {
        !matches!(self.state, TaskState::Rotating { .. })
            && self.get_task().and_then(NavigationTask::get_maneuver).is_none()
            && self.get_remaining_backoff(now) == 0.0
            && !self.is_stuck()
            && self.tracker.is_ready(now)
    }
}

/// The delay after `failure_count` consecutive failures: 0, 1, 2, 4 s and so on.
fn compute_backoff(failure_count: u32, max_delay: f64) -> f64 {
    f64::from((1_u32 << failure_count.min(16)) / 4).min(max_delay)
}
