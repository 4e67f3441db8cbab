//! Checkpoints are saved during a mission, and another explorer continues from them.

use crate::harness::{worlds::*, *};
use frontier_explorer::{Checkpoint, CheckpointFiles, Error, SaveOutcome, Scan};
use frontier_sim::Simulation;

/// The mission file and `keeps_previous` of each save.
pub(crate) fn get_saves(harness: &impl Harness) -> Vec<(String, bool)> {
    let saves = harness.get_commands().iter().filter_map(|(_, command)| match command {
        Command::SaveMission { checkpoint, keeps_previous, .. } => {
            Some((checkpoint.clone(), *keeps_previous))
        }
        _ => None,
    });
    saves.collect()
}

fn create_params(resume: bool) -> Params {
    Params { save_map: "/maps/lab".into(), resume, ..create_long_cooldown_params() }
}

fn respond_to_saves(harness: &mut ScriptedHarness, outcome: SaveOutcome) {
    let ids = harness.get_commands().iter().filter_map(|(_, command)| match command {
        Command::Save { id, .. } => Some(*id),
        _ => None,
    });
    Vec::from_iter(ids).into_iter().for_each(|id| harness.send_event(Event::Saved(id, outcome)));
}

pub(crate) fn respond_to_read(harness: &mut ScriptedHarness, mission: &[u8]) {
    let id = harness.get_commands().iter().rev().find_map(|(_, command)| match command {
        Command::ReadCheckpoint { id, .. } => Some(*id),
        _ => None,
    });
    let files = CheckpointFiles { mission, pose_graph_checksums: [Some(1), Some(2)] };
    harness.send_event(Event::CheckpointRead(id.unwrap(), Ok(files)));
}

/// Activates an explorer with `resume`, which reads `mission`.
pub(crate) fn resume_from(mission: &[u8], map: MapBuilder) -> ScriptedHarness {
    let mut harness = ScriptedHarness::with_params(map, ORIGIN, create_params(true));
    respond_to_read(&mut harness, mission);
    harness
}

fn save_checkpoint(mut harness: ScriptedHarness) -> String {
    let params = Params { save_map: "/maps/lab".into(), ..harness.explorer.get_params().clone() };
    harness.explorer.set_params(params).unwrap();
    harness.send_event(Event::Save);
    get_saves(&harness).pop().unwrap().0
}

#[test]
fn finishes_at_the_first_home_with_the_totals_after_a_crash() {
    let output_directory = tempfile::tempdir().unwrap();
    let save_map = output_directory.path().join("map").to_str().unwrap().to_owned();
    let params =
        Params { save_map, return_home: true, checkpoint_period: 10.0, ..Params::default() };
    let building = create_six_rooms();
    let robot = Robot::new(&building.plan, building.start, Settings::default()).unwrap();
    let home = robot.get_pose();
    let mut simulation = Simulation::new(robot, params.clone()).unwrap();
    while simulation.get_robot().get_time() < 45.0 {
        simulation.step();
    }
    let mut robot = simulation.into_robot();
    assert!(robot.get_pose().point().distance(home.point()) > 2.0 && robot.get_coverage() < 95.0);
    robot.end_goal(GoalOutcome::Canceled);

    let mut simulation = Simulation::new(robot, Params { resume: true, ..params }).unwrap();
    let report = simulation.run();
    assert!(report.finished && report.reason == "complete", "{}", report.detail);
    assert!(simulation.get_robot().get_pose().point().distance(home.point()) < 0.5);
    let lost_distance = report.metres - simulation.get_explorer().status().distance;
    assert!((0.0..6.0).contains(&lost_distance), "{lost_distance} m are not in the totals");
}

#[test]
fn saves_each_period_without_overlap_and_keeps_only_the_files_of_another_mission() {
    let mut harness =
        ScriptedHarness::with_params(create_two_frontier_map(), ORIGIN, create_params(false));
    harness.send_event(Event::Pause);
    harness.advance_time(59.0);
    assert_eq!(get_saves(&harness).len(), 0);
    harness.advance_time(50.0);
    assert_eq!(get_saves(&harness).len(), 1);
    respond_to_saves(&mut harness, SaveOutcome::Failed);
    harness.advance_time(59.0);
    assert_eq!(get_saves(&harness).len(), 1);
    harness.advance_time(3.0);
    assert!(harness.get_status().save_error.contains("failed"));
    respond_to_saves(&mut harness, SaveOutcome::Saved);
    assert_eq!(harness.get_status().save_error, "");

    // SLAM restarts.
    harness.map = create_corridor_map(-1.0, 1.0);
    harness.advance_time(62.0);
    assert_eq!(Vec::from_iter(get_saves(&harness).iter().map(|s| s.1)), [true, false, true]);
}

#[test]
fn responds_to_a_save_request_once_the_savers_have() {
    let get_responses = |harness: &ScriptedHarness| {
        let responses = harness.get_commands().iter().filter_map(|(_, command)| match command {
            Command::EndSave(error) => Some(error.is_empty()),
            _ => None,
        });
        Vec::from_iter(responses)
    };
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    assert!(harness.try_send_event(Event::Save).unwrap_err().to_string().contains("`save_map`"));
    harness.explorer.set_params(create_params(false)).unwrap();
    harness.wait_for_goal();
    harness.send_event(Event::Save);
    assert_eq!(harness.try_send_event(Event::Save), Err(Error::SaveInProgress));
    assert!(get_responses(&harness).is_empty());
    respond_to_saves(&mut harness, SaveOutcome::Saved);
    harness.send_event(Event::Save);
    respond_to_saves(&mut harness, SaveOutcome::WriteFailed);
    assert_eq!(get_responses(&harness), [true, false]);
    assert!(harness.active_goal.is_some() && harness.get_status().state == State::Exploring);
}

#[test]
fn restores_a_cooldown_and_continues_its_own_files() {
    let mission = save_checkpoint(create_harness_with_east_cooldown());
    let mut harness = resume_from(mission.as_bytes(), create_two_frontier_map());
    assert!(harness.wait_for_goal().x < 0.0);
    assert_eq!(harness.get_frontier_centres(Condition::Cooling).len(), 1);
    harness.send_event(Event::Save);
    assert!(!get_saves(&harness)[0].1);
}

#[test]
fn restores_the_overrides_of_the_request_unless_the_new_one_has_them() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    let boundary = Some(to_polygon([-20.0, -5.0, 1.0, 5.0]));
    let request = MissionRequest { boundary, time_limit: Some(12.0), ..Default::default() };
    harness.send_event(Event::Explore { id: 1, request });
    harness.advance_time(10.0);
    let mission = save_checkpoint(harness);

    for (time_limit, expected_elapsed) in [(None, 12.0), (Some(15.0), 15.0)] {
        let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
        let (save_map, resume) = (Some("/maps/lab".into()), Some(true));
        let request = MissionRequest { save_map, resume, time_limit, ..Default::default() };
        harness.send_event(Event::Explore { id: 1, request });
        respond_to_read(&mut harness, mission.as_bytes());
        harness.wait_for_state(10.0, State::Waiting, Reason::Saving);
        assert!((harness.get_status().elapsed - expected_elapsed).abs() < 0.5);
        assert_eq!(harness.explorer.build_overview().boundary.len(), 4);
    }
}

#[test]
fn stays_paused_if_the_checkpoint_was() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.wait_for_goal();
    harness.send_event(Event::Pause);
    let mut harness = resume_from(save_checkpoint(harness).as_bytes(), create_two_frontier_map());
    harness.advance_time(30.0);
    assert_eq!(
        (harness.get_state(), harness.get_goals()),
        ((State::Paused, Reason::Requested), vec![])
    );
    harness.send_event(Event::Start);
    harness.wait_for_goal();
}

#[test]
fn waits_for_slam_to_load_the_map() {
    let mission = save_checkpoint(create_harness_with_east_cooldown());
    let mut harness = resume_from(mission.as_bytes(), create_corridor_map(-1.0, 1.0));
    harness.advance_time(15.0);
    assert_eq!(
        (harness.get_state(), harness.get_goals()),
        ((State::Waiting, Reason::Resuming), vec![])
    );
    harness.map = create_two_frontier_map();
    harness.wait_for_goal();
}

#[test]
fn refuses_by_name_and_neither_drives_nor_saves() {
    let mission = save_checkpoint(create_harness_with_east_cooldown());
    let other_graph = Checkpoint::add_pose_graph(&mission, [1, 3]).unwrap();
    let cases = [
        (mission[..200].into(), 0.0, "lab.mission.json is damaged"),
        (
            mission.replace("\"version\": 1", "\"version\": 2"),
            0.0,
            "lab.mission.json has the newer",
        ),
        (other_graph, 0.0, "lab.posegraph is damaged, or was not saved with"),
        (mission.clone(), 1.0, "lab.mission.json is from another map"),
    ];
    for (mission, short_end, expected) in cases {
        let map = match short_end > 0.0 {
            true => create_corridor_map(-short_end, short_end),
            false => create_two_frontier_map(),
        };
        let mut harness = resume_from(mission.as_bytes(), map);
        assert!(harness.try_send_event(Event::Save).is_err());
        harness.advance_time(100.0);
        assert_eq!(harness.get_state(), (State::Idle, Reason::Refused));
        assert!(harness.get_status().detail.contains(expected), "expected `{expected}`");
        assert!(harness.try_send_event(Event::ReturnHome).is_err());
        harness.send_event(Event::Start);
        harness.send_event(Event::Deactivate);
        assert_eq!((get_saves(&harness), harness.get_goals()), (vec![], vec![]));
    }
}

#[test]
fn aborts_the_action_without_a_checkpoint() {
    let mut harness =
        ScriptedHarness::with_params(create_two_frontier_map(), ORIGIN, create_params(false));
    let request = MissionRequest { resume: Some(true), ..Default::default() };
    harness.send_event(Event::Explore { id: 7, request });
    harness.send_event(Event::CheckpointRead(1, Err("No such file")));
    let (id, outcome, status) = harness.get_mission_results()[0];
    assert_eq!((id, outcome, status.reason), (7, MissionOutcome::Aborted, Reason::Refused));
    assert_eq!(status.detail, "cannot resume: /maps/lab.mission.json cannot be read: No such file");
}

#[test]
fn refuses_a_pose_at_which_the_scan_contradicts_the_map() {
    let mission = save_checkpoint(create_harness_with_east_cooldown());
    // Returns at 0.4 m all round, where the corridor is free.
    let (ranges, angle_increment) = ([0.4; 60], std::f64::consts::TAU / 60.0);
    let scan = Scan { angle_increment, range_max: 8.0, ranges: &ranges, ..Scan::default() };
    let mut harness = resume_from(mission.as_bytes(), create_two_frontier_map());
    harness.advance_time(1.0);
    harness.send_event(Event::Scan(scan));
    harness.wait_for_state(25.0, State::Idle, Reason::Refused);
    assert!(harness.get_status().detail.contains("of `scan` contradicts the map"));
}
