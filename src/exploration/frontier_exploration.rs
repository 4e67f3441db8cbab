//! The behavior of `tour` and `nearest`: selects the frontier to observe next.

use super::map_extension::MapExtension;
use super::recovery_policy::RecoveryPolicy;
use super::right_of_way::RightOfWay;
use super::termination::{is_complete_for_team, TerminationMonitor};
use super::{Behavior, Decision, FrontierTracker, ReplanTrigger};
use crate::api::{Cause, Condition, FrontierView, Log};
use crate::context::UpdateContext;
use crate::coordination::{allocate_frontiers, is_claimed};
use crate::geometry::{Point, Pose};
use crate::map::MapStore;
use crate::navigation::{NavigationTask, NavigationUpdate, TaskPurpose};
use crate::params::tuning::MAX_MAP_PERIOD_S;
use crate::strategy::{FrontierRanker, RankingRequest};

/// A frontier within this distance of the target is the same frontier in a newer map.
const TARGET_MATCH_RADIUS_M: f64 = 1.0;
/// A larger increase of the route length shows that Nav2 follows a different path.
const MAX_ROUTE_INCREASE_M: f64 = 3.0;
/// The maximum route length of a task that starts before the map includes the last observation.
const MAX_SPECULATIVE_ROUTE_M: f64 = 3.0;
/// After this time without growth of the SLAM map, the robot keeps its target.
const MAX_STAGNATION_S: f64 = 2.0 * MAX_MAP_PERIOD_S;
const MAX_SUGGESTIONS: usize = 32;

#[derive(Clone, Copy)]
struct Target {
    position: Point,
    /// The map revision when it was first selected, and the growth count when it last was.
    revision: u64,
    growth_count: u64,
    min_route_length: f64,
    has_deviated: bool,
}

pub(super) struct FrontierExploration<Ranker> {
    ranker: Ranker,
    /// The indexes of the open frontiers, best first.
    ranking: Vec<usize>,
    target: Option<Target>,
    replan: ReplanTrigger,
    recovery: RecoveryPolicy,
    extension: MapExtension,
    right_of_way: RightOfWay,
    termination: TerminationMonitor,
    /// The cause of the last decision, if that was to wait.
    wait_cause: Option<Cause>,
    growth_count: u64,
    /// When the SLAM map last grew.
    growth_time: f64,
    suggestions: Option<Vec<Pose>>,
}

impl<Ranker: FrontierRanker> Behavior for FrontierExploration<Ranker> {
    fn select_action(
        &mut self,
        context: &UpdateContext,
        navigation: &NavigationUpdate,
        frontiers: &mut FrontierTracker,
        log: &mut dyn Log,
    ) -> Decision {
        self.termination.advance_time(context.interval);
        if self.growth_count != context.monitor.get_growth_count() {
            self.growth_count = context.monitor.get_growth_count();
            self.growth_time = context.now;
            self.recovery.record_map_growth();
            self.termination.record_map_growth();
        }
        self.extension.record_outcome(context, navigation);
        self.record_outcome(context, navigation, frontiers, log);
        if let Some(cause) = self.termination.check_growth_timeout() {
            return Decision::Finish(cause);
        }
        if navigation.task.is_some_and(|task| task.purpose == TaskPurpose::Observe) {
            self.termination.reset_idle_time();
        }
        let is_idle = self.target.is_none() && self.ranking.is_empty();
        if let Some(decision) =
            self.right_of_way.select_action(is_idle, context, navigation, frontiers)
        {
            return decision;
        }
        self.replan.needs_replan |=
            self.recovery.exclude_stalled_goal(context, navigation, frontiers);
        if !self.replan.poll_replan(context, navigation, frontiers) {
            let stuck = navigation.stuck_cause.clone().map(Decision::Finish);
            return stuck
                .or(self.wait_cause.clone().map(Decision::Wait))
                .unwrap_or(Decision::Continue);
        }
        frontiers.update_conditions(context);
        self.update_ranking(context, frontiers);
        let decision = match context.params.suggest_only {
            true => self.suggest_goals(context, frontiers),
            false => self.select_task(context, navigation, frontiers, log),
        };
        self.wait_cause =
            if let Decision::Wait(cause) = &decision { Some(cause.clone()) } else { None };
        decision
    }

    fn clear_map_frame_state(&mut self) {
        (self.ranking, self.target) = Default::default();
    }

    fn build_views(&self, frontiers: &FrontierTracker, maps: &MapStore) -> Vec<FrontierView> {
        frontiers.build_views(&self.ranking, maps)
    }
}

impl<Ranker: FrontierRanker> FrontierExploration<Ranker> {
    pub(super) fn create(ranker: Ranker) -> Box<Self> {
        let (ranking, target, replan, recovery, termination, wait_cause) = Default::default();
        let (growth_count, suggestions) = (0, None);
        Box::new(Self {
            ranker,
            ranking,
            target,
            replan,
            recovery,
            extension: MapExtension::default(),
            right_of_way: RightOfWay::default(),
            termination,
            wait_cause,
            growth_count,
            growth_time: 0.0,
            suggestions,
        })
    }

    fn record_outcome(
        &mut self,
        context: &UpdateContext,
        navigation: &NavigationUpdate,
        frontiers: &mut FrontierTracker,
        log: &mut dyn Log,
    ) {
        let Some((task, result)) = &navigation.ended else { return };
        if task.purpose == TaskPurpose::Recover {
            return self.recovery.record_recovery_outcome(task, *result);
        }
        let Some(target) = self.target else { return };
        match *result {
            _ if task.purpose != TaskPurpose::Observe => return,
            Ok(()) if task.is_waypoint => return,
            Ok(()) if frontiers.is_passage_viewpoint(task.target) => {
                frontiers.get_record(task.target, context).start_cooldown(context);
            }
            Ok(()) if context.observations.is_predicting() || task.goal.point() == task.start => {
                frontiers
                    .get_record(task.target, context)
                    .record_predicted_observation(task.goal.point());
            }
            Ok(()) => {
                let record = frontiers.get_record(task.target, context);
                record.record_observation(task.goal.point(), target.revision, context.now);
            }
            Err(failure) => {
                self.termination.record_failure();
                let move_count = navigation.history.get_move_count();
                if !self.recovery.record_failure(
                    (task, failure),
                    move_count,
                    context,
                    frontiers,
                    log,
                ) {
                    return;
                }
            }
        }
        self.target = None;
    }

    fn update_ranking(&mut self, context: &UpdateContext, frontiers: &mut FrontierTracker) {
        let open = frontiers.iter_frontiers().enumerate().filter(|(_, f)| f.1 == Condition::Open);
        let mut candidates: Vec<_> = open.clone().map(|(index, _)| index).collect();
        let mut current = self.target.and_then(|target| {
            let offsets = open.map(|(index, (f, _))| (index, f.position.distance(target.position)));
            let matches = offsets.filter(|&(_, offset)| offset <= TARGET_MATCH_RADIUS_M);
            matches.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
        });
        let Some(analysis) = frontiers.get_analysis() else { return };
        let get_position = |index: usize| analysis.get_frontiers()[index].position;
        let route_length = current.and_then(|i| analysis.get_frontier_distance(get_position(i)));
        candidates.retain(|&index| {
            !is_claimed(
                get_position(index),
                route_length.filter(|_| current == Some(index)),
                context,
            )
        });
        if current.is_some_and(|index| !candidates.contains(&index)) {
            (self.target, current) = (None, None);
        }
        // Noise in the scans keeps adding observed cells, so only the SLAM map shows lasting progress.
        let is_stagnant = current.is_some() && context.now > self.growth_time + MAX_STAGNATION_S;
        let is_unchanged =
            |target: &Target| is_stagnant || target.growth_count == count_growth(context);
        match (self.target.filter(is_unchanged), current) {
            // The target disappeared without map growth. Record a failure so that recurring noise
            // is not selected indefinitely.
            (Some(target), None) => {
                let record = frontiers.get_record(target.position, context);
                if record.attribute_failure(context.position, false) {
                    record.start_cooldown(context);
                }
                self.termination.record_failure();
                self.target = None;
            }
            // Without map growth, a different choice would make the robot oscillate.
            (Some(_), Some(current)) if !context.params.suggest_only => {
                candidates.sort_by_key(|&index| index != current);
                self.ranking = candidates;
                return;
            }
            _ => {}
        }
        let Some(analysis) = frontiers.get_analysis() else { return };
        let target = current.map(|index| analysis.get_frontiers()[index].position);
        let others = allocate_frontiers(&mut candidates, target, analysis, context);
        let request =
            RankingRequest { analysis, pose: context.pose, candidates: &candidates, current };
        self.ranking = self.ranker.rank_frontiers(&request);
        self.ranking.extend(others);
    }

    fn select_task(
        &mut self,
        context: &UpdateContext,
        navigation: &NavigationUpdate,
        frontiers: &mut FrontierTracker,
        log: &mut dyn Log,
    ) -> Decision {
        let running = navigation.task.filter(|task| {
            let goal = task.goal.point();
            let is_reachable = frontiers.get_analysis().is_some_and(|a| a.is_reachable(goal));
            (is_reachable || (task.is_speculative && !context.map.is_occupied(goal)))
                && !context.is_vetoed(goal)
                && !self.recovery.is_stalled_goal(goal)
        });
        if running.is_some_and(|task| task.purpose != TaskPurpose::Observe) {
            return Decision::Continue;
        }
        if let Some(decision) = self.extension.select_action(context, navigation, frontiers) {
            self.target = None;
            self.termination.reset_idle_time();
            return decision;
        }
        if self.should_wait_for_map_update(context, frontiers) {
            return Decision::Coast;
        }
        let navigate = |task| {
            Decision::Navigate(NavigationTask { forces_preemption: running.is_none(), ..task })
        };
        let recovery = self.recovery.plan_recovery_move(context, navigation, frontiers);
        // Rotating the ranking again would replace the running task at every replan.
        let failure_count = if running.is_some() { 0 } else { navigation.failure_count };
        let task =
            recovery.or_else(|| self.plan_observation(failure_count, context, frontiers, log));
        if let Some(task) = task {
            self.termination.reset_idle_time();
            let task = self.extension.insert_crossing(task, context);
            let is_early =
                task.get_maneuver().is_none() && navigation.bounds.is_pending(task.goal.point());
            return if is_early { Decision::Coast } else { navigate(task) };
        }
        self.target = None;
        frontiers.update_completion(context, is_complete_for_team);
        if let Some(task) = self.right_of_way.plan_parking(context, frontiers) {
            return navigate(task);
        }
        let idle_action = self.termination.select_idle_action(frontiers, context);
        let idle_time = self.termination.get_idle_time();
        let task =
            self.recovery.plan_scan_trigger_move(&idle_action, idle_time, context, frontiers);
        task.map_or(idle_action, navigate)
    }

    /// Whether the next map will include an observation, and the next frontier is too far to risk
    /// turning back.
    fn should_wait_for_map_update(
        &self,
        context: &UpdateContext,
        frontiers: &FrontierTracker,
    ) -> bool {
        let is_just_observed = |position| {
            let time = frontiers.get_failures().get_pending_time(position, context);
            time.is_some_and(|time| context.now < time + MAX_MAP_PERIOD_S)
        };
        let next = frontiers.get_analysis().zip(self.ranking.first());
        let distance =
            next.and_then(|(a, &index)| a.get_frontier_distance(a.get_frontiers()[index].position));
        self.target.is_none()
            && distance.is_some_and(|distance| distance > MAX_SPECULATIVE_ROUTE_M)
            && frontiers
                .iter_frontiers()
                .any(|(f, c)| c == Condition::Cooling && is_just_observed(f.position))
    }

    /// Plans the task to the best frontier that has a goal position. Consecutive failures rotate the
    /// ranking, since they cannot be attributed to one frontier.
    fn plan_observation(
        &mut self,
        failure_count: u32,
        context: &UpdateContext,
        frontiers: &mut FrontierTracker,
        log: &mut dyn Log,
    ) -> Option<NavigationTask> {
        let skipped = failure_count.saturating_sub(2) as usize / 2 % self.ranking.len().max(1);
        self.ranking.rotate_left(skipped);
        while let Some(&index) = self.ranking.first() {
            let frontier = &frontiers.get_analysis()?.get_frontiers()[index];
            let (position, is_observed) = (frontier.position, frontier.is_observed);
            let same =
                self.target.filter(|t| t.position.distance(position) <= TARGET_MATCH_RADIUS_M);
            let has_deviated = same.is_some_and(|target| target.has_deviated);
            let planner = frontiers.create_planner(position, has_deviated, context)?;
            if let Some(task) = planner.plan_observation(frontier) {
                let length = task.route_length;
                let min_route_length = same.map_or(length, |t| t.min_route_length.min(length));
                self.target = Some(Target {
                    position,
                    revision: same.map_or(context.maps.get_statistics().revision, |t| t.revision),
                    growth_count: count_growth(context),
                    min_route_length,
                    has_deviated: has_deviated || length > min_route_length + MAX_ROUTE_INCREASE_M,
                });
                return Some(task);
            }
            if is_observed {
                frontiers.get_record(position, context).mark_unobservable();
            } else if frontiers.get_failures().get_condition(position, context) == Condition::Open {
                let duration = frontiers.get_record(position, context).start_cooldown(context);
                log.log_info(format!(
                    "The frontier {position} has no goal position; cooldown {duration} s"
                ));
            }
            self.ranking.remove(0);
        }
        frontiers.update_conditions(context);
        None
    }

    fn suggest_goals(&mut self, context: &UpdateContext, frontiers: &FrontierTracker) -> Decision {
        let plan_goal = |&index: &usize| {
            let frontier = &frontiers.get_analysis()?.get_frontiers()[index];
            Some(
                frontiers
                    .create_planner(frontier.position, false, context)?
                    .plan_observation(frontier)?
                    .goal,
            )
        };
        let goals: Vec<_> =
            self.ranking.iter().filter_map(plan_goal).take(MAX_SUGGESTIONS).collect();
        let mut decision = Decision::Continue;
        if self.ranking.is_empty() {
            decision = self.termination.select_idle_action(frontiers, context);
        } else {
            self.termination.reset_idle_time();
        }
        let has_changed = self.suggestions.replace(goals.clone()).as_ref() != Some(&goals);
        if has_changed {
            Decision::Suggest(goals)
        } else {
            decision
        }
    }
}

/// Incremented whenever the SLAM map or the observed space grows.
fn count_growth(context: &UpdateContext) -> u64 {
    context.monitor.get_growth_count() + context.observations.get_growth_count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::strategy::NearestRanker;
    use crate::test_support::Fixture;

    #[test]
    fn navigates_to_the_nearer_of_two_frontiers() {
        let mut fixture =
            Fixture::new(&["############", "??........??", "??........??", "############"]);
        for (robot_x, expected_x) in [(2.5, 1.0), (3.6, 5.0)] {
            fixture.move_to(robot_x, 1.0);
            let decision =
                fixture.run_behavior(&mut *FrontierExploration::create(NearestRanker), 1.0);
            let Decision::Navigate(task) = decision else { panic!("unexpected {decision:?}") };
            assert!((task.target.x - expected_x).abs() < 0.2, "{task}");
        }
    }
}
