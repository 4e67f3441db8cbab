//! Divides the frontiers among the robots. Each robot computes the same division from its own copy
//! of the team's map, and only a claim excludes a frontier, so no robot depends on another.

use crate::analysis::MapAnalysis;
use crate::api::Teammate;
use crate::context::UpdateContext;
use crate::geometry::Point;

/// A claim covers the frontiers within this distance and in line of sight of its target.
const CLAIM_RADIUS_M: f64 = 2.5;
/// Of two robots with the same target, the one with priority keeps it unless its route is this much longer.
const PRIORITY_MARGIN_M: f64 = 1.0;
/// A robot's share extends from its target too, at this fraction of its route.
const TARGET_DISTANCE_RATIO: f64 = 0.3;
/// A robot without a share prefers the frontiers that its teammates would reach last.
const TEAMMATE_DISTANCE_WEIGHT: f64 = 0.7;

/// Whether a teammate claims the frontier at `position`. `route_length` is given if it is this robot's target.
pub(crate) fn is_claimed(
    position: Point,
    route_length: Option<f64>,
    context: &UpdateContext,
) -> bool {
    context.teammates.iter().any(|teammate| {
        let margin = if teammate.has_priority { PRIORITY_MARGIN_M } else { -PRIORITY_MARGIN_M };
        let is_covered = |target: Point| {
            target.distance(position) <= CLAIM_RADIUS_M
                && context.map.has_line_of_sight(target, position)
        };
        teammate.target.is_some_and(is_covered)
            && route_length.map_or(true, |length| teammate.route_length < length + margin)
    })
}

/// Whether a teammate finds nothing left to map.
pub(crate) fn is_complete_for_teammate(context: &UpdateContext) -> bool {
    context.teammates.iter().any(|teammate| teammate.is_map_complete)
}

/// Reduces `candidates` to this robot's share, or to one frontier if it has none, and returns the
/// others, best first. `target` is the robot's current one.
pub(crate) fn allocate_frontiers(
    candidates: &mut Vec<usize>,
    target: Option<Point>,
    analysis: &MapAnalysis,
    context: &UpdateContext,
) -> Vec<usize> {
    let get_sources = |position: Point, target: Point, route_length: f64| {
        [(position, 0.0), (target, TARGET_DISTANCE_RATIO * route_length)]
    };
    let get_teammate_sources = |teammate: &Teammate| {
        Some(get_sources(teammate.pose.point(), teammate.target?, teammate.route_length))
    };
    let sources =
        Vec::from_iter(context.teammates.iter().filter_map(get_teammate_sources).flatten());
    if sources.is_empty() || candidates.is_empty() {
        return Vec::new();
    }
    let theirs = analysis.compute_frontier_costs(&sources, candidates);
    let target = target.unwrap_or(context.position);
    let route_length = analysis.get_frontier_distance(target).unwrap_or(0.0);
    let ours = analysis
        .compute_frontier_costs(&get_sources(context.position, target, route_length), candidates);
    let (share, mut others): (Vec<_>, Vec<_>) =
        (0..candidates.len()).partition(|&i| ours[i] <= theirs[i]);
    let get_cost = |&i: &usize| ours[i] - TEAMMATE_DISTANCE_WEIGHT * theirs[i];
    others.sort_by(|a, b| get_cost(a).total_cmp(&get_cost(b)));
    let share = if share.is_empty() { vec![others.remove(0)] } else { share };
    let [share, others] =
        [share, others].map(|list| list.into_iter().map(|i| candidates[i]).collect());
    *candidates = share;
    others
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::Fixture;

    #[test]
    fn leaves_a_shared_target_to_the_nearer_robot_and_a_tie_to_priority() {
        let (mut fixture, target) = (Fixture::corridor(), Point::new(4.0, 1.0));
        let cases = [
            (None, false),
            (Some(7.0), false),
            (Some(5.5), false),
            (Some(4.5), true),
            (Some(3.0), true),
        ];
        let claims = cases.map(|(route_length, has_priority)| {
            fixture.teammates = vec![Teammate {
                target: Some(target),
                route_length: 5.0,
                has_priority,
                ..Teammate::default()
            }];
            is_claimed(target, route_length, &fixture.advance(1.0))
        });
        assert_eq!(claims, [true, true, false, true, false]);
    }
}
