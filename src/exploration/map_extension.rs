//! Extends a map whose bounds keep Nav2 from moving the robot.
//!
//! slam_toolbox's map is the bounding box of its returns, and grows only after the robot has moved.
//! The first map of a camera that faces a wall is smaller than that move, and may exclude the robot.
//! A door at the edge of the map may show no return until the robot has passed it.

use super::{Decision, FrontierTracker};
use crate::api::{Condition, Maneuver};
use crate::context::UpdateContext;
use crate::geometry::Point;
use crate::navigation::{
    plan_crossing, plan_directed_maneuver, plan_maneuver, NavigationTask, NavigationUpdate,
    TaskPurpose,
};
use crate::params::tuning::{GOAL_TOLERANCE_M, MAX_MAP_PERIOD_S};

/// Nav2 stops short of its goal, so reachable space within this radius may not yield a new scan.
const MIN_FREE_RADIUS_M: f64 = 0.85;
/// The limits between two map growths. A frozen map must not keep the robot driving.
const MAX_DRIVES: u32 = 4;
const MAX_SPINS: u32 = 16;
/// The same limit for crossing outlines, which may not lead anywhere.
const MAX_CROSSING_MANEUVERS: u32 = 24;
/// After this many spins the robot has seen all directions, and a short drive must do.
const FULL_TURN_SPINS: u32 = 6;
/// slam_toolbox adds a scan within the long distance, and often within the short one.
const LONG_DRIVE_M: f64 = 1.0;
const SHORT_DRIVE_M: f64 = 0.55;
/// A pose that is outside the map for a shorter time may be a localization error.
const MIN_OUTSIDE_TIME_S: f64 = 4.0;
/// The maximum angle between a drive and the direction out of the map, or back into it.
const MAX_EXIT_ERROR_RAD: f64 = 0.8;
const MAX_RETURN_ERROR_RAD: f64 = 0.3;

#[derive(Default)]
pub(super) struct MapExtension {
    growth_count: u64,
    drive_count: u32,
    spin_count: u32,
    /// Until then, SLAM may still publish the scans of the last drive.
    map_deadline: f64,
    outside_deadline: f64,
    /// The frontier at which the robot has just arrived.
    reached_frontier: Option<Point>,
}

impl MapExtension {
    pub(super) fn record_outcome(
        &mut self,
        context: &UpdateContext,
        navigation: &NavigationUpdate,
    ) {
        let growth_count = context.monitor.get_growth_count();
        if std::mem::replace(&mut self.growth_count, growth_count) != growth_count {
            (self.drive_count, self.spin_count) = (0, 0);
        }
        if !is_outside(context, context.position) {
            self.outside_deadline = context.now + MIN_OUTSIDE_TIME_S;
        }
        let Some((task, _)) = &navigation.ended else { return };
        match task.get_maneuver() {
            Some(Maneuver::Spin(_)) => self.spin_count += 1,
            Some(Maneuver::Drive(_)) => {
                (self.drive_count, self.reached_frontier) = (self.drive_count + 1, None);
                self.map_deadline = context.now + MAX_MAP_PERIOD_S;
            }
            None => {
                // A goal lies a few cells before its frontier.
                let tolerance = SHORT_DRIVE_M.max(4.0 * context.map.geometry.get_resolution());
                let has_arrived = task.purpose == TaskPurpose::Observe
                    && context.position.distance(task.target) < tolerance;
                self.reached_frontier = Some(task.target).filter(|_| has_arrived);
            }
        }
    }

    /// `task`, or the maneuver that must precede it to cross the outline of a teammate.
    pub(super) fn insert_crossing(
        &self,
        task: NavigationTask,
        context: &UpdateContext,
    ) -> NavigationTask {
        let is_allowed = self.drive_count + self.spin_count < MAX_CROSSING_MANEUVERS;
        is_allowed.then(|| plan_crossing(context, &task)).flatten().unwrap_or(task)
    }

    /// The decision while the map's bounds exclude or confine the robot, or keep it from its target.
    pub(super) fn select_action(
        &mut self,
        context: &UpdateContext,
        navigation: &NavigationUpdate,
        frontiers: &FrontierTracker,
    ) -> Option<Decision> {
        let position = context.position;
        let is_outside = |point| is_outside(context, point);
        let analysis = frontiers.get_analysis()?;
        let is_possible = context.can_maneuver
            && analysis.get_config().has_scans
            && self.drive_count < MAX_DRIVES
            && self.spin_count < MAX_SPINS;
        is_possible.then_some(())?;
        let distance = if self.spin_count < FULL_TURN_SPINS { LONG_DRIVE_M } else { SHORT_DRIVE_M };
        let plan_towards = |point| {
            plan_directed_maneuver(
                context,
                distance,
                position.get_bearing(point),
                MAX_RETURN_ERROR_RAD,
            )
        };
        let is_confined = analysis.is_confined(position, MIN_FREE_RADIUS_M);
        if !is_confined && !is_outside(position) {
            if let Some(exit) =
                find_route_exit(context, navigation).filter(|_| context.now >= self.map_deadline)
            {
                return plan_towards(exit).map(Decision::Navigate);
            }
            // The remaining drives are reserved for the way back.
            let target =
                self.reached_frontier.take().filter(|&p| is_outside(p) && self.drive_count == 0)?;
            let mut open = frontiers.iter_frontiers().filter(|(_, c)| *c == Condition::Open);
            open.find(|(frontier, _)| frontier.position.distance(target) < GOAL_TOLERANCE_M)?;
            let task = plan_directed_maneuver(
                context,
                distance,
                analysis.compute_view_yaw(context.slam_map, target),
                MAX_EXIT_ERROR_RAD,
            )?;
            self.reached_frontier = Some(target);
            return Some(Decision::Navigate(task));
        }
        if context.now < self.map_deadline
            || (is_outside(position) && context.now < self.outside_deadline)
        {
            return Some(Decision::Coast);
        }
        // A map without any return has no inside, and the robot drives on until it finds one.
        let has_inside = !is_confined && context.maps.get_statistics().free_area > 0.0;
        let inside = navigation
            .history
            .find_backtrack_position(position)
            .filter(|&p| has_inside && !is_outside(p));
        Some(Decision::Navigate(
            inside.and_then(plan_towards).unwrap_or_else(|| plan_maneuver(context, distance)),
        ))
    }
}

/// Where the route leaves the robot's own map for a teammate's, if the robot has come to the edge.
fn find_route_exit(context: &UpdateContext, navigation: &NavigationUpdate) -> Option<Point> {
    let task = navigation.task.or(navigation.ended.as_ref().map(|(task, _)| task))?;
    let exit = task.route.iter().copied().find(|&point| is_outside(context, point))?;
    let is_at_edge = exit.distance(context.position) <= LONG_DRIVE_M;
    (is_at_edge && task.is_waypoint && context.maps.get_team_layer().is_some()).then_some(exit)
}

fn is_outside(context: &UpdateContext, point: Point) -> bool {
    context.costmap_geometry.to_grid_index(context.costmap_geometry.to_cell(point)).is_none()
}
