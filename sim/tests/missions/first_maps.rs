//! The first decision on maps that are wrong or unknown around the robot, whatever the cell size.

use crate::generated_inputs::{iter_generators, Generator};
use crate::harness::*;

/// A random pose near the centre of a map whose cells are `get_value(distance, bearing)` from it.
fn create_harness(
    generator: &mut Generator,
    get_value: impl Fn(f64, f64) -> i8,
) -> ScriptedHarness {
    let [x, y, yaw] = [(); 3].map(|()| generator.sample_uniform(3.5, 4.5));
    let (pose, mut map) = (Pose::new(x, y, 6.0 * yaw), generator.create_map(8.0, 8.0, UNKNOWN));
    map.update_cells(|position, _| {
        let bearing = pose.get_yaw_error(pose.point().get_bearing(position));
        get_value(pose.point().distance(position), bearing)
    });
    ScriptedHarness::new(map, pose)
}

#[test]
fn plans_across_blind_zone_of_camera() {
    for mut generator in iter_generators() {
        let min_range = generator.sample_uniform(1.0, 2.0);
        let mut harness = create_harness(&mut generator, |distance, bearing| {
            if (min_range..3.4).contains(&distance) && bearing.abs() < 0.75 {
                FREE
            } else {
                UNKNOWN
            }
        });
        let goal = harness.wait_for_goal();
        assert_eq!(harness.map.get_value_at(goal), FREE, "{goal}");
    }
}

#[test]
fn plans_through_mapped_outline_of_robot() {
    for mut generator in iter_generators() {
        let (radius, thickness) = (generator.sample_uniform(0.18, 0.24), generator.resolution);
        let mut harness = create_harness(&mut generator, |distance, _| match distance {
            _ if (distance - radius).abs() <= 0.75 * thickness => OCCUPIED,
            _ if distance < 3.0 => FREE,
            _ => UNKNOWN,
        });
        let goal = harness.wait_for_goal();
        assert!(harness.get_robot_position().distance(goal) > 1.5, "{goal}");
    }
}

#[test]
fn leaves_first_map_that_is_too_small_to_trigger_scan() {
    for mut generator in iter_generators() {
        let radius = generator.sample_uniform(0.3, 0.7);
        let mut harness = create_harness(&mut generator, |distance, bearing| {
            if distance < radius + 0.1 * (4.0 * bearing).cos() {
                FREE
            } else {
                UNKNOWN
            }
        });
        let goal = harness.wait_for_goal();
        assert!(harness.get_robot_position().distance(goal) >= 0.75, "{goal}");
    }
}

#[test]
fn reports_bad_map_for_costmap() {
    for mut generator in iter_generators() {
        let [left, right] = [(1.0, 2.0), (6.0, 7.0)].map(|(a, b)| generator.sample_length(a, b));
        let (resolution, scaling) = (generator.resolution, generator.sample_uniform(2.0, 6.0));
        // A corridor between two walls of one cell, inflated for a radius of 0.22 m.
        let mut map = generator.create_map(8.0, 8.0, UNKNOWN);
        map.update_cells(|Point { x, .. }, _| {
            let distance = (x - left).abs().min((x - right).abs());
            match (distance / resolution).floor() * resolution {
                distance if distance < resolution => OCCUPIED,
                distance if distance <= 0.22 => 99,
                distance => (98.0 * (scaling * (0.22 - distance)).exp()) as i8,
            }
        });
        let mut harness = ScriptedHarness::new(map, Pose::new(4.0, 4.0, 0.0));
        harness.wait_for_state(2.0, State::Waiting, Reason::BadMap);
        assert!(harness.get_status().detail.contains("costmap"), "{:?}", harness.get_status());
        assert_eq!(harness.get_goals(), []);
    }
}
