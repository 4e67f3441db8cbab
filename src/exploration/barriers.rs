//! Infers one barrier that the map lacks, such as a glass wall, from a few failed goals, so that the
//! frontiers behind it need not fail one by one.

use super::is_pending;
use crate::analysis::MapAnalysis;
use crate::api::Condition;
use crate::context::UpdateContext;
use crate::geometry::Point;
use crate::navigation::{Failure, NavigationTask};
use std::collections::BTreeSet;

/// Visited positions are rounded to this spacing.
const VISIT_SPACING_M: f64 = 0.25;
/// A position within this distance of the robot counts as visited.
const VISIT_RADIUS_M: f64 = 0.4;
/// A robot that stays within this distance is stalled; Nav2's recoveries move it less.
const MAX_STALL_OFFSET_M: f64 = 0.75;
/// Nav2 retries for longer than this, so a failure after a shorter stall has another cause.
const MIN_STALL_TIME_S: f64 = 5.0;
/// A barrier is permanent once goals have failed for this long, with this total of stalls, unless
/// the map grew by this area.
const CONFIRMATION_TIME_S: f64 = 70.0;
const MIN_TOTAL_STALL_TIME_S: f64 = 30.0;
const RESET_GROWTH_M2: f64 = 0.5;
/// A robot that has never left this radius may be enclosed by people.
const MAX_ENCLOSURE_RADIUS_M: f64 = 2.5;
const MIN_OPPOSITE_ANGLE_DEG: f64 = 155.0;
const MAX_PATHLESS_GOALS: usize = 16;
/// At this distance from a stalled robot, its route is behind the obstacle.
const OBSTACLE_DEPTH_M: f64 = 1.5;

/// The failures since the last significant map growth.
#[derive(Default)]
struct FailureSpan {
    start_time: f64,
    free_area: f64,
    stall_time: f64,
    /// The positions that the robot failed to reach. A visit to one refutes the barrier.
    unreached: Vec<Point>,
    is_confirmed: bool,
}

#[derive(Default)]
pub(super) struct Barriers {
    visited: BTreeSet<[i64; 2]>,
    /// Where and when the robot last moved or failed.
    stall_start: Option<(Point, f64)>,
    /// The goals to which Nav2 found no path, newest first.
    pathless_goals: Vec<Point>,
    span: Option<FailureSpan>,
}

impl Barriers {
    /// Records the robot's position, and discards the evidence that it or the map refutes.
    pub(super) fn update_evidence(&mut self, context: &UpdateContext) {
        let UpdateContext { position, now, .. } = *context;
        self.visited.insert([position.x, position.y].map(|m| (m / VISIT_SPACING_M).round() as i64));
        let is_unvisited = |point: &Point| point.distance(position) > VISIT_RADIUS_M;
        self.pathless_goals.retain(is_unvisited);
        if self.stall_start.map_or(true, |(p, _)| p.distance(position) > MAX_STALL_OFFSET_M) {
            self.stall_start = Some((position, now));
        }
        let free_area = context.maps.get_statistics().free_area;
        self.span = self.span.take().filter(|span| {
            free_area < span.free_area + RESET_GROWTH_M2 && span.unreached.iter().all(is_unvisited)
        });
    }

    /// Records a persistent failure. Only a robot that `has_moved` since its last failure can
    /// confirm a barrier.
    pub(super) fn record_failure(
        &mut self,
        (task, failure): (&NavigationTask, Failure),
        has_moved: bool,
        context: &UpdateContext,
    ) {
        let stall_start = self.stall_start.replace((context.position, context.now));
        let start_time = stall_start.map_or(context.now, |(_, time)| time);
        let pathless_goal = (!failure.is_obstruction()).then(|| task.goal.point());
        let unreached = match &pathless_goal {
            Some(goal) => std::slice::from_ref(goal),
            None => task.get_route_ahead(context.position, OBSTACLE_DEPTH_M),
        };
        // Whatever blocks the path to a visited position has not been there for long.
        let is_transient = unreached.iter().any(|&position| self.has_visited(position));
        if is_transient || context.now - start_time < MIN_STALL_TIME_S {
            return;
        }
        self.pathless_goals.splice(..0, pathless_goal);
        self.pathless_goals.truncate(MAX_PATHLESS_GOALS);
        if !has_moved {
            return;
        }
        let free_area = context.maps.get_statistics().free_area;
        let is_enclosed = self.is_enclosed(context.position);
        let span = FailureSpan { start_time, free_area, ..FailureSpan::default() };
        let span = self.span.get_or_insert(span);
        span.unreached.extend(unreached);
        span.stall_time += context.now - start_time;
        span.is_confirmed = context.now - span.start_time >= CONFIRMATION_TIME_S
            && span.stall_time >= MIN_TOTAL_STALL_TIME_S
            && span.start_time < start_time
            && !is_enclosed;
    }

    /// Marks the frontiers behind a permanent barrier as unreachable. Until it is confirmed, those
    /// in sight of a goal without a path wait for all others.
    pub(super) fn apply_to_conditions(
        &self,
        conditions: &mut [Condition],
        analysis: &MapAnalysis,
        context: &UpdateContext,
    ) {
        let is_confirmed = self.span.as_ref().is_some_and(|span| span.is_confirmed);
        if !is_confirmed && self.pathless_goals.len() < 2 {
            return;
        }
        let (mut deferred, mut has_alternative) = (Vec::new(), false);
        let frontiers = analysis.get_frontiers().iter().zip(conditions);
        for (frontier, condition) in frontiers.filter(|(_, condition)| is_pending(**condition)) {
            let Some(node) = analysis.find_frontier_node(frontier.position) else { continue };
            let route = analysis.get_route(node);
            let mut shared_goals = self.iter_shared_goals(&route);
            if is_confirmed && (analysis.is_route_blocked(node) || shared_goals.next().is_some()) {
                *condition = Condition::Unreachable;
            } else if shared_goals.any(|(point, goal)| context.map.has_line_of_sight(point, goal)) {
                deferred.push(condition);
            } else {
                has_alternative |= *condition == Condition::Open;
            }
        }
        if has_alternative {
            deferred.into_iter().for_each(|condition| *condition = Condition::Cooling);
        }
    }

    /// The goals without a path to which `route` runs nearer than to anywhere that the robot has
    /// been, each after the point of `route` at which it does.
    fn iter_shared_goals<'a>(
        &'a self,
        route: &'a [Point],
    ) -> impl Iterator<Item = (Point, Point)> + 'a {
        self.pathless_goals.iter().filter_map(move |&goal| {
            let get_distance = |point: &Point| point.distance(goal);
            let nearest = route.iter().min_by(|a, b| get_distance(a).total_cmp(&get_distance(b)));
            let point = route.last().into_iter().chain(nearest).find(|point| {
                self.iter_visited().all(|visited| visited.distance(**point) > get_distance(point))
            })?;
            Some((*point, goal))
        })
    }

    fn is_enclosed(&self, position: Point) -> bool {
        let is_opposite = |a: &Point, b: &Point| {
            let angle =
                position.with_yaw(position.get_bearing(*a)).get_yaw_error(position.get_bearing(*b));
            angle.abs().to_degrees() >= MIN_OPPOSITE_ANGLE_DEG
        };
        let goals = &self.pathless_goals;
        self.iter_visited().all(|visited| visited.distance(position) <= MAX_ENCLOSURE_RADIUS_M)
            && goals.iter().any(|a| goals.iter().any(|b| is_opposite(a, b)))
    }

    fn has_visited(&self, position: Point) -> bool {
        self.iter_visited().any(|visited| visited.distance(position) <= VISIT_RADIUS_M)
    }

    fn iter_visited(&self) -> impl Iterator<Item = Point> + '_ {
        let to_metres = |index: i64| index as f64 * VISIT_SPACING_M;
        self.visited.iter().map(move |&[x, y]| Point::new(to_metres(x), to_metres(y)))
    }
}
