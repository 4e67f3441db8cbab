//! The lidar, the slam_toolbox model, odometry drift and the global costmap.

use crate::{collect_events, collect_goal_results, create_robot, get_pose_ahead, START};
use frontier_explorer::{GoalOutcome, Grid, Point, Pose};
use frontier_sim::{Controller, Fault, FloorPlan, Obstacle, Robot, RobotEvent, Settings, Slam};

fn create_toolbox_settings() -> Settings {
    Settings { slam: Slam::Toolbox, controller: Some(Controller::Ideal), ..Settings::default() }
}

/// Returns the value of the cell at a position, or -1 outside the grid.
fn get_cell_value(grid: Grid, x: f64, y: f64) -> i8 {
    let (column, row) = grid.info.to_cells(Point::new(x, y));
    let is_inside = (0.0..grid.info.width as f64).contains(&column)
        && (0.0..grid.info.height as f64).contains(&row);
    if is_inside {
        grid.cells[row as usize * grid.info.width + column as usize]
    } else {
        -1
    }
}

/// Returns the range of the beam that is nearest to `angle_deg` from the heading.
fn get_range(robot: &Robot, angle_deg: f64) -> f32 {
    let scan = robot.get_scan();
    scan.ranges[((angle_deg.to_radians() - scan.angle_min) / scan.angle_increment).round() as usize]
}

fn count_events(events: &[(f64, RobotEvent)], expected: RobotEvent) -> usize {
    events.iter().filter(|(_, event)| *event == expected).count()
}

#[test]
fn scan_has_wall_distances_between_range_limits() {
    let robot = create_robot(Settings { min_range: 1.0, ..Settings::default() });
    let scan = robot.get_scan();
    assert_eq!((scan.ranges.len(), scan.range_min, scan.range_max), (720, 1.0, 8.0));
    assert_eq!((scan.sensor_pose, scan.stamp), (START, robot.get_senses().now));
    assert!((get_range(&robot, 90.0) - 2.175).abs() < 0.02);
    assert!((get_range(&robot, -90.0) - 1.825).abs() < 0.02);
    // The wall ahead is 19 m away, and the wall behind 0.8 m.
    assert_eq!([get_range(&robot, 0.0), get_range(&robot, 179.0)], [f32::INFINITY; 2]);
    assert_eq!(
        [0.5, 1.5].map(|dx| get_cell_value(robot.get_map(), START.x + dx, START.y)),
        [-1, 0]
    );
}

#[test]
fn scan_covers_only_field_of_view() {
    let robot = create_robot(Settings { fov: 87.0, ..Settings::default() });
    let scan = robot.get_scan();
    assert_eq!(scan.ranges.len(), 174);
    assert!((scan.angle_min.to_degrees() + 43.5).abs() < 0.5);
}

#[test]
fn toolbox_ranges_have_one_centimetre_of_noise() {
    let mut robot = create_robot(create_toolbox_settings());
    let exact_range = get_range(&create_robot(Settings::default()), 90.0);
    let squared_errors = (0..400).map(|_| {
        robot.step();
        (get_range(&robot, 90.0) - exact_range).powi(2)
    });
    let deviation = (squared_errors.sum::<f32>() / 400.0).sqrt();
    assert!((0.009..0.011).contains(&deviation), "standard deviation {deviation} m");
}

#[test]
fn publishes_scans_costmaps_and_maps_at_their_rates() {
    for (slam, expected_map_count) in [(Slam::Ideal, 20), (Slam::Toolbox, 4)] {
        let mut robot = create_robot(Settings { slam, ..Settings::default() });
        while robot.poll().is_some() {}
        let events = collect_events(&mut robot, 20.0);
        let counts = [RobotEvent::Scan, RobotEvent::CostmapPublished, RobotEvent::MapPublished]
            .map(|event| count_events(&events, event));
        assert_eq!(counts, [100, 20, expected_map_count], "{slam:?}");
    }
}

#[test]
fn emits_no_scan_without_transform() {
    let mut robot = create_robot(Settings::default());
    robot.set_fault(Fault::LostPose, true);
    assert_eq!(count_events(&collect_events(&mut robot, 1.0), RobotEvent::Scan), 0);
}

#[test]
fn toolbox_keeps_scan_about_every_metre_and_reports_its_stamp() {
    let mut robot = create_robot(create_toolbox_settings());
    robot.send_goal(1, get_pose_ahead(5.0));
    let mut kept_distances = Vec::new();
    for _ in 0..100 {
        while let Some(event) = robot.poll() {
            if let RobotEvent::ScanKept(stamp) = event {
                assert_eq!(stamp, robot.get_scan().stamp);
                kept_distances.push(robot.get_distance_driven());
            }
        }
        robot.step();
    }
    let is_expected_spacing = |pair: &[f64]| (0.85..1.15).contains(&(pair[1] - pair[0]));
    assert!(
        kept_distances.len() == 6 && kept_distances.windows(2).all(is_expected_spacing),
        "{kept_distances:?}"
    );
}

#[test]
fn toolbox_marks_only_cells_crossed_by_three_rays_with_return() {
    let robot = create_robot(create_toolbox_settings());
    let get_value = |dx, dy| get_cell_value(robot.get_map(), START.x + dx, START.y + dy);
    assert_eq!(get_value(0.0, 0.5), 0);
    assert_eq!(get_value(1.0, 0.0), -1, "the rays along the hall have no return");
    assert_eq!(get_value(5.0, 1.8), -1, "the rays are 4 cm apart at this range");
    assert!(robot.get_map().info.height <= 82, "the bounds end at the walls");
}

#[test]
fn mappable_coverage_excludes_floor_beyond_range_of_all_walls() {
    let mut plan = FloorPlan::new_solid(16.4, 12.4);
    plan.clear_rect([0.2, 0.2, 16.2, 12.2]);
    // With slam_toolbox, no ray with a return crosses the central 9 m x 5 m.
    for (slam, expected_ratio) in [(Slam::Ideal, 1.0), (Slam::Toolbox, 1.0 - 45.0 / 192.0)] {
        let robot =
            Robot::new(&plan, START, Settings { slam, range: 3.5, ..Settings::default() }).unwrap();
        let ratio = robot.get_coverage() / robot.compute_mappable_coverage();
        assert!((ratio - expected_ratio).abs() < 0.01, "{slam:?}: {ratio}");
    }
}

#[test]
fn drift_accumulates_until_slam_keeps_scan() {
    let mut robot = create_robot(Settings { drift: 0.02, ..create_toolbox_settings() });
    robot.send_goal(1, get_pose_ahead(5.0));
    let mut max_error: f64 = 0.0;
    for _ in 0..60 {
        let events = collect_events(&mut robot, 0.2);
        let error = robot.get_scan().sensor_pose.point().distance(robot.get_pose().point());
        if events.iter().any(|(_, event)| matches!(event, RobotEvent::ScanKept(_))) {
            assert_eq!(error, 0.0);
        }
        max_error = max_error.max(error);
    }
    // The scale error alone is 2% of the 0.8 m before a kept scan.
    assert!((0.015..0.05).contains(&max_error), "maximum error {max_error} m");
}

#[test]
fn departed_person_stays_in_map_until_enough_rays_clear_it() {
    for settings in [Settings::default(), create_toolbox_settings()] {
        let (is_toolbox, mut robot) = (settings.slam == Slam::Toolbox, create_robot(settings));
        let person = [3.0, 3.0, 3.4, 3.4];
        let is_mapped = |robot: &Robot| get_cell_value(robot.get_map(), 3.12, 3.02) == 100;
        let drive_to = |robot: &mut Robot, distance_m| {
            robot.send_goal(1, get_pose_ahead(distance_m));
            collect_goal_results(robot);
        };
        robot.set_obstacle(Obstacle::Person, person, true);
        drive_to(&mut robot, 2.3);
        assert!(is_mapped(&robot));
        robot.set_obstacle(Obstacle::Person, person, false);
        collect_events(&mut robot, 10.0);
        assert_eq!(
            is_mapped(&robot),
            is_toolbox,
            "a stationary robot adds no scan to slam_toolbox"
        );
        (0..8).for_each(|index| drive_to(&mut robot, [0.5, 4.0][index % 2]));
        assert!(!is_mapped(&robot));
    }
}

#[test]
fn costmap_has_live_obstacles_that_map_lacks() {
    let mut robot = create_robot(create_toolbox_settings());
    for (is_present, expected) in [(true, 100), (false, 0)] {
        robot.set_obstacle(Obstacle::Person, [0.9, 3.0, 1.2, 3.3], is_present);
        collect_events(&mut robot, 6.0);
        let grids = [robot.get_costmap().unwrap(), robot.get_map()];
        assert_eq!(grids.map(|grid| get_cell_value(grid, 1.02, 3.02)), [expected, 0]);
    }
}

#[test]
fn goal_may_be_unknown_but_must_be_inside_costmap_that_lags_map() {
    let mut robot = create_robot(create_toolbox_settings());
    let unknown_goal = get_pose_ahead(6.0);
    assert_eq!(get_cell_value(robot.get_map(), unknown_goal.x, unknown_goal.y), -1);
    robot.send_goal(1, unknown_goal);
    collect_events(&mut robot, 7.4);

    // The map that was published in this step is larger than the previous one.
    let info = robot.get_map().info;
    let edge_goal = Pose { x: info.to_world(info.width as f64 - 1.0, 0.0).x, ..START };
    robot.end_goal(GoalOutcome::Canceled);
    for (id, wait_s, expected) in
        [(2, 1.0, GoalOutcome::Aborted(204)), (3, 60.0, GoalOutcome::Succeeded)]
    {
        robot.send_goal(id, edge_goal);
        let events = collect_events(&mut robot, wait_s);
        assert_eq!(count_events(&events, RobotEvent::GoalEnded(id, expected)), 1, "goal {id}");
    }
}
