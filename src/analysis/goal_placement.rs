//! Selects the cell on which a goal is placed.

use super::MapAnalysis;
use crate::geometry::Point;
use crate::map::{compute_centroid, Cell, PackedGrid, NEIGHBOUR_OFFSETS};
use std::f64::consts::TAU;

const RING_SAMPLE_COUNT: u32 = 48;
const CANDIDATE_SPACING_M: f64 = 0.05;
/// The preferred clearance beyond the robot's radius, for turning.
const TURNING_CLEARANCE_M: f64 = 0.2;
/// The cost of each of the eight directions that lacks this clearance.
const CLEARANCE_PENALTY_M: f64 = 0.12;

pub(crate) struct GoalConstraints<'a> {
    /// The ideal position. The goal must have a line of sight to it.
    pub(crate) target: Point,
    pub(crate) max_offset: f64,
    /// An additional cost in metres; `None` excludes the position.
    pub(crate) penalty: &'a dyn Fn(Point) -> Option<f64>,
}

impl MapAnalysis {
    /// The reachable position with the lowest cost under `constraints`.
    pub(crate) fn find_goal_position(
        &self,
        map: &PackedGrid,
        constraints: &GoalConstraints,
    ) -> Option<Point> {
        let (geometry, resolution) = (self.geometry, self.geometry.get_resolution());
        let centre = geometry.to_cell(constraints.target);
        let clearance = geometry.length_to_cells(TURNING_CLEARANCE_M);
        let count_blocked_directions = |cell: Cell| {
            let probes = NEIGHBOUR_OFFSETS.iter().map(|&(dx, dy)| {
                let length = if dx == 0 || dy == 0 { clearance } else { (clearance * 3 + 2) / 4 };
                cell.offset((dx * length, dy * length))
            });
            probes.filter(|&probe| !self.configuration_space.get(probe)).count() as f64
        };
        let [radius, step] =
            [constraints.max_offset, CANDIDATE_SPACING_M].map(|m| geometry.length_to_cells(m));
        // Reachable space that is one cell wide may fall between the samples.
        let cells = centre.iter_square(2, 1).chain(centre.iter_square(radius, step as usize));
        // The route into a boundary may need goals outside it.
        let mask = self.boundary_mask.as_ref().filter(|mask| mask.get(centre));
        let mut best: Option<(f64, Point)> = None;
        for cell in cells.filter(|&c| self.reachable.get(c) && mask.map_or(true, |m| m.get(c))) {
            let is_best = |cost: f64| best.map_or(true, |(best_cost, _)| cost < best_cost);
            let offset = cell.distance(centre) * resolution;
            if !is_best(offset) || !geometry.is_plannable(cell) {
                continue;
            }
            let point = geometry.get_centre(cell);
            let Some(penalty) = (constraints.penalty)(point) else { continue };
            // Nav2's costmap ends with the grid, and a wall may lie just beyond it.
            let margin = self.get_radius_in_cells() + f64::from(clearance);
            let overhang = (margin - geometry.get_edge_distance(cell)).max(0.0);
            let penalty = penalty + 2.0 * overhang * resolution;
            let cost = offset + penalty + CLEARANCE_PENALTY_M * count_blocked_directions(cell);
            if is_best(cost) && map.has_line_of_sight(point, constraints.target) {
                best = Some((cost, point));
            }
        }
        best.map(|(_, point)| point)
    }

    /// Whether an obstacle of `radius` at `position` would split the reachable space around it.
    pub(crate) fn blocks_passage(&self, position: Point, radius: f64) -> bool {
        let is_open = |index: u32| {
            let yaw = TAU * f64::from(index) / f64::from(RING_SAMPLE_COUNT);
            self.is_reachable(position.with_yaw(yaw).project_forward(radius))
        };
        (0..RING_SAMPLE_COUNT).filter(|&index| is_open(index) && !is_open(index + 1)).count() > 1
    }

    /// The yaw that faces the unknown space at a frontier's position.
    pub(crate) fn compute_view_yaw(&self, map: &PackedGrid, position: Point) -> f64 {
        let geometry = self.geometry;
        let nearby = geometry.to_cell(position).iter_square(geometry.length_to_cells(0.4), 1);
        let unknown: Vec<_> =
            nearby.filter(|&c| self.configuration_space.get(c) && !map.free.get(c)).collect();
        if unknown.is_empty() {
            return 0.0;
        }
        position.get_bearing(geometry.to_point(compute_centroid(&unknown)))
    }
}
