//! The map is saved for every termination reason, and a failed save is reported.

use crate::harness::{worlds::*, *};
use frontier_explorer::{SaveOutcome, Saver};
use frontier_sim::MapFile;

#[test]
fn saves_loadable_map_for_every_termination_reason() {
    type Trigger = fn(&mut SimulationHarness);
    let cases: [(Trigger, Reason); 5] = [
        (|_| {}, Reason::Complete),
        (
            |harness| harness.update_params(|params| params.time_limit = 20.0).unwrap(),
            Reason::TimeLimit,
        ),
        (|harness| harness.get_robot_mut().set_fault(Fault::StalledRobot, true), Reason::Stuck),
        (|harness| harness.send_event(Event::ReturnHome).unwrap(), Reason::Requested),
        (|harness| harness.send_event(Event::CancelMission(1)).unwrap(), Reason::Canceled),
    ];
    for (trigger_termination, reason) in cases {
        let output_directory = tempfile::tempdir().unwrap();
        let path = output_directory.path().join("map").to_str().unwrap().to_owned();
        let mut harness = SimulationHarness::new(&create_six_rooms());
        let request = MissionRequest { save_map: Some(path.clone()), ..Default::default() };
        harness.send_event(Event::Explore { id: 1, request }).unwrap();
        harness.advance_time(10.0);
        trigger_termination(&mut harness);
        harness.wait_until(400.0, |harness| !harness.get_mission_results().is_empty());

        let (_, _, status) = harness.get_mission_results()[0];
        assert_eq!((status.reason, &status.saved_map, &*status.save_error), (reason, &path, ""));
        let loaded_map = MapFile::load(&output_directory.path().join("map.yaml")).unwrap();
        assert!(
            loaded_map.cells.contains(&UNKNOWN)
                && loaded_map.cells == harness.get_robot().get_map().cells
        );
    }
}

/// Starts request 1, which saves to `/maps/lab`.
fn start_mission_with_save_map(time_limit: Option<f64>) -> ScriptedHarness {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    let save_map = Some("/maps/lab".into());
    let request = MissionRequest { time_limit, save_map, ..MissionRequest::default() };
    harness.send_event(Event::Explore { id: 1, request });
    harness
}

/// Runs a mission to its `time_limit` and responds to the save calls with `map_outcome` and
/// `pose_graph_outcome`. `None` sends no response.
fn run_with_save_outcomes(
    map_outcome: Option<SaveOutcome>,
    pose_graph_outcome: Option<SaveOutcome>,
) -> ScriptedHarness {
    let mut harness = start_mission_with_save_map(Some(3.0));
    harness.wait_for_state(5.0, State::Waiting, Reason::Saving);
    harness.advance_time(1.0);
    assert_eq!((harness.active_goal, harness.get_mission_results().len()), (None, 0));

    let calls = harness.get_commands().iter().filter_map(|(_, command)| match command {
        Command::Save { id, saver, path } if path == "/maps/lab" => Some((*id, *saver)),
        _ => None,
    });
    let [(map_call_id, Saver::Map), (pose_graph_call_id, Saver::PoseGraph)] =
        Vec::from_iter(calls)[..]
    else {
        panic!("expected exactly one call to each saver");
    };
    for (id, outcome) in [(pose_graph_call_id, pose_graph_outcome), (map_call_id, map_outcome)] {
        outcome.into_iter().for_each(|outcome| harness.send_event(Event::Saved(id, outcome)));
    }
    harness.wait_for_state(120.0, State::Finished, Reason::TimeLimit);
    harness
}

#[test]
fn treats_pose_graph_service_as_optional() {
    for pose_graph_outcome in [SaveOutcome::Saved, SaveOutcome::NoServer] {
        let harness = run_with_save_outcomes(Some(SaveOutcome::Saved), Some(pose_graph_outcome));
        let (_, outcome, status) = harness.get_mission_results()[0];
        assert_eq!(outcome, MissionOutcome::Succeeded);
        assert_eq!((&*status.saved_map, &*status.save_error), ("/maps/lab", ""));
    }
}

#[test]
fn reports_save_failure_in_status_and_result() {
    use SaveOutcome::{Failed, NoServer, Saved};
    let failures = [
        (Some(Failed), Some(Saved), "save_map"),
        (Some(NoServer), Some(NoServer), "save_map"),
        (None, Some(Saved), "save_map"),
        (Some(Saved), Some(Failed), "serialize_map"),
    ];
    for (map_outcome, pose_graph_outcome, service_name) in failures {
        let harness = run_with_save_outcomes(map_outcome, pose_graph_outcome);
        let (_, outcome, result) = harness.get_mission_results()[0];
        assert_eq!(outcome, MissionOutcome::Aborted);
        for status in [result, harness.get_status()] {
            assert!(status.save_error.contains(service_name));
            assert_eq!(status.saved_map.is_empty(), map_outcome != Some(Saved));
        }
    }
}

#[test]
fn saves_nothing_without_save_map_path() {
    let mut harness = SimulationHarness::new(&create_two_rooms(&[(2.6, 3.5)]));
    harness.assert_completes();
    assert!(!harness
        .get_commands()
        .iter()
        .any(|(_, command)| matches!(command, Command::Save { .. })));
}

/// Returns the id and the path of each call to the map saver.
fn get_map_saves(harness: &impl Harness) -> Vec<(u64, String)> {
    let saves = harness.get_commands().iter().filter_map(|(_, command)| match command {
        Command::Save { id, saver: Saver::Map, path } => Some((*id, path.clone())),
        _ => None,
    });
    saves.collect()
}

#[test]
fn saves_once_on_deactivation_even_while_paused() {
    for is_paused in [false, true] {
        let params = Params { save_map: "/maps/lab".into(), ..Params::default() };
        let mut harness = ScriptedHarness::with_params(create_two_frontier_map(), ORIGIN, params);
        harness.wait_for_goal();
        if is_paused {
            harness.send_event(Event::Pause);
        }
        (0..2).for_each(|_| harness.send_event(Event::Deactivate));
        let [(id, _)] = get_map_saves(&harness)[..] else { panic!("expected one save") };
        harness.send_event(Event::Saved(id, SaveOutcome::Saved));
        assert_eq!(harness.get_status().saved_map, "/maps/lab");
    }
}

#[test]
fn saves_replaced_mission_without_affecting_its_successor() {
    let mut harness = start_mission_with_save_map(None);
    harness.wait_for_goal();
    harness.send_event(Event::Explore { id: 2, request: MissionRequest::default() });
    let [(id, ref path)] = get_map_saves(&harness)[..] else { panic!("expected one save") };
    assert_eq!(path, "/maps/lab");
    harness.send_event(Event::Saved(id, SaveOutcome::Failed));
    assert!(harness.has_logged("not saved to /maps/lab"));
    assert_eq!(
        (harness.get_status().state, &*harness.get_status().save_error),
        (State::Exploring, "")
    );
}

/// Responds to each `CheckSave` for `duration_s`, and returns their count.
fn respond_to_checks(harness: &mut ScriptedHarness, duration_s: usize, response: &Event) -> usize {
    let expected = Command::CheckSave { path: "/maps/lab".into() };
    let respond_for_one_second = |_: &usize| {
        let start = harness.get_commands().len();
        harness.advance_time(1.0);
        let has_check = harness.get_commands()[start..].iter().any(|(_, c)| *c == expected);
        has_check.then(|| harness.send_event(response.clone())).is_some()
    };
    (0..duration_s).filter(respond_for_one_second).count()
}

#[test]
fn reports_persistent_save_problem_at_start_until_it_clears() {
    for (has_server, has_directory, expected_error) in
        [(false, true, "`map_saver/save_map` has no server"), (true, false, "directory")]
    {
        let mut harness = start_mission_with_save_map(None);
        let failure = Event::SaveChecked { has_server, has_directory };
        respond_to_checks(&mut harness, 3, &failure);
        assert_eq!(harness.get_status().save_error, "");
        respond_to_checks(&mut harness, 10, &failure);
        assert!(harness.get_status().save_error.contains(expected_error));
        assert_eq!(
            (harness.get_status().state, harness.get_warnings().len()),
            (State::Exploring, 1)
        );

        let success = Event::SaveChecked { has_server: true, has_directory: true };
        assert_eq!(respond_to_checks(&mut harness, 5, &success), 1);
        assert_eq!(harness.get_status().save_error, "");
    }
}
