//! The MPPI and Regulated Pure Pursuit models, and the recovery behaviors.

use crate::{collect_events, collect_goal_results, create_robot, get_pose_ahead, START};
use frontier_explorer::{GoalOutcome, Pose};
use frontier_sim::{Controller, Fault, FloorPlan, Obstacle, Robot, Settings, Slam, STEP_S};
use std::f64::consts::PI;

fn create_settings(controller: Controller) -> Settings {
    Settings { controller: Some(controller), range: 25.0, ..Settings::default() }
}

/// Steps the robot for `duration_s` and returns its mean speed.
fn measure_speed(robot: &mut Robot, duration_s: f64) -> f64 {
    let start_distance = robot.get_distance_driven();
    collect_events(robot, duration_s);
    (robot.get_distance_driven() - start_distance) / duration_s
}

/// Steps the robot until it is `distance_m` ahead of the start, and returns its speed there.
fn measure_speed_at(robot: &mut Robot, distance_m: f64) -> f64 {
    while robot.get_pose().x < START.x + distance_m {
        assert!(robot.get_active_goal().is_some(), "the goal ended before {distance_m} m");
        robot.step();
    }
    measure_speed(robot, STEP_S)
}

#[test]
fn default_controller_depends_on_slam_model() {
    let get_default = |slam| Settings { slam, ..Settings::default() }.get_controller();
    assert_eq!(
        [Slam::Ideal, Slam::Toolbox].map(get_default),
        [Controller::Ideal, Controller::Mppi]
    );
}

#[test]
fn mppi_brakes_earlier_than_pure_pursuit() {
    for (controller, expected_speeds) in
        [(Controller::Mppi, 0.15..0.47), (Controller::Rpp, 0.49..0.51)]
    {
        let mut robot = create_robot(create_settings(controller));
        robot.send_goal(1, get_pose_ahead(6.0));
        let speeds = [3.0, 5.25, 5.6].map(|distance_m| measure_speed_at(&mut robot, distance_m));
        assert!(speeds[0] > 0.44 && speeds[2] < 0.35, "{controller:?}: {speeds:?}");
        assert!(expected_speeds.contains(&speeds[1]), "{controller:?}: {speeds:?}");
        assert_eq!(collect_goal_results(&mut robot)[0].2, GoalOutcome::Succeeded);
    }
}

#[test]
fn mppi_restarts_from_rest_after_cancel_but_not_after_preemption() {
    let [preempted_speed, canceled_speed] = [false, true].map(|should_cancel| {
        let mut robot = create_robot(create_settings(Controller::Mppi));
        robot.send_goal(1, get_pose_ahead(8.0));
        collect_events(&mut robot, 6.0);
        if should_cancel {
            robot.cancel_goal(1);
            robot.step();
        }
        robot.send_goal(2, get_pose_ahead(12.0));
        measure_speed(&mut robot, 0.6)
    });
    assert!(preempted_speed > 0.44 && canceled_speed < 0.3, "{preempted_speed} {canceled_speed}");
}

#[test]
fn mppi_is_slower_with_near_moving_goal() {
    let [far_speed, near_speed] = [2.5, 1.0].map(|lookahead_m| {
        let mut robot = create_robot(create_settings(Controller::Mppi));
        for id in 1..=150 {
            robot.send_goal(id, Pose { x: robot.get_pose().x + lookahead_m, ..START });
            robot.step();
        }
        robot.get_distance_driven() / robot.get_time()
    });
    assert!(far_speed > 0.41 && near_speed < 0.9 * far_speed, "{far_speed} {near_speed}");
}

#[test]
fn mppi_reverses_to_near_goal_behind_and_pure_pursuit_rotates() {
    for (controller, expected_yaw) in [(Controller::Mppi, 0.0), (Controller::Rpp, PI)] {
        let mut plan = FloorPlan::new_solid(6.0, 1.2);
        plan.clear_rect([0.2, 0.2, 5.8, 1.0]);
        let mut robot =
            Robot::new(&plan, Pose::new(5.0, 0.6, 0.0), create_settings(controller)).unwrap();
        robot.send_goal(1, Pose::new(4.55, 0.6, 0.0));
        while robot.get_pose().x > 4.85 && robot.get_time() < 20.0 {
            robot.step();
        }
        let pose = robot.get_pose();
        assert!(
            pose.x <= 4.85 && pose.get_yaw_error(expected_yaw).abs() < 1.0,
            "{controller:?}: {pose:?}"
        );
    }
}

#[test]
fn stalled_robot_spins_after_40_seconds_and_aborts_after_six_recoveries() {
    for controller in [Controller::Mppi, Controller::Rpp] {
        let mut robot = create_robot(create_settings(controller));
        robot.set_fault(Fault::StalledRobot, true);
        robot.send_goal(1, get_pose_ahead(5.0));
        collect_events(&mut robot, 40.0);
        let yaw = robot.get_pose().yaw;
        collect_events(&mut robot, 2.0);
        assert!((robot.get_pose().get_yaw_error(yaw).abs() - 1.57).abs() < 0.3, "{controller:?}");
        collect_events(&mut robot, 60.0);
        let (time, _, outcome) = collect_goal_results(&mut robot)[0];
        assert!(outcome == GoalOutcome::Aborted(105) && (145.0..155.0).contains(&time), "{time} s");
    }
}

#[test]
fn goal_without_path_backs_up_and_aborts_after_recoveries() {
    let mut robot = create_robot(create_settings(Controller::Mppi));
    robot.set_obstacle(Obstacle::Low, [3.0, -1.0, 3.2, 6.0], true);
    robot.send_goal(1, get_pose_ahead(5.0));
    let (time, _, outcome) = collect_goal_results(&mut robot)[0];
    assert!(outcome == GoalOutcome::Aborted(208) && (11.0..13.0).contains(&time), "{time} s");
    assert!((robot.get_distance_driven() - 0.3).abs() < 0.01);
}
