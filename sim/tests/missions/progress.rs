//! The estimate of the time left, the progress in the log, and the report.

use crate::harness::{worlds::*, *};
use frontier_sim::Building;

/// Runs a mission that saves to `name`, and returns the harness and its report.
fn run_with_report(
    building: &Building,
    name: &str,
    time_limit: f64,
) -> (SimulationHarness, String) {
    let output_directory = tempfile::tempdir().unwrap();
    let save_map = output_directory.path().join(name).to_str().unwrap().to_owned();
    let params = Params { save_map: save_map.clone(), time_limit, ..Params::default() };
    let mut harness = SimulationHarness::with_params(building, params);
    harness.run_to_completion();
    (harness, std::fs::read_to_string(save_map + ".report.html").unwrap())
}

#[test]
fn estimates_the_time_left_only_while_the_mission_advances() {
    let mut harness = SimulationHarness::new(&create_six_rooms());
    harness.advance_time(3.0);
    assert_eq!(harness.get_status().time_left, None);
    harness.advance_time(100.0);
    harness.send_event(Event::Pause).unwrap();
    assert_eq!(harness.get_status().time_left, None);
    harness.send_event(Event::Start).unwrap();
    let (estimate, time) = (harness.get_status().time_left.unwrap(), harness.get_time());
    harness.run_to_completion();
    let ratio = estimate / (harness.get_time() - time);
    assert!((0.4..2.0).contains(&ratio), "the estimate is {ratio} times the truth");
    assert_eq!(harness.get_status().time_left, Some(0.0));
}

#[test]
fn bounds_the_estimate_by_the_time_limit_and_includes_the_return() {
    let estimate = |time_limit, return_home| {
        let params = Params { time_limit, return_home, ..Params::default() };
        let mut harness = SimulationHarness::with_params(&create_six_rooms(), params);
        harness.advance_time(30.0);
        harness.get_status().time_left.unwrap()
    };
    assert!((estimate(33.0, false) - 3.0).abs() < 0.5);
    assert!(estimate(0.0, true) > estimate(0.0, false) + 3.0);
}

#[test]
fn logs_progress_twice_a_minute_and_the_totals_last() {
    let (harness, report) = run_with_report(&create_six_rooms(), "map", 70.0);
    let lines = Vec::from_iter(get_log_lines(harness.get_commands()));
    let progress = lines.iter().filter(|(_, line)| line.contains("time left: about"));
    assert_eq!(Vec::from_iter(progress.map(|(time, _)| time.round())), [30.0, 60.0]);
    let status = harness.get_status();
    let totals = format!(
        "Mapped {:.1} m² and drove {:.1} m in 1 min 10 s",
        status.mapped_area, status.distance
    );
    assert!(lines.last().unwrap().1.ends_with(&format!("{totals}; saved to {}", status.saved_map)));
    assert!(report.contains(&totals) && report.contains("<td>Not visited yet</td>"), "{report}");
    let trail = report.lines().find(|line| line.contains("stroke=\"#1f6fd0\"")).unwrap();
    let spacing = harness.get_status().distance / trail.matches('L').count() as f64;
    assert!((0.15..0.45).contains(&spacing), "the trail has a point every {spacing} m");
}

#[test]
fn reports_the_position_and_cause_of_an_unreachable_room() {
    let (_, report) = run_with_report(&create_two_rooms(&[(2.6, 3.0)]), "map", 0.0);
    assert!(report.contains("<b>unreachable</b>"), "{report}");
    let row = report.lines().find(|line| line.starts_with("<tr><td>1<")).unwrap();
    let x: f64 = row.split(['(', ',']).nth(1).unwrap().parse().unwrap();
    assert!(row.contains("No route is wide enough") && x > FAR_ROOM[0], "{row}");
}

#[test]
fn escapes_markup_in_the_name_of_the_map() {
    let (_, report) = run_with_report(&create_six_rooms(), "<i>R&D", 1.0);
    assert!(report.contains("<h1>&lt;i&gt;R&amp;D</h1>") && !report.contains("<i>"));
}
