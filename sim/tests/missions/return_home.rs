//! Returning home, and `time_limit`.

use crate::harness::{worlds::*, *};
use frontier_sim::Building;

fn create_return_home_params() -> Params {
    Params { return_home: true, ..Params::default() }
}

#[test]
fn returns_home_only_when_return_home_is_set() {
    assert!(SimulationHarness::new(&create_six_rooms()).run_to_completion().metres_from_home > 2.0);

    let mut harness =
        SimulationHarness::with_params(&create_six_rooms(), create_return_home_params());
    harness.wait_for_state(400.0, State::Returning, Reason::Complete);
    harness.assert_completes();
    assert!(harness.get_robot_position().distance(create_six_rooms().start.point()) <= 0.5);
}

#[test]
fn returns_to_configured_home_pose() {
    let mut harness = SimulationHarness::with_params(
        &create_six_rooms(),
        Params { home: vec![9.0, 9.5, 2.0], ..create_return_home_params() },
    );
    harness.assert_completes();
    assert!(harness.get_robot_position().distance(Point::new(9.0, 9.5)) <= 0.5);
    assert!(harness.get_robot().get_pose().get_yaw_error(2.0).abs() <= 0.25);
}

#[test]
fn returns_home_immediately_on_request_even_while_paused() {
    for is_paused in [false, true] {
        let mut harness = SimulationHarness::new(&create_six_rooms());
        harness.advance_time(45.0);
        if is_paused {
            harness.send_event(Event::Pause).unwrap();
        }
        harness.send_event(Event::ReturnHome).unwrap();
        harness.wait_for_state(1.0, State::Returning, Reason::Requested);
        let report = harness.run_to_completion();
        assert_eq!(report.reason, "requested");
        assert!(report.metres_from_home <= 0.5 && report.total_seconds < 90.0);
    }
}

#[test]
fn resends_home_goal_after_late_cancel() {
    for outcome in [GoalOutcome::Canceled, GoalOutcome::Aborted(0)] {
        let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
        harness.wait_for_goal();
        harness.drive_to(Point::new(3.0, 0.0));
        harness.is_navigator_responsive = false;
        harness.send_event(Event::ReturnHome);
        harness.wait_until(5.0, |harness| harness.get_goals().last().unwrap().1 == ORIGIN.point());
        harness.end_goal(GoalOutcome::Canceled);
        harness.accept_goal(*harness.get_goals().last().unwrap());
        harness.end_goal(outcome);
        harness.is_navigator_responsive = true;
        assert_eq!(harness.wait_for_goal(), ORIGIN.point(), "after {outcome:?}");
        assert_eq!(harness.get_status().state, State::Returning);
        harness.follow_goals_until_finished(20.0);
        assert!(harness.get_robot_position().distance(ORIGIN.point()) <= 0.5);
    }
}

#[test]
fn continues_return_after_false_success() {
    let mut harness =
        SimulationHarness::with_params(&create_six_rooms(), create_return_home_params());
    harness.wait_for_state(400.0, State::Returning, Reason::Complete);
    harness.advance_time(4.0);
    harness.get_robot_mut().end_goal(GoalOutcome::Succeeded);
    assert!(harness.run_to_completion().metres_from_home <= 0.5);
}

#[test]
fn aborts_request_when_home_is_unreachable() {
    let mut harness = SimulationHarness::new(&create_six_rooms());
    let request = MissionRequest { return_home: Some(true), ..Default::default() };
    harness.send_event(Event::Explore { id: 1, request }).unwrap();
    harness.wait_until(400.0, |harness| harness.get_robot_position().x > 8.0);
    harness.get_robot_mut().set_obstacle(Obstacle::Low, [3.0, 4.4, 3.2, 6.0], true);
    let report = harness.run_to_completion();
    assert!(report.metres_from_home > 0.5 && report.detail.contains("home"), "{}", report.detail);
    assert_eq!(harness.get_mission_results()[0].1, MissionOutcome::Aborted);
}

#[test]
fn terminates_at_time_limit_excluding_paused_time() {
    let mut harness = SimulationHarness::with_params(
        &create_six_rooms(),
        Params { time_limit: 30.0, ..Params::default() },
    );
    harness.advance_time(10.0);
    harness.send_event(Event::Pause).unwrap();
    harness.advance_time(100.0);
    harness.send_event(Event::Start).unwrap();
    let report = harness.run_to_completion();
    assert_eq!(report.reason, "time_limit");
    assert!((129.0..=131.5).contains(&report.total_seconds), "{} s", report.total_seconds);
}

#[test]
fn starts_return_early_enough_to_meet_time_limit() {
    for seed in 0..6 {
        let building = Building::generate_any_layout(300.0, seed);
        let time_limit = SimulationHarness::new(&building).run_to_completion().seconds / 2.0;
        let report = SimulationHarness::with_params(
            &building,
            Params { time_limit, ..create_return_home_params() },
        )
        .run_to_completion();
        assert_eq!(report.reason, "time_limit");
        assert!(report.metres_from_home <= 0.5, "seed {seed}");
        let time_ratio = report.total_seconds / time_limit;
        assert!(
            (0.6..=1.05).contains(&time_ratio),
            "seed {seed}: used {time_ratio:.2} of `time_limit` {time_limit} s"
        );
    }
}

#[test]
fn returns_by_estimated_route_under_time_limit() {
    // Nav2 prefers the wide path north of the obstacle to the narrow passage south of it.
    let (free_area, obstacle) = ([0.2, 0.2, 16.0, 7.0], [3.0, 0.85, 13.0, 4.5]);
    let loop_building = create_building(&[free_area], &[obstacle], Pose::new(14.5, 0.7, 0.0));
    let mut harness = SimulationHarness::with_params(
        &loop_building,
        Params { time_limit: 1000.0, ..create_return_home_params() },
    );
    harness.assert_completes();
    let (initial_odometer_m, home) =
        (harness.get_robot().get_distance_driven(), Point::new(1.5, 0.7));
    harness.update_params(|params| params.home = vec![home.x, home.y, 0.0]).unwrap();
    harness.send_event(Event::ReturnHome).unwrap();
    harness.run_to_completion();
    assert!(harness.get_robot_position().distance(home) <= 0.3);
    let distance_m = harness.get_robot().get_distance_driven() - initial_odometer_m;
    assert!(distance_m < 14.0, "return distance is {distance_m} m");
}

#[test]
fn keeps_frontier_conditions_while_returning() {
    let mut harness = create_harness_with_east_cooldown();
    harness.send_event(Event::ReturnHome);
    harness.map.fill_area([-5.0, 0.7, -4.0, 0.8], OCCUPIED);
    harness.advance_time(2.0);
    assert_eq!(harness.get_status().state, State::Returning);
    assert_eq!(harness.get_frontier_centres(Condition::Cooling).len(), 1);
}

#[test]
fn resets_no_route_timeout_when_route_reopens() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.drive_to(Point::new(4.0, 0.0));
    harness.send_event(Event::ReturnHome);
    for _ in 0..2 {
        harness.map.fill_area([2.0, -0.8, 2.2, 0.8], OCCUPIED);
        harness.advance_time(100.0);
        assert_eq!(harness.get_state(), (State::Waiting, Reason::BadMap));
        harness.map = create_two_frontier_map();
        assert_eq!(harness.wait_for_goal(), ORIGIN.point());
    }
}

/// Creates a harness with a `time_limit` of 15 s, whose robot is 1 m from home.
fn create_time_limited_harness() -> ScriptedHarness {
    let params = Params { time_limit: 15.0, ..create_return_home_params() };
    let mut harness = ScriptedHarness::with_params(create_two_frontier_map(), ORIGIN, params);
    harness.drive_to(Point::new(1.0, 0.0));
    harness
}

#[test]
fn ends_return_at_time_limit_with_any_input_missing() {
    let faults: [fn(&mut ScriptedHarness); 4] = [
        |_| {},
        |harness| harness.senses.navigator_ready = false,
        |harness| harness.senses.pose = None,
        |harness| harness.map.cells.fill(UNKNOWN),
    ];
    for inject_fault in faults {
        let mut harness = create_time_limited_harness();
        inject_fault(&mut harness);
        harness.wait_for_state(14.0, State::Finished, Reason::TimeLimit);
        harness.step();
        assert!(harness.get_status().elapsed >= 15.0 && harness.active_goal.is_none());
        assert!(harness.get_status().detail.contains("not home"));
    }
}

#[test]
fn exempts_requested_return_from_time_limit() {
    for delay_s in [0.0, 10.0] {
        let mut harness = create_time_limited_harness();
        harness.advance_time(delay_s);
        harness.send_event(Event::ReturnHome);
        harness.advance_time(20.0);
        assert_eq!(harness.get_status().state, State::Returning);
    }
}
