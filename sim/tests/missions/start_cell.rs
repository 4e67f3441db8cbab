//! Failures at the robot's position are not attributed to frontiers, and the robot's radius
//! determines which gaps are passable.

use crate::harness::{worlds::*, *};

#[test]
fn plans_from_occupied_unknown_or_inflated_start_cell() {
    let mut unknown_start_map = create_two_frontier_map();
    unknown_start_map.update_cells(|position, old_value| {
        if position.distance(ORIGIN.point()) < 0.4 {
            UNKNOWN
        } else {
            old_value
        }
    });
    let occupied_start_map =
        create_two_frontier_map().with_area([-0.05, -0.05, 0.05, 0.05], OCCUPIED);
    for (map, pose) in [
        (create_two_frontier_map(), Pose::new(0.0, 0.65, 0.0)),
        (unknown_start_map, ORIGIN),
        (occupied_start_map, ORIGIN),
    ] {
        let mut harness = ScriptedHarness::new(map, pose);
        let goal = harness.wait_for_goal();
        assert!(harness.map.has_clearance_at(goal) && goal.distance(pose.point()) > 0.25, "{goal}");
        assert!(harness
            .get_frontier_centres(Condition::Open)
            .iter()
            .any(|frontier| frontier.x > 9.0));
        harness.assert_no_frontier_failures();
    }
}

#[test]
fn retries_start_failures_with_backoff_and_keeps_frontiers_reachable() {
    for error_code in [102, 104, 105, 106, 203, 205, 208] {
        let mut harness = SimulationHarness::new(&create_six_rooms());
        while harness.get_time() < 100.0 {
            harness.get_robot_mut().end_goal(GoalOutcome::Aborted(error_code));
            harness.step();
        }
        assert!(
            (3..50).contains(&harness.get_goals().len()),
            "{} goals",
            harness.get_goals().len()
        );
        assert_eq!(
            harness.get_frontier_centres(Condition::Unreachable),
            [],
            "error code {error_code}"
        );
        harness.assert_completes();
    }
}

#[test]
fn completes_after_temporary_enclosure() {
    for costmap in [true, false] {
        let settings = Settings { costmap, ..Settings::default() };
        let (mut building, barriers) =
            (create_six_rooms(), [[3.0, 4.4, 3.1, 6.0], [4.9, 4.4, 5.0, 6.0]]);
        building.start = Pose::new(4.0, 5.2, 0.0);
        let set_barriers = |robot: &mut Robot, is_present| {
            barriers
                .iter()
                .for_each(|&barrier| robot.set_obstacle(Obstacle::Low, barrier, is_present));
        };
        let mut harness =
            SimulationHarness::with_robot_setup(&building, settings, Params::default(), |robot| {
                set_barriers(robot, true)
            });
        harness.advance_time(120.0);
        set_barriers(harness.get_robot_mut(), false);
        harness.assert_completes();
    }
}

#[test]
fn passes_gap_slightly_wider_than_robot() {
    // At a resolution of 0.05 m, a gap of 0.42 m is mapped as 8 cells.
    let settings = Settings { radius: 0.175, ..Settings::default() };
    let mut harness = SimulationHarness::with_settings(
        &create_two_rooms(&[(2.8, 3.22)]),
        settings,
        Params::default(),
    );
    assert_eq!(harness.run_to_completion().reason, "complete");
    assert!(harness.get_trajectory().iter().any(|pose| pose.x > 6.0));
}

#[test]
fn sends_no_goal_through_gap_narrower_than_footprint() {
    let settings = Settings { radius: 0.25, costmap: false, ..Settings::default() };
    let mut harness = SimulationHarness::with_settings(
        &create_two_rooms(&[(2.8, 3.25)]),
        settings,
        Params::default(),
    );
    let corners = [(-0.4, -0.25), (0.4, -0.25), (0.4, 0.25), (-0.4, 0.25)];
    harness.send_event(Event::Footprint(&corners.map(|(x, y)| Point::new(x, y)))).unwrap();
    let report = harness.run_to_completion();
    assert_eq!((report.reason, report.failed_goals), ("unreachable", 0));
    assert!(harness.get_goals().iter().all(|(_, goal)| goal.x < 5.0));
}

#[test]
fn measures_inscribed_radius_from_base_frame_origin() {
    // Both footprints have an inscribed radius of 0.3 m.
    let notch = [(0.4, -0.05), (0.3, -0.05), (0.3, 0.05), (0.4, 0.05)];
    let concave = notch.into_iter().chain([(0.4, 0.4), (-0.4, 0.4), (-0.4, -0.4), (0.4, -0.4)]);
    let arc = (-15..=15).map(|index| (6.0 * f64::from(index)).to_radians());
    let d_shaped = arc.map(|a| (0.3 * a.cos(), 0.3 * a.sin())).chain([(-0.3, 0.3), (-0.3, -0.3)]);
    for vertices in [Vec::from_iter(concave), Vec::from_iter(d_shaped)] {
        let footprint = Vec::from_iter(vertices.into_iter().map(|(x, y)| Point::new(x, y)));
        for (gap_m, is_passable) in [(0.5, false), (0.8, true)] {
            let map = create_two_frontier_map()
                .with_area([2.0, -0.8, 2.2, 0.8], OCCUPIED)
                .with_area([2.0, -gap_m / 2.0, 2.2, gap_m / 2.0], FREE);
            let mut harness = ScriptedHarness::new(map, ORIGIN);
            harness.send_event(Event::Footprint(&footprint));
            assert_eq!(harness.wait_for_goal().x > 2.0, is_passable, "gap of {gap_m} m");
        }
    }
}
