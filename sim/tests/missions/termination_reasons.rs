//! The reason of a mission is true, whatever the cell size.

use crate::generated_inputs::iter_generators;
use crate::harness::*;

/// More than the largest cell, so that the robot does not fit through a gap of one cell.
const RADIUS_M: f64 = 0.26;

#[test]
fn completes_through_doors_of_few_cells() {
    for mut generator in iter_generators() {
        let (pitch, door_width) = (generator.sample_length(3.0, 4.5), generator.round_up(0.5));
        let free_areas = (0..4).flat_map(|index| {
            let left = generator.round_up(0.5) + pitch * f64::from(index);
            let (right, y) =
                (left + pitch - generator.round_up(0.1), generator.sample_length(1.0, 3.0));
            [[left, 0.5, right, 4.5], [right, y, left + pitch, y + door_width]]
        });
        let free_areas = Vec::from_iter(free_areas.take(7));
        let building = generator.create_building(&free_areas, Pose::new(2.0, 1.2, 0.0));
        let settings = Settings { radius: 0.175, ..Settings::default() };
        SimulationHarness::with_settings(&building, settings, generator.create_params())
            .assert_completes();
    }
}

#[test]
fn reports_unreachable_only_behind_gap_that_person_passes() {
    for mut generator in iter_generators() {
        let person_width = generator.round_up(0.3);
        let slit_width = (0.251 / generator.resolution).floor() * generator.resolution;
        for (gap_width, expected) in [(slit_width, "complete"), (person_width, "unreachable")] {
            let (building, _) = generator.create_two_rooms(gap_width);
            let settings = Settings { radius: 0.32, ..Settings::default() };
            let mut harness =
                SimulationHarness::with_settings(&building, settings, generator.create_params());
            assert_eq!(harness.run_to_completion().reason, expected, "gap of {gap_width} m");
        }
    }
}

#[test]
fn completes_after_mapped_person_leaves_doorway() {
    for mut generator in iter_generators() {
        for slam in [Slam::Ideal, Slam::Toolbox] {
            // Only scans show that a person has left before slam_toolbox has cleared the cells.
            let params =
                if slam == Slam::Ideal { generator.create_params() } else { Params::default() };
            let (slit_width, body_width) = (generator.round_up(0.12), generator.round_up(0.45));
            let (building, door) = generator.create_two_rooms(body_width + 2.0 * slit_width);
            let person = [door[0], door[1] + slit_width, door[0] + 0.25, door[3] - slit_width];
            let settings = Settings { slam, radius: RADIUS_M, ..Settings::default() };
            let add_person = |robot: &mut Robot| robot.set_obstacle(Obstacle::Person, person, true);
            let mut harness =
                SimulationHarness::with_robot_setup(&building, settings, params, add_person);
            harness.advance_time(
                generator.sample_uniform(4.0, if slam == Slam::Ideal { 40.0 } else { 15.0 }),
            );
            harness.get_robot_mut().set_obstacle(Obstacle::Person, person, false);
            harness.assert_completes();
        }
    }
}

#[test]
fn continues_when_nearby_door_at_bounds_of_map_opens() {
    let mut complete_count = 0;
    for mut generator in iter_generators() {
        let door_width = generator.round_up(1.0);
        let (mut building, door) = generator.create_two_rooms(door_width);
        // The first scan precedes the obstacle, and must not show the room behind it.
        building.start = Pose::new(door[0] - 0.4, 1.0, 2.0);
        let settings = Settings { slam: Slam::Toolbox, radius: RADIUS_M, ..Settings::default() };
        let close_door = |robot: &mut Robot| robot.set_obstacle(Obstacle::Person, door, true);
        let mut harness =
            SimulationHarness::with_robot_setup(&building, settings, Params::default(), close_door);
        while harness.get_status().reason != Reason::Confirming && !harness.has_ended() {
            harness.step();
        }
        let centre = Point::new(door[0], door[1] + door_width / 2.0);
        if !harness.has_ended() && harness.get_robot_position().distance(centre) <= 3.0 {
            harness.get_robot_mut().set_obstacle(Obstacle::Person, door, false);
            let report = harness.run_to_completion();
            assert_eq!(report.reason == "complete", report.coverage >= 99.0, "{}", report.reason);
            complete_count += usize::from(report.reason == "complete");
        }
    }
    assert!(complete_count >= 5, "{complete_count} missions mapped the room behind the door");
}

#[test]
fn scans_permanent_obstacle_in_doorway_at_most_three_times() {
    for mut generator in iter_generators() {
        let (slit_width, body_width) = (generator.round_up(0.12), generator.round_up(0.45));
        let (mut building, door) = generator.create_two_rooms(body_width + 2.0 * slit_width);
        building.plan.fill_rect([door[0], door[1] + slit_width, door[2], door[3] - slit_width]);
        let settings = Settings { radius: RADIUS_M, ..Settings::default() };
        let mut harness =
            SimulationHarness::with_settings(&building, settings, generator.create_params());
        let report = harness.run_to_completion();
        assert_eq!(report.reason, "complete");
        assert!((60.0..110.0).contains(&report.total_seconds), "{} s", report.total_seconds);
    }
}
