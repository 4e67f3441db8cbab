//! A robot that another client has taken over or stopped gets no further goal.

use crate::harness::{worlds::*, *};

#[track_caller]
fn assert_stays_overridden(harness: &mut ScriptedHarness) {
    let goals = harness.get_goals();
    harness.advance_time(30.0);
    assert_eq!(harness.get_state(), (State::Paused, Reason::Overridden));
    assert_eq!((harness.active_goal, harness.get_goals()), (None, goals));
}

#[test]
fn pauses_for_goal_of_another_action() {
    for action in ["navigate_through_poses", "dock_robot", "undock_robot", "assisted_teleop"] {
        let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
        harness.wait_for_goal();
        harness.send_event(Event::ExternalGoals { action, goals: &[[200; 16]] });
        harness.send_event(Event::ExternalGoals { action, goals: &[] });
        assert_stays_overridden(&mut harness);
        assert!(harness.get_status().detail.contains(action));
        harness.send_event(Event::Start);
        harness.wait_for_goal();
    }
}

#[test]
fn starts_paused_during_goal_of_another_action_until_start_is_called() {
    let mut harness =
        ScriptedHarness::new_inactive(create_two_frontier_map(), ORIGIN, Params::default());
    let docking = Event::ExternalGoals { action: "dock_robot", goals: &[[200; 16]] };
    harness.send_event(docking.clone());
    harness.send_event(Event::ExternalGoals { action: "undock_robot", goals: &[] });
    harness.send_event(Event::Activate);
    assert_stays_overridden(&mut harness);
    harness.send_event(Event::Start);
    harness.send_event(docking);
    harness.wait_for_goal();
}

#[test]
fn pauses_for_cancel_all_during_preemption() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.wait_for_goal();
    harness.is_navigator_responsive = false;
    harness.map.fill_area([5.0, -0.8, 14.0, 0.8], OCCUPIED);
    let next_goal = harness.wait_for_next_goal(2.0);
    harness.end_goal(GoalOutcome::Canceled);
    harness.is_navigator_responsive = true;
    harness.accept_goal(next_goal);
    assert_stays_overridden(&mut harness);
}
