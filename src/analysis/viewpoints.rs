//! Finds the position from which SLAM maps a given cell.

use super::MapAnalysis;
use crate::geometry::{Point, Pose};
use crate::map::PackedGrid;
use std::f64::consts::TAU;

const DIRECTION_COUNT: u32 = 24;
const STANDOFF_STEP_M: f64 = 0.4;
/// From farther away, the rays of two scans are too sparse to map a cell.
const MAX_STANDOFF_M: f64 = 2.8;
/// Returns are unreliable beyond this fraction of the range.
const USABLE_RANGE_RATIO: f64 = 0.97;
/// SLAM keeps a scan at most once in about this distance, so a shorter approach may add none.
const MIN_APPROACH_M: f64 = 0.6;
/// A directional sensor must also complete its turn during the approach.
const TURN_ALLOWANCE_M: f64 = 0.6;
const APPROACH_DEFICIT_WEIGHT: f64 = 4.0;
const TURN_COST_M_PER_RAD: f64 = 1.2;
/// With a smaller turn at the viewpoint, the route to the target passes it anyway.
const MAX_PASSING_TURN_DEG: f64 = 50.0;
/// The cost of a ray that ends in unknown space, and so may have no return.
const UNCERTAIN_RETURN_COST_M: f64 = 0.5;

/// The start of a straight approach to a target.
pub(crate) struct Viewpoint {
    /// Faces the target.
    pub(crate) pose: Pose,
    /// The route continues from it towards the target without a sharp turn.
    pub(crate) is_on_route: bool,
}

impl MapAnalysis {
    /// The cheapest reachable viewpoint whose ray through `target` has a return. `penalty` adds a
    /// cost in metres, or excludes a viewpoint.
    pub(crate) fn find_viewpoint(
        &self,
        map: &PackedGrid,
        target: Point,
        robot: Pose,
        penalty: &dyn Fn(&Viewpoint) -> Option<f64>,
    ) -> Option<Viewpoint> {
        let sensor = self.config.sensor;
        let allowance = if sensor.is_directional() { TURN_ALLOWANCE_M } else { 0.0 };
        let min_approach = MIN_APPROACH_M + sensor.min_range;
        // The largest standoff with a return in the direction `yaw`, and the cost of its uncertainty.
        let measure_ray = |yaw| {
            let (depth, is_certain) = map.cast_ray(target.with_yaw(yaw), sensor.range);
            let cost = if is_certain { 0.0 } else { UNCERTAIN_RETURN_COST_M };
            (
                (USABLE_RANGE_RATIO * sensor.range - depth).min(MAX_STANDOFF_M.max(min_approach)),
                cost,
            )
        };
        // `arrival` is the position with the heading at which the robot gets there.
        let evaluate = |arrival: Pose, (max_standoff, ray_cost): (f64, f64), route_cost: f64| {
            let position = arrival.point();
            let (standoff, yaw) = (position.distance(target), position.get_bearing(target));
            let turn = arrival.get_yaw_error(yaw).abs();
            let is_on_route = turn.to_degrees() < MAX_PASSING_TURN_DEG;
            let viewpoint = Viewpoint { pose: position.with_yaw(yaw), is_on_route };
            let is_valid = max_standoff > 0.0
                && standoff <= max_standoff + allowance + 1e-6
                && !self.is_outside_boundary(position)
                && map.has_line_of_sight(position, target);
            let deficit = (min_approach - (standoff - allowance).min(max_standoff)).max(0.0);
            let turn = if sensor.is_directional() { turn } else { 0.0 };
            let cost = route_cost
                + ray_cost
                + standoff
                + TURN_COST_M_PER_RAD * turn
                + APPROACH_DEFICIT_WEIGHT * deficit;
            Some((cost + penalty(&viewpoint).filter(|_| is_valid)?, viewpoint))
        };
        let own_ray = measure_ray(robot.point().get_bearing(target));
        let mut candidates = Vec::from_iter(evaluate(robot, own_ray, 0.0));
        for yaw in (0..DIRECTION_COUNT).map(|n| TAU * f64::from(n) / f64::from(DIRECTION_COUNT)) {
            let ray = measure_ray(yaw);
            let standoffs = (0..).map(|n| ray.0 + allowance - STANDOFF_STEP_M * f64::from(n));
            for standoff in standoffs.take_while(|&standoff| standoff > 0.0) {
                let position = target.with_yaw(yaw).project_forward(-standoff);
                if let Some((heading, cost)) = self.estimate_arrival(position, robot) {
                    candidates.extend(evaluate(position.with_yaw(heading), ray, cost));
                }
            }
        }
        candidates.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, viewpoint)| viewpoint)
    }

    /// The heading at which the robot arrives at a reachable `position`, and the cost of the route.
    fn estimate_arrival(&self, position: Point, robot: Pose) -> Option<(f64, f64)> {
        let node = self.find_node(position, 0)?;
        let bearing = robot.point().get_bearing(position);
        let turn_cost = TURN_COST_M_PER_RAD * robot.get_yaw_error(bearing).abs();
        let before = self.tree.get_parent(self.tree.get_parent(node));
        // Within three edges of the robot, the graph is too coarse.
        Some(match Some(self.tree.get_parent(before)) == self.tree.get_root() {
            true => (bearing, robot.point().distance(position) + turn_cost),
            false => {
                (self.get_position(before).get_bearing(position), self.get_cost(node)? + turn_cost)
            }
        })
    }

    /// Whether all reachable space lies within `radius` of `position`.
    pub(crate) fn is_confined(&self, position: Point, radius: f64) -> bool {
        let mut points = self.reachable.iter_cells().map(|cell| self.geometry.get_centre(cell));
        points.all(|point| point.distance(position) <= radius)
    }

    /// The last point within `length` ahead of `pose` up to which the robot fits inside the map's
    /// bounds and the boundary.
    pub(crate) fn extend_forward(
        &self,
        pose: Pose,
        length: f64,
        enters_unknown: bool,
    ) -> Option<Point> {
        let space = if enters_unknown { &self.configuration_space } else { &self.reachable };
        let step = self.geometry.get_resolution().max(length / 100.0);
        let points =
            (0..=(length / step) as u32).map(|n| pose.project_forward(f64::from(n) * step));
        let is_allowed = |&point: &Point| {
            let cell = self.geometry.to_cell(point);
            space.get(cell) && self.geometry.is_plannable(cell) && !self.is_outside_boundary(point)
        };
        points.take_while(is_allowed).last()
    }
}
