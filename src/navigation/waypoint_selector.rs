//! Selects the pose on a route that Nav2 receives, and decides when it is replaced.

use super::{GoalPlanner, GoalPolicy, NavigationTask, TaskPurpose};
use crate::geometry::Point;
use crate::params::tuning::{
    BLOCK_RADIUS_M, FAILED_GOAL_CLEARANCE_M, GOAL_TOLERANCE_M, OBSERVATION_TOLERANCE_M,
};
use crate::params::Params;

const WAYPOINT_SPACING_M: f64 = 4.0;
/// A waypoint is replaced at this distance, before the controller brakes for it.
const WAYPOINT_SWITCH_DISTANCE_M: f64 = 1.5;
/// A goal within this distance soon lies within the 1.4 m from which MPPI ignores its path.
const MAX_DIRECT_APPROACH_M: f64 = 2.5;

pub(super) fn get_switch_distance(params: &Params) -> f64 {
    let limit = if params.max_goal_distance == 0.0 { f64::MAX } else { params.max_goal_distance };
    WAYPOINT_SWITCH_DISTANCE_M.min(limit / 2.0)
}

impl GoalPlanner<'_> {
    pub(super) fn is_in_range(&self, point: Point) -> bool {
        self.is_within_goal_distance(point) && self.context.is_navigable(point)
    }

    fn is_within_goal_distance(&self, point: Point) -> bool {
        let limit = self.context.params.max_goal_distance;
        limit == 0.0 || self.context.position.distance(point) <= limit
    }

    /// The last index of `route` to which Nav2's own path resembles it. Nav2 would plan through the
    /// walls that only teammates have mapped, and cannot plan through a teammate.
    fn find_plannable_end(&self, route: &[Point]) -> usize {
        let (context, last) = (self.context, route.len() - 1);
        let Some(team) = context.maps.get_team_layer() else { return last };
        let is_near = |point: Point| point.distance(context.position) <= WAYPOINT_SPACING_M;
        let entry = route.iter().position(|&point| team.is_mapped_only_by_teammates(point));
        let is_plannable = |&(index, &point): &(usize, &Point)| {
            let is_visible = |entry: usize| {
                index <= entry
                    || is_near(point)
                    || context.map.has_line_of_sight(route[entry], point)
            };
            (context.is_navigable(point)
                || point.distance(context.position) < WAYPOINT_SWITCH_DISTANCE_M)
                && entry.map_or(true, is_visible)
        };
        route.iter().enumerate().take_while(is_plannable).last().map_or(0, |(index, _)| index)
    }

    /// The goal position for a non-empty `route`, with the index of the route point next to it.
    pub(super) fn select_waypoint(&self, route: &[Point]) -> Option<(usize, Point)> {
        let (position, last) = (self.context.position, route.len() - 1);
        let is_in_range = |point| self.is_in_range(point);
        let mut preferred = last;
        if self.policy == GoalPolicy::Waypoints {
            // Nav2 does not know the blocked positions, so near one it must follow the route closely.
            let is_clear = self.blocked.iter().all(|p| p.distance(position) > WAYPOINT_SPACING_M);
            let spacing = if is_clear { WAYPOINT_SPACING_M } else { WAYPOINT_SWITCH_DISTANCE_M };
            let mut length = 0.0;
            let is_waypoint = |pair: &[Point]| {
                length += pair[0].distance(pair[1]);
                length > spacing
                    && position.distance(pair[0]) > WAYPOINT_SWITCH_DISTANCE_M
                    && !self.analysis.is_outside_boundary(pair[0])
            };
            preferred = route.windows(2).position(is_waypoint).unwrap_or(last);
            // MPPI heads straight for a near goal, and stalls at a wall in between.
            let is_behind_wall = |point: Point| {
                !self.failed_goals.is_empty()
                    && position.distance(point) < MAX_DIRECT_APPROACH_M
                    && !self.context.map.has_line_of_sight(position, point)
            };
            let cuts_corner = |pair: &[Point]| {
                let is_cut = |p: &Point| {
                    let clearance =
                        p.distance(position).min(p.distance(pair[1])).min(BLOCK_RADIUS_M);
                    p.distance_to_segment(position, pair[1]) < 0.9 * clearance
                };
                position.distance(pair[0]) > FAILED_GOAL_CLEARANCE_M
                    && (self.blocked.iter().any(is_cut) || is_behind_wall(pair[1]))
            };
            preferred = route[..=preferred].windows(2).position(cuts_corner).unwrap_or(preferred);
        }
        preferred = preferred.min(self.find_plannable_end(route));
        if preferred == last && is_in_range(route[last]) {
            return Some((last, route[last]));
        }
        let preferred = preferred
            .min(route.iter().take_while(|&&point| self.is_within_goal_distance(point)).count());
        let penalty = |point| self.get_penalty(point).filter(|_| is_in_range(point));
        let mut indexes = (0..=preferred).rev().chain(preferred + 1..=last);
        indexes.find_map(|i| Some((i, self.place_goal(route[i], GOAL_TOLERANCE_M, &penalty)?)))
    }
}

impl NavigationTask {
    pub(crate) fn needs_next_waypoint(&self, position: Point) -> bool {
        self.is_waypoint && position.distance(self.goal.point()) < self.switch_distance
    }

    /// Whether `running` is about to reach this task's target. Goals keep a minimum distance from the
    /// robot, so replacing it each time would circle the target without reaching it.
    pub(super) fn is_superseded_by(&self, running: &Self) -> bool {
        self.purpose == running.purpose
            && self.target.distance(running.target) < GOAL_TOLERANCE_M
            && !running.is_waypoint
            && self.start.distance(running.goal.point()) < WAYPOINT_SWITCH_DISTANCE_M
    }

    /// This task with the goal of `running`, if that goal serves it too.
    pub(super) fn reuse_goal(&self, running: &Self) -> Option<Self> {
        let goal = running.goal.point();
        let offset = self.goal.point().distance(goal);
        let is_same = self.purpose == running.purpose
            && offset < GOAL_TOLERANCE_M
            && (self.is_waypoint || !running.is_waypoint);
        // Nav2 plans its own path to a distant goal, so a waypoint may only be replaced by one.
        let is_on_route = self.route.iter().any(|p| p.distance(goal) < FAILED_GOAL_CLEARANCE_M)
            && self.start.distance(goal) >= self.switch_distance
            && (!self.is_waypoint || running.is_waypoint);
        let is_exact = self.purpose == TaskPurpose::ReturnHome;
        let is_short = offset > if is_exact { 0.0 } else { OBSERVATION_TOLERANCE_M };
        let is_waypoint = self.is_waypoint || is_short;
        (is_same || is_on_route).then(|| Self { goal: running.goal, is_waypoint, ..self.clone() })
    }
}
