//! Turns a target into a task whose goal Nav2 can reach.

use super::{GoalPolicy, NavigationTask, TaskPurpose};
use crate::analysis::{GoalConstraints, MapAnalysis};
use crate::context::UpdateContext;
use crate::geometry::{Point, Pose};
use crate::params::tuning::{FAILED_GOAL_CLEARANCE_M, GOAL_TOLERANCE_M};

/// A goal at this distance moves the robot far enough for SLAM to add a scan.
pub(super) const SCAN_TRIGGER_DISTANCE_M: f64 = 0.85;
/// The maximum distance from a target to its goal.
const MAX_GOAL_OFFSET_M: f64 = 1.0;
/// A move aside is searched within this distance, at this spacing.
const MAX_SIDE_MOVE_M: f64 = 5.0;
const SIDE_MOVE_SPACING_M: f64 = 0.2;
/// Successive multiples of the golden angle never repeat a direction.
const GOLDEN_ANGLE_RAD: f64 = 2.4;

/// Plans tasks from the robot's current position.
pub(crate) struct GoalPlanner<'a> {
    pub(crate) context: &'a UpdateContext<'a>,
    pub(crate) analysis: &'a MapAnalysis,
    pub(crate) policy: GoalPolicy,
    /// Earlier goals for the same target that had no effect.
    pub(crate) failed_goals: &'a [Point],
    pub(crate) blocked: &'a [Point],
}

impl GoalPlanner<'_> {
    /// Plans the drive to the reachable position that is nearest to `home`.
    pub(crate) fn plan_return(&self, home: Pose) -> Option<NavigationTask> {
        let target = home.point();
        let penalty = |p: Point| (!self.context.is_vetoed(p)).then(|| 10.0 * p.distance(target));
        let end = Some(target).filter(|&p| self.analysis.is_reachable(p) && penalty(p).is_some());
        let end = end.or_else(|| self.place_goal(target, MAX_GOAL_OFFSET_M, &penalty))?;
        let task = self.plan_task(TaskPurpose::ReturnHome, target, end)?;
        let yaw = if task.is_waypoint { task.goal.yaw } else { home.yaw };
        Some(NavigationTask { goal: Pose { yaw, ..task.goal }, ..task })
    }

    /// Plans a short move to `preferred`, or else in a direction that depends on `attempt`.
    pub(crate) fn plan_recovery(
        &self,
        preferred: Option<Point>,
        attempt: u32,
    ) -> Option<NavigationTask> {
        let pose = self.context.pose;
        let rotate = |n| Pose { yaw: pose.yaw + GOLDEN_ANGLE_RAD * f64::from(n), ..pose };
        let alternatives = (attempt..attempt + 8).map(|n| rotate(n).project_forward(1.2));
        let mut ends =
            preferred.into_iter().chain(alternatives).filter_map(|p| self.place_goal_near(p));
        let end = ends.find(|&end| !self.analysis.is_outside_boundary(end))?;
        self.plan_task(TaskPurpose::Recover, end, end)
    }

    /// Plans the shortest move to a position that `is_allowed`, on a route whose every edge
    /// `is_passable`.
    pub(crate) fn plan_move_aside(
        &self,
        label: &str,
        is_allowed: &dyn Fn(Point) -> bool,
        is_passable: &dyn Fn(&[Point]) -> bool,
    ) -> Option<NavigationTask> {
        let (analysis, position) = (self.analysis, self.context.position);
        let count = (MAX_SIDE_MOVE_M / SIDE_MOVE_SPACING_M) as i32;
        let offsets = || (-count..=count).map(|index| SIDE_MOVE_SPACING_M * f64::from(index));
        let points = offsets()
            .flat_map(|y| offsets().map(move |x| Point::new(position.x + x, position.y + y)));
        let to_candidate = |point| {
            let node = analysis.find_node(point, 0)?;
            Some((analysis.get_cost(node)? + self.get_penalty(point)?, point, node))
        };
        let mut candidates = Vec::from_iter(points.filter_map(to_candidate));
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (_, end, _) = candidates.into_iter().find(|&(_, point, node)| {
            is_allowed(point)
                && self.is_in_range(point)
                && !analysis.is_outside_boundary(point)
                && [&[position], &analysis.get_route(node)[..], &[point]]
                    .concat()
                    .windows(2)
                    .all(is_passable)
        })?;
        let task = self.plan_task(TaskPurpose::Yield, end, end)?;
        Some(NavigationTask { label: Some(format!("a move {label}")), ..task })
    }

    /// Plans a move straight ahead, for a map that does not yet distinguish free from occupied.
    pub(crate) fn plan_unchecked_move(&self) -> NavigationTask {
        let pose = self.context.pose;
        let goal = pose.project_forward(SCAN_TRIGGER_DISTANCE_M).with_yaw(pose.yaw);
        let task = NavigationTask::new(TaskPurpose::Recover, goal, self.context);
        NavigationTask { route: vec![pose.point(), goal.point()], is_speculative: true, ..task }
    }

    pub(super) fn plan_task(
        &self,
        purpose: TaskPurpose,
        target: Point,
        end: Point,
    ) -> Option<NavigationTask> {
        let node = self.analysis.find_node(end, 0)?;
        let route_length = self.analysis.get_distance(node)?;
        let mut route = self.analysis.get_route(node);
        *route.last_mut()? = end;
        let (index, goal) = self.select_waypoint(&route)?;
        // The direction of arrival as the yaw saves a rotation at the goal.
        let previous = index.checked_sub(2).map_or(self.context.position, |index| route[index]);
        let (policy, is_waypoint) = (self.policy, goal != end);
        let task =
            NavigationTask::new(purpose, goal.with_yaw(previous.get_bearing(goal)), self.context);
        Some(NavigationTask { policy, target, route, route_length, is_waypoint, ..task })
    }

    pub(super) fn place_goal_near(&self, target: Point) -> Option<Point> {
        let max_offset = MAX_GOAL_OFFSET_M.max(self.context.params.min_goal_distance * 1.5);
        self.place_goal(target, max_offset, &|point| self.get_penalty(point))
    }

    pub(super) fn place_goal(
        &self,
        target: Point,
        max_offset: f64,
        penalty: &dyn Fn(Point) -> Option<f64>,
    ) -> Option<Point> {
        let constraints = GoalConstraints { target, max_offset, penalty };
        self.analysis.find_goal_position(self.context.map, &constraints)
    }

    pub(super) fn get_penalty(&self, point: Point) -> Option<f64> {
        let (context, distance) = (self.context, self.context.position.distance(point));
        if distance < context.params.min_goal_distance.max(GOAL_TOLERANCE_M)
            || context.is_vetoed(point)
        {
            return None;
        }
        let get_overlap = |goal: &Point| (FAILED_GOAL_CLEARANCE_M - goal.distance(point)).max(0.0);
        let overlap = self.failed_goals.iter().map(get_overlap).sum::<f64>();
        Some(3.0 * ((SCAN_TRIGGER_DISTANCE_M - distance).max(0.0) + overlap))
    }
}
