//! The `~/explore` action: each request runs one mission and receives one result.

use crate::harness::{worlds::*, *};
use frontier_explorer::Error;

fn create_idle_harness(params: Params) -> SimulationHarness {
    SimulationHarness::with_params(
        &create_six_rooms(),
        Params { explore_on_activate: false, ..params },
    )
}

fn create_explore_event(id: u64, request: MissionRequest) -> Event<'static> {
    Event::Explore { id, request }
}

fn get_outcomes(harness: &impl Harness) -> Vec<(u64, MissionOutcome, Reason)> {
    harness
        .get_mission_results()
        .iter()
        .map(|&(id, outcome, status)| (id, outcome, status.reason))
        .collect()
}

#[test]
fn reports_reason_area_distance_and_time_in_result() {
    let mut harness = create_idle_harness(Params::default());
    harness.assert_stationary(9.0);
    harness.send_event(create_explore_event(7, MissionRequest::default())).unwrap();
    let report = harness.run_to_completion();
    assert_eq!(get_outcomes(&harness), [(7, MissionOutcome::Succeeded, Reason::Complete)]);
    let (_, _, status) = harness.get_mission_results()[0];
    let free_cell_count =
        harness.get_robot().get_map().cells.iter().filter(|&&cell| cell == FREE).count();
    assert!((status.mapped_area - free_cell_count as f64 * 0.05 * 0.05).abs() < 1e-6);
    assert!((status.distance / report.metres - 1.0).abs() < 0.03);
    assert!((status.elapsed - (report.total_seconds - 10.0)).abs() < 1.0);
}

#[test]
fn overrides_only_requested_parameters_for_one_mission() {
    let mut harness =
        create_idle_harness(Params { time_limit: 40.0, return_home: true, ..Params::default() });
    harness
        .send_event(create_explore_event(
            1,
            MissionRequest { return_home: Some(false), ..Default::default() },
        ))
        .unwrap();
    let report = harness.run_to_completion();
    assert_eq!(get_outcomes(&harness), [(1, MissionOutcome::Succeeded, Reason::TimeLimit)]);
    assert!((40.0..42.0).contains(&report.total_seconds) && report.metres_from_home > 1.0);

    harness.send_event(Event::Start).unwrap();
    assert!(harness.run_to_completion().metres_from_home <= 0.5);
    assert_eq!(harness.get_mission_results().len(), 1);
}

#[test]
fn applies_boundary_from_request() {
    let (mut harness, west_area) = (create_idle_harness(Params::default()), [0.0, 0.0, 5.1, 10.4]);
    harness
        .send_event(create_explore_event(
            1,
            MissionRequest { boundary: Some(to_polygon(west_area)), ..Default::default() },
        ))
        .unwrap();
    harness.run_to_completion();
    harness.assert_mapped(|position| is_inside(west_area, position));
    assert!(harness.get_goals().iter().all(|&(_, goal)| is_inside(west_area, goal)));
}

#[test]
fn cancels_only_matching_mission_and_stops_robot() {
    let mut harness = create_idle_harness(Params::default());
    harness.send_event(create_explore_event(1, MissionRequest::default())).unwrap();
    harness.send_event(Event::CancelMission(2)).unwrap();
    harness.advance_time(10.0);
    assert_eq!(harness.get_status().state, State::Exploring);
    harness.send_event(Event::CancelMission(1)).unwrap();
    harness.assert_stationary(60.0);
    assert_eq!(get_outcomes(&harness), [(1, MissionOutcome::Canceled, Reason::Canceled)]);
}

#[test]
fn replaces_running_request_with_new_request() {
    let mut harness = create_idle_harness(Params::default());
    harness
        .send_event(create_explore_event(
            1,
            MissionRequest { time_limit: Some(20.0), ..Default::default() },
        ))
        .unwrap();
    harness.advance_time(10.0);
    harness.send_event(create_explore_event(2, MissionRequest::default())).unwrap();
    harness.assert_completes();
    let replaced_outcome = (1, MissionOutcome::Aborted, Reason::Replaced);
    assert_eq!(
        get_outcomes(&harness),
        [replaced_outcome, (2, MissionOutcome::Succeeded, Reason::Complete)]
    );
}

#[test]
fn rejects_invalid_request_with_cause_and_continues_mission() {
    let self_intersecting = vec![0.0, 0.0, 4.0, 4.0, 4.0, 0.0, 0.0, 4.0];
    let invalid_requests = [
        (Some(self_intersecting), None, "crosses itself"),
        (Some(vec![0.0, 0.0, 1.0, 1.0]), None, "three points"),
        (None, Some(-1.0), "time_limit"),
        (None, Some(f64::NAN), "time_limit"),
    ];
    let mut harness = create_idle_harness(Params::default());
    harness.send_event(create_explore_event(0, MissionRequest::default())).unwrap();
    for (id, (boundary, time_limit, expected_detail)) in (1..).zip(invalid_requests) {
        harness.advance_time(2.0);
        harness
            .send_event(create_explore_event(
                id,
                MissionRequest { boundary, time_limit, ..Default::default() },
            ))
            .ok();
        assert_eq!(
            get_outcomes(&harness).pop(),
            Some((id, MissionOutcome::Aborted, Reason::Refused))
        );
        assert!(harness.get_mission_results().pop().unwrap().2.detail.contains(expected_detail));
    }
    harness.assert_completes();
    assert_eq!(
        get_outcomes(&harness).pop(),
        Some((0, MissionOutcome::Succeeded, Reason::Complete))
    );
}

#[test]
fn aborts_request_on_deactivation_and_rejects_request_while_inactive() {
    let mut harness = create_idle_harness(Params::default());
    harness.send_event(create_explore_event(1, MissionRequest::default())).unwrap();
    harness.advance_time(10.0);
    harness.send_event(Event::Deactivate).unwrap();
    assert_eq!(
        harness.send_event(create_explore_event(2, MissionRequest::default())),
        Err(Error::Inactive)
    );
    harness.assert_stationary(10.0);
    let aborted = MissionOutcome::Aborted;
    assert_eq!(
        get_outcomes(&harness),
        [(1, aborted, Reason::Inactive), (2, aborted, Reason::Refused)]
    );
}

#[test]
fn aborts_request_when_robot_is_stuck() {
    let mut harness = create_idle_harness(Params::default());
    harness.get_robot_mut().set_fault(Fault::StalledRobot, true);
    harness.send_event(create_explore_event(1, MissionRequest::default())).unwrap();
    harness.run_to_completion();
    assert_eq!(get_outcomes(&harness), [(1, MissionOutcome::Aborted, Reason::Stuck)]);
}

#[test]
fn does_not_resume_aborted_request_on_activation() {
    for explore_on_activate in [false, true] {
        let params = Params { explore_on_activate, ..Params::default() };
        let mut harness = SimulationHarness::with_params(&create_six_rooms(), params);
        harness.send_event(create_explore_event(1, MissionRequest::default())).unwrap();
        harness.advance_time(5.0);
        harness.send_event(Event::Deactivate).unwrap();
        harness.send_event(Event::Activate).unwrap();
        harness.assert_stationary(10.0);
        assert_eq!(harness.get_state(), (State::Idle, Reason::NotStarted));
        harness.send_event(Event::Start).unwrap();
        harness.wait_for_state(2.0, State::Exploring, Reason::None);
    }
}
