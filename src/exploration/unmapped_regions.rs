//! Lists what a mission has left unmapped, and why.

use super::FrontierTracker;
use crate::api::{Condition, FrontierView};
use crate::context::UpdateContext;
use crate::geometry::Point;

/// Frontiers with the same cause within this distance are one region.
const MERGE_RADIUS_M: f64 = 2.0;

/// In descending order of what the operator can do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum UnmappedCause {
    NoRoute,
    GoalsFailed,
    InCooldown,
    NotVisited,
    Unobservable,
    OutOfRange,
    TooSmall,
}

impl UnmappedCause {
    pub(crate) fn describe_cause(self) -> &'static str {
        match self {
            Self::NoRoute => "No route is wide enough or allowed: check doors and keep-out zones",
            Self::GoalsFailed => "Goals failed repeatedly: check for glass and obstacles",
            Self::InCooldown => "Awaits a retry of the last goal, or the next map",
            Self::NotVisited => "Not visited yet",
            Self::Unobservable => "Observed, but SLAM did not map it",
            Self::OutOfRange => "Farther from every obstacle than the sensor's range",
            Self::TooSmall => "Too small for a visit",
        }
    }
}

pub(crate) struct UnmappedRegion {
    pub(crate) position: Point,
    pub(crate) cause: UnmappedCause,
}

impl FrontierTracker {
    /// The regions of `views` and of the floor out of range, ordered by cause.
    pub(crate) fn list_unmapped_regions(
        &self,
        views: &[FrontierView],
        context: Option<&UpdateContext>,
    ) -> Vec<UnmappedRegion> {
        let is_unobservable =
            |p| context.is_some_and(|c| self.get_failures().is_unobservable(p, c));
        let frontiers = views.iter().map(|view| {
            let cause = match view.condition {
                Condition::Open => UnmappedCause::NotVisited,
                Condition::Cooling => UnmappedCause::InCooldown,
                Condition::Shadow => UnmappedCause::TooSmall,
                _ if view.distance.is_none() => UnmappedCause::NoRoute,
                _ if is_unobservable(view.centre) => UnmappedCause::Unobservable,
                Condition::Unreachable => UnmappedCause::GoalsFailed,
            };
            UnmappedRegion { position: view.centre, cause }
        });
        let out_of_range =
            self.get_analysis().into_iter().flat_map(|a| a.find_unmappable_regions());
        let out_of_range = out_of_range
            .map(|position| UnmappedRegion { position, cause: UnmappedCause::OutOfRange });
        let mut regions: Vec<UnmappedRegion> = Vec::new();
        for region in frontiers.chain(out_of_range) {
            let is_same = |other: &UnmappedRegion| {
                other.cause == region.cause
                    && other.position.distance(region.position) <= MERGE_RADIUS_M
            };
            if !regions.iter().any(is_same) {
                regions.push(region);
            }
        }
        regions.sort_by_key(|region| region.cause);
        regions
    }
}
