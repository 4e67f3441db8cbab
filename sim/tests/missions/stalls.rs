//! Every mission terminates after a bounded number of goals.

use crate::harness::{worlds::*, *};
use frontier_sim::Controller;

/// Creates a map that is free around the origin, up to `get_radius(bearing)` metres.
fn create_radial_map(get_radius: impl Fn(f64) -> f64) -> MapBuilder {
    let (mut map, centre) = (MapBuilder::new([-6.0, -6.0, 6.0, 6.0]), ORIGIN.point());
    map.update_cells(|position, old_value| {
        match centre.distance(position) < get_radius(centre.get_bearing(position)) {
            true => FREE,
            false => old_value,
        }
    });
    map
}

#[test]
fn places_goal_towards_circular_frontier() {
    let mut harness = ScriptedHarness::new(create_radial_map(|_| 3.0), ORIGIN);
    let goal = harness.wait_for_goal();
    assert!(
        harness.map.has_clearance_at(goal) && harness.get_robot_position().distance(goal) > 0.75,
        "{goal}"
    );
}

#[test]
fn places_goal_far_enough_to_trigger_scan_on_star_shaped_map() {
    let star_shaped_map =
        create_radial_map(|bearing| if (bearing * 20.0).sin() > 0.0 { 1.3 } else { 0.8 });
    let mut harness = ScriptedHarness::new(star_shaped_map, ORIGIN);
    let goal = harness.wait_for_goal();
    // SLAM requires 0.5 m of travel for a new scan, and Nav2's goal tolerance is 0.25 m.
    assert!(
        harness.map.has_clearance_at(goal) && harness.get_robot_position().distance(goal) >= 0.75,
        "{goal}"
    );
}

#[test]
fn abandons_goal_that_stalls_near_target_without_result() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    let (goal, timeout_s) = (harness.wait_for_goal(), Params::default().goal_timeout);
    let stalled_goal = harness.active_goal;
    harness.drive_to(Point::new(goal.x - 0.3, goal.y));
    harness.wait_until(timeout_s + 2.0, |harness| harness.active_goal != stalled_goal);
    let has_west_goal = |harness: &ScriptedHarness| {
        harness.active_goal.is_some_and(|(_, new_goal)| new_goal.x < goal.x - 2.0)
    };
    harness.wait_until(timeout_s + 2.0, has_west_goal);
}

#[test]
fn replaces_near_goal_that_stalls_long_before_its_timeout() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    let goal = harness.wait_for_goal();
    harness.drive_to(Point::new(goal.x - 1.2, goal.y));
    let (_, next_goal) = harness.wait_for_next_goal(Params::default().goal_timeout / 3.0);
    assert!((0.3..1.5).contains(&next_goal.distance(goal)), "{goal}, then {next_goal}");
}

#[test]
fn gives_up_target_at_first_abort_that_follows_recoveries() {
    for error_code in [0, 104, 105] {
        let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
        let goal = harness.wait_for_goal();
        harness.advance_time(15.0);
        harness.end_goal(GoalOutcome::Aborted(error_code));
        let next_goal = harness.wait_for_goal();
        assert!(goal.x * next_goal.x < 0.0, "code {error_code}: {goal}, then {next_goal}");
    }
}

#[test]
fn keeps_running_goal_after_many_failures() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    for _ in 0..8 {
        harness.wait_until(30.0, |harness| harness.active_goal.is_some());
        let goal = harness.active_goal;
        harness.advance_time(6.0);
        assert_eq!(harness.active_goal, goal);
        harness.end_goal(GoalOutcome::Aborted(103));
    }
}

#[test]
fn times_out_unacknowledged_replacement_goal() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    let old_goal = harness.wait_for_goal();
    harness.drive_to(Point::new(old_goal.x - 1.0, old_goal.y));
    harness.is_navigator_responsive = false;
    harness.map = create_corridor_map(-14.0, 10.35)
        .with_area([old_goal.x - 0.1, -0.8, old_goal.x + 0.4, -0.1], OCCUPIED);
    let (_, unacknowledged_goal) = harness.wait_for_next_goal(2.0);
    harness.drive_to(unacknowledged_goal);
    harness.is_navigator_responsive = true;
    harness.wait_for_next_goal(30.0);
}

#[test]
fn reports_stuck_when_pose_is_constant_and_frontiers_change() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    let maps = [
        create_two_frontier_map(),
        create_corridor_map(-13.0, 11.0),
        create_corridor_map(-14.5, 9.0),
    ];
    for map in maps.iter().cycle().take(600) {
        harness.map = map.clone();
        harness.advance_time(1.0);
        assert!(harness.get_time() >= 150.0 || harness.get_status().state != State::Finished);
    }
    assert_eq!(harness.get_state(), (State::Finished, Reason::Stuck));
    assert!(harness.get_goals().len() > 1);
    assert_eq!(harness.active_goal, None);
}

#[test]
fn limits_goal_rate_and_reports_failure_when_goals_succeed_instantly() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    while harness.get_status().state != State::Finished && harness.get_time() < 900.0 {
        harness.step();
        if harness.active_goal.is_some() {
            harness.end_goal(GoalOutcome::Succeeded);
        }
    }
    assert!(matches!(harness.get_state(), (State::Finished, Reason::Stuck | Reason::Unreachable)));
    let goal_count = harness.get_goals().len();
    assert!(goal_count as f64 <= harness.get_time() / 2.0, "{goal_count} goals");
}

#[test]
fn terminates_when_hall_exceeds_lidar_range() {
    let side_room = [0.2, 0.2, 9.0, 4.0];
    let free_areas = [[0.2, 4.2, 30.2, 34.2], side_room, [4.0, 4.0, 5.0, 4.2]];
    let hall = create_building(&free_areas, &[[6.5, 1.4, 6.7, 4.0]], Pose::new(2.0, 6.0, 0.0));
    let settings = Settings {
        range: 5.0,
        slam: Slam::Toolbox,
        controller: Some(Controller::Ideal),
        ..Settings::default()
    };
    let mut harness = SimulationHarness::with_settings(&hall, settings, Params::default());
    let (mut peak_coverage, mut odometer_at_growth_m) = (0.0, 0.0);
    let report = harness.run_to_completion_with(|harness| {
        if harness.get_robot().get_coverage() > peak_coverage + 0.01 {
            (peak_coverage, odometer_at_growth_m) =
                (harness.get_robot().get_coverage(), harness.get_robot().get_distance_driven());
        }
    });
    assert_eq!(report.reason, "complete");
    assert!(report.detail.contains("no ray has a return within 5.0 m"), "{}", report.detail);
    // The shadows that the whole map may keep can all lie in this room.
    assert!(harness.get_coverage(|position| is_inside(side_room, position)) > 98.0);
    let distance_without_growth_m = report.metres - odometer_at_growth_m;
    assert!(
        distance_without_growth_m < 30.0,
        "the robot drove {distance_without_growth_m:.0} m after the last map growth"
    );
}

#[test]
fn ignores_unknown_cells_between_beams_and_targets_doorway() {
    let mut map = MapBuilder::new([-7.0, -5.0, 11.0, 5.0]).with_room([-6.0, -4.0, 6.0, 4.0]);
    // Unknown cells between the beams of a scan from the origin, up to 2 cells wide along a row or
    // column.
    map.update_cells(|position, old_value| {
        let (range, bearing) =
            (ORIGIN.point().distance(position), ORIGIN.point().get_bearing(position));
        let is_between_beams = position.x < 0.0 && range > 3.0 && bearing.rem_euclid(0.08) < 0.01;
        [old_value, UNKNOWN][usize::from(old_value == FREE && is_between_beams)]
    });
    let doorway = [6.0, 2.0, 6.1, 3.0];
    let mut harness = ScriptedHarness::new(map.with_area(doorway, FREE), Pose::new(0.0, 0.0, 1.5));
    assert!(harness.wait_for_goal().x > 0.0);
    harness.map.fill_area(doorway, OCCUPIED);
    harness.follow_goals_until_finished(120.0);
    assert_eq!(harness.get_goals().len(), 1, "{:?}", harness.get_goals());
}
