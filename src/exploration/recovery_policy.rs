//! Attributes failures to the target or the robot, and plans recovery moves.

use super::{Decision, FrontierTracker};
use crate::api::{Cause, Log, Maneuver, Reason};
use crate::context::UpdateContext;
use crate::geometry::Point;
use crate::navigation::{
    plan_escape, Failure, GoalPlanner, GoalPolicy, NavigationTask, NavigationUpdate, TaskPurpose,
};
use crate::params::tuning::{GOAL_TOLERANCE_M, MAX_MAP_PERIOD_S};

/// The maximum number of moves that try to trigger a map update, between two map growths.
const MAX_RECOVERY_MOVES: u32 = 3;
/// The maximum number of consecutive moves that try to free a stalled robot.
const MAX_RECOVERY_DIRECTIONS: u32 = 4;
/// Within this distance of its goal MPPI leaves its path, and can stall at an obstacle in between.
const MAX_NEAR_GOAL_DISTANCE_M: f64 = 2.0;
/// Such a goal is replaced after this fraction of `goal_timeout` without progress.
const NEAR_GOAL_TIMEOUT_RATIO: f64 = 0.25;

#[derive(Default)]
pub(super) struct RecoveryPolicy {
    /// The robot's move count at the last attributed failure, and at the last backtrack.
    failure_move_count: Option<u64>,
    backtrack_move_count: u64,
    /// The robot may have caused the last failure.
    needs_recovery: bool,
    needs_escape: bool,
    /// Where the robot stalled, and how many more recovery moves may try to leave that position.
    stall: Option<(Point, u32)>,
    scan_trigger_count: u32,
    /// The near goal at which the current attempt has stalled.
    stalled_goal: Option<Point>,
}

impl RecoveryPolicy {
    /// Returns whether the target must be given up for now. A failure counts against the frontier
    /// only if the robot has moved since the last one, which shows that it can.
    pub(super) fn record_failure(
        &mut self,
        (task, failure): (&NavigationTask, Failure),
        move_count: u64,
        context: &UpdateContext,
        frontiers: &mut FrontierTracker,
        log: &mut dyn Log,
    ) -> bool {
        frontiers.refresh_analysis(context, true);
        let record = frontiers.get_record(task.target, context);
        if !record.attribute_failure(context.position, failure.is_persistent()) {
            return false;
        }
        self.needs_recovery = self.failure_move_count.replace(move_count) == Some(move_count);
        if !self.needs_recovery {
            record.exclude_goal(task.goal.point());
            let duration = record.start_cooldown(context);
            log.log_info(format!("The frontier {} has a cooldown of {duration} s", task.target));
            if failure.is_obstruction() {
                frontiers.block_route(task, context);
            }
            if failure == Failure::TimedOut {
                frontiers.cool_down_blocked_frontiers(context);
                // Backtracking now shows that the robot can move, which saves a later attempt.
                self.stall = Some((context.position, MAX_RECOVERY_DIRECTIONS));
            }
        }
        if failure.is_persistent() {
            frontiers.get_barriers().record_failure((task, failure), !self.needs_recovery, context);
        }
        true
    }

    /// Excludes a near goal that the robot does not reach, once per attempt, and returns whether it did.
    pub(super) fn exclude_stalled_goal(
        &mut self,
        context: &UpdateContext,
        navigation: &NavigationUpdate,
        frontiers: &mut FrontierTracker,
    ) -> bool {
        let is_stalled =
            navigation.stall_time >= NEAR_GOAL_TIMEOUT_RATIO * context.params.goal_timeout;
        self.stalled_goal = self.stalled_goal.filter(|_| is_stalled);
        let task = navigation.task.filter(|task| {
            task.purpose == TaskPurpose::Observe
                && task.goal.point().distance(context.position) <= MAX_NEAR_GOAL_DISTANCE_M
        });
        let Some(task) = task.filter(|_| is_stalled && self.stalled_goal.is_none()) else {
            return false;
        };
        frontiers.get_record(task.target, context).exclude_goal(task.goal.point());
        self.stalled_goal = Some(task.goal.point());
        true
    }

    pub(super) fn is_stalled_goal(&self, goal: Point) -> bool {
        self.stalled_goal == Some(goal)
    }

    /// A recovery move that fails shows that Nav2's planner may have no path from the robot's position.
    pub(super) fn record_recovery_outcome(
        &mut self,
        task: &NavigationTask,
        result: Result<(), Failure>,
    ) {
        self.needs_escape = match task.get_maneuver() {
            None => result.is_err_and(Failure::is_persistent),
            Some(Maneuver::Spin(_)) => self.needs_escape && result.is_ok(),
            Some(Maneuver::Drive(_)) => false,
        };
    }

    pub(super) fn record_map_growth(&mut self) {
        self.scan_trigger_count = 0;
    }

    /// A move that frees the robot, if it may have caused the last failure.
    pub(super) fn plan_recovery_move(
        &mut self,
        context: &UpdateContext,
        navigation: &NavigationUpdate,
        frontiers: &FrontierTracker,
    ) -> Option<NavigationTask> {
        let backtrack = navigation.history.find_backtrack_position(context.position);
        let entrance = backtrack.filter(|_| self.needs_escape && context.can_maneuver);
        let escape = entrance.and_then(|entrance| plan_escape(context, entrance));
        self.needs_escape = escape.is_some();
        if self.needs_escape {
            return escape;
        }
        let move_count = navigation.history.get_move_count();
        self.stall = self.stall.and_then(|(position, count)| {
            let is_stalled = position.distance(context.position) < GOAL_TOLERANCE_M;
            Some((position, count.checked_sub(1).filter(|_| is_stalled)?))
        });
        (std::mem::take(&mut self.needs_recovery) || self.stall.is_some()).then_some(())?;
        let has_moved = std::mem::replace(&mut self.backtrack_move_count, move_count) != move_count;
        let planner = frontiers.create_planner(context.position, false, context)?;
        // A waypoint would send moves in different directions to the same position.
        let planner = GoalPlanner { policy: GoalPolicy::Direct, ..planner };
        planner.plan_recovery(backtrack.filter(|_| has_moved), navigation.failure_count)
    }

    /// A move that makes SLAM add a scan, if `idle_action` is caused by the lack of one.
    pub(super) fn plan_scan_trigger_move(
        &mut self,
        idle_action: &Decision,
        idle_time: f64,
        context: &UpdateContext,
        frontiers: &FrontierTracker,
    ) -> Option<NavigationTask> {
        let is_stale =
            matches!(idle_action, Decision::Wait(Cause { reason: Reason::StaleMap, .. }));
        let (attempt, is_initializing) =
            (self.scan_trigger_count, context.monitor.is_initializing());
        let is_due = idle_time >= MAX_MAP_PERIOD_S * f64::from(attempt * attempt);
        if !(is_stale || is_initializing) || !is_due || attempt >= MAX_RECOVERY_MOVES {
            return None;
        }
        self.scan_trigger_count += 1;
        let planner = frontiers.create_planner(context.position, false, context)?;
        let task = planner.plan_recovery(None, attempt);
        task.or_else(|| is_initializing.then(|| planner.plan_unchecked_move()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{CommandQueue, Condition};
    use crate::geometry::Pose;
    use crate::test_support::Fixture;

    #[test]
    fn attributes_a_second_failure_without_motion_to_the_robot() {
        let (mut fixture, mut policy) = (Fixture::corridor(), RecoveryPolicy::default());
        let (mut frontiers, mut log) = (FrontierTracker::default(), CommandQueue::default());
        let context = fixture.advance(1.0);
        let conditions = [4.0, 2.0].map(|x| {
            let task = NavigationTask::new(TaskPurpose::Observe, Pose::new(x, 1.0, 0.0), &context);
            let failure = (&task, Failure::Aborted(208));
            assert!(policy.record_failure(failure, 7, &context, &mut frontiers, &mut log));
            frontiers.get_failures().get_condition(task.target, &context)
        });
        assert_eq!(conditions, [Condition::Cooling, Condition::Open]);
        assert!(policy.needs_recovery);
    }
}
