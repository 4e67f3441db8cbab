//! Tests of the simulated robot and the building generators, without an explorer.

mod controllers;
mod sensing;

use frontier_explorer::{GoalOutcome, Pose};
use frontier_sim::{Building, Fault, FloorPlan, Obstacle, Robot, RobotEvent, Settings, STEP_S};

const START: Pose = Pose::new(1.025, 2.025, 0.0);

/// Creates a robot at the west end of a 20 m x 4 m hall.
fn create_robot(settings: Settings) -> Robot {
    Robot::new(FloorPlan::new_solid(20.4, 4.4).clear_rect([0.2, 0.2, 20.2, 4.2]), START, settings)
        .unwrap()
}

fn get_pose_ahead(distance_m: f64) -> Pose {
    Pose { x: START.x + distance_m, ..START }
}

/// Steps the robot for `duration_s` and returns its events, each with its time.
fn collect_events(robot: &mut Robot, duration_s: f64) -> Vec<(f64, RobotEvent)> {
    let mut events = Vec::new();
    for _ in 0..(duration_s / STEP_S).round() as usize {
        robot.step();
        while let Some(event) = robot.poll() {
            events.push(((robot.get_time() * 10.0).round() / 10.0, event));
        }
    }
    events
}

/// Steps the robot for 60 s and returns the time, id and outcome of each goal that terminates.
fn collect_goal_results(robot: &mut Robot) -> Vec<(f64, u64, GoalOutcome)> {
    let to_result = |(time, event)| match event {
        RobotEvent::GoalEnded(id, outcome) => Some((time, id, outcome)),
        _ => None,
    };
    collect_events(robot, 60.0).into_iter().filter_map(to_result).collect()
}

#[test]
fn sums_start_delay_translation_and_rotation_in_goal_duration() {
    // Start delay of 1.4 s, 4.8 m at 0.5 m/s, 0 or 1.4 rad at 1 rad/s, and one step to detect
    // arrival.
    for (yaw, duration_s) in [(0.0, 11.2), (1.6, 12.6)] {
        let mut robot = create_robot(Settings::default());
        robot.send_goal(1, Pose { yaw, ..get_pose_ahead(5.0) });
        assert_eq!(collect_goal_results(&mut robot), [(duration_s, 1, GoalOutcome::Succeeded)]);
        assert!((robot.get_distance_driven() - 4.8).abs() < 1e-6);
    }
}

#[test]
fn aborts_preempted_goal_without_stopping() {
    let mut robot = create_robot(Settings::default());
    robot.send_goal(1, get_pose_ahead(3.0));
    collect_events(&mut robot, 4.0);
    robot.send_goal(2, get_pose_ahead(5.0));
    let expected = [(4.2, 1, GoalOutcome::Aborted(0)), (11.2, 2, GoalOutcome::Succeeded)];
    assert_eq!(collect_goal_results(&mut robot), expected);
}

#[test]
fn reverses_slowly_to_goal_behind_under_reversing_fault() {
    let mut robot =
        create_robot(Settings { faults: vec![Fault::Reversing], ..Settings::default() });
    robot.send_goal(1, get_pose_ahead(5.0));
    collect_goal_results(&mut robot);
    robot.send_goal(2, get_pose_ahead(1.0));
    collect_events(&mut robot, 11.4);
    let Pose { x, yaw, .. } = robot.get_pose();
    assert!((x - get_pose_ahead(4.8 - 2.0).x).abs() < 0.05 && yaw.abs() < 0.1, "{x} {yaw}");
}

#[test]
fn omits_top_wall_under_cropped_map_fault() {
    let robot = create_robot(Settings { faults: vec![Fault::CroppedMap], ..Settings::default() });
    let mut rows = robot.get_map().cells.chunks(robot.get_map().info.width);
    assert_eq!([rows.next(), rows.last()].map(|row| row.unwrap()[20]), [100, 0]);
}

#[test]
fn aborts_goals_with_nav2_error_codes() {
    let mut robot_with_off_map_goal = create_robot(Settings::default());
    robot_with_off_map_goal.send_goal(1, get_pose_ahead(15.0));
    assert_eq!(
        collect_goal_results(&mut robot_with_off_map_goal),
        [(0.2, 1, GoalOutcome::Aborted(204))]
    );

    let mut enclosed_robot = create_robot(Settings::default());
    enclosed_robot.set_obstacle(Obstacle::Low, [3.0, -1.0, 3.2, 6.0], true);
    enclosed_robot.send_goal(1, get_pose_ahead(5.0));
    assert_eq!(collect_goal_results(&mut enclosed_robot), [(12.2, 1, GoalOutcome::Aborted(208))]);
}

#[test]
fn aborts_goal_after_recoveries_without_error_codes() {
    let faults = vec![Fault::NoErrorCodes];
    let mut robot =
        create_robot(Settings { faults, slam: frontier_sim::Slam::Toolbox, ..Settings::default() });
    robot.send_goal(1, get_pose_ahead(15.0));
    let results = collect_goal_results(&mut robot);
    assert!(
        matches!(results[..], [(time, 1, GoalOutcome::Aborted(0))] if time > 8.0),
        "{results:?}"
    );
}

#[test]
fn publishes_all_observed_cells() {
    let mut robot = create_robot(Settings::default());
    for (id, distance_m) in (1..).zip([6.0, 12.0, 3.0]) {
        robot.send_goal(id, get_pose_ahead(distance_m));
        collect_goal_results(&mut robot);
        let map = robot.get_map();
        for (position, is_observed) in robot.iter_floor_cells() {
            let (column, row) = map.info.to_cells(position);
            let cell = (column < map.info.width as f64)
                .then(|| map.cells[row as usize * map.info.width + column as usize]);
            assert_eq!(cell == Some(0), is_observed, "{position}");
        }
    }
}

/// Records every explorer input for 90 s while the robot alternates between two goals.
fn record_inputs(faults: &[Fault], seed: u64) -> Vec<String> {
    let Building { plan, start } = Building::create_built_in();
    let settings = Settings { faults: faults.to_vec(), seed, ..Settings::default() };
    let mut robot = Robot::new(&plan, start, settings).unwrap();
    let sum_cells = |cells: &[i8]| cells.iter().map(|&cell| i64::from(cell)).sum::<i64>();
    let samples = (0..90).map(|second| {
        if second % 15 == 0 {
            robot.send_goal(second, [Pose::new(8.0, 4.4, 0.0), start][second as usize / 15 % 2]);
        }
        let events = collect_events(&mut robot, 1.0);
        let grids = [robot.get_map(), robot.get_costmap().unwrap()]
            .map(|grid| (grid.info, sum_cells(grid.cells)));
        format!("{events:?} {:?} {grids:?}", robot.get_senses())
    });
    samples.collect()
}

#[test]
fn makes_each_fault_observable_and_deterministic_per_seed() {
    let nominal_inputs = record_inputs(&[], 1);
    // That fault shows only in an abort, and has its own test.
    for &fault in Fault::list_all().iter().filter(|&&fault| fault != Fault::NoErrorCodes) {
        assert!(record_inputs(&[fault], 1) != nominal_inputs, "{fault} has no observable effect");
    }
    let [first, same_seed, other_seed] =
        [1, 1, 2].map(|seed| record_inputs(Fault::list_all(), seed));
    assert!(first == same_seed && first != other_seed);
}

#[test]
fn rejects_invalid_start_pose_with_cause() {
    let mut plan = FloorPlan::new_solid(5.0, 3.0);
    plan.clear_rect([0.2, 0.2, 2.8, 2.8]).clear_rect([4.0, 0.2, 4.3, 2.8]);
    for (x, expected_error) in [(-1.0, "outside"), (3.5, "inside a wall"), (4.15, "does not fit")] {
        let error = Robot::new(&plan, Pose::new(x, 1.5, 0.0), Settings::default()).err();
        assert!(error.unwrap().to_string().contains(expected_error));
    }
}

#[test]
fn generates_deterministic_and_connected_buildings() {
    assert!(Building::generate_any_layout(200.0, 3) == Building::generate_any_layout(200.0, 3));
    let generated =
        (0..36).map(|seed| Building::generate_any_layout(30.0 + 10.0 * seed as f64, seed));
    for (index, Building { plan, start }) in
        generated.chain([Building::create_built_in()]).enumerate()
    {
        let free_area_m2 = plan.get_walls().iter().filter(|&&is_occupied| !is_occupied).count()
            as f64
            * 0.05
            * 0.05;
        let reachable_ratio =
            Robot::new(&plan, start, Settings::default()).unwrap().get_floor_area() / free_area_m2;
        // The remainder is the margin along walls and the space under chairs.
        assert!(
            reachable_ratio > 0.85,
            "building {index}: reachable ratio is {reachable_ratio:.2}"
        );
    }
}
