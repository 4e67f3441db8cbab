//! The `boundary` parameter and the keep-out mask.

use crate::harness::{worlds::*, *};
use frontier_explorer::Grid;
use frontier_sim::Building;
use std::f64::consts::FRAC_PI_2;

fn create_bounded_harness(building: &Building, boundary: Vec<f64>) -> SimulationHarness {
    SimulationHarness::with_params(building, Params { boundary, ..Params::default() })
}

#[test]
fn enters_boundary_from_outside_and_maps_only_its_interior() {
    let (east_area, mut building) = ([10.1, 0.0, 15.2, 10.4], create_six_rooms());
    // One start is in the corridor; the other is in a room whose route initially leads away from
    // the boundary.
    for start in [Pose::new(7.1, 5.2, 3.0), Pose::new(9.0, 3.4, 0.0)] {
        building.start = start;
        let mut harness = create_bounded_harness(&building, to_polygon(east_area));
        assert_eq!(harness.run_to_completion().reason, "complete");
        harness.assert_mapped(|position| is_inside(east_area, position));
        assert!(
            harness.get_coverage(|position| is_inside(get_room_area(0), position)
                || is_inside(get_room_area(3), position))
                < 50.0
        );
        let mut goals_after_entry =
            harness.get_goals().into_iter().skip_while(|&(_, goal)| !is_inside(east_area, goal));
        assert!(goals_after_entry.all(|(_, goal)| is_inside(east_area, goal)));
    }
}

#[test]
fn enters_boundary_beyond_small_overlap_with_start_room() {
    // The start room overlaps the boundary by 0.6 m, and its door is outside the boundary.
    let (east_area, mut building) = ([4.4, 0.0, 15.2, 10.4], create_six_rooms());
    building.start = Pose::new(3.6, 0.8, 0.0);
    let mut harness = create_bounded_harness(&building, to_polygon(east_area));
    harness.run_to_completion();
    harness.assert_mapped(|position| position.x > 5.1);
}

#[test]
fn respects_concave_boundary() {
    // The polygon excludes only the middle room on the north side.
    let corners = [0.0, 0.0, 15.2, 0.0, 15.2, 10.4, 10.1, 10.4, 10.1, 6.0, 5.1, 6.0, 5.1, 10.4];
    let mut harness =
        create_bounded_harness(&create_six_rooms(), [&corners[..], &[0.0, 10.4]].concat());
    assert_eq!(harness.run_to_completion().reason, "complete");
    let excluded_area = [5.1, 6.0, 10.1, 10.4];
    harness.assert_mapped(|position| !is_inside(excluded_area, position));
    assert!(harness.get_goals().iter().all(|&(_, goal)| !is_inside(excluded_area, goal)));
}

#[test]
fn reports_unreachable_boundary_in_detail() {
    let mut harness =
        create_bounded_harness(&create_six_rooms(), to_polygon([30.0, 0.0, 35.0, 5.0]));
    let report = harness.run_to_completion();
    assert_eq!(report.reason, "unreachable");
    assert!(report.detail.contains("boundary"));
}

/// Runs a mission in which Nav2 and the explorer share a mask, and asserts that no route or target
/// enters `zone`.
fn run_with_keepout(building: &Building, zone: Rect) -> SimulationHarness {
    let extent = [-3.03, -1.02, 20.0, 12.0];
    let mask =
        MapBuilder::new(extent).with_area(extent, FREE).with_area(zone, OCCUPIED).into_map_file();
    let settings = Settings { keepout: Some(mask), costmap: false, ..Settings::default() };
    let mut harness = SimulationHarness::with_settings(building, settings, Params::default());
    let report = harness.run_to_completion_with(|harness| {
        let overview = harness.get_explorer().build_overview();
        let target = overview.target.map(Pose::point);
        let position_in_zone =
            overview.route.into_iter().chain(target).find(|&position| is_inside(zone, position));
        assert_eq!(position_in_zone, None);
    });
    assert_eq!(report.failed_goals, 0);
    harness
}

#[test]
fn reports_unreachable_when_keepout_blocks_corridor() {
    let harness = run_with_keepout(&create_six_rooms(), [9.0, 4.3, 9.6, 6.1]);
    assert_eq!(harness.get_status().reason, Reason::Unreachable);
    harness.assert_mapped(|position| position.x < 10.0);
}

#[test]
fn uses_second_door_when_keepout_blocks_first() {
    run_with_keepout(&create_two_rooms(&[(1.5, 2.5), (4.9, 5.9)]), [4.8, 1.4, 5.4, 2.6])
        .assert_mapped(|_| true);
}

#[test]
fn replaces_active_goal_when_keepout_arrives_late() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    assert!(harness.wait_for_goal().x > 1.5);
    let mask = MapBuilder::new([0.0, -2.0, 4.0, 2.0]).with_area([1.0, -2.0, 1.5, 2.0], OCCUPIED);
    harness.send_event(Event::Grid(Layer::Keepout, mask.as_grid()));
    harness.wait_until(1.2, |harness| harness.active_goal.is_some_and(|(_, goal)| goal.x < 0.0));
}

#[test]
fn transforms_keepout_mask_and_waits_while_transform_is_missing() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.wait_for_goal();
    let mask = MapBuilder::new([8.0, -2.0, 12.0, 2.0]).with_area([8.0, -1.5, 12.0, -1.0], OCCUPIED);
    let grid = Grid { frame: "site", ..mask.as_grid() };
    harness.try_send_event(Event::Grid(Layer::Keepout, grid)).ok();
    // The zone crosses the corridor east of the robot, and then west of it.
    for (frame_x, expected_sign) in [(0.0, -1.0), (-3.0, 1.0)] {
        harness.advance_time(20.0);
        assert_eq!(harness.get_state(), (State::Waiting, Reason::NoKeepout));
        assert!(harness.get_status().detail.contains("`site`") && harness.active_goal.is_none());
        harness.send_event(Event::KeepoutTransform(Some(Pose::new(frame_x, -10.0, FRAC_PI_2))));
        assert_eq!(harness.wait_for_goal().x.signum(), expected_sign);
        harness.send_event(Event::KeepoutTransform(None));
    }
}

#[test]
fn waits_while_keepout_mask_is_malformed() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.wait_for_goal();
    let mask = MapBuilder::new([0.0, 0.0, 1.0, 1.0]);
    let truncated = Grid { cells: &mask.cells[..7], ..mask.as_grid() };
    harness.try_send_event(Event::Grid(Layer::Keepout, truncated)).unwrap_err();
    harness.advance_time(20.0);
    assert_eq!(harness.get_state(), (State::Waiting, Reason::NoKeepout));
    assert!(harness.get_status().detail.contains("7 values") && harness.active_goal.is_none());
    harness.send_event(Event::Grid(Layer::Keepout, mask.as_grid()));
    harness.wait_for_goal();
}
