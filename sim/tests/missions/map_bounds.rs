//! slam_toolbox's map ends at its farthest return, and Nav2 plans only inside it.

use crate::generated_inputs::iter_generators;
use crate::harness::{worlds::*, *};
use frontier_explorer::{GridInfo, Maneuver, Scan};
use frontier_sim::{Building, Controller};

fn create_camera_settings() -> Settings {
    let controller = Some(Controller::Ideal);
    Settings { range: 5.0, fov: 87.0, slam: Slam::Toolbox, controller, ..Settings::default() }
}

/// A room in which the robot faces the east wall from `distance`.
fn create_docked_room(distance: f64) -> Building {
    create_building(&[[0.5, 0.5, 4.5, 4.0]], &[], Pose::new(4.5 - distance, 2.0, 0.0))
}

fn count_drives(harness: &SimulationHarness) -> usize {
    let commands = harness.get_commands().iter();
    commands.filter(|(_, c)| matches!(c, Command::SendManeuver(_, Maneuver::Drive(_)))).count()
}

#[test]
fn completes_with_camera_that_starts_facing_wall() {
    for mut generator in iter_generators() {
        let distance = generator.sample_uniform(0.4, 0.55);
        let start = Pose::new(
            4.5 - distance,
            generator.sample_uniform(1.0, 3.0),
            generator.sample_uniform(-0.3, 0.3),
        );
        let room = generator.create_building(&[[0.5, 0.5, 4.5, 4.0]], start);
        let mut harness =
            SimulationHarness::with_settings(&room, create_camera_settings(), Params::default());
        let report = harness.run_to_completion();
        assert!(report.reason == "complete" && report.coverage > 98.0, "{report:?}");
    }
}

#[test]
fn stops_driving_if_map_stays_frozen() {
    let (room, settings) = (create_docked_room(0.35), create_camera_settings());
    let mut harness = SimulationHarness::with_settings(&room, settings, Params::default());
    let report =
        harness.run_to_completion_with(|h| h.get_robot_mut().set_fault(Fault::FrozenMap, true));
    assert_ne!(report.reason, "complete");
    assert!((1..=4).contains(&count_drives(&harness)), "{} drives", count_drives(&harness));
}

#[test]
fn cancels_drive_on_pause() {
    let (room, settings) = (create_docked_room(0.35), create_camera_settings());
    let mut harness = SimulationHarness::with_settings(&room, settings, Params::default());
    while count_drives(&harness) == 0 {
        assert!(!harness.has_ended());
        harness.step();
    }
    harness.send_event(Event::Pause).unwrap();
    harness.assert_stationary(10.0);
}

#[test]
fn drives_only_inside_boundary() {
    let boundary = [3.7, 0.5, 4.5, 4.0];
    let params = Params { boundary: to_polygon(boundary), ..Params::default() };
    let mut harness = SimulationHarness::with_settings(
        &create_docked_room(0.4),
        create_camera_settings(),
        params,
    );
    harness.run_to_completion_with(|harness| {
        let goal = harness.get_robot().get_active_goal().map(|(_, goal)| goal.point());
        assert!(goal.map_or(true, |goal| is_inside(boundary, goal)), "{goal:?}");
    });
    assert!(count_drives(&harness) > 0);
}

#[test]
fn keeps_frontier_where_scan_shows_narrow_corridor_beyond_map() {
    let info =
        GridInfo { width: 120, height: 20, resolution: 0.05, origin: Pose::new(-5.0, -0.525, 0.0) };
    let map = MapBuilder { info, cells: vec![UNKNOWN; 120 * 20] }
        .with_area([-5.0, -0.375, 1.0, 0.375], OCCUPIED)
        .with_area([-4.9, -0.275, 1.0, 0.275], FREE);
    let params = Params { min_frontier_size: 5, ..Params::default() };
    let mut harness = ScriptedHarness::with_params(map, ORIGIN, params);
    let (angle_min, angle_increment) = (-1.0, 0.005);
    let get_range =
        |beam| (0.28 / (angle_min + angle_increment * f64::from(beam)).sin().abs()) as f32;
    let ranges = Vec::from_iter((0..=400).map(get_range));
    let scan =
        Scan { angle_min, angle_increment, range_max: 8.0, ranges: &ranges, ..Scan::default() };
    harness.send_event(Event::Scan(scan));
    harness.advance_time(15.0);
    assert_eq!((harness.get_status().state, harness.get_status().frontiers), (State::Exploring, 1));
}

#[test]
fn sends_no_goal_to_last_row_or_column_of_map() {
    for mut generator in iter_generators() {
        let (building, _) = generator.create_two_rooms(generator.round_up(1.0));
        let mut harness = SimulationHarness::with_settings(
            &building,
            create_camera_settings(),
            generator.create_params(),
        );
        let mut goal_count = 0;
        while harness.get_time() < 60.0 {
            harness.step();
            let (goals, info) = (harness.get_goals(), harness.get_robot().get_map().info);
            let position = harness.get_robot_position();
            // A rotation has the robot's own position.
            for (_, goal) in goals[goal_count..].iter().filter(|g| g.1.distance(position) > 0.3) {
                let (column, row) = info.to_cells(*goal);
                assert!(
                    column < info.width as f64 - 1.0 && row < info.height as f64 - 1.0,
                    "{goal}"
                );
            }
            goal_count = goals.len();
        }
    }
}

#[test]
fn sends_no_goal_that_the_costmap_does_not_include_yet() {
    let settings = Settings { slam: Slam::Toolbox, range: 3.5, ..Settings::default() };
    let building = frontier_sim::Building::generate_any_layout(120.0, 3);
    let mut harness = SimulationHarness::with_settings(&building, settings, Params::default());
    harness.run_to_completion();
    let mut lines = get_log_lines(harness.get_commands());
    assert_eq!(lines.find(|(_, line)| line.contains("GOAL_OUTSIDE_MAP")), None);
}
