//! Obstacles that the map lacks cost a bounded time, whatever the cell size.

use crate::generated_inputs::iter_generators;
use crate::harness::*;
use frontier_sim::Building;

fn create_harness(
    building: &Building,
    settings: Settings,
    params: Params,
    obstacle: Obstacle,
    area: Rect,
) -> SimulationHarness {
    let add_obstacle = |robot: &mut Robot| robot.set_obstacle(obstacle, area, true);
    SimulationHarness::with_robot_setup(building, settings, params, add_obstacle)
}

/// Runs the mission, and asserts that it ends `unreachable` within `timeout_s` of the last map growth.
#[track_caller]
fn assert_ends_promptly(harness: &mut SimulationHarness, timeout_s: f64) {
    let (mut peak_area, mut growth_time) = (0.0, 0.0);
    let report = harness.run_to_completion_with(|harness| {
        if harness.get_status().mapped_area > peak_area + 0.1 {
            (peak_area, growth_time) = (harness.get_status().mapped_area, harness.get_time());
        }
    });
    assert_eq!(report.reason, "unreachable");
    assert!(
        report.total_seconds - growth_time <= timeout_s,
        "the map last grew at {growth_time} s"
    );
}

#[test]
fn backs_away_from_undetected_obstacle_near_start() {
    for mut generator in iter_generators() {
        let (building, _) = generator.create_two_rooms(1.0);
        let (x, y) = (building.start.x + generator.sample_uniform(0.9, 1.3), building.start.y);
        let area = [x, y - 0.2, x + 0.3, y + 0.2];
        create_harness(
            &building,
            Settings::default(),
            generator.create_params(),
            Obstacle::Glass,
            area,
        )
        .assert_completes();
    }
}

#[test]
fn ends_promptly_at_undetected_glass_door() {
    for mut generator in iter_generators() {
        let width = generator.sample_length(0.9, 1.4);
        let (building, door) = generator.create_two_rooms(width);
        let (settings, params) = (Settings::default(), generator.create_params());
        let mut harness = create_harness(&building, settings, params, Obstacle::Glass, door);
        // The coarsest map locates the obstacle so roughly that it may take four attempts.
        assert_ends_promptly(&mut harness, if generator.resolution < 0.2 { 120.0 } else { 250.0 });
    }
}

#[test]
fn infers_one_barrier_from_glass_wall_that_only_nav2_knows() {
    assert_infers_one_barrier(&[]);
}

#[test]
fn infers_one_barrier_without_error_codes() {
    assert_infers_one_barrier(&[Fault::NoErrorCodes]);
}

fn assert_infers_one_barrier(faults: &[Fault]) {
    for mut generator in iter_generators() {
        // Partitions divide the space behind the glass into bays, each with frontiers of its own.
        let (length, glass_y) =
            (generator.sample_length(12.0, 20.0), generator.sample_length(3.0, 5.0));
        let bays = (0..(length / 3.0) as u32).map(|index| 0.5 + 3.0 * f64::from(index));
        let bays = bays.map(|x| [x, glass_y, x + 2.5, glass_y + 9.0]);
        let free_areas = Vec::from_iter(bays.chain([[0.5, 0.5, length, glass_y + 1.5]]));
        let start = Pose::new(generator.sample_uniform(2.0, length - 2.0), 1.5, 0.0);
        let building = generator.create_building(&free_areas, start);
        let settings = Settings {
            costmap: generator.rng.bool(),
            range: 6.0,
            faults: faults.to_vec(),
            ..Settings::default()
        };
        let glass = [-5.0, glass_y, length + 5.0, glass_y + generator.round_up(0.1)];
        let mut harness =
            create_harness(&building, settings, generator.create_params(), Obstacle::Low, glass);
        assert_ends_promptly(&mut harness, 120.0);
        harness.assert_mapped(|position| position.y < glass_y);
    }
}
