//! Regression tests, run for every strategy, for the defects of the minimal Python frontier
//! explorer whose choice `classic` keeps as a baseline.

use crate::harness::{worlds::*, *};
use frontier_explorer::Strategy;
use std::f64::consts::FRAC_PI_2;

/// The default `goal_timeout`, plus a margin for the tick that detects it.
const GOAL_TIMEOUT_WITH_MARGIN_S: f64 = 37.0;

fn run_for_each_strategy(map: MapBuilder, pose: Pose, run_test: impl Fn(&mut ScriptedHarness)) {
    for &strategy in Strategy::ALL {
        println!("strategy: {strategy}");
        run_test(&mut ScriptedHarness::with_params(
            map.clone(),
            pose,
            Params { strategy, ..Params::default() },
        ));
    }
}

/// Lets the east goal time out, waits for the west goal, and returns the id of the east goal.
fn expire_first_goal(harness: &mut ScriptedHarness) -> u64 {
    assert!(harness.wait_for_goal().x > 0.0);
    harness.is_navigator_responsive = false;
    let (first_goal_id, _) = harness.active_goal.take().unwrap();
    harness.wait_until(GOAL_TIMEOUT_WITH_MARGIN_S, |harness| harness.has_cancelled(first_goal_id));
    harness.is_navigator_responsive = true;
    assert!(harness.wait_for_goal().x < 0.0);
    first_goal_id
}

#[test]
fn keeps_goal_active_until_its_result_arrives() {
    run_for_each_strategy(create_two_frontier_map(), ORIGIN, |harness| {
        let goal = harness.wait_for_goal();
        harness.advance_time(10.0);
        assert_eq!(
            (harness.get_goals().len(), harness.get_status().target.unwrap().point()),
            (1, goal)
        );
        harness.end_goal(GoalOutcome::Aborted(208));
        assert!(harness.wait_for_goal().x < 0.0);
    });
}

#[test]
fn ignores_late_result_of_timed_out_goal() {
    run_for_each_strategy(create_two_frontier_map(), ORIGIN, |harness| {
        let first_goal_id = expire_first_goal(harness);
        let (active_goal, goals) = (harness.active_goal, harness.get_goals());
        harness.send_event(Event::GoalEnded(first_goal_id, GoalOutcome::Canceled));
        harness.advance_time(5.0);
        assert_eq!((harness.active_goal, harness.get_goals()), (active_goal, goals));
        assert!(harness
            .get_frontier_centres(Condition::Cooling)
            .iter()
            .all(|frontier| frontier.x > 0.0));
    });
}

#[test]
fn cancels_unacknowledged_goal_after_timeout() {
    run_for_each_strategy(create_two_frontier_map(), ORIGIN, |harness| {
        harness.is_navigator_responsive = false;
        let (first_goal_id, _) = harness.wait_for_next_goal(2.0);
        harness.wait_for_next_goal(GOAL_TIMEOUT_WITH_MARGIN_S);
        assert!(harness.has_cancelled(first_goal_id));
    });
}

#[test]
fn keeps_cooldown_across_origin_shift_until_it_expires() {
    run_for_each_strategy(create_two_frontier_map(), ORIGIN, |harness| {
        expire_first_goal(harness);
        harness.map = create_two_frontier_map().crop_to([-21.35, -6.15, 12.0, 2.0]);
        harness.advance_time(2.0);
        harness.end_goal(GoalOutcome::Aborted(208));
        harness.advance_time(2.0);
        assert!(harness
            .get_frontier_centres(Condition::Cooling)
            .iter()
            .any(|frontier| frontier.x > 9.0));
        harness.wait_until(20.0, |harness| {
            harness.get_frontier_centres(Condition::Open).iter().any(|frontier| frontier.x > 9.0)
        });
    });
}

#[test]
fn limits_retries_when_successful_goal_leaves_frontier() {
    run_for_each_strategy(create_two_frontier_map(), ORIGIN, |harness| {
        harness.follow_goals_until_finished(900.0);
        assert_eq!(harness.get_status().reason, Reason::Unreachable);
        assert!(harness.get_goals().len() <= 20, "{} goals", harness.get_goals().len());
    });
}

#[test]
fn keeps_ticking_without_action_server() {
    run_for_each_strategy(create_two_frontier_map(), ORIGIN, |harness| {
        harness.senses.navigator_ready = false;
        harness.advance_time(5.0);
        assert_eq!(harness.get_state(), (State::Waiting, Reason::NoNavigator));
        harness.senses.navigator_ready = true;
        harness.wait_for_next_goal(1.0);
    });
}

#[test]
fn transforms_goal_by_rotated_map_origin() {
    let mut rotated_map = create_two_frontier_map();
    rotated_map.info.origin = Pose::new(4.0, -18.0, FRAC_PI_2);
    run_for_each_strategy(rotated_map, Pose::new(0.0, 0.0, FRAC_PI_2), |harness| {
        let goal = harness.wait_for_goal();
        assert!(is_inside([-0.8, 0.0, 0.8, 10.0], goal), "{goal}");
    });
}

#[test]
fn reports_and_logs_termination_reason() {
    let closed_room_map = MapBuilder::new([-3.0, -3.0, 3.0, 3.0]).with_room([-2.0, -2.0, 2.0, 2.0]);
    run_for_each_strategy(closed_room_map, ORIGIN, |harness| {
        harness.wait_for_state(10.0, State::Finished, Reason::Complete);
        assert!(harness.has_logged("finished (complete)"));
    });
}

#[test]
fn repeats_unanswered_cancel_request_during_cooldown() {
    let params = Params { strategy: Strategy::Classic, ..create_long_cooldown_params() };
    let mut harness = ScriptedHarness::with_params(create_two_frontier_map(), ORIGIN, params);
    harness.wait_for_goal();
    harness.end_goal(GoalOutcome::Aborted(208));
    harness.wait_for_goal();
    let (goal_id, _) = harness.active_goal.unwrap();
    harness.is_navigator_responsive = false;
    harness.wait_for_state(GOAL_TIMEOUT_WITH_MARGIN_S + 3.0, State::Waiting, Reason::Cooling);
    harness.advance_time(5.0);
    let commands = harness.get_commands().iter();
    assert!(commands.filter(|(_, command)| *command == Command::CancelGoal(goal_id)).count() > 1);
}
