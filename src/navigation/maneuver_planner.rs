//! Plans straight drives through space that the latest scan shows as free. They need no path from
//! Nav2's planner, which finds none outside the map's bounds or through inflated noise.

use super::{GoalPolicy, NavigationTask, TaskPurpose};
use crate::api::{Layer, Maneuver};
use crate::context::UpdateContext;
use crate::geometry::{Point, Pose};
use std::f64::consts::{FRAC_PI_2, PI};

/// Added to the robot's radius, at each side and at the end of a drive.
const CORRIDOR_MARGIN_M: f64 = 0.05;
/// The margin shrinks for a smaller robot than this.
const REFERENCE_RADIUS_M: f64 = 0.2;
const HEADING_STEP_RAD: f64 = 0.1;
/// The rotation that brings new directions into view, relative to the field of view.
const SWEEP_RATIO: f64 = 0.8;
const SAMPLE_SPACING_M: f64 = 0.05;
/// The margins that an escape tries in turn. Noise in the map and the scan narrows a passage by up
/// to the last at each side.
const ESCAPE_MARGINS_M: [f64; 4] = [0.03, -0.01, -0.05, -0.09];
const ESCAPE_DISTANCE_M: f64 = 0.7;
/// A teammate's outline is crossed once it is this near on the route, in drives of the next length.
const CROSSING_LOOKAHEAD_M: f64 = 1.2;
const CROSSING_DISTANCE_M: f64 = 0.7;
const MAX_CROSSING_ERROR_RAD: f64 = 0.6;
const MAP_EXTENSION: &str = "to extend the map";

/// The next maneuver towards a drive of `distance` roughly along `yaw`. `None` if the way is blocked.
pub(crate) fn plan_directed_maneuver(
    context: &UpdateContext,
    distance: f64,
    yaw: f64,
    max_yaw_error: f64,
) -> Option<NavigationTask> {
    let error = context.pose.get_yaw_error(yaw);
    let is_allowed =
        |offset: f64| Pose::default().get_yaw_error(offset - error).abs() <= max_yaw_error;
    let spin = (error.abs() > max_yaw_error).then_some(Maneuver::Spin(error));
    let maneuver = find_maneuver(context, distance, CORRIDOR_MARGIN_M, is_allowed).or(spin)?;
    Some(create_maneuver_task(maneuver, MAP_EXTENSION, context))
}

/// The next maneuver out of a narrow passage, on the side of `entrance` and in the widest corridor.
/// That may be narrower than the robot, since the behavior server checks the exact footprint.
pub(crate) fn plan_escape(context: &UpdateContext, entrance: Point) -> Option<NavigationTask> {
    let error = context.pose.get_yaw_error(context.position.get_bearing(entrance));
    let is_allowed = |offset: f64| (offset - error).cos() > 0.0;
    let mut margins = ESCAPE_MARGINS_M.into_iter();
    let maneuver =
        margins.find_map(|margin| find_maneuver(context, ESCAPE_DISTANCE_M, margin, is_allowed))?;
    Some(create_maneuver_task(maneuver, "to leave a narrow passage", context))
}

/// The next maneuver along the route of `task`, if that is about to cross the outline of a teammate
/// that has left. The outline stays in the SLAM map, and may close a door to Nav2's planner.
pub(crate) fn plan_crossing(
    context: &UpdateContext,
    task: &NavigationTask,
) -> Option<NavigationTask> {
    let position = context.position;
    let mut ahead = task.route.iter().take_while(|p| p.distance(position) <= CROSSING_LOOKAHEAD_M);
    let is_due = context.can_maneuver
        && task.get_maneuver().is_none()
        && ahead.any(|&point| context.is_obstructed(point));
    let aim = task.route.iter().find(|p| is_due && p.distance(position) >= CROSSING_DISTANCE_M)?;
    let error = context.pose.get_yaw_error(position.get_bearing(*aim));
    let is_allowed = |offset: f64| (offset - error).cos() >= MAX_CROSSING_ERROR_RAD.cos();
    let maneuver = find_maneuver(context, CROSSING_DISTANCE_M, 0.0, is_allowed)?;
    Some(create_maneuver_task(maneuver, "to cross the outline of a teammate", context))
}

/// The next maneuver towards a drive of `distance` in any direction.
pub(crate) fn plan_maneuver(context: &UpdateContext, distance: f64) -> NavigationTask {
    let sweep = Maneuver::Spin(SWEEP_RATIO * context.sensor.fov.min(FRAC_PI_2));
    let maneuver = find_maneuver(context, distance, CORRIDOR_MARGIN_M, |_| true).unwrap_or(sweep);
    create_maneuver_task(maneuver, MAP_EXTENSION, context)
}

/// A drive if the way ahead is free, otherwise the smallest spin towards a free direction.
fn find_maneuver(
    context: &UpdateContext,
    distance: f64,
    margin: f64,
    is_allowed: impl Fn(f64) -> bool,
) -> Option<Maneuver> {
    let is_free = |offset: f64, margin: f64| {
        let margin = margin * (context.radius / REFERENCE_RADIUS_M).min(1.0);
        is_allowed(offset)
            && is_drivable(
                context,
                Maneuver::Spin(offset).predict_end(context.pose),
                distance,
                margin,
            )
    };
    if is_free(0.0, margin) {
        return Some(Maneuver::Drive(distance));
    }
    let angles = (1..=(PI / HEADING_STEP_RAD) as i32).map(|n| HEADING_STEP_RAD * f64::from(n));
    // A spin is imprecise, so it needs a wider corridor than the drive that follows it.
    let mut offsets = angles.flat_map(|angle| [angle, -angle]);
    offsets.find(|&offset| is_free(offset, margin + CORRIDOR_MARGIN_M)).map(Maneuver::Spin)
}

fn create_maneuver_task(
    maneuver: Maneuver,
    purpose: &str,
    context: &UpdateContext,
) -> NavigationTask {
    let goal = maneuver.predict_end(context.pose);
    let label = match maneuver {
        Maneuver::Spin(angle) => format!("a spin by {angle:.1} rad {purpose}"),
        Maneuver::Drive(distance) => format!("a straight drive of {distance:.2} m {purpose}"),
    };
    NavigationTask {
        policy: GoalPolicy::Maneuver(maneuver),
        route: vec![context.position, goal.point()],
        requires_heading: true,
        label: Some(label),
        ..NavigationTask::new(TaskPurpose::Recover, goal, context)
    }
}

/// Whether the scan, the map, the keep-out mask and the boundary allow a drive from `start`.
fn is_drivable(context: &UpdateContext, start: Pose, distance: f64, margin: f64) -> bool {
    let half_width = context.radius + margin;
    let length = context.observations.measure_corridor(start.yaw, half_width);
    let iter_steps = |length: f64| {
        (0..=(length / SAMPLE_SPACING_M) as i32).map(|n| f64::from(n) * SAMPLE_SPACING_M)
    };
    let locate = |forward, left| start.compose(Pose::new(forward, left, 0.0)).point();
    let is_blocked = |forward: f64| {
        let radius = half_width.min(context.radius);
        let mut points = iter_steps(2.0 * radius).map(|left| locate(forward, left - radius));
        points.any(|p| context.map.is_occupied(p) || context.maps.is_occupied(Layer::Keepout, p))
    };
    let leaves_boundary = |forward| {
        let mut boundary = context.config.boundary.iter();
        boundary.any(|b| b.distance(locate(forward, 0.0)) > b.distance(start.point()))
    };
    length.is_some_and(|length| length >= distance + half_width)
        && !iter_steps(distance + context.radius).any(is_blocked)
        && !iter_steps(distance).any(leaves_boundary)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::Fixture;

    #[test]
    fn escapes_along_the_passage_and_not_towards_its_wall() {
        let maneuvers = [-0.22, 0.0].map(|yaw| {
            let mut fixture = Fixture::corridor();
            fixture.move_to(2.0, 0.85);
            fixture.add_scan(yaw);
            plan_escape(&fixture.advance(0.0), Point::new(3.5, 1.0))?.get_maneuver()
        });
        assert!(
            matches!(maneuvers, [Some(Maneuver::Spin(angle)), Some(Maneuver::Drive(_))] if angle > 0.0),
            "{maneuvers:?}"
        );
    }
}
