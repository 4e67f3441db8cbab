//! Connects the robot to the traversable space, although the map is often wrong or unknown there.

use super::{tile, Graph, MapAnalysis, NodeId, MIN_TRAVERSABLE_AREA_M2};
use crate::geometry::Point;
use crate::map::{BitGrid, Cell, GridGeometry, PackedGrid, NEIGHBOUR_OFFSETS};
use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

/// The maximum distance from the robot to the traversable space where its routes start. A depth
/// camera on a mast sees no nearer floor.
const MAX_START_OFFSET_M: f64 = 2.5;
/// The mapped outline of the robot extends at most this far beyond its inscribed radius.
const OUTLINE_MARGIN_M: f64 = 0.15;
/// SLAM adds a scan on the way to a goal at this distance, although Nav2 stops short.
const FIRST_MOVE_DISTANCE_M: f64 = 1.0;
/// An obstacle that is nearer to the robot's trail, relative to its radius, has appeared since.
const MIN_TRAIL_CLEARANCE_RATIO: f64 = 0.65;

/// Clears the obstacles that are mapping errors: those under the robot's centre, and isolated ones
/// that overlap its footprint, such as its own outline in a merged map.
pub(super) fn clear_footprint(
    obstacles: &mut BitGrid,
    geometry: GridGeometry,
    position: Point,
    radius: f64,
) {
    let (centre, resolution) = (geometry.to_cell(position), geometry.get_resolution());
    let get_distance = |cell: Cell| geometry.get_centre(cell).distance(position) - resolution;
    let footprint = || centre.iter_square(geometry.length_to_cells(radius) + 1, 1);
    let mut components: Vec<_> = footprint()
        .filter(|&cell| get_distance(cell) <= radius)
        .map(|cell| obstacles.take_component(cell))
        .collect();
    components.retain(|cells| cells.iter().any(|&c| get_distance(c) > radius + OUTLINE_MARGIN_M));
    for cell in components.into_iter().flatten() {
        obstacles.set(cell, cell.distance(centre) * resolution > radius / 2.0);
    }
}

/// Adds the robot's `trail` to `space` where noise has narrowed a passage that it drove through.
/// `radius` is in cells.
pub(super) fn reopen_trail(space: &mut BitGrid, trail: &BitGrid, obstacles: &BitGrid, radius: f64) {
    let clearance = MIN_TRAIL_CLEARANCE_RATIO * radius;
    for cell in trail.clone().and_not(space).iter_cells() {
        let mut nearby = cell.iter_square(clearance as i32, 1);
        space.set(
            cell,
            !nearby.any(|other| obstacles.get(other) && other.distance(cell) <= clearance),
        );
    }
}

impl MapAnalysis {
    /// Computes the routes and the reachable space. If that space is too small for a move that
    /// makes SLAM add a scan, as in a first map, the unknown cells around the robot are included.
    pub(super) fn find_reachable_space(
        &mut self,
        map: &PackedGrid,
        position: Point,
        blocked: &BitGrid,
    ) {
        let (geometry, centre) = (self.geometry, self.geometry.to_cell(position));
        let is_near =
            |&cell: &Cell| geometry.get_centre(cell).distance(position) <= FIRST_MOVE_DISTANCE_M;
        let connect = |analysis: &mut Self| {
            analysis.compute_routes(analysis.find_start_node(map, position)?);
            analysis.graph.mark_reached_cells(&analysis.tree, &mut analysis.reachable);
            Some(())
        };
        if connect(self).is_some() && self.is_confined(position, FIRST_MOVE_DISTANCE_M) {
            let mut cells = self.reachable.clone();
            let nearby = centre.iter_square(geometry.length_to_cells(FIRST_MOVE_DISTANCE_M), 1);
            for cell in nearby.filter(is_near).filter(|&c| geometry.to_grid_index(c).is_some()) {
                cells.set(cell, self.configuration_space.get(cell));
            }
            (self.graph, self.tree) = (Graph::new(&cells, blocked), Default::default());
            connect(self);
        }
    }

    /// The nearest node in a traversable component of sufficient size, otherwise in the largest one
    /// nearby. The robot may be too close to a wall, or on cells that its sensor cannot observe.
    pub(super) fn find_start_node(&self, map: &PackedGrid, position: Point) -> Option<NodeId> {
        let (start, space) = (self.geometry.to_cell(position), &self.configuration_space);
        let max_offset = f64::from(self.geometry.length_to_cells(MAX_START_OFFSET_M));
        let min_cells = self.geometry.area_to_cells(MIN_TRAVERSABLE_AREA_M2);
        let (mut queue, mut visited) = (VecDeque::from([start]), BTreeSet::from([start]));
        let (mut largest, mut tested) = (None, Vec::new());
        while let Some(cell) = queue.pop_front() {
            if let Some(node) = self.graph.find_node(cell).filter(|node| !tested.contains(node)) {
                let traversable = |tile| map.free.get_tile(tile) & space.get_tile(tile);
                let Some(region) = tile::find_region(traversable, cell, min_cells) else {
                    return Some(node);
                };
                largest = largest.max(Some((region.cell_count, Reverse(tested.len()), node)));
                tested.push(node);
            }
            // The search may leave a false obstacle under the robot, but may not enter one.
            let is_under_robot = map.occupied.get(cell) && cell.distance(start) < 2.0;
            for next in NEIGHBOUR_OFFSETS[..4].iter().map(|&offset| cell.offset(offset)) {
                // Inflated cells may only be left, or the search would pass through any gap.
                let distance = next.distance(start);
                let is_leaving = !space.get(cell) && distance <= self.get_radius_in_cells() + 2.0;
                let is_open = space.get(next) || (is_leaving && !map.occupied.get(next));
                if (is_under_robot || is_open) && distance <= max_offset && visited.insert(next) {
                    queue.push_back(next);
                }
            }
        }
        largest.map(|(_, _, node)| node)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reopens_trail_past_noise_but_not_through_obstacle() {
        let (mut trail, mut obstacles) = (BitGrid::new(64, 24), BitGrid::new(64, 24));
        trail.fill_row(10, 0, 64);
        obstacles.set(Cell::new(20, 14), true);
        obstacles.set(Cell::new(40, 11), true);
        let mut space = obstacles.dilate(4.4).invert();
        assert!(!space.get(Cell::new(20, 10)));
        reopen_trail(&mut space, &trail, &obstacles, 4.4);
        assert_eq!([20, 40].map(|x| space.get(Cell::new(x, 10))), [true, false]);
    }
}
