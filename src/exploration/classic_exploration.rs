//! The behavior of `classic`: on a tick without a goal, sends the frontier with the highest score.

use super::termination::{check_map_validity, get_termination_cause, COOLDOWN_DETAIL};
use super::{is_pending, Behavior, Decision, FrontierTracker};
use crate::api::{Cause, Condition, FrontierView, Layer, Log, Reason};
use crate::context::UpdateContext;
use crate::geometry::Point;
use crate::map::{compute_centroid, Cell, GridGeometry, MapStore, NEIGHBOUR_OFFSETS};
use crate::navigation::{Failure, GoalPolicy, NavigationTask, NavigationUpdate, TaskPurpose};
use crate::params::tuning::MAX_MAP_PERIOD_S;

/// A frontier within this distance shares the record.
const RECORD_MATCH_RADIUS_M: f64 = 0.3;
/// A frontier that persists after this many accepted goals is unreachable.
const MAX_GOALS_PER_FRONTIER: u32 = 3;
const MAX_RECORDS: usize = 4096;

struct Candidate {
    cells: Vec<Cell>,
    centroid: Point,
    goal: Point,
    /// The Euclidean distance from the robot to the goal.
    distance: f64,
    score: f64,
    condition: Condition,
}

struct GoalRecord {
    centroid: Point,
    goal_count: u32,
    cooldown_deadline: f64,
}

#[derive(Default)]
pub(super) struct ClassicExploration {
    /// As of the last selection, best first.
    candidates: Vec<Candidate>,
    geometry: GridGeometry,
    /// Newest first.
    records: Vec<GoalRecord>,
    /// The time for which no frontier has been open or in cooldown.
    idle_time: f64,
    /// The cause of the last selection, if that was to wait.
    wait_cause: Option<Cause>,
    has_suggested_none: bool,
}

impl Behavior for ClassicExploration {
    fn select_action(
        &mut self,
        context: &UpdateContext,
        navigation: &NavigationUpdate,
        frontiers: &mut FrontierTracker,
        _: &mut dyn Log,
    ) -> Decision {
        let params = context.params;
        // The deadline needs the route length to home.
        if context.is_tick && params.return_home && params.time_limit > 0.0 {
            frontiers.refresh_analysis(context, false);
        }
        self.idle_time += context.interval;
        if let Some((task, result)) = &navigation.ended {
            let cooldown = if result.is_ok() { 0.0 } else { params.frontier_cooldown };
            self.record_goal(
                task.target,
                *result != Err(Failure::Rejected),
                context.now + cooldown,
            );
        }
        if navigation.task.is_some() || navigation.ended.is_some() {
            self.idle_time = 0.0;
        } else if context.is_tick && navigation.is_client_ready {
            self.update_candidates(context);
            let decision = self.select_goal(context, frontiers);
            self.wait_cause =
                if let Decision::Wait(cause) = &decision { Some(cause.clone()) } else { None };
            return decision;
        }
        self.wait_cause.clone().map_or(Decision::Continue, Decision::Wait)
    }

    fn clear_map_frame_state(&mut self) {
        *self = Self::default();
    }

    fn count_frontiers(&self, _: &FrontierTracker) -> usize {
        self.candidates.iter().filter(|candidate| is_pending(candidate.condition)).count()
    }

    fn build_views(&self, _: &FrontierTracker, _: &MapStore) -> Vec<FrontierView> {
        let to_view = |candidate: &Candidate| FrontierView {
            centre: candidate.centroid,
            cells: candidate.cells.iter().map(|&cell| self.geometry.get_centre(cell)).collect(),
            condition: candidate.condition,
            distance: Some(candidate.distance),
        };
        self.candidates.iter().map(to_view).collect()
    }
}

impl ClassicExploration {
    fn update_candidates(&mut self, context: &UpdateContext) {
        (self.candidates, self.geometry) = (find_candidates(context), context.slam_map.geometry);
        let is_same = |a: Point, b: Point| a.distance(b) <= RECORD_MATCH_RADIUS_M;
        self.records.retain(|record| {
            context.now < record.cooldown_deadline
                || self.candidates.iter().any(|c| is_same(c.centroid, record.centroid))
        });
        for candidate in self.candidates.iter_mut().filter(|c| c.condition == Condition::Open) {
            candidate.condition =
                match self.records.iter().find(|r| is_same(r.centroid, candidate.centroid)) {
                    Some(record) if record.goal_count >= MAX_GOALS_PER_FRONTIER => {
                        Condition::Unreachable
                    }
                    Some(record) if context.now < record.cooldown_deadline => Condition::Cooling,
                    _ => Condition::Open,
                };
        }
    }

    fn select_goal(
        &mut self,
        context: &UpdateContext,
        frontiers: &mut FrontierTracker,
    ) -> Decision {
        let has_pending = self.count_frontiers(frontiers) > 0;
        if has_pending {
            self.idle_time = 0.0;
        }
        let open = self.candidates.iter().filter(|c| c.condition == Condition::Open);
        let best = open.clone().next();
        let had_none = std::mem::replace(&mut self.has_suggested_none, best.is_none());
        if context.params.suggest_only && !(had_none && best.is_none()) {
            return Decision::Suggest(open.map(|c| c.goal.with_yaw(0.0)).collect());
        }
        if let Some(Candidate { cells, centroid, goal, distance, score, .. }) = best {
            let (x, y) = compute_centroid(cells);
            let key = self.geometry.to_grid_index(Cell::new(x as i32, y as i32));
            let ((column, row), size) = (key.unwrap_or_default(), cells.len());
            let label = format!(
                "frontier {column}:{row}, size {size}, distance {distance:.2}, score {score:.2}"
            );
            let task = NavigationTask::new(TaskPurpose::Observe, goal.with_yaw(0.0), context);
            let (policy, target, label) = (GoalPolicy::Fixed, *centroid, Some(label));
            return Decision::Navigate(NavigationTask { policy, target, label, ..task });
        }
        if has_pending {
            return Decision::Wait(Cause::new(Reason::Cooling, COOLDOWN_DETAIL));
        }
        if self.idle_time < MAX_MAP_PERIOD_S {
            let detail = "no frontier remains within the limits; the next map must confirm that";
            return Decision::Wait(Cause::new(Reason::Confirming, detail));
        }
        // `complete` has the same meaning in every strategy, so the map analysis decides it.
        frontiers.refresh_analysis(context, true);
        check_map_validity(frontiers, context, self.idle_time)
            .unwrap_or_else(|| Decision::Finish(get_termination_cause(frontiers, context)))
    }

    fn record_goal(&mut self, centroid: Point, was_accepted: bool, cooldown_deadline: f64) {
        let index = self
            .records
            .iter()
            .position(|r| r.centroid.distance(centroid) <= RECORD_MATCH_RADIUS_M);
        let previous_count = index.map_or(0, |index| self.records.remove(index).goal_count);
        let goal_count = previous_count + u32::from(was_accepted);
        self.records.truncate(MAX_RECORDS - 1);
        self.records.insert(0, GoalRecord { centroid, goal_count, cooldown_deadline });
    }
}

/// The frontiers of at least `min_frontier_size` cells with an allowed goal, best first. Those
/// outside the distance limits are unreachable.
fn find_candidates(context: &UpdateContext) -> Vec<Candidate> {
    let (UpdateContext { slam_map: map, params, .. }, geometry) =
        (context, context.slam_map.geometry);
    let mut frontier_cells =
        map.free.get_adjacent_cells().and_not(&map.free).and_not(&map.occupied);
    let (seeds, margin): (Vec<_>, _) =
        frontier_cells.iter_cells().partition(|&cell| geometry.to_grid_index(cell).is_some());
    margin.into_iter().for_each(|cell| frontier_cells.set(cell, false));

    let build_candidate = |cells: Vec<Cell>| {
        let offsets = &NEIGHBOUR_OFFSETS[..4];
        let neighbours = cells.iter().flat_map(|cell| offsets.iter().map(|&o| cell.offset(o)));
        let mut free: Vec<_> = neighbours.filter(|&cell| map.free.get(cell)).collect();
        free.sort_unstable();
        free.dedup();
        let [goal, centroid] = [&free, &cells].map(|c| geometry.to_point(compute_centroid(c)));
        let distance = context.position.distance(goal);
        let is_in_range = distance >= params.min_goal_distance
            && (params.max_goal_distance == 0.0 || distance <= params.max_goal_distance);
        let condition = if is_in_range { Condition::Open } else { Condition::Unreachable };
        let is_allowed = context.config.boundary.as_ref().map_or(true, |b| b.distance(goal) == 0.0)
            && !context.maps.is_occupied(Layer::Keepout, goal);
        let score = cells.len() as f64 - distance;
        is_allowed.then_some(Candidate { cells, centroid, goal, distance, score, condition })
    };
    let components = seeds.into_iter().map(|seed| frontier_cells.take_component(seed));
    let large = components.filter(|cells| cells.len() >= params.min_frontier_size);
    let mut candidates: Vec<_> = large.filter_map(build_candidate).collect();
    // The sort is stable, so a tie goes to the frontier that comes first in the grid.
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    candidates
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::Fixture;

    #[test]
    fn skips_a_frontier_during_its_cooldown() {
        let (mut fixture, mut classic) = (Fixture::corridor(), ClassicExploration::default());
        let Decision::Navigate(task) = fixture.run_behavior(&mut classic, 1.0) else { panic!() };
        assert!(task.goal.point().distance(Point::new(3.95, 1.0)) < 1e-6, "{task}");

        classic.record_goal(task.target, true, 10.0);
        let decision = fixture.run_behavior(&mut classic, 1.0);
        assert!(matches!(decision, Decision::Wait(Cause { reason: Reason::Cooling, .. })));
        assert!(matches!(fixture.run_behavior(&mut classic, 9.0), Decision::Navigate(_)));
    }
}
