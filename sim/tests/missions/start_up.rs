//! The explorer accepts its inputs in any order, reports missing ones, and tolerates invalid
//! messages.

use crate::harness::{worlds::*, *};
use frontier_explorer::{Grid, GridInfo};
use std::f64::consts::FRAC_PI_2;

/// A duration that exceeds every timeout.
const LONG_DURATION_S: f64 = 400.0;

#[test]
fn reports_missing_input_and_starts_when_it_arrives() {
    type SetInput = fn(&mut ScriptedHarness, bool);
    let inputs: [(SetInput, Reason, &str); 3] = [
        (|harness, is_available| harness.is_map_enabled = is_available, Reason::NoMap, "map"),
        (
            |harness, is_available| harness.senses.pose = is_available.then_some(ORIGIN),
            Reason::NoPose,
            "base_link",
        ),
        (
            |harness, is_available| harness.senses.navigator_ready = is_available,
            Reason::NoNavigator,
            "navigate_to_pose",
        ),
    ];
    for (set_input, reason, expected_detail) in inputs {
        let mut harness = ScriptedHarness::with_params(
            create_two_frontier_map(),
            ORIGIN,
            create_long_cooldown_params(),
        );
        set_input(&mut harness, false);
        harness.advance_time(LONG_DURATION_S);
        assert_eq!((harness.get_state(), harness.get_goals()), ((State::Waiting, reason), vec![]));
        assert!(harness.get_status().detail.contains(expected_detail));
        assert!(
            get_log_lines(harness.get_commands()).count() < 10,
            "too many log lines while waiting"
        );
        set_input(&mut harness, true);
        assert!(harness.wait_for_goal().x > 0.0);
        harness.assert_no_frontier_failures();
    }
}

#[test]
fn waits_while_inactive_nav2_rejects_goals() {
    let reject_goals = |robot: &mut Robot| robot.set_fault(Fault::RejectedGoals, true);
    let mut harness = SimulationHarness::with_robot_setup(
        &create_six_rooms(),
        Settings::default(),
        create_long_cooldown_params(),
        reject_goals,
    );
    harness.advance_time(LONG_DURATION_S);
    harness.wait_for_state(2.0, State::Waiting, Reason::NoNavigator);
    harness.assert_no_frontier_failures();
    assert!(
        get_log_lines(harness.get_commands()).count() < LONG_DURATION_S as usize / 4,
        "too many log lines while waiting"
    );
    harness.get_robot_mut().set_fault(Fault::RejectedGoals, false);
    harness.wait_until(30.0, |harness| harness.get_robot().get_distance_driven() > 0.0);
    harness.assert_completes();
}

#[test]
fn starts_from_single_latched_map() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.is_map_enabled = false;
    harness.publish_map();
    assert!(harness.wait_for_goal().x > 0.0);
}

#[test]
fn reports_map_qos_mismatch() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.is_map_enabled = false;
    harness.send_event(Event::MapQosMismatch("DURABILITY"));
    harness.wait_until(2.0, |harness| harness.get_status().detail.contains("DURABILITY"));
    assert_eq!(harness.get_state(), (State::Waiting, Reason::NoMap));
}

#[test]
fn rejects_malformed_grid_and_keeps_last_valid_map() {
    let (map, mut harness) =
        (create_two_frontier_map(), ScriptedHarness::new(create_two_frontier_map(), ORIGIN));
    let goal = harness.wait_for_goal();
    harness.is_map_enabled = false;
    let valid_grid @ Grid { info, .. } = map.as_grid();
    let malformed_grids = [
        (
            Grid { info: GridInfo { width: 0, height: 0, ..info }, cells: &[], ..valid_grid },
            "empty",
        ),
        (Grid { cells: &map.cells[..100], ..valid_grid }, "100 values"),
        (Grid { info: GridInfo { resolution: 0.0, ..info }, ..valid_grid }, "resolution is 0"),
        (
            Grid { info: GridInfo { resolution: f64::NAN, ..info }, ..valid_grid },
            "resolution is NaN",
        ),
    ];
    for (grid, expected_error) in malformed_grids {
        let error = harness.try_send_event(Event::Grid(Layer::Map, grid)).unwrap_err();
        assert!(error.to_string().contains(expected_error), "{error}");
        harness.advance_time(2.0);
        assert_eq!(
            (harness.wait_for_goal(), harness.get_frontier_centres(Condition::Open).len()),
            (goal, 2)
        );
    }
    assert!(harness.has_logged("empty"));
}

#[test]
fn keeps_target_and_cooldown_when_grid_extent_changes() {
    let (mut harness, mut rng) = (create_harness_with_east_cooldown(), fastrand::Rng::with_seed(1));
    let goals = harness.get_goals();
    for _ in 0..15 {
        let mut sample_margin = || 0.3 + 3.0 * rng.f64();
        let extent = [
            -14.0 - sample_margin(),
            -1.0 - sample_margin(),
            10.0 + sample_margin(),
            1.0 + sample_margin(),
        ];
        harness.map = create_two_frontier_map().crop_to(extent);
        harness.advance_time(1.0);
        assert!(
            matches!(harness.get_frontier_centres(Condition::Cooling)[..], [centre] if centre.x > 0.0)
        );
    }
    assert_eq!(harness.get_goals(), goals);
}

#[test]
fn accepts_delayed_transform_and_waits_when_it_stops() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.pose_age_s = Some(0.5);
    harness.wait_for_goal();
    harness.pose_age_s = None;
    harness.wait_for_state(15.0, State::Waiting, Reason::NoPose);
    harness.advance_time(LONG_DURATION_S);
    assert_eq!(
        (harness.get_state(), harness.active_goal),
        ((State::Waiting, Reason::NoPose), None)
    );
    harness.pose_age_s = Some(0.5);
    assert!(harness.wait_for_goal().x > 0.0);
}

#[test]
fn triggers_no_timeout_on_clock_jump() {
    let params = Params { time_limit: 100.0, ..Params::default() };
    let mut harness = ScriptedHarness::new_inactive(create_two_frontier_map(), ORIGIN, params);
    (harness.senses.now, harness.senses.pose_stamp) = (0.0, 0.0);
    harness.send_event(Event::Activate);
    harness.wait_for_goal();
    let initial_goal = harness.active_goal;
    for clock_time_s in [1000.0, 20.0, 1e9] {
        harness.senses.now = clock_time_s;
        harness.advance_time(3.0);
        assert_eq!(
            (harness.get_state(), harness.active_goal),
            ((State::Exploring, Reason::None), initial_goal)
        );
    }
    assert!(harness.get_status().elapsed < 30.0);
}

#[test]
fn clears_goal_and_cooldowns_after_loop_closure() {
    let mut harness = create_harness_with_east_cooldown();
    let Point { x, y } = harness.get_robot_position();
    harness.map.info.origin = Pose::new(4.0, -18.0, FRAC_PI_2);
    harness.senses.pose = Some(Pose::new(-y, x, FRAC_PI_2));
    harness.advance_time(3.0);
    let goal = harness.wait_for_goal();
    assert!(harness.map.has_clearance_at(goal), "{goal}");
    harness.assert_no_frontier_failures();
}

#[test]
fn clears_cooldowns_after_pose_jump_on_unchanged_map() {
    // The east frontier keeps its position, so its failure record would still match it.
    let mut harness = create_harness_with_east_cooldown();
    harness.senses.pose = Some(Pose::new(-3.0, 0.0, 0.0));
    harness.advance_time(3.0);
    harness.wait_for_goal();
    harness.assert_no_frontier_failures();
}

#[test]
fn excludes_pose_jump_from_distance_while_stationary() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.advance_time(10.0);
    harness.senses.pose = Some(Pose::new(3.0, 0.0, 0.0));
    harness.advance_time(1.0);
    assert!(harness.has_logged("jump") && harness.get_status().distance == 0.0);
}

#[test]
fn completes_after_loop_closure() {
    for slam in [Slam::Ideal, Slam::Toolbox] {
        let settings = Settings { slam, ..Settings::default() };
        let mut harness =
            SimulationHarness::with_settings(&create_six_rooms(), settings, Params::default());
        harness.advance_time(40.0);
        harness.get_robot_mut().rotate_map(FRAC_PI_2);
        harness.assert_completes();
    }
}

#[test]
fn clears_cooldowns_after_pose_jump_while_paused() {
    let mut harness = create_harness_with_east_cooldown();
    harness.send_event(Event::Pause);
    harness.senses.pose = Some(Pose::new(-5.0, 0.0, 0.0));
    harness.advance_time(3.0);
    harness.send_event(Event::Start);
    harness.wait_for_goal();
    harness.assert_no_frontier_failures();
}

#[test]
fn sends_no_goal_until_simulation_clock_starts() {
    let mut harness =
        ScriptedHarness::new_inactive(create_two_frontier_map(), ORIGIN, Params::default());
    (harness.senses.now, harness.senses.pose_stamp) = (0.0, 0.0);
    harness.senses.clock_missing = true;
    harness.send_event(Event::Activate);
    harness.publish_map();
    (0..20).for_each(|_| harness.send_event(Event::Tick));
    assert_eq!(
        (harness.get_state(), harness.get_goals()),
        ((State::Waiting, Reason::NoClock), vec![])
    );
    assert!(harness.get_status().detail.contains("/clock"));
    assert!(matches!(harness.get_warnings()[..], [line] if line.contains("use_sim_time")));

    harness.senses.clock_missing = false;
    harness.wait_for_goal();
    // A clock that stops, as in a paused simulator, is no failure.
    (0..1000).for_each(|_| harness.send_event(Event::Tick));
    assert_eq!((harness.get_status().state, harness.get_goals().len()), (State::Exploring, 1));
}

#[test]
fn waits_briefly_for_advertised_footprint_and_mask() {
    let mask = MapBuilder::new([0.0, 0.0, 1.0, 1.0]);
    let footprint = [(-0.22, -0.22), (0.22, -0.22), (0.22, 0.22), (-0.22, 0.22)];
    let footprint = footprint.map(|(x, y)| Point::new(x, y));
    let inputs = [
        (Reason::NoFootprint, Event::Footprint(&footprint)),
        (Reason::NoKeepout, Event::Grid(Layer::Keepout, mask.as_grid())),
    ];
    for (reason, event) in inputs {
        for is_delivered in [true, false] {
            let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
            harness.senses.footprint_advertised = reason == Reason::NoFootprint;
            harness.senses.keepout_advertised = reason == Reason::NoKeepout;
            harness.advance_time(3.0);
            assert_eq!(
                (harness.get_state(), harness.get_goals()),
                ((State::Waiting, reason), vec![])
            );
            if is_delivered {
                harness.send_event(event.clone());
                assert_eq!(harness.get_goals().len(), 1);
            }
            harness.wait_for_goal();
            assert_eq!(harness.get_warnings().is_empty(), is_delivered);
        }
    }
}
