//! Plans the task that makes the sensor and SLAM observe a frontier.

use super::goal_planner::SCAN_TRIGGER_DISTANCE_M;
use super::{GoalPlanner, NavigationTask, TaskPurpose};
use crate::analysis::{Frontier, Viewpoint};
use crate::geometry::{Point, Pose};
use crate::params::tuning::{FAILED_GOAL_CLEARANCE_M, GOAL_TOLERANCE_M};
use std::f64::consts::FRAC_PI_2;

/// SLAM adds a scan during an approach of this length, although Nav2 stops short.
const APPROACH_DISTANCE_M: f64 = 1.4;
/// The maximum distance of a goal beyond its frontier.
const MAX_UNKNOWN_STEP_M: f64 = 0.7;

impl GoalPlanner<'_> {
    pub(crate) fn plan_observation(&self, frontier: &Frontier) -> Option<NavigationTask> {
        let target = frontier.position;
        match frontier.is_observed {
            true => self.plan_mapping_pass(target),
            false => {
                let yaw = frontier
                    .view_yaw
                    .unwrap_or_else(|| self.analysis.compute_view_yaw(self.context.map, target));
                let visit = || self.plan_visit(target, yaw).or_else(|| self.plan_retreat(target));
                self.plan_rotation(target, yaw).or_else(visit)
            }
        }
    }

    /// Plans the drive to the frontier at `target`, whose unknown space lies in the direction `yaw`.
    fn plan_visit(&self, target: Point, yaw: f64) -> Option<NavigationTask> {
        let (context, is_directional) = (self.context, self.context.sensor.is_directional());
        let mut task =
            self.plan_task(TaskPurpose::Observe, target, self.place_goal_near(target)?)?;
        let is_retry = !self.failed_goals.is_empty();
        if task.is_waypoint || !(is_retry || is_directional) {
            return Some(task);
        }
        // Beyond a door, SLAM may have no return until the robot has passed it. Scans show the
        // space there; without them the goal lies in unknown space.
        let lacks_scans = context.observations.get_merged_map().is_none();
        let known_end = task.goal.point();
        let starts = [target.with_yaw(yaw), known_end.with_yaw(known_end.get_bearing(target))];
        let step = starts
            .iter()
            .find_map(|&p| self.analysis.extend_forward(p, MAX_UNKNOWN_STEP_M, lacks_scans));
        let step = step.filter(|&end| is_retry && !context.is_vetoed(end) && self.is_in_range(end));
        let end = step.unwrap_or(known_end);
        let is_near = context.position.distance(end) < SCAN_TRIGGER_DISTANCE_M;
        if is_retry && (is_near || is_directional) {
            match self.plan_approach(target, end.with_yaw(yaw)) {
                None if is_near && !is_directional => return Some(task),
                None => {}
                approach => return approach,
            }
        }
        task.route.push(end);
        let goal = end.with_yaw(yaw - if is_directional { context.sensor.yaw } else { 0.0 });
        Some(NavigationTask {
            goal,
            requires_heading: true,
            is_speculative: step.is_some(),
            ..task
        })
    }

    /// After an observation in a narrow passage, every goal with a view of `target` may be too near to the robot.
    fn plan_retreat(&self, target: Point) -> Option<NavigationTask> {
        let is_near = self.context.position.distance(target) < SCAN_TRIGGER_DISTANCE_M;
        let end = self.place_goal_near(self.context.position).filter(|_| is_near)?;
        self.plan_task(TaskPurpose::Recover, end, end)
    }

    /// Scans show what is next to the robot once it faces that, even where it cannot drive yet.
    fn plan_rotation(&self, target: Point, yaw: f64) -> Option<NavigationTask> {
        let context = self.context;
        let distance = context.position.distance(target);
        let yaw =
            if distance > GOAL_TOLERANCE_M { context.position.get_bearing(target) } else { yaw };
        let goal = context.position.with_yaw(yaw - context.sensor.yaw);
        // A second rotation here would interrupt the approach that follows the first.
        let is_repeated =
            self.failed_goals.iter().any(|g| g.distance(goal.point()) < GOAL_TOLERANCE_M);
        let is_useful = context.sensor.is_directional()
            && !is_repeated
            && context.observations.get_merged_map().is_some()
            && distance < SCAN_TRIGGER_DISTANCE_M
            && context.pose.get_yaw_error(goal.yaw).abs() > context.sensor.fov / 4.0;
        let task = NavigationTask::new(TaskPurpose::Observe, goal, context);
        is_useful.then_some(NavigationTask {
            target,
            requires_heading: true,
            is_speculative: true,
            ..task
        })
    }

    /// Plans a pass along which SLAM's rays cross the observed floor at `target`.
    fn plan_mapping_pass(&self, target: Point) -> Option<NavigationTask> {
        let (context, is_directional) = (self.context, self.context.sensor.is_directional());
        let is_near = |point: Point| context.position.distance(point) < 2.0 * GOAL_TOLERANCE_M;
        let penalty = |viewpoint: &Viewpoint| {
            let point = viewpoint.pose.point();
            // Turning towards the target gains an omnidirectional sensor nothing; moving on does.
            let is_useful = is_directional || viewpoint.is_on_route || !is_near(point);
            let is_allowed = point == context.position || !context.is_vetoed(point);
            let has_failed =
                self.failed_goals.iter().any(|g| g.distance(point) < FAILED_GOAL_CLEARANCE_M);
            (is_useful && is_allowed).then_some(f64::from(u8::from(has_failed)))
        };
        let viewpoint =
            self.analysis.find_viewpoint(context.map, target, context.pose, &penalty)?;
        let start = viewpoint.pose.point();
        let is_passed = viewpoint.is_on_route || is_near(start);
        let length = start.distance(target).max(SCAN_TRIGGER_DISTANCE_M);
        let end = self
            .analysis
            .extend_forward(viewpoint.pose, length, false)
            .filter(|_| is_passed)
            .unwrap_or(start);
        let task = self.plan_task(TaskPurpose::Observe, target, self.place_goal_near(end)?)?;
        if task.is_waypoint || !is_directional {
            return Some(task);
        }
        let goal = Pose { yaw: viewpoint.pose.yaw - context.sensor.yaw, ..task.goal };
        Some(NavigationTask { goal, is_waypoint: !is_passed, ..task })
    }

    /// SLAM adds no scan during a rotation. After a failed observation the robot therefore first
    /// drives to a position from which it faces the unknown space while it approaches `goal`.
    fn plan_approach(&self, target: Point, goal: Pose) -> Option<NavigationTask> {
        let context = self.context;
        // The length by which the approach from a point is too short, if its direction is right.
        let get_deficit = |from: Point| {
            let yaw_error = goal.get_yaw_error(from.get_bearing(goal.point())).abs();
            let is_aligned = yaw_error < context.sensor.fov.min(FRAC_PI_2) / 2.0;
            is_aligned.then(|| (APPROACH_DISTANCE_M - from.distance(goal.point())).max(0.0))
        };
        if get_deficit(context.position).is_some_and(|deficit| deficit < GOAL_TOLERANCE_M) {
            return None;
        }
        let penalty =
            |point| Some(10.0 * get_deficit(point).filter(|_| !context.is_vetoed(point))?);
        let start = self.place_goal(goal.point(), APPROACH_DISTANCE_M, &penalty);
        let start = start.filter(|start| start.distance(context.position) > GOAL_TOLERANCE_M)?;
        let task = self.plan_task(TaskPurpose::Observe, target, start)?;
        Some(NavigationTask { is_waypoint: true, ..task })
    }
}
