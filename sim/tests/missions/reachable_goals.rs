//! Every goal is on a free cell, has clearance, and lies in the robot's reachable space.

use crate::harness::{worlds::*, *};
use frontier_sim::MapFile;

#[test]
fn sends_no_goal_behind_thin_wall_or_to_isolated_cells() {
    let room_area = [-2.0, -2.0, 2.0, 2.0];
    let mut map = MapBuilder::new([-6.0, -6.0, 8.0, 6.0])
        .with_room(room_area)
        // The only reachable frontier.
        .with_area([-2.1, -2.1, -1.0, 2.1], UNKNOWN)
        // Free space behind a wall that is one cell thick and has a one-cell gap.
        .with_area([2.05, -2.0, 4.0, 2.0], FREE)
        .with_area([2.0, 0.0, 2.05, 0.05], FREE)
        // Isolated free cells.
        .with_area([-4.5, 3.0, -3.5, 4.0], FREE);
    map.fill_area([-3.0, -3.0, -2.9, -2.95], FREE);
    let mut harness = ScriptedHarness::new(map, ORIGIN);
    assert!(harness.wait_for_goal().x < 0.0);
    for frontier in harness.explorer.build_overview().frontiers {
        let is_open = frontier.condition == Condition::Open;
        assert!(
            !is_open || is_inside(room_area, frontier.centre),
            "open frontier at {}",
            frontier.centre
        );
    }
    harness.follow_goals_until_finished(600.0);
    for (_, goal) in harness.get_goals() {
        assert!(is_inside(room_area, goal) && harness.map.has_clearance_at(goal), "{goal}");
    }
}

#[test]
fn places_no_goal_across_thin_wall_from_its_frontier() {
    // Two parallel passages, joined at the west end. Only the south one has a frontier.
    let north_passage = [-3.0, 0.45, 8.0, 2.0];
    let map = MapBuilder::new([-4.0, -2.0, 10.0, 3.0])
        .with_room([-3.0, -0.4, 8.0, 2.0])
        .with_area([-1.5, 0.4, 8.0, 0.45], OCCUPIED)
        .with_area([6.0, -0.5, 8.1, 0.4], UNKNOWN);
    // The costmap vetoes every goal position that has line of sight to the frontier.
    let costmap = map.clone().with_area([4.5, -0.4, 6.5, 0.4], 99);
    let mut harness = ScriptedHarness::new(map, ORIGIN);
    assert!(harness.wait_for_goal().x > 4.5);
    harness.send_event(Event::Grid(Layer::Costmap, costmap.as_grid()));
    harness.advance_time(10.0);
    assert!(
        harness.active_goal.map_or(true, |(_, goal)| goal.x < 4.5),
        "{:?}",
        harness.active_goal
    );
    for (_, goal) in harness.get_goals() {
        assert!(!is_inside(north_passage, goal), "{goal}");
    }
}

#[test]
fn terminates_promptly_when_space_is_visible_only_through_narrow_gaps() {
    let mut harness =
        SimulationHarness::new(&create_two_rooms(&[(1.0, 1.3), (2.8, 3.1), (4.6, 4.9)]));
    let report = harness.run_to_completion();
    assert_eq!(report.reason, "unreachable");
    assert!(report.total_seconds < 60.0, "{} s", report.total_seconds);
    assert!(harness.get_goals().iter().all(|&(_, goal)| goal.x < 5.0));
}

#[test]
fn passes_gap_of_70_cm() {
    SimulationHarness::new(&create_two_rooms(&[(1.0, 1.3), (2.8, 3.5), (4.6, 4.9)]))
        .assert_completes();
}

#[test]
fn places_goal_on_free_cell_for_l_shaped_frontier() {
    let map = MapBuilder::new([-2.0, -2.0, 10.0, 10.0])
        .with_room([-1.0, -1.0, 6.0, 6.0])
        .with_area([1.0, 1.0, 10.0, 10.0], UNKNOWN);
    let mut harness = ScriptedHarness::new(map, ORIGIN);
    let goal = harness.wait_for_goal();
    assert!(harness.map.has_clearance_at(goal), "{goal}");
}

#[test]
fn replaces_goal_immediately_when_new_obstacle_removes_clearance() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    let old_goal @ Point { x, y } = harness.wait_for_goal();
    harness.map.fill_area([x - 0.3, y + 0.1, x + 0.3, y + 0.15], OCCUPIED);
    harness
        .wait_until(1.2, |harness| harness.active_goal.is_some_and(|(_, goal)| goal != old_goal));
    let new_goal = harness.wait_for_goal();
    assert!(harness.map.has_clearance_at(new_goal), "{new_goal}");
}

/// Returns a map filter that erodes the free space by 0.1 m along its frontiers in every second
/// map.
fn create_frontier_jitter() -> impl FnMut(&mut MapFile) {
    let mut should_erode = false;
    move |MapFile { info, cells, .. }| {
        should_erode = !should_erode;
        let original_cells = cells.clone();
        let is_unknown = |cell: usize| original_cells.get(cell) == Some(&UNKNOWN);
        for (index, cell) in cells.iter_mut().enumerate().filter(|_| should_erode) {
            let outer_indices =
                [2, 2 * info.width].map(|offset| [index + offset, index.wrapping_sub(offset)]);
            let adjacent_indices =
                [1, info.width].map(|offset| [index + offset, index.wrapping_sub(offset)]);
            let mut pairs = outer_indices.concat().into_iter().zip(adjacent_indices.concat());
            if *cell == FREE
                && pairs.any(|(outer_index, adjacent_index)| {
                    is_unknown(outer_index) && original_cells[adjacent_index] != OCCUPIED
                })
            {
                *cell = UNKNOWN;
            }
        }
    }
}

#[test]
fn reports_unreachable_for_room_behind_unmapped_obstacle() {
    for costmap in [true, false] {
        let settings = Settings { costmap, ..Settings::default() };
        let mut harness = SimulationHarness::with_robot_setup(
            &create_six_rooms(),
            settings,
            Params::default(),
            |robot| {
                robot.set_obstacle(Obstacle::Low, get_door_area(1), true);
                robot.edit_maps(create_frontier_jitter());
            },
        );
        let report = harness.run_to_completion();
        assert_eq!(report.reason, "unreachable");
        assert!(report.failed_goals <= 20, "{} goals failed", report.failed_goals);
        harness.assert_mapped(|position| !is_inside(get_room_area(1), position));
    }
}

#[test]
fn routes_around_obstacle_invisible_to_lidar() {
    for costmap in [true, false] {
        let settings = Settings { costmap, ..Settings::default() };
        let building = create_two_rooms(&[(1.5, 2.5), (4.9, 5.9)]);
        let add_obstacle = |robot: &mut Robot| {
            robot.set_obstacle(Obstacle::Low, [5.0, 1.5, 5.2, 2.5], true);
            robot.edit_maps(create_frontier_jitter());
        };
        let mut harness = SimulationHarness::with_robot_setup(
            &building,
            settings,
            Params::default(),
            add_obstacle,
        );
        harness.run_to_completion();
        harness.assert_mapped(|_| true);
    }
}

#[test]
fn places_no_goal_on_costmap_obstacle() {
    let obstacle_areas = [0, 1, 2, 3, 4, 5].map(|index| {
        let [left, bottom, ..] = get_room_area(index);
        [left + 3.2, bottom + 1.5, left + 3.8, bottom + 2.5]
    });
    let add_obstacles = |robot: &mut Robot| {
        obstacle_areas.iter().for_each(|&area| robot.set_obstacle(Obstacle::Low, area, true));
    };
    let mut harness = SimulationHarness::with_robot_setup(
        &create_six_rooms(),
        Settings::default(),
        Params::default(),
        add_obstacles,
    );
    harness.run_to_completion();
    harness.assert_mapped(|_| true);
    for (_, goal) in harness.get_goals() {
        assert!(
            harness.get_robot().iter_obstacle_cells().all(|cell| cell.distance(goal) > 0.18),
            "{goal}"
        );
    }
}

#[test]
fn marks_all_frontiers_behind_same_glass_unreachable() {
    let hall = [5.2, 0.2, 20.0, 14.0];
    let free_areas = [[0.2, 4.0, 5.0, 10.0], [5.0, 6.5, 5.2, 7.5], hall];
    let building = create_building(&free_areas, &[], Pose::new(4.0, 7.0, 0.0));
    let add_glass = |robot: &mut Robot| robot.set_obstacle(Obstacle::Glass, free_areas[1], true);
    let mut harness = SimulationHarness::with_robot_setup(
        &building,
        Settings::default(),
        Params::default(),
        add_glass,
    );
    let report = harness.run_to_completion();
    assert_eq!(report.reason, "unreachable");
    assert!(report.total_seconds < 500.0, "{} s", report.total_seconds);
}

#[test]
fn backtracks_from_glass_and_takes_alternative_route() {
    // Nav2 prefers the wide path past the obstacle, and does not detect the glass across it.
    let free_areas = [[0.2, 0.2, 7.0, 4.0], [7.0, 1.6, 7.2, 2.6], [7.2, 0.2, 11.0, 4.0]];
    for y in [1.0, 2.0, 3.0] {
        let hall = create_building(&free_areas, &[[3.0, 1.0, 4.0, 2.0]], Pose::new(1.0, y, 0.0));
        for x in [3.0, 3.4, 3.8] {
            let glass_area = [x, 2.0, x + 0.1, 4.0];
            let add_glass =
                |robot: &mut Robot| robot.set_obstacle(Obstacle::Glass, glass_area, true);
            let mut harness = SimulationHarness::with_robot_setup(
                &hall,
                Settings::default(),
                Params::default(),
                add_glass,
            );
            harness.assert_completes();
        }
    }
}

#[test]
fn explores_remaining_rooms_when_glass_door_blocks_one() {
    let add_glass = |robot: &mut Robot| robot.set_obstacle(Obstacle::Glass, get_door_area(1), true);
    let mut harness = SimulationHarness::with_robot_setup(
        &create_six_rooms(),
        Settings::default(),
        Params::default(),
        add_glass,
    );
    assert_eq!(harness.run_to_completion().reason, "unreachable");
    harness.assert_mapped(|position| !is_inside(get_room_area(1), position));
}

/// Creates a harness in which the controller has failed in a narrow passage east of the robot.
fn create_harness_with_blocked_passage() -> ScriptedHarness {
    let map = create_two_frontier_map()
        .with_area([0.0, 0.4, 4.0, 0.8], OCCUPIED)
        .with_area([0.0, -0.8, 4.0, -0.4], OCCUPIED);
    let mut harness = ScriptedHarness::with_params(map, ORIGIN, create_long_cooldown_params());
    harness.drive_to(Point::new(1.0, 0.0));
    for _ in 0..2 {
        assert!(harness.wait_for_goal().x > 1.0);
        harness.end_goal(GoalOutcome::Aborted(105));
    }
    harness.wait_for_goal();
    harness
}

#[test]
fn excludes_blocked_position_penalty_from_distance() {
    let frontiers = create_harness_with_blocked_passage().explorer.build_overview().frontiers;
    let distance_m = frontiers.iter().find(|f| f.centre.x > 0.0).unwrap().distance.unwrap();
    assert!((8.5..10.0).contains(&distance_m), "{distance_m} m");
}

#[test]
fn expires_blocked_position() {
    let mut harness = create_harness_with_blocked_passage();
    assert!(harness.wait_for_goal().x > -5.0, "expected a waypoint near a blocked position");
    harness.send_event(Event::Pause);
    harness.advance_time(310.0);
    harness.send_event(Event::Start);
    assert!(harness.wait_for_goal().x < -13.0, "expected a goal at the west frontier");
}
