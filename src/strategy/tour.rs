//! Ranks frontiers in the order of the shortest open tour through them.
//!
//! The nearest frontier is a poor choice if it leads away from one that is expensive to return to.
//! Only the first edge of the tour is driven; each new map yields a new tour.

use super::tsp::CostMatrix;
use super::{FrontierRanker, NearestRanker, RankingRequest};
use crate::analysis::{MapAnalysis, NodeId, ShortestPathTree};

/// The tour includes only the nearest frontiers, since the map changes before the others are due.
const MAX_TOUR_FRONTIERS: usize = 32;
/// The cost of the initial turn: the robot brakes for it, and then accelerates from rest.
const TURN_COST_M_PER_RAD: f64 = 2.0;
/// Another first frontier must shorten the tour by this much to replace the current target.
const TARGET_HYSTERESIS_M: f64 = 1.2;
/// The first edge is the only one that is certain to be driven.
const FIRST_EDGE_WEIGHT: f64 = 1.05;
/// The route to a large frontier often clears a small one, and maps more area early.
const SMALL_FRONTIER_PENALTY_M: f64 = 2.0;
/// The size of the shortcut search around each frontier: about 60 m².
const MAX_SHORTCUT_NODES: usize = 400;
/// Local search starts from this many of the cheapest first frontiers.
const START_COUNT: usize = 3;

struct TourNode {
    frontier: usize,
    node: NodeId,
    /// From the robot.
    distance: f64,
    path: Vec<NodeId>,
}

#[derive(Default)]
pub(crate) struct TourRanker {
    search_buffer: ShortestPathTree,
}

impl FrontierRanker for TourRanker {
    fn rank_frontiers(&mut self, request: &RankingRequest) -> Vec<usize> {
        let RankingRequest { analysis, pose, current, .. } = *request;
        let mut ranking = NearestRanker.rank_frontiers(request);
        let to_tour_node = |&frontier: &usize| {
            let node = analysis.find_frontier_node(analysis.get_frontiers()[frontier].position)?;
            let (distance, path) = (analysis.get_cost(node)?, analysis.get_node_path(node));
            Some(TourNode { frontier, node, distance, path })
        };
        let nodes: Vec<_> =
            ranking.iter().take(MAX_TOUR_FRONTIERS).map_while(to_tour_node).collect();
        if nodes.len() < 2 || analysis.get_unentered_boundary().is_some() {
            return ranking;
        }
        let mut costs = self.build_cost_matrix(&nodes, analysis);
        let mut starts = Vec::new();
        for (index, node) in (1..).zip(&nodes) {
            // About one metre along the route.
            let ahead = analysis.get_position(*node.path.get(3).unwrap_or(&node.node));
            let turn = pose.get_yaw_error(pose.point().get_bearing(ahead)).abs();
            let mut start_cost = TURN_COST_M_PER_RAD * turn;
            if analysis.get_frontiers()[node.frontier].is_small() {
                start_cost += SMALL_FRONTIER_PENALTY_M;
            }
            if current == Some(node.frontier) {
                start_cost -= TARGET_HYSTERESIS_M;
                starts.push(index);
            }
            costs.set(0, index, FIRST_EDGE_WEIGHT * node.distance + start_cost);
        }
        let mut cheapest: Vec<_> = (1..=nodes.len()).collect();
        cheapest.sort_by(|&a, &b| costs.get(0, a).total_cmp(&costs.get(0, b)));
        starts.extend(cheapest.into_iter().take(START_COUNT));

        let tours = starts.into_iter().map(|first| costs.solve_path(first));
        let best = tours.min_by(|a, b| costs.get_path_cost(a).total_cmp(&costs.get_path_cost(b)));
        for (frontier, index) in ranking.iter_mut().zip(&best.unwrap_or_default()[1..=nodes.len()])
        {
            *frontier = nodes[index - 1].frontier;
        }
        ranking
    }
}

impl TourRanker {
    /// Approximates the route lengths between `nodes` from the robot's shortest-path tree and a
    /// bounded search around each node. A full search from each node would be too slow.
    fn build_cost_matrix(&mut self, nodes: &[TourNode], analysis: &MapAnalysis) -> CostMatrix {
        let (mut costs, buffer) = (CostMatrix::new(nodes.len() + 2), &mut self.search_buffer);
        let ids: Vec<_> = nodes.iter().map(|node| node.node).collect();
        for (a, from) in (1..).zip(nodes) {
            let shortcuts = analysis.compute_distances(from.node, &ids, MAX_SHORTCUT_NODES, buffer);
            for ((b, to), shortcut) in (1..).zip(nodes).zip(shortcuts) {
                let bound = if b < a {
                    costs.get(a, b)
                } else {
                    let prefix = from.path.iter().zip(&to.path).take_while(|(a, b)| a == b);
                    let common = prefix.last().and_then(|(&node, _)| analysis.get_cost(node));
                    from.distance + to.distance - 2.0 * common.unwrap_or(0.0)
                };
                costs.set(a, b, bound.min(shortcut.unwrap_or(bound)));
            }
        }
        costs.apply_transitive_closure();
        costs
    }
}
