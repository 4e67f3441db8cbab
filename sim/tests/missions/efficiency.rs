//! Target selection and navigation avoid unnecessary travel.

use crate::harness::{worlds::*, *};
use std::f64::consts::PI;

#[test]
fn prefers_frontier_ahead_to_slightly_nearer_frontier_behind() {
    assert!(ScriptedHarness::new(create_corridor_map(-2.5, 3.0), ORIGIN).wait_for_goal().x > 0.0);
    assert!(
        ScriptedHarness::new(create_corridor_map(-3.0, 2.5), Pose::new(0.0, 0.0, PI))
            .wait_for_goal()
            .x
            < 0.0
    );
}

#[test]
fn keeps_target_when_frontier_sizes_alternate() {
    let create_map_narrowed_at =
        |x: f64| create_corridor_map(-10.0, 10.0).with_area([x - 0.2, 0.7, x + 0.2, 0.8], OCCUPIED);
    let mut harness =
        ScriptedHarness::new(create_map_narrowed_at(10.0), Pose::new(0.0, 0.0, PI / 2.0));
    let initial_direction = harness.wait_for_goal().x.signum();
    for end_x in [-10.0, 10.0].repeat(10) {
        harness.map = create_map_narrowed_at(end_x);
        harness.advance_time(1.0);
    }
    assert!(harness.get_goals().iter().all(|(_, goal)| goal.x.signum() == initial_direction));
}

#[test]
fn prefers_short_route_to_frontier_behind_wall_and_large_distant_frontier() {
    let map = MapBuilder::new([-36.0, -7.0, 12.0, 7.0])
        .with_room([-30.0, -0.8, 10.0, 0.8])
        // A frontier 1 m to the north, in a passage whose entrance is 10 m to the east.
        .with_room([0.0, 0.9, 10.0, 2.0])
        .with_area([9.0, 0.8, 10.0, 0.9], FREE)
        .with_area([-0.1, 0.9, 0.0, 2.0], UNKNOWN)
        // A doorway 4 m along the corridor.
        .with_area([3.5, -0.9, 4.5, -0.8], FREE)
        // A large frontier 30 m to the west.
        .with_area([-32.0, -4.0, -30.0, 4.0], FREE);
    let mut harness = ScriptedHarness::new(map, ORIGIN);
    let goal = harness.wait_for_goal();
    assert!(is_inside([0.0, -0.9, 5.0, 0.8], goal), "{goal}");
}

#[test]
fn visits_each_room_once() {
    let mut harness = SimulationHarness::new(&create_six_rooms());
    harness.assert_completes();
    let mut visited_rooms =
        Vec::from_iter(harness.get_trajectory().iter().filter_map(|pose| {
            (0..6).find(|&index| is_inside(get_room_area(index), pose.point()))
        }));
    visited_rooms.dedup();
    assert_eq!(visited_rooms.len(), 6, "room indices in visit order: {visited_rooms:?}");
}

#[test]
fn corrects_heading_when_controller_reverses() {
    let passage = create_building(&[[0.2, 0.2, 20.0, 1.4]], &[], Pose::new(2.0, 0.8, PI));
    let [(nominal_time_s, nominal_has_log), (reversing_time_s, reversing_has_log)] =
        [vec![], vec![Fault::Reversing]].map(|faults| {
            let mut harness = SimulationHarness::with_settings(
                &passage,
                Settings { faults, ..Default::default() },
                Params::default(),
            );
            harness.assert_completes();
            (harness.build_report().seconds, harness.has_logged("reversing"))
        });
    assert!(reversing_has_log && !nominal_has_log);
    assert!(
        reversing_time_s < nominal_time_s + 5.0,
        "{reversing_time_s} s with the fault, {nominal_time_s} s without"
    );
}

#[test]
fn sends_one_rotation_goal_when_robot_cannot_rotate_in_place() {
    let single_frontier_map =
        create_two_frontier_map().with_area([-2.1, -0.9, -2.0, 0.9], OCCUPIED);
    let mut harness = ScriptedHarness::with_params(
        single_frontier_map,
        Pose::new(0.0, 0.0, PI),
        create_long_cooldown_params(),
    );
    while harness.get_robot_position().x < 4.0 {
        assert!(harness.get_time() < 40.0);
        let pose = harness.senses.pose.as_mut().unwrap();
        pose.x +=
            if harness.active_goal.is_some_and(|(_, goal)| goal.x > 5.0) { 0.04 } else { 0.0 };
        harness.step();
    }
    assert_eq!(harness.get_goals().iter().filter(|(_, goal)| goal.x < 5.0).count(), 1);
    harness.assert_no_frontier_failures();
}
