//! Passages that an obstacle has closed. Only an observation can show that one has reopened.

use super::failure_history::FailureHistory;
use super::is_pending;
use crate::analysis::MapAnalysis;
use crate::api::Condition;
use crate::context::UpdateContext;
use crate::coordination::is_complete_for_teammate;
use crate::geometry::Point;
use crate::map::PackedGrid;

/// The distance from which the robot checks whether a closed passage has opened.
const VIEWPOINT_DISTANCE_M: f64 = 0.8;
const MAX_CLOSED_PASSAGES: usize = 32;
/// A passage that no map has shown open is scanned this often, and this many of them at most.
const MAX_SUSPECTED_SCANS: u32 = 3;
const MAX_SUSPECTED_PASSAGES: usize = 3;
/// Occupied cells within this distance of the obstacle's position belong to it.
const OBSTACLE_RADIUS_M: f64 = 0.5;
/// An obstacle has left once rays pass through this much of its outline.
const MIN_VACATED_LENGTH_M: f64 = 0.25;
/// With less unknown area around it, a frontier has been mapped from elsewhere.
const MIN_UNKNOWN_AREA_M2: f64 = 0.5;
const UNKNOWN_AREA_RADIUS_M: f64 = 1.2;
/// The time that SLAM gets to clear an obstacle that has left.
const CLEARING_TIMEOUT_S: f64 = 400.0;
/// Meanwhile the robot drives legs of this length, on each of which SLAM adds a scan.
const CLEARING_LEG_M: f64 = 2.0;

/// A closed passage on the route to a frontier.
#[derive(Default)]
struct ClosedPassage {
    viewpoint: Point,
    obstacle: Point,
    frontier_position: Point,
    /// The obstacle may be furniture: it is small, or no map has shown the passage open.
    is_suspected: bool,
    scan_count: u32,
    was_open: bool,
    cooldown_deadline: f64,
    /// Once the obstacle has left: the next viewpoint, and the deadline for SLAM to clear it.
    clearing: Option<(Point, f64)>,
}

impl ClosedPassage {
    /// The reachable end of the longest leg that leads from `start` away from the obstacle, or else
    /// `start`. The robot turns before each end, so SLAM may add no scan on a short leg.
    fn find_leg_end(&self, start: Point, analysis: &MapAnalysis) -> Point {
        let yaw = self.obstacle.get_bearing(start);
        let turns = (0..=8).flat_map(|step| [0.2, -0.2].map(|angle| angle * f64::from(step)));
        let mut ends = [1.0, 0.9, 0.8, 0.7, 0.6, 0.5].into_iter().flat_map(|ratio| {
            let length = ratio * CLEARING_LEG_M;
            turns.clone().map(move |turn| start.with_yaw(yaw + turn).project_forward(length))
        });
        ends.find(|&end| analysis.is_reachable(end)).unwrap_or(start)
    }

    /// False if the map has withdrawn the free space at the frontier, as it does once a teammate's
    /// map is aligned.
    fn has_floor_behind(&self, context: &UpdateContext) -> bool {
        let PackedGrid { geometry, free, .. } = context.map;
        geometry.to_cell(self.frontier_position).iter_square(2, 1).any(|cell| free.get(cell))
    }

    /// Whether the latest scan passes through the mapped obstacle.
    fn is_vacated(&self, context: &UpdateContext) -> bool {
        let PackedGrid { geometry, occupied, .. } = context.slam_map;
        let radius = geometry.length_to_cells(OBSTACLE_RADIUS_M);
        let cells = geometry.to_cell(self.obstacle).iter_square(radius, 1);
        let points = cells.filter(|&cell| occupied.get(cell)).map(|c| geometry.get_centre(c));
        // Rays also pass single cells of noise and thin legs, which close no passage.
        let count = points.filter(|&p| context.observations.is_seen_through(p)).count();
        count as f64 * geometry.get_resolution() >= MIN_VACATED_LENGTH_M
    }
}

#[derive(Default)]
pub(super) struct ClosedPassages(Vec<ClosedPassage>);

impl ClosedPassages {
    pub(super) fn has_viewpoint(&self, position: Point) -> bool {
        self.0.iter().any(|passage| passage.viewpoint == position)
    }

    /// Adds a viewpoint to `current` for each passage that has closed, in it or in an earlier map.
    pub(super) fn add_viewpoints(
        &mut self,
        previous: Option<(MapAnalysis, &[Condition])>,
        current: &mut MapAnalysis,
        context: &UpdateContext,
    ) {
        let (Some((previous, conditions)), map) = (previous, context.map) else { return };
        let is_disconnected = |position: Point| {
            current.find_node(position, map.geometry.length_to_cells(0.3)).is_none()
                && !map.is_occupied(position)
                && !current.is_outside_boundary(position)
        };
        let is_mapped = |position| {
            context.slam_map.compute_unknown_area(position, UNKNOWN_AREA_RADIUS_M)
                < MIN_UNKNOWN_AREA_M2
        };
        self.0.retain(|passage| {
            // A suspected passage stays, or it would be found again with its scan count reset.
            let is_resolved = !passage.is_suspected
                && (current.is_reachable(passage.obstacle) || is_mapped(passage.frontier_position));
            !is_resolved && is_disconnected(passage.frontier_position)
        });
        let lost = previous.get_frontiers().iter().zip(conditions).filter(|(f, &condition)| {
            is_pending(condition)
                && !f.cells.is_empty()
                && !f.is_small()
                && is_disconnected(f.position)
                && !is_mapped(f.position)
        });
        for (frontier, _) in lost.take(MAX_CLOSED_PASSAGES) {
            let Some(node) = previous.find_frontier_node(frontier.position) else { continue };
            let route = previous.get_route(node);
            let Some(last) = route.iter().rposition(|&p| current.is_reachable(p)) else { continue };
            let Some(&next) = route.get(last + 1) else { continue };
            // Unknown space that turns out to be a wall is not a closed passage.
            let radius = route[last].distance(next) + 2.0 * context.radius;
            let obstacle = previous.find_new_obstacle(map, route[last], radius);
            if let Some((obstacle, is_small)) =
                obstacle.filter(|(p, _)| p.distance(frontier.position) > OBSTACLE_RADIUS_M)
            {
                self.insert_passage(&route[..=last], obstacle, frontier.position, is_small);
            }
        }
        for passage in self.0.iter().filter(|passage| passage.has_floor_behind(context)) {
            current.add_viewpoint(passage.viewpoint, passage.obstacle);
        }
    }

    /// Adds a viewpoint to `analysis` for each passage in which a person may have been mapped.
    pub(super) fn add_suspected_viewpoints(
        &mut self,
        analysis: &mut MapAnalysis,
        context: &UpdateContext,
    ) {
        let known_count = self.0.len();
        for (position, route) in analysis.find_obstructed_routes(context.maps, context.map) {
            if self.0.iter().filter(|p| p.is_suspected).count() < MAX_SUSPECTED_PASSAGES {
                let end = route.iter().position(|&point| !analysis.is_reachable(point));
                let (approach, remainder) = route.split_at(end.unwrap_or(route.len() - 1).max(1));
                self.insert_passage(
                    approach,
                    *remainder.first().unwrap_or(&position),
                    position,
                    true,
                );
            }
        }
        self.0[known_count..]
            .iter()
            .for_each(|passage| analysis.add_viewpoint(passage.viewpoint, passage.obstacle));
    }

    /// Makes the robot drive back and forth before each obstacle that has left: slam_toolbox clears a
    /// cell only after about ten times as many rays as have hit it. Returns whether a viewpoint moved.
    pub(super) fn update_vacated_passages(
        &mut self,
        analysis: &MapAnalysis,
        failures: &mut FailureHistory,
        context: &UpdateContext,
    ) -> bool {
        let mut has_moved = false;
        for passage in &mut self.0 {
            if passage.clearing.is_none() && passage.is_vacated(context) {
                let end = passage.find_leg_end(passage.viewpoint, analysis);
                passage.clearing = Some((end, context.now + CLEARING_TIMEOUT_S));
            }
            // Another obstacle may have cut off the far end of the leg.
            let is_cut_off = |&(start, _): &(Point, f64)| {
                !analysis.is_reachable(passage.viewpoint) && analysis.is_reachable(start)
            };
            if let Some((start, _)) = passage.clearing.filter(is_cut_off) {
                (passage.viewpoint, has_moved) = (passage.find_leg_end(start, analysis), true);
            }
            if let Some((end, _)) = passage.clearing.as_mut().filter(|c| context.now < c.1) {
                if context.position.distance(passage.viewpoint)
                    < context.position.distance(*end) / 2.0
                {
                    std::mem::swap(end, &mut passage.viewpoint);
                    has_moved = true;
                }
                failures.remove_record(passage.viewpoint, context);
            }
        }
        has_moved
    }

    /// Counts a scan of each suspected passage at whose viewpoint the robot already stands. Its
    /// lidar would show that the obstacle has left, so a move adds nothing. Returns whether any was due.
    pub(super) fn scan_in_place(
        &self,
        failures: &mut FailureHistory,
        context: &UpdateContext,
    ) -> bool {
        let is_omnidirectional =
            !context.sensor.is_directional() && context.observations.get_merged_map().is_some();
        let is_due = |passage: &&ClosedPassage| {
            is_omnidirectional
                && passage.is_suspected
                && passage.clearing.is_none()
                && (1..MAX_SUSPECTED_SCANS).contains(&passage.scan_count)
                && passage.was_open
                && context.position.distance(passage.viewpoint) <= VIEWPOINT_DISTANCE_M
        };
        let due = Vec::from_iter(self.0.iter().filter(is_due));
        for passage in &due {
            failures.get_or_insert(passage.viewpoint, context).start_cooldown(context);
        }
        !due.is_empty()
    }

    /// Returns the condition of the frontier at `position`. The viewpoint of a suspected passage has
    /// a growing cooldown after each scan, even if the map grows, and is ignored after the last one.
    pub(super) fn limit_scans(
        &mut self,
        position: Point,
        condition: Condition,
        context: &UpdateContext,
    ) -> Condition {
        let passage = self.0.iter_mut().find(|p| p.is_suspected && p.viewpoint == position);
        let Some(passage) = passage.filter(|p| p.clearing.is_none()) else { return condition };
        if passage.was_open && condition != Condition::Open {
            passage.scan_count += 1;
            let cooldown = context.params.frontier_cooldown * f64::from(passage.scan_count);
            passage.cooldown_deadline = context.now + cooldown;
        }
        let condition = match condition {
            _ if passage.scan_count >= MAX_SUSPECTED_SCANS => Condition::Shadow,
            _ if is_complete_for_teammate(context) => Condition::Shadow,
            Condition::Unreachable => Condition::Shadow,
            _ if context.now < passage.cooldown_deadline => Condition::Cooling,
            _ => condition,
        };
        passage.was_open = condition == Condition::Open;
        condition
    }

    /// `route` leads from the robot towards `obstacle`.
    fn insert_passage(
        &mut self,
        route: &[Point],
        obstacle: Point,
        frontier_position: Point,
        is_suspected: bool,
    ) {
        let is_distant = |p: &&Point| p.distance(obstacle) >= VIEWPOINT_DISTANCE_M;
        let viewpoint = *route.iter().rev().find(is_distant).unwrap_or(&route[0]);
        let is_new = self.0.iter().all(|passage| passage.viewpoint.distance(viewpoint) > 1.0);
        if is_new && self.0.len() < MAX_CLOSED_PASSAGES {
            let passage = ClosedPassage::default();
            self.0.push(ClosedPassage {
                viewpoint,
                obstacle,
                frontier_position,
                is_suspected,
                ..passage
            });
        }
    }
}
