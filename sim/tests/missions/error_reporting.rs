//! The status and the log name the cause of a problem.

use crate::harness::{worlds::*, *};
use frontier_explorer::Strategy;

#[test]
fn names_nav2_error_in_log_and_in_detail_when_repeated() {
    for &strategy in Strategy::ALL {
        let params = Params { strategy, ..Params::default() };
        let mut harness = ScriptedHarness::with_params(create_two_frontier_map(), ORIGIN, params);
        for is_repeated in [false, true] {
            harness.wait_for_goal();
            harness.end_goal(GoalOutcome::Aborted(102));
            assert!(harness.has_logged("TF_ERROR"));
            assert_eq!(harness.get_status().detail.contains("TF_ERROR"), is_repeated);
        }
        harness.wait_for_next_goal(30.0);
        let goal = harness.wait_for_goal();
        harness.drive_to(goal);
        harness.end_goal(GoalOutcome::Succeeded);
        assert!(!harness.get_status().detail.contains("TF_ERROR"));
    }
}

#[test]
fn names_boundary_when_bounded_mission_completes() {
    let params = Params { boundary: to_polygon([-2.0, -2.0, 3.0, 2.0]), ..Params::default() };
    let mut harness = ScriptedHarness::with_params(create_two_frontier_map(), ORIGIN, params);
    harness.wait_for_state(10.0, State::Finished, Reason::Complete);
    assert!(harness.get_status().detail.contains("`boundary`"));
}

#[test]
fn gives_advice_and_one_warning_only_when_missing_input_persists() {
    type RemoveInput = fn(&mut ScriptedHarness);
    let cases: [(RemoveInput, &str); 3] = [
        (|harness| harness.is_map_enabled = false, "SLAM"),
        (|harness| harness.senses.navigator_ready = false, "Nav2"),
        (|harness| harness.senses.pose = None, "map, odom, base_footprint"),
    ];
    for (remove_input, expected_advice) in cases {
        let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
        remove_input(&mut harness);
        harness.send_event(Event::TfFrames(&["map", "odom", "base_footprint"].map(String::from)));
        harness.advance_time(8.0);
        assert!(!harness.has_logged("check") && !harness.get_status().detail.contains("check"));
        assert!(harness.get_warnings().is_empty());
        harness.advance_time(60.0);
        assert!(harness.get_status().detail.contains(expected_advice));
        assert!(matches!(harness.get_warnings()[..], [line] if line.contains(expected_advice)));
    }
}

#[test]
fn applies_same_misspelling_rule_in_node_and_command() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("params.yaml");
    let names =
        [("retrun_home", true), ("Return_Home", true), ("HOME", true), ("odom_frame", false)];
    for (name, is_misspelled) in names {
        std::fs::write(&path, format!("/**:\n  ros__parameters:\n    {name}: true\n")).unwrap();
        let command_result = frontier_sim::load_params(&path, Params::default());
        let node_result = Params::check_unknown_name(name);
        assert_eq!([node_result.is_err(), command_result.is_err()], [is_misspelled; 2], "{name}");
    }
}
