//! Transient faults neither terminate a mission nor count as frontier failures.

use crate::harness::{worlds::*, *};
use frontier_explorer::GoalId;
use std::collections::HashSet;
use std::f64::consts::PI;

/// Adds a small obstacle at the given goal position and returns the replacement goal.
fn force_goal_replacement(harness: &mut ScriptedHarness, Point { x, y }: Point) -> (GoalId, Point) {
    let goal_count = harness.get_goals().len();
    harness.map.fill_area([x - 0.05, y - 0.05, x + 0.05, y + 0.05], OCCUPIED);
    harness.publish_map();
    harness.wait_until(1.2, |harness| harness.get_goals().len() > goal_count);
    harness.get_goals()[goal_count]
}

#[track_caller]
fn assert_goal_stays_active(harness: &mut ScriptedHarness, (id, goal): (GoalId, Point)) {
    harness.advance_time(3.0);
    assert_eq!(harness.get_state(), (State::Exploring, Reason::None));
    assert_eq!(harness.get_status().target.map(Pose::point), Some(goal));
    assert!(!harness.has_cancelled(id));
    harness.assert_no_frontier_failures();
}

#[test]
fn records_no_failure_when_preempted_goal_aborts() {
    for is_result_before_acceptance in [true, false] {
        let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
        harness.wait_for_goal();
        harness.is_navigator_responsive = false;
        let (old_id, position) = harness.active_goal.take().unwrap();
        let new_goal = force_goal_replacement(&mut harness, position);
        if !is_result_before_acceptance {
            harness.accept_goal(new_goal);
        }
        harness.send_event(Event::GoalEnded(old_id, GoalOutcome::Aborted(0)));
        if is_result_before_acceptance {
            harness.accept_goal(new_goal);
        }
        assert_goal_stays_active(&mut harness, new_goal);
    }
}

#[test]
fn ignores_results_of_rapidly_preempted_goals() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.wait_for_goal();
    harness.is_navigator_responsive = false;
    let mut preempted_ids = Vec::new();
    for _ in 0..3 {
        let (old_id, position) = harness.active_goal.take().unwrap();
        preempted_ids.push(old_id);
        let new_goal = force_goal_replacement(&mut harness, position);
        harness.accept_goal(new_goal);
    }
    harness.send_event(Event::GoalEnded(preempted_ids[2], GoalOutcome::Succeeded));
    harness.send_event(Event::GoalEnded(preempted_ids[0], GoalOutcome::Aborted(208)));
    harness.send_event(Event::GoalEnded(preempted_ids[1], GoalOutcome::Aborted(0)));
    let current_goal = harness.active_goal.unwrap();
    assert_goal_stays_active(&mut harness, current_goal);

    harness.end_goal(GoalOutcome::Aborted(208));
    harness.wait_until(30.0, |harness| harness.get_goals().last().unwrap().0 > current_goal.0);
}

#[test]
fn records_no_failure_when_goal_succeeds_at_preempted_position() {
    // Nav2 follows the old path until it replans, and reports success for the new goal at the end
    // of that path.
    let mut harness = ScriptedHarness::with_params(
        create_two_frontier_map(),
        ORIGIN,
        create_long_cooldown_params(),
    );
    for east_x in [12.0, 14.0, 16.0] {
        let old_goal = harness.wait_for_goal();
        harness.drive_to(Point::new(old_goal.x - 0.6, old_goal.y));
        harness.map = create_corridor_map(-14.0, east_x);
        harness.wait_until(2.0, |harness| {
            harness.active_goal.is_some_and(|(_, new_goal)| new_goal != old_goal)
        });
        harness.drive_to(Point::new(old_goal.x - 0.25, old_goal.y));
        harness.end_goal(GoalOutcome::Succeeded);
        assert!(harness.wait_for_goal().x > old_goal.x);
        harness.assert_no_frontier_failures();
    }
}

#[test]
fn explores_rooms_whose_first_goal_aborts() {
    for error_code in [0, 105, 208] {
        let mut harness = SimulationHarness::new(&create_six_rooms());
        let mut aborted_rooms = HashSet::new();
        harness.run_to_completion_with(|harness| {
            let goal = harness.get_robot().get_active_goal().map(|(_, goal)| goal.point());
            let room_index =
                goal.and_then(|goal| (0..6).find(|&index| is_inside(get_room_area(index), goal)));
            if room_index.is_some_and(|index| aborted_rooms.insert(index)) {
                harness.get_robot_mut().end_goal(GoalOutcome::Aborted(error_code));
            }
        });
        assert_eq!(aborted_rooms.len(), 6);
        harness.assert_completes();
    }
}

#[test]
fn passes_only_doorway_despite_adjacent_goal_failures() {
    let failure_position = Point::new(4.7, 2.2);
    let mut harness = SimulationHarness::new(&create_two_rooms(&[(2.6, 3.5)]));
    let mut has_failed = false;
    harness.run_to_completion_with(|harness| {
        let is_goal_near_failure = harness
            .get_robot()
            .get_active_goal()
            .is_some_and(|(_, goal)| goal.point().distance(failure_position) < 0.5);
        if is_goal_near_failure
            || !has_failed && harness.get_robot_position().distance(failure_position) < 1.0
        {
            harness.get_robot_mut().end_goal(GoalOutcome::Aborted(208));
            has_failed = true;
        }
    });
    assert!(has_failed);
    harness.assert_completes();
}

#[test]
fn retries_temporarily_closed_door() {
    for costmap in [true, false] {
        let settings = Settings { costmap, ..Settings::default() };
        let mut harness =
            SimulationHarness::with_settings(&create_six_rooms(), settings, Params::default());
        let find_goal_room_index = |harness: &SimulationHarness| {
            let (_, goal) = harness.get_robot().get_active_goal()?;
            (0..6).find(|&index| is_inside(get_room_area(index), goal.point()))
        };
        harness.wait_until(30.0, |harness| find_goal_room_index(harness).is_some());
        let (door_area, initial_coverage) = (
            get_door_area(find_goal_room_index(&harness).unwrap()),
            harness.get_robot().get_coverage(),
        );
        harness.get_robot_mut().set_obstacle(Obstacle::Door, door_area, true);
        harness.advance_time(20.0);
        assert!(
            harness.get_robot().get_coverage() > initial_coverage,
            "coverage must increase while the door is closed"
        );
        harness.get_robot_mut().set_obstacle(Obstacle::Door, door_area, false);
        harness.assert_completes();
    }
}

/// Closes or opens `door`, both for Nav2 and in the published map.
fn set_mapped_door(harness: &mut SimulationHarness, door: Rect, is_closed: bool) {
    harness.get_robot_mut().set_obstacle(Obstacle::Door, door, is_closed);
    harness.get_robot_mut().edit_maps(move |file| {
        let map = MapBuilder { info: file.info, cells: std::mem::take(&mut file.cells) };
        file.cells = if is_closed { map.with_area(door, OCCUPIED).cells } else { map.cells };
    });
}

#[test]
fn reobserves_door_mapped_as_closed() {
    for (closed_duration_s, slam) in
        [(20.0, Slam::Ideal), (20.0, Slam::Toolbox), (120.0, Slam::Ideal)]
    {
        let settings = Settings { slam, ..Settings::default() };
        let mut harness =
            SimulationHarness::with_settings(&create_six_rooms(), settings, Params::default());
        let corridor_door = [9.0, 4.4, 9.1, 6.0];
        // The door closes once the floor behind it is mapped, and before the robot passes it.
        harness.wait_until(200.0, |harness| {
            harness.get_coverage(|position| is_inside([9.0, 4.4, 10.0, 6.0], position)) > 95.0
                || is_inside([7.8, 4.4, 9.0, 6.0], harness.get_robot_position())
        });
        set_mapped_door(&mut harness, corridor_door, true);
        harness.advance_time(closed_duration_s);
        // SLAM maps the open door only when the robot observes it again.
        harness.wait_until(400.0, |harness| {
            is_inside([7.0, 4.4, 9.0, 6.0], harness.get_robot_position())
        });
        set_mapped_door(&mut harness, corridor_door, false);
        harness.assert_completes();
    }
}

#[test]
fn reports_unreachable_when_door_stays_closed() {
    let mut harness = SimulationHarness::new(&create_six_rooms());
    harness.wait_until(200.0, |harness| {
        harness.get_robot_position().x > 4.0 && is_inside(CORRIDOR, harness.get_robot_position())
    });
    set_mapped_door(&mut harness, [9.0, 4.4, 9.1, 6.0], true);
    assert_eq!(harness.run_to_completion().reason, "unreachable");
    harness.assert_mapped(|position| position.x < 9.0);
}

#[test]
fn counts_route_leading_away_from_target_as_progress() {
    let u_turn_map = MapBuilder::new([-8.0, -2.0, 23.0, 7.0])
        .with_room([-1.0, -0.8, 22.0, 2.6])
        .with_area([-1.0, 0.8, 20.5, 1.0], OCCUPIED)
        .with_area([-1.1, 1.0, -1.0, 2.6], UNKNOWN);
    let mut harness =
        ScriptedHarness::with_params(u_turn_map, ORIGIN, create_long_cooldown_params());
    assert!(harness.wait_for_goal().y > 1.0);
    harness.drive_to(Point::new(21.2, 0.0));
    assert!(harness
        .get_goals()
        .iter()
        .all(|&(id, goal)| goal.y > 1.0 && !harness.has_cancelled(id)));
    assert_eq!(harness.get_state(), (State::Exploring, Reason::None));
    harness.assert_no_frontier_failures();
}

#[test]
fn completes_with_narrow_field_of_view_facing_corner() {
    assert_completes_facing_corner(Slam::Ideal);
}

#[test]
fn completes_with_narrow_field_of_view_facing_corner_under_toolbox_slam() {
    assert_completes_facing_corner(Slam::Toolbox);
}

fn assert_completes_facing_corner(slam: Slam) {
    let mut building = create_two_rooms(&[(2.6, 3.5)]);
    for (x, y, yaw) in [(1.4, 1.4, -0.75), (1.2, 4.4, 0.7), (3.8, 1.6, -0.3), (8.7, 4.7, 0.25)] {
        building.start = Pose::new(x, y, yaw * PI);
        let settings = Settings { fov: 90.0, slam, ..Settings::default() };
        SimulationHarness::with_settings(&building, settings, Params::default()).assert_completes();
    }
}

#[test]
fn records_no_failure_after_transient_frontier_disappearance() {
    let single_frontier_map =
        create_two_frontier_map().with_area([-2.1, -0.9, -2.0, 0.9], OCCUPIED);
    let mut harness = ScriptedHarness::with_params(
        single_frontier_map.clone(),
        ORIGIN,
        create_long_cooldown_params(),
    );
    for robot_x in [2.0, 4.0, 6.0] {
        assert!(harness.wait_for_goal().x > robot_x);
        harness.drive_to(Point::new(robot_x, 0.0));
        harness.map.fill_area([10.0, -0.9, 10.1, 0.9], OCCUPIED);
        harness.advance_time(1.0);
        harness.map = single_frontier_map.clone();
        harness.advance_time(2.0);
        harness.assert_no_frontier_failures();
    }
}

#[test]
fn sends_no_goal_while_map_is_entirely_unknown() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.wait_for_goal();
    harness.map.cells.fill(UNKNOWN);
    harness.advance_time(30.0);
    assert_eq!(
        (harness.get_state(), harness.get_goals().len()),
        ((State::Waiting, Reason::BadMap), 1)
    );
    harness.map = create_two_frontier_map();
    assert!(harness.wait_for_goal().x > 1.0);
}

#[test]
fn records_no_failure_for_aborts_with_route_progress() {
    let mut harness = ScriptedHarness::with_params(
        create_two_frontier_map().with_area([-2.1, -0.9, -2.0, 0.9], OCCUPIED),
        ORIGIN,
        create_long_cooldown_params(),
    );
    for robot_x in [7.0, 0.0, 1.5, 3.0, 4.5] {
        harness.wait_for_goal();
        harness.drive_to(Point::new(robot_x, 0.0));
        harness.end_goal(GoalOutcome::Aborted(103));
        harness.assert_no_frontier_failures();
    }
}

#[test]
fn pauses_on_operator_goal_without_preempting_it() {
    let mut harness =
        SimulationHarness::with_params(&create_six_rooms(), create_long_cooldown_params());
    harness.advance_time(8.0);
    let (goals, operator_goal) = (harness.get_goals(), Pose::new(8.0, 5.2, 0.0));
    harness.send_operator_goal(operator_goal);
    harness.wait_for_state(2.0, State::Paused, Reason::Overridden);
    assert!(!harness.get_status().detail.is_empty());
    harness.advance_time(60.0);
    assert!(harness.get_robot_position().distance(operator_goal.point()) < 0.3);
    assert_eq!(harness.get_goals(), goals);
    harness.send_event(Event::Start).unwrap();
    harness.assert_no_frontier_failures();
    harness.assert_completes();
}

#[test]
fn pauses_on_operator_cancel() {
    let mut harness =
        SimulationHarness::with_params(&create_six_rooms(), create_long_cooldown_params());
    harness.advance_time(8.0);
    harness.get_robot_mut().end_goal(GoalOutcome::Canceled);
    harness.wait_for_state(2.0, State::Paused, Reason::Overridden);
    harness.assert_stationary(60.0);
    harness.send_event(Event::Start).unwrap();
    harness.assert_no_frontier_failures();
    harness.assert_completes();
}

#[test]
fn retries_valid_goal_after_nav2_abort() {
    // Nav2 has exhausted its retries, or its costmap has not been resized yet.
    for (error_code, robot_x) in [(105, 1.5), (104, 1.5), (0, 1.5), (204, 0.0)] {
        let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
        assert!(harness.wait_for_goal().x > 0.0);
        harness.drive_to(Point::new(robot_x, 0.0));
        harness.end_goal(GoalOutcome::Aborted(error_code));
        assert!(harness.wait_for_goal().x > robot_x, "error code {error_code}");
        harness.assert_no_frontier_failures();
    }
}

#[test]
fn retries_frontier_after_planner_timeout() {
    let params = create_long_cooldown_params();
    let mut harness = ScriptedHarness::with_params(create_two_frontier_map(), ORIGIN, params);
    harness.drive_to(Point::new(1.0, 0.0));
    harness.end_goal(GoalOutcome::Aborted(207));
    assert!(harness.wait_for_goal().x > 1.0);
    harness.assert_no_frontier_failures();
}
