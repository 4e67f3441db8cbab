//! Ranks frontiers by route length.

use super::{FrontierRanker, RankingRequest};

/// The weight of the distance to a boundary that the robot has not entered yet. Without it, the
/// robot would map the outside first.
const BOUNDARY_DISTANCE_WEIGHT: f64 = 2.0;

pub(crate) struct NearestRanker;

impl FrontierRanker for NearestRanker {
    fn rank_frontiers(&mut self, request: &RankingRequest) -> Vec<usize> {
        let analysis = request.analysis;
        let get_cost = |&index: &usize| {
            let position = analysis.get_frontiers()[index].position;
            let offset = analysis.get_unentered_boundary().map_or(0.0, |b| b.distance(position));
            let distance = analysis.get_cost(analysis.find_frontier_node(position)?)?;
            Some((index, distance + BOUNDARY_DISTANCE_WEIGHT * offset))
        };
        let mut costs: Vec<_> = request.candidates.iter().filter_map(get_cost).collect();
        costs.sort_by(|a, b| a.1.total_cmp(&b.1));
        costs.into_iter().map(|(index, _)| index).collect()
    }
}
