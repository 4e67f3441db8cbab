//! Ranks the open frontiers in the order in which to visit them.

mod nearest;
mod tour;
mod tsp;

pub(crate) use nearest::NearestRanker;
pub(crate) use tour::TourRanker;

use crate::analysis::MapAnalysis;
use crate::geometry::Pose;

/// Frontiers are identified by their index in the analysis.
pub(crate) struct RankingRequest<'a> {
    pub(crate) analysis: &'a MapAnalysis,
    pub(crate) pose: Pose,
    pub(crate) candidates: &'a [usize],
    /// The frontier that the robot is driving to.
    pub(crate) current: Option<usize>,
}

pub(crate) trait FrontierRanker: Send + Sync {
    /// The candidates that have a route, best first.
    fn rank_frontiers(&mut self, request: &RankingRequest) -> Vec<usize>;
}
