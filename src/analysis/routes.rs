//! Routes from the robot through the reachable space.

use super::{MapAnalysis, NodeId, ShortestPathTree};
use crate::geometry::Point;
use crate::map::{BitGrid, PackedGrid};
use crate::params::tuning::BLOCK_RADIUS_M;

/// A point within this distance of the reachable space has a route length.
const MAX_ROUTE_END_OFFSET_M: f64 = 0.5;
/// The avoided distance grows by this step whenever the same obstacle stops the robot again.
const BLOCK_RADIUS_STEP_M: f64 = 0.2;
const MAX_BLOCK_RADIUS_M: f64 = 1.25;
/// Blocked positions within this distance belong to the same obstacle.
const MAX_OBSTACLE_SIZE_M: f64 = 1.0;

impl MapAnalysis {
    /// Recomputes the routes from `position`. False if that is outside the reachable space.
    pub(crate) fn reroute_from(&mut self, map: &PackedGrid, position: Point) -> bool {
        let start = self.find_start_node(map, position);
        let start = start.filter(|&node| self.tree.get_cost(node).is_some());
        start.map(|start| self.compute_routes(start)).is_some()
    }

    /// The nearest reachable node within `radius` cells of `point`.
    pub(crate) fn find_node(&self, point: Point, radius: i32) -> Option<NodeId> {
        let centre = self.geometry.to_cell(point);
        let cells = centre.iter_square(radius, 1).filter(|&cell| self.reachable.get(cell));
        self.graph.find_node(cells.min_by_key(|cell| cell.squared_distance(centre))?)
    }

    /// The node next to a frontier's position, which may be a robot radius from reachable space.
    pub(crate) fn find_frontier_node(&self, position: Point) -> Option<NodeId> {
        let radius = self.geometry.length_to_cells(self.config.radius) + 2;
        self.find_node(position, 2).or_else(|| self.find_node(position, radius))
    }

    /// The route length to a node, in metres.
    pub(crate) fn get_distance(&self, node: NodeId) -> Option<f64> {
        Some(self.graph.compute_length(&self.tree, node)? * self.geometry.get_resolution())
    }

    /// The route length to a node plus the penalties of blocked positions, for ranking.
    pub(crate) fn get_cost(&self, node: NodeId) -> Option<f64> {
        Some(self.tree.get_cost(node)? * self.geometry.get_resolution())
    }

    /// The route length to a frontier's position.
    pub(crate) fn get_frontier_distance(&self, position: Point) -> Option<f64> {
        self.get_distance(self.find_frontier_node(position)?)
    }

    /// The route length to the reachable space at or near `point`.
    pub(crate) fn get_distance_to(&self, point: Point) -> Option<f64> {
        self.get_distance(self.find_nearby_node(point)?)
    }

    /// The nodes from the robot to a reachable node.
    pub(crate) fn get_node_path(&self, node: NodeId) -> Vec<NodeId> {
        self.tree.get_path(node)
    }

    /// The positions from the robot to a reachable node.
    pub(crate) fn get_route(&self, node: NodeId) -> Vec<Point> {
        self.get_node_path(node).into_iter().map(|node| self.get_position(node)).collect()
    }

    /// Whether the route to a node has no detour around a blocked position. Leaving one is no crossing.
    pub(crate) fn is_route_blocked(&self, node: NodeId) -> bool {
        let path = self.get_node_path(node);
        let start = self.get_position(path[0]);
        let mut blocked = path.into_iter().filter(|&node| self.graph.is_blocked(node));
        blocked.any(|node| self.get_position(node).distance(start) > BLOCK_RADIUS_M)
    }

    pub(crate) fn get_position(&self, node: NodeId) -> Point {
        self.geometry.get_centre(self.graph.get_cell(node))
    }

    /// The route cost from `from` to each of `nodes` that a search of `max_nodes` reaches.
    pub(crate) fn compute_distances(
        &self,
        from: NodeId,
        nodes: &[NodeId],
        max_nodes: usize,
        buffer: &mut ShortestPathTree,
    ) -> Vec<Option<f64>> {
        self.graph.compute_tree(&[(from, 0.0)], max_nodes, buffer);
        let resolution = self.geometry.get_resolution();
        nodes.iter().map(|&node| Some(buffer.get_cost(node)? * resolution)).collect()
    }

    /// The route cost to each of the frontiers at `indexes` from the nearest of `sources`, each a
    /// position with an initial cost. Infinite if no source lies near the reachable space.
    pub(crate) fn compute_frontier_costs(
        &self,
        sources: &[(Point, f64)],
        indexes: &[usize],
    ) -> Vec<f64> {
        let resolution = self.geometry.get_resolution();
        let to_source = |&(point, cost): &(Point, f64)| {
            Some((self.find_nearby_node(point)?, cost / resolution))
        };
        let mut tree = ShortestPathTree::default();
        self.graph.compute_tree(
            &Vec::from_iter(sources.iter().filter_map(to_source)),
            usize::MAX,
            &mut tree,
        );
        let get_cost = |&index: &usize| {
            tree.get_cost(self.find_frontier_node(self.frontiers[index].position)?)
        };
        indexes
            .iter()
            .map(|index| get_cost(index).map_or(f64::INFINITY, |cost| cost * resolution))
            .collect()
    }

    fn find_nearby_node(&self, point: Point) -> Option<NodeId> {
        let radius = self.geometry.length_to_cells(MAX_ROUTE_END_OFFSET_M);
        self.find_node(point, 0).or_else(|| self.find_node(point, radius))
    }

    pub(super) fn compute_routes(&mut self, start: NodeId) {
        self.graph.compute_tree(&[(start, 0.0)], usize::MAX, &mut self.tree);
    }
}

/// The cells that routes avoid because of the `blocked` positions. Empty without any.
pub(super) fn mark_blocked_cells(map: &PackedGrid, blocked: &[Point]) -> BitGrid {
    let geometry = map.geometry;
    let mut cells = if blocked.is_empty() { BitGrid::default() } else { map.free.create_empty() };
    for &position in blocked {
        let nearby = blocked.iter().filter(|p| p.distance(position) <= MAX_OBSTACLE_SIZE_M);
        let radius = (BLOCK_RADIUS_M + BLOCK_RADIUS_STEP_M * nearby.skip(1).count() as f64)
            .min(MAX_BLOCK_RADIUS_M);
        geometry.iter_disc(position, radius).for_each(|cell| cells.set(cell, true));
    }
    cells
}
