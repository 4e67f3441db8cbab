//! Failure records and blocked positions, in map-frame metres.

use crate::analysis::InferredObstacles;
use crate::api::Condition;
use crate::context::UpdateContext;
use crate::geometry::Point;
use crate::params::tuning::MAP_LATENCY_S;
use serde::{Deserialize, Serialize};

/// A frontier within this distance and in line of sight shares the record.
const RECORD_MATCH_RADIUS_M: f64 = 1.0;
/// A record expires when the known area within this distance has grown by `RESET_GROWTH_M2`.
const RESET_RADIUS_M: f64 = 1.5;
const RESET_GROWTH_M2: f64 = 0.4;
/// After this many failures the mission no longer waits for the cooldown to end.
const MAX_AWAITED_FAILURES: u32 = 4;
const MAX_FAILURES: u32 = 6;
/// A frontier that persists after this many observations cannot be cleared.
const MAX_OBSERVATIONS: u32 = 3;
/// The scan that SLAM keeps during an observation may face elsewhere.
const MAX_DIRECTIONAL_OBSERVATIONS: u32 = 5;
/// No goal can pass a frontier at the edge of the map, so SLAM keeps a scan there only by chance.
const MAX_EDGE_OBSERVATIONS: u32 = 12;
const MAX_EDGE_DISTANCE_M: f64 = 0.7;
const MAX_RECORDS: usize = 1024;
const MAX_FAILED_GOALS: usize = 8;
const MAX_BLOCKED_POSITIONS: usize = 32;
/// The obstacle may be a person or a cart. This outlasts the awaited cooldowns of one frontier.
const BLOCKED_POSITION_TIMEOUT_S: f64 = 300.0;

/// The history of one frontier. The names of its fields are part of the stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct FailureRecord {
    position: Point,
    /// The unknown area around `position` when the record was created.
    unknown_area: f64,
    /// Newest first.
    failed_goals: Vec<Point>,
    /// The robot's position at the last failure.
    failure_position: Option<Point>,
    failure_count: u32,
    cooldown_deadline: f64,
    observation_count: u32,
    is_at_edge: bool,
    max_observations: u32,
    /// The time of an observation that no map includes yet, and the map revision before it.
    #[serde(skip)]
    pending_observation: Option<(f64, u64)>,
}

impl FailureRecord {
    /// Returns whether a failure is attributable to the frontier: it is persistent, or it recurred at
    /// the same robot position. Any other failure is transient and resets the count.
    pub(super) fn attribute_failure(&mut self, robot_position: Point, is_persistent: bool) -> bool {
        let last = self.failure_position.replace(robot_position);
        let has_recurred =
            last.is_some_and(|p| p.distance(robot_position) <= RECORD_MATCH_RADIUS_M);
        if !is_persistent && !has_recurred {
            self.failure_count = 0;
        }
        is_persistent || has_recurred
    }

    /// Counts a failure, and returns the duration of the cooldown.
    pub(super) fn start_cooldown(&mut self, context: &UpdateContext) -> f64 {
        let factor = f64::from(1 << self.failure_count.min(MAX_FAILURES));
        let duration = context.params.frontier_cooldown * factor;
        (self.failure_count, self.cooldown_deadline) =
            (self.failure_count + 1, context.now + duration);
        duration
    }

    /// Records an observation from `goal`. The map had `revision` when the task started.
    pub(super) fn record_observation(&mut self, goal: Point, revision: u64, now: f64) {
        self.exclude_goal(goal);
        self.pending_observation = Some((now, revision));
    }

    /// Records an observation whose effect on the map is already known.
    pub(super) fn record_predicted_observation(&mut self, goal: Point) {
        self.exclude_goal(goal);
        self.observation_count += 1;
    }

    pub(super) fn mark_unobservable(&mut self) {
        self.observation_count = self.max_observations;
    }

    fn is_unobservable(&self) -> bool {
        self.observation_count >= self.max_observations
    }

    pub(super) fn exclude_goal(&mut self, goal: Point) {
        self.failed_goals.truncate(MAX_FAILED_GOALS - 1);
        self.failed_goals.insert(0, goal);
    }

    fn get_condition(&self, now: f64) -> Condition {
        let is_cooling = now < self.cooldown_deadline;
        let max_failures = if is_cooling { MAX_AWAITED_FAILURES } else { MAX_FAILURES };
        if self.is_unobservable() || self.failure_count >= max_failures {
            Condition::Unreachable
        } else if is_cooling || self.pending_observation.is_some() {
            Condition::Cooling
        } else {
            Condition::Open
        }
    }
}

/// A [`FailureHistory`] whose deadlines are relative to the time of the snapshot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FailureSnapshot {
    records: Vec<FailureRecord>,
    /// With their deadlines, newest first.
    blocked_positions: Vec<(Point, f64)>,
}

impl FailureSnapshot {
    pub(crate) fn is_valid(&self) -> bool {
        self.records.len() <= MAX_RECORDS
            && self.records.iter().all(|record| record.failed_goals.len() <= MAX_FAILED_GOALS)
            && self.blocked_positions.len() <= MAX_BLOCKED_POSITIONS
    }
}

#[derive(Default)]
pub(super) struct FailureHistory {
    records: Vec<FailureRecord>,
    inferred: InferredObstacles,
    /// The expiry time of each blocked position, newest first.
    blocked_deadlines: Vec<f64>,
}

impl FailureHistory {
    pub(super) fn from_snapshot(snapshot: FailureSnapshot, now: f64) -> Self {
        let FailureSnapshot { mut records, blocked_positions } = snapshot;
        records.iter_mut().for_each(|record| record.cooldown_deadline += now);
        let (blocked_positions, blocked_deadlines) =
            blocked_positions.into_iter().map(|(position, time)| (position, time + now)).unzip();
        let inferred = InferredObstacles { blocked_positions, ..InferredObstacles::default() };
        Self { records, inferred, blocked_deadlines }
    }

    pub(super) fn build_snapshot(&self, now: f64) -> FailureSnapshot {
        let to_relative = |deadline: f64| (deadline - now).max(0.0);
        let mut records = self.records.clone();
        records.iter_mut().for_each(|r| r.cooldown_deadline = to_relative(r.cooldown_deadline));
        let blocked = self.inferred.blocked_positions.iter().zip(&self.blocked_deadlines);
        let blocked_positions = blocked.map(|(&p, &deadline)| (p, to_relative(deadline))).collect();
        FailureSnapshot { records, blocked_positions }
    }

    pub(super) fn get_inferred_obstacles(&self) -> &InferredObstacles {
        &self.inferred
    }

    pub(super) fn get_condition(&self, position: Point, context: &UpdateContext) -> Condition {
        let index = self.find_record(position, context);
        index.map_or(Condition::Open, |index| self.records[index].get_condition(context.now))
    }

    pub(super) fn get_failed_goals(&self, position: Point, context: &UpdateContext) -> &[Point] {
        self.find_record(position, context).map_or(&[], |index| &self.records[index].failed_goals)
    }

    /// Whether observations, as opposed to failed goals, made this frontier unreachable.
    pub(super) fn is_unobservable(&self, position: Point, context: &UpdateContext) -> bool {
        let index = self.find_record(position, context);
        index.is_some_and(|index| self.records[index].is_unobservable())
    }

    /// The time of an observation of this frontier that no map includes yet.
    pub(super) fn get_pending_time(&self, position: Point, context: &UpdateContext) -> Option<f64> {
        Some(self.records[self.find_record(position, context)?].pending_observation?.0)
    }

    pub(super) fn get_or_insert(
        &mut self,
        position: Point,
        context: &UpdateContext,
    ) -> &mut FailureRecord {
        let index = self.find_record(position, context).unwrap_or_else(|| {
            if self.records.len() == MAX_RECORDS {
                self.records.remove(0);
            }
            let unknown_area = context.slam_map.compute_unknown_area(position, RESET_RADIUS_M);
            let geometry = context.map.geometry;
            let edge_distance = geometry.get_edge_distance(geometry.to_cell(position));
            let is_at_edge = edge_distance * geometry.get_resolution() < MAX_EDGE_DISTANCE_M;
            self.records.push(FailureRecord {
                position,
                unknown_area,
                is_at_edge,
                max_observations: match (is_at_edge, context.sensor.is_directional()) {
                    (true, _) => MAX_EDGE_OBSERVATIONS,
                    (false, true) => MAX_DIRECTIONAL_OBSERVATIONS,
                    (false, false) => MAX_OBSERVATIONS,
                },
                ..FailureRecord::default()
            });
            self.records.len() - 1
        });
        &mut self.records[index]
    }

    pub(super) fn remove_record(&mut self, position: Point, context: &UpdateContext) {
        if let Some(index) = self.find_record(position, context) {
            self.records.remove(index);
        }
    }

    pub(super) fn add_blocked_position(&mut self, position: Point, now: f64) {
        self.truncate_blocked_positions(MAX_BLOCKED_POSITIONS - 1);
        self.inferred.blocked_positions.insert(0, position);
        self.blocked_deadlines.insert(0, now + BLOCKED_POSITION_TIMEOUT_S);
    }

    /// Resolves pending observations, which takes a changed map, and removes expired records and
    /// blocked positions. Returns whether the inferred obstacles changed.
    pub(super) fn update_from_map(&mut self, context: &UpdateContext) -> bool {
        let UpdateContext { slam_map: map, maps, now, .. } = *context;
        let is_resolved = |record: &FailureRecord| {
            // An unchanged map is normal at its edge, and points to a frozen SLAM only in the end.
            let is_retried =
                record.is_at_edge && record.observation_count + 1 < MAX_EDGE_OBSERVATIONS;
            record.pending_observation.is_some_and(|(time, revision)| {
                now >= time + MAP_LATENCY_S
                    && (is_retried || maps.get_statistics().revision != revision)
            })
        };
        for record in self.records.iter_mut().filter(|record| is_resolved(record)) {
            record.pending_observation = None;
            record.observation_count += 1;
        }
        self.records.retain(|record| {
            map.compute_unknown_area(record.position, RESET_RADIUS_M)
                > record.unknown_area - RESET_GROWTH_M2
        });
        let blocked_count = self.blocked_deadlines.partition_point(|&deadline| now < deadline);
        let has_expired = blocked_count < self.blocked_deadlines.len();
        self.truncate_blocked_positions(blocked_count);
        let observed = self.records.iter().filter(|record| record.observation_count > 0);
        let persistent = &mut self.inferred.persistent_frontiers;
        std::mem::replace(persistent, observed.map(|record| record.position).collect())
            != *persistent
            || has_expired
    }

    fn truncate_blocked_positions(&mut self, count: usize) {
        self.inferred.blocked_positions.truncate(count);
        self.blocked_deadlines.truncate(count);
    }

    fn find_record(&self, position: Point, context: &UpdateContext) -> Option<usize> {
        let offsets = self.records.iter().map(|r| r.position.distance(position)).enumerate();
        let matches = offsets.filter(|&(index, offset)| {
            offset <= RECORD_MATCH_RADIUS_M
                && context.map.has_line_of_sight(position, self.records[index].position)
        });
        matches.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::Fixture;

    const FRONTIER: Point = Point::new(4.0, 1.0);

    #[test]
    fn doubles_the_cooldown_and_stops_waiting_after_four_failures() {
        let (mut fixture, mut history) = (Fixture::corridor(), FailureHistory::default());
        let context = fixture.advance(0.0);
        let results = [(); 4].map(|()| {
            let duration = history.get_or_insert(FRONTIER, &context).start_cooldown(&context);
            (duration, history.get_condition(Point::new(4.1, 1.2), &context))
        });
        use Condition::{Cooling, Unreachable};
        assert_eq!(
            results,
            [(20.0, Cooling), (40.0, Cooling), (80.0, Cooling), (160.0, Unreachable)]
        );
        assert_eq!(history.get_condition(FRONTIER, &fixture.advance(160.0)), Condition::Open);
    }

    #[test]
    fn attributes_a_transient_failure_only_when_it_recurs_at_one_position() {
        let mut record = FailureRecord::default();
        let attributed =
            [0.0, 3.0, 3.2].map(|x| record.attribute_failure(Point::new(x, 0.0), false));
        assert_eq!(attributed, [false, false, true]);
    }

    #[test]
    fn removes_a_record_when_the_map_grows_around_it() {
        let (mut fixture, mut history) = (Fixture::corridor(), FailureHistory::default());
        let context = fixture.advance(0.0);
        history.get_or_insert(FRONTIER, &context).start_cooldown(&context);
        fixture.set_map(&["############", "#.........??", "#.........??", "############"]);
        let context = fixture.advance(1.0);
        history.update_from_map(&context);
        assert_eq!(history.get_condition(FRONTIER, &context), Condition::Open);
    }
}
