//! Keeps the map analysis current, and derives the condition of each frontier.

use super::barriers::Barriers;
use super::closed_passages::ClosedPassages;
use super::failure_history::{FailureHistory, FailureRecord, FailureSnapshot};
use super::is_pending;
use crate::analysis::{AnalysisConfig, Frontier, MapAnalysis};
use crate::api::{Condition, FrontierView};
use crate::context::UpdateContext;
use crate::coordination::{is_claimed, is_complete_for_teammate};
use crate::geometry::Point;
use crate::map::MapStore;
use crate::navigation::{GoalPlanner, GoalPolicy, NavigationTask};
use crate::params::tuning::MAX_MAP_PERIOD_S;

/// A tick recomputes the routes once the robot is this far from their start.
const REROUTE_DISTANCE_M: f64 = 1.0;
/// A route that passes within this distance of a blocked position has no detour around it.
const BLOCKED_ROUTE_RADIUS_M: f64 = 1.0;

#[derive(Default)]
pub(crate) struct FrontierTracker {
    skips_shadows: bool,
    analysis: Option<MapAnalysis>,
    /// One for each frontier of the analysis.
    conditions: Vec<Condition>,
    failures: FailureHistory,
    barriers: Barriers,
    /// The revisions of the map and the observations that were analysed; `None` if it is outdated.
    revision: Option<(u64, u64)>,
    message_count: u64,
    route_origin: Point,
    closed_passages: ClosedPassages,
    /// The analysis has been searched for suspected passages.
    has_searched_passages: bool,
    /// Since when the map has been complete, and whether that was checked for the current analysis.
    completion_time: Option<f64>,
    is_completion_current: bool,
}

impl FrontierTracker {
    pub(crate) fn set_skips_shadows(&mut self, skips_shadows: bool) {
        self.skips_shadows = skips_shadows;
    }

    /// Discards the analysis and all failures.
    pub(crate) fn clear_state(&mut self) {
        *self = Self { skips_shadows: self.skips_shadows, ..Self::default() };
    }

    pub(crate) fn restore_failures(&mut self, snapshot: FailureSnapshot, now: f64) {
        self.clear_state();
        self.failures = FailureHistory::from_snapshot(snapshot, now);
    }

    pub(crate) fn build_failure_snapshot(&self, now: f64) -> FailureSnapshot {
        self.failures.build_snapshot(now)
    }

    pub(crate) fn get_analysis(&self) -> Option<&MapAnalysis> {
        self.analysis.as_ref()
    }

    pub(super) fn get_failures(&self) -> &FailureHistory {
        &self.failures
    }

    pub(super) fn get_barriers(&mut self) -> &mut Barriers {
        &mut self.barriers
    }

    pub(super) fn get_record(
        &mut self,
        position: Point,
        context: &UpdateContext,
    ) -> &mut FailureRecord {
        self.failures.get_or_insert(position, context)
    }

    /// In the order of the analysis.
    pub(super) fn iter_frontiers(&self) -> impl Iterator<Item = (&Frontier, Condition)> + Clone {
        let frontiers = self.analysis.as_ref().map_or(&[][..], MapAnalysis::get_frontiers);
        frontiers.iter().zip(self.conditions.iter().copied())
    }

    /// Updates the analysis, and returns whether its inputs changed. With `is_replanning`, the
    /// routes start at the robot's current position.
    pub(super) fn refresh_analysis(
        &mut self,
        context: &UpdateContext,
        is_replanning: bool,
    ) -> bool {
        let UpdateContext { map, params, position, .. } = *context;
        self.barriers.update_evidence(context);
        let statistics = context.maps.get_statistics();
        let has_message = self.message_count != statistics.message_count;
        self.message_count = statistics.message_count;
        if has_message && self.failures.update_from_map(context) {
            self.revision = None;
        }
        let config = AnalysisConfig {
            radius: context.radius,
            min_frontier_size: params.min_frontier_size,
            sensor: context.sensor,
            has_scans: context.observations.get_merged_map().is_some(),
            skips_shadows: self.skips_shadows,
            boundary: context.config.boundary.clone(),
        };
        let revision = Some((statistics.revision, context.observations.get_revision()));
        let is_current = self.revision == revision;
        let inferred = self.failures.get_inferred_obstacles();
        if let Some(analysis) =
            self.analysis.as_mut().filter(|a| is_current && *a.get_config() == config)
        {
            let max_offset = match (is_replanning, context.is_tick) {
                (true, _) => 0.1,
                (false, true) => REROUTE_DISTANCE_M,
                (false, false) => f64::MAX,
            };
            if self.route_origin.distance(position) <= max_offset {
                return has_message;
            }
            if analysis.reroute_from(map, position) {
                self.route_origin = position;
                return true;
            }
        }
        let mut analysis = MapAnalysis::new(context.maps, map, config, position, inferred);
        let previous = self.analysis.take().map(|previous| (previous, &self.conditions[..]));
        self.closed_passages.add_viewpoints(previous, &mut analysis, context);
        (self.analysis, self.has_searched_passages) = (Some(analysis), false);
        self.is_completion_current = false;
        self.apply_failures(context);
        (self.revision, self.route_origin) = (revision, position);
        true
    }

    /// Updates the conditions. Once no frontier is open, adds the viewpoints of passages that a
    /// person may have closed.
    pub(super) fn update_conditions(&mut self, context: &UpdateContext) {
        let Some(analysis) = &self.analysis else { return };
        if self.closed_passages.update_vacated_passages(analysis, &mut self.failures, context) {
            self.revision = None;
            self.refresh_analysis(context, true);
        }
        self.apply_failures(context);
        if self.closed_passages.scan_in_place(&mut self.failures, context) {
            self.apply_failures(context);
        }
        let is_due = !self.has_searched_passages && !self.conditions.contains(&Condition::Open);
        if let Some(analysis) = self.analysis.as_mut().filter(|_| is_due) {
            self.has_searched_passages = true;
            self.closed_passages.add_suspected_viewpoints(analysis, context);
            self.apply_failures(context);
        }
    }

    /// Whether the team's map has stayed complete until SLAM confirmed it, as reported to the teammates.
    pub(crate) fn is_map_complete(&self, now: f64) -> bool {
        self.completion_time.is_some_and(|time| now >= time + MAX_MAP_PERIOD_S)
    }

    /// Evaluates `is_complete` once per analysis that has no pending frontier.
    pub(super) fn update_completion(
        &mut self,
        context: &UpdateContext,
        is_complete: impl FnOnce(&Self, &UpdateContext) -> bool,
    ) {
        let is_due =
            !self.is_completion_current && !self.conditions.iter().copied().any(is_pending);
        if is_due && !context.teammates.is_empty() {
            self.is_completion_current = true;
            self.completion_time =
                is_complete(self, context).then_some(self.completion_time.unwrap_or(context.now));
        }
    }

    fn apply_failures(&mut self, context: &UpdateContext) {
        let get_condition = |&Frontier { position, is_shadow, .. }: &Frontier| match is_shadow {
            true => Condition::Shadow,
            false => self.closed_passages.limit_scans(
                position,
                self.failures.get_condition(position, context),
                context,
            ),
        };
        let frontiers = self.analysis.iter().flat_map(MapAnalysis::get_frontiers);
        self.conditions = frontiers.map(get_condition).collect();
        if let Some(analysis) = &self.analysis {
            self.barriers.apply_to_conditions(&mut self.conditions, analysis, context);
            defer_small_frontiers(analysis.get_frontiers(), &mut self.conditions, context);
        }
        if self.conditions.iter().copied().any(is_pending) {
            (self.completion_time, self.is_completion_current) = (None, false);
        }
    }

    /// A planner for `target`. It uses waypoints if `forces_waypoints` or after a failure.
    pub(super) fn create_planner<'a>(
        &'a self,
        target: Point,
        forces_waypoints: bool,
        context: &'a UpdateContext,
    ) -> Option<GoalPlanner<'a>> {
        let failed_goals = self.failures.get_failed_goals(target, context);
        let blocked = &self.failures.get_inferred_obstacles().blocked_positions;
        let is_direct = !forces_waypoints && failed_goals.is_empty() && blocked.is_empty();
        let policy = if is_direct { GoalPolicy::Direct } else { GoalPolicy::Waypoints };
        Some(GoalPlanner {
            context,
            analysis: self.analysis.as_ref()?,
            policy,
            failed_goals,
            blocked,
        })
    }

    /// Marks the point of the task's route just ahead of the robot as blocked.
    pub(super) fn block_route(&mut self, task: &NavigationTask, context: &UpdateContext) {
        let Some(&point) = task.get_route_ahead(context.position, 0.4).first() else { return };
        // The points of a route on a coarse map are metres apart.
        let ahead = context.position.with_yaw(context.position.get_bearing(point));
        let position = ahead.project_forward(point.distance(context.position).min(0.6));
        self.failures.add_blocked_position(position, context.now);
        self.revision = None;
    }

    /// Starts the cooldown of every frontier whose route passes the newest blocked position.
    pub(super) fn cool_down_blocked_frontiers(&mut self, context: &UpdateContext) {
        self.refresh_analysis(context, true);
        let blocked = self.failures.get_inferred_obstacles().blocked_positions.first();
        let (Some(analysis), Some(&blocked)) = (&self.analysis, blocked) else { return };
        let is_blocked = |p: Point| {
            p.distance(blocked) < BLOCKED_ROUTE_RADIUS_M.min(p.distance(context.position))
        };
        for &Frontier { position, .. } in analysis.get_frontiers().iter().filter(|f| !f.is_shadow) {
            let route = analysis.find_frontier_node(position).map(|node| analysis.get_route(node));
            let is_affected = route.into_iter().flatten().any(is_blocked);
            if is_affected && self.failures.get_condition(position, context) == Condition::Open {
                self.failures.get_or_insert(position, context).start_cooldown(context);
            }
        }
    }

    pub(super) fn is_passage_viewpoint(&self, position: Point) -> bool {
        self.closed_passages.has_viewpoint(position)
    }

    /// All frontiers for display, those in `ranking` first.
    pub(super) fn build_views(&self, ranking: &[usize], maps: &MapStore) -> Vec<FrontierView> {
        let Some(analysis) = &self.analysis else { return Vec::new() };
        let geometry = analysis.get_geometry();
        let to_view = |(frontier, condition): (&Frontier, Condition), distance| FrontierView {
            centre: frontier.position,
            cells: frontier.cells.iter().map(|&cell| geometry.get_centre(cell)).collect(),
            condition,
            distance,
        };
        let mut frontiers: Vec<_> = self.iter_frontiers().enumerate().collect();
        frontiers
            .sort_by_cached_key(|(i, _)| ranking.iter().position(|r| r == i).unwrap_or(usize::MAX));
        let reachable = frontiers
            .into_iter()
            .map(|(_, f)| to_view(f, analysis.get_frontier_distance(f.0.position)));
        // A map that arrived while the explorer was idle has not been analysed.
        let map = maps.get_map().filter(|map| map.geometry == geometry);
        let unreachable =
            map.map(|map| analysis.find_unreachable_frontiers(map)).unwrap_or_default();
        reachable
            .chain(unreachable.iter().map(|f| to_view((f, Condition::Unreachable), None)))
            .collect()
    }
}

/// Treats the deferrable frontiers as shadows while a large one is open to this robot, or once a
/// teammate finds the map complete. Otherwise the robot with the noisiest map would keep the team waiting.
fn defer_small_frontiers(
    frontiers: &[Frontier],
    conditions: &mut [Condition],
    context: &UpdateContext,
) {
    let is_large = |f: &Frontier| !f.is_small() && !is_claimed(f.position, None, context);
    if is_complete_for_teammate(context)
        || frontiers.iter().zip(&*conditions).any(|(f, &c)| c == Condition::Open && is_large(f))
    {
        let deferrable = frontiers.iter().zip(conditions).filter(|(f, _)| f.is_deferrable);
        deferrable.for_each(|(_, condition)| *condition = Condition::Shadow);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Teammate;
    use crate::test_support::Fixture;

    #[test]
    fn reanalyses_only_after_a_change() {
        let (mut fixture, mut tracker) = (Fixture::corridor(), FrontierTracker::default());
        assert!(tracker.refresh_analysis(&fixture.advance(1.0), true));
        assert!(!tracker.refresh_analysis(&fixture.advance(1.0), true));
        fixture.move_to(1.5, 1.0);
        assert!(!tracker.refresh_analysis(&fixture.advance(1.0), false));
        assert!(tracker.refresh_analysis(&fixture.advance(1.0), true));
    }

    #[test]
    fn defers_a_small_frontier_unless_a_teammate_claims_the_large_one() {
        let (mut fixture, large) = (Fixture::corridor(), Point::new(4.0, 1.0));
        let frontiers = [(Point::new(1.0, 1.0), 0.2), (large, 9.0)];
        let frontiers = frontiers.map(|(position, area)| Frontier::with_area(position, area));
        let results = [None, Some(large)].map(|target| {
            fixture.teammates = vec![Teammate { target, ..Teammate::default() }];
            let mut conditions = [Condition::Open; 2];
            defer_small_frontiers(&frontiers, &mut conditions, &fixture.advance(1.0));
            conditions[0]
        });
        assert_eq!(results, [Condition::Shadow, Condition::Open]);
    }

    #[test]
    fn ignores_a_small_frontier_once_a_teammate_finds_the_map_complete() {
        let mut fixture = Fixture::corridor();
        let frontiers = [Frontier::with_area(Point::new(1.0, 1.0), 0.2)];
        let results = [false, true].map(|is_map_complete| {
            fixture.teammates = vec![Teammate { is_map_complete, ..Teammate::default() }];
            let mut conditions = [Condition::Open];
            defer_small_frontiers(&frontiers, &mut conditions, &fixture.advance(1.0));
            conditions[0]
        });
        assert_eq!(results, [Condition::Open, Condition::Shadow]);
    }

    #[test]
    fn adds_a_viewpoint_before_a_passage_that_closes() {
        let (mut fixture, mut tracker) = (Fixture::corridor(), FrontierTracker::default());
        tracker.refresh_analysis(&fixture.advance(1.0), true);
        fixture.set_map(&["############", "#.....#.????", "#.....#.????", "############"]);
        tracker.refresh_analysis(&fixture.advance(1.0), true);
        let positions = Vec::from_iter(tracker.iter_frontiers().map(|(f, _)| f.position));
        assert_eq!(positions.len(), 1);
        assert!(
            tracker.is_passage_viewpoint(positions[0]) && positions[0].x < 3.0,
            "{positions:?}"
        );
        fixture.set_map(&["############", "#.....#?????", "#.....#?????", "############"]);
        tracker.refresh_analysis(&fixture.advance(1.0), true);
        assert_eq!(tracker.iter_frontiers().count(), 0, "no floor is left behind the obstacle");
    }
}
