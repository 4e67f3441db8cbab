//! The default parameters handle maps from slam_toolbox, Cartographer and RTAB-Map.

use crate::harness::{worlds::*, *};
use frontier_explorer::Grid;

/// Returns the explorer's first goal on `map`, and the cells of each frontier.
fn analyze_map(map: MapBuilder) -> (Point, Vec<Vec<Point>>) {
    let mut harness = ScriptedHarness::new(map, ORIGIN);
    let goal = harness.wait_for_goal();
    (
        goal,
        harness
            .explorer
            .build_overview()
            .frontiers
            .into_iter()
            .map(|frontier| frontier.cells)
            .collect(),
    )
}

#[test]
fn finds_same_frontiers_in_probability_and_trinary_maps() {
    let (mut probability_map, mut rng) = (create_two_frontier_map(), fastrand::Rng::with_seed(1));
    probability_map.update_cells(|_, value| match value {
        FREE => rng.i8(5..=49),
        OCCUPIED => rng.i8(60..=95),
        _ => value,
    });
    assert_eq!(analyze_map(probability_map), analyze_map(create_two_frontier_map()));
}

#[test]
fn moves_when_first_map_has_only_low_confidence_cells() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut harness = SimulationHarness::with_robot_setup(
        &create_six_rooms(),
        Settings::default(),
        Params::default(),
        |robot| {
            robot.edit_maps(move |map| {
                for cell in &mut map.cells {
                    *cell = match *cell {
                        FREE => rng.i8(45..50),
                        OCCUPIED => rng.i8(51..=55),
                        _ => 50,
                    };
                }
            });
        },
    );
    harness.wait_until(15.0, |harness| harness.get_robot().get_distance_driven() > 0.5);
    harness.get_robot_mut().edit_maps(|_| {});
    harness.assert_completes();
}

#[test]
fn detects_frontier_behind_cells_of_value_50() {
    let map = create_two_frontier_map()
        .with_area([9.85, -0.8, 10.0, 0.8], 50)
        .with_area([-14.0, -0.8, -13.85, 0.8], 50);
    let (goal, frontiers) = analyze_map(map);
    assert!(goal.x > 0.0);
    assert_eq!(frontiers.len(), 2);
}

#[test]
fn detects_frontier_at_free_grid_edge() {
    let map = create_two_frontier_map()
        .with_area([-2.1, -0.9, -2.0, 0.9], OCCUPIED)
        .crop_to([-2.1, -0.9, 6.0, 0.9]);
    let (goal, frontiers) = analyze_map(map.clone());
    assert!(goal.x > 0.0 && map.has_clearance_at(goal), "{goal}");
    assert_eq!(frontiers.len(), 1);
    assert!(frontiers[0].iter().all(|cell| cell.x > 5.9));
}

#[test]
fn limits_time_spent_on_cropped_outer_wall() {
    let [nominal_time_s, cropped_time_s] = [vec![], vec![Fault::CroppedMap]].map(|faults| {
        let settings = Settings { faults, slam: Slam::Toolbox, ..Settings::default() };
        let mut harness =
            SimulationHarness::with_settings(&create_six_rooms(), settings, Params::default());
        let duration_s = harness.run_to_completion().seconds;
        harness.assert_mapped(|_| true);
        duration_s
    });
    assert!(
        cropped_time_s < 1.5 * nominal_time_s,
        "{cropped_time_s} s with the cropped map, {nominal_time_s} s with the full map"
    );
}

#[test]
fn reports_map_without_unknown_or_free_cells() {
    let (extent, room_area) = ([-3.0, -3.0, 3.0, 3.0], [-2.0, -2.0, 2.0, 2.0]);
    let map_without_unknown =
        MapBuilder::new(extent).with_area(extent, OCCUPIED).with_room(room_area);
    let map_without_free =
        MapBuilder::new(extent).with_room(room_area).with_area(room_area, UNKNOWN);
    for (map, missing_cell_state) in [(map_without_unknown, "unknown"), (map_without_free, "free")]
    {
        let mut harness = ScriptedHarness::new(map, ORIGIN);
        harness.advance_time(20.0);
        assert!(harness.get_status().detail.contains(missing_cell_state));
        assert_eq!(harness.get_goals(), []);
    }
}

#[test]
fn explores_map_with_rotated_origin() {
    let rotate_map = |robot: &mut Robot| robot.rotate_map(0.6);
    SimulationHarness::with_robot_setup(
        &create_six_rooms(),
        Settings::default(),
        Params::default(),
        rotate_map,
    )
    .assert_completes();
}

#[test]
fn reports_map_frame_mismatch() {
    let (map, mut harness) =
        (create_two_frontier_map(), ScriptedHarness::new(create_two_frontier_map(), ORIGIN));
    harness.is_map_enabled = false;
    harness
        .try_send_event(Event::Grid(Layer::Map, Grid { frame: "robot2/odom", ..map.as_grid() }))
        .ok();
    harness.advance_time(3.0);
    let detail = &harness.get_status().detail;
    assert!(detail.contains("robot2/odom") && detail.contains("map_frame"));
    assert_eq!((harness.get_status().state, harness.get_goals()), (State::Waiting, vec![]));
}
