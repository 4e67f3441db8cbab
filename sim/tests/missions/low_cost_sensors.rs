//! Short-range lidars and depth cameras under slam_toolbox, which maps only rays with a return.

use crate::generated_inputs::iter_generators;
use crate::harness::{worlds::*, *};
use frontier_explorer::{Error, Scan};
use frontier_sim::Controller;

/// The ideal controller keeps these tests quick and independent of MPPI's sampling.
fn create_settings(range: f64, fov: f64) -> Settings {
    let controller = Some(Controller::Ideal);
    Settings { range, fov, slam: Slam::Toolbox, controller, ..Settings::default() }
}

#[test]
fn passes_door_without_returns_behind_it_at_every_cell_size() {
    for (range, fov) in [(3.5, 360.0), (5.0, 87.0)] {
        for mut generator in iter_generators() {
            let (building, door) = generator.create_two_rooms(generator.round_up(1.0));
            let (settings, params) = (create_settings(range, fov), generator.create_params());
            let mut harness = SimulationHarness::with_settings(&building, settings, params);
            assert_eq!(harness.run_to_completion().reason, "complete");
            let coverage = harness.get_coverage(|position| position.x > door[2]);
            assert!(coverage > 95.0, "{coverage}% of the second room at {range} m");
        }
    }
}

#[test]
fn maps_along_walls_of_hall_and_reports_unmappable_centre() {
    for (range, fov, width, height) in [(3.5, 360.0, 13.0, 10.0), (3.0, 87.0, 9.0, 8.0)] {
        let hall = create_building(&[[0.2, 0.2, width, height]], &[], Pose::new(2.0, 2.0, 3.0));
        let settings = create_settings(range, fov);
        let mut harness = SimulationHarness::with_settings(&hall, settings, Params::default());
        let report = harness.run_to_completion();
        assert_eq!(report.reason, "complete");
        assert!(report.detail.contains("no ray has a return"), "{}", report.detail);
        assert!(report.mappable_coverage > 80.0, "{}% at {range} m", report.mappable_coverage);
    }
}

#[test]
fn maps_small_patches_after_giving_up_centre_of_hall() {
    let hall = create_building(
        &[[0.2, 0.2, 7.0, 7.0], [7.0, 2.0, 18.0, 5.0]],
        &[],
        Pose::new(2.0, 2.0, 0.0),
    );
    let mut harness =
        SimulationHarness::with_settings(&hall, create_settings(3.5, 360.0), Params::default());
    assert_eq!(harness.run_to_completion().reason, "complete");
    harness.assert_mapped(|position| position.x > 7.0);
}

#[test]
fn completes_with_minimum_range_and_odometry_drift() {
    let settings = Settings { min_range: 0.3, drift: 0.02, ..create_settings(3.5, 360.0) };
    SimulationHarness::with_settings(&create_six_rooms(), settings, Params::default())
        .assert_completes();
}

#[test]
fn rejects_malformed_scan_by_field_name_and_keeps_goal() {
    let ranges = [1.0; 360];
    let valid =
        Scan { angle_increment: 0.0174, range_max: 3.5, ranges: &ranges, ..Scan::default() };
    let cases = [
        (Scan { ranges: &[], ..valid }, "ranges"),
        (Scan { angle_increment: 0.0, ..valid }, "angle_increment"),
        (Scan { angle_increment: 1.0, ..valid }, "angle_increment"),
        (Scan { angle_min: -180.0, ..valid }, "angle_min"),
        (Scan { range_max: 0.0, ..valid }, "range_max"),
        (Scan { range_min: f64::NAN, ..valid }, "range_min"),
        (Scan { mount: Pose::new(f64::NAN, 0.0, 0.0), ..valid }, "transform"),
    ];
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    let goal = harness.wait_for_goal();
    for (scan, field) in cases {
        let result = harness.try_send_event(Event::Scan(scan));
        assert!(matches!(&result, Err(Error::Scan(cause)) if cause.contains(field)), "{result:?}");
    }
    assert_eq!(harness.wait_for_goal(), goal);
}
