//! Several robots in one building.

use crate::harness::{team::*, *};
use frontier_explorer::{Activity, Explorer, Strategy, MAX_TEAMMATES};
use frontier_sim::{Building, FloorPlan, LinkSettings, MapFile, Member, Simulation};

fn create_pair(modify: impl FnOnce(&mut [Member])) -> TeamHarness {
    TeamHarness::new(&Building::create_built_in(), 2, LinkSettings::default(), modify)
}

/// Two rooms that a corridor of `width` joins, 4 m long. The right room has an alcove.
fn create_two_rooms(width: f64) -> Building {
    let mut plan = FloorPlan::new_solid(17.0, 9.0);
    plan.clear_rect([0.5, 0.5, 6.0, 5.5]).clear_rect([10.0, 0.5, 16.5, 8.5]);
    plan.clear_rect([6.0, 3.0 - width / 2.0, 10.0, 3.0 + width / 2.0]);
    plan.fill_rect([10.0, 5.5, 15.0, 5.7]).fill_rect([2.0, 4.0, 2.6, 4.6]);
    Building { plan, start: Pose::new(2.0, 2.0, 0.0) }
}

fn has_log_line(simulation: &Simulation, text: &str) -> bool {
    get_log_lines(simulation.get_commands()).any(|(_, line)| line.contains(text))
}

#[test]
fn two_robots_need_under_three_quarters_of_the_time_of_one() {
    let [alone, pair] = [1, 2].map(|count| {
        let get_seconds = |seed| {
            let building = Building::generate_any_layout(250.0, seed);
            TeamHarness::new(&building, count, LinkSettings::default(), |_| {})
                .assert_completes()
                .seconds
        };
        (0..3).map(get_seconds).sum::<f64>()
    });
    assert!(pair < 0.75 * alone, "{pair} s against {alone} s");
}

#[test]
fn a_robot_without_a_team_sends_nothing() {
    let mut harness = TeamHarness::new(&create_two_rooms(1.0), 1, LinkSettings::default(), |_| {});
    harness.assert_completes();
    assert_eq!(harness.get_traffic(), 0.0);
    assert!(!harness[0].get_commands().iter().any(|(_, c)| *c == Command::PublishTeamMap));
}

#[test]
fn reports_teammates_and_their_distinct_targets() {
    let mut harness = create_pair(|_| {});
    harness.advance_time(10.0);
    let [first, second] = [0, 1].map(|index| {
        let explorer = harness[index].get_explorer();
        assert_eq!(explorer.status().teammates, 1);
        explorer.build_overview().teammates.remove(0)
    });
    assert_eq!((first.name.as_str(), first.activity), ("robot2", Activity::Exploring));
    assert!(first.pose.point().distance(harness[1].get_robot().get_pose().point()) < 0.5);
    assert!(first.target.unwrap().distance(second.target.unwrap()) > 2.0);
}

#[test]
fn each_team_map_has_the_whole_floor_and_no_robot() {
    let mut harness =
        TeamHarness::new(&Building::create_built_in(), 4, LinkSettings::default(), |_| {});
    harness.assert_completes();
    for index in 0..4 {
        assert!(harness.measure_team_map_coverage(index) >= 99.0);
        let map = harness[index].get_explorer().build_team_map().unwrap();
        let trails = harness.get_simulations().iter().flat_map(Simulation::get_trajectory);
        assert_eq!(trails.filter(|pose| get_map_value(&map, pose.point()) == 100).count(), 0);
    }
}

#[test]
fn saves_the_team_map_beside_its_own() {
    let directory = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("team_map");
    std::fs::create_dir_all(&directory).unwrap();
    let path = directory.join("floor").to_str().unwrap().to_string();
    let mut harness = create_pair(|members| members[0].params.save_map = path.clone());
    harness.assert_completes();
    let [own, team] = [".yaml", ".team.yaml"].map(|suffix| {
        let map = MapFile::load(format!("{path}{suffix}").as_ref()).unwrap();
        map.cells.iter().filter(|&&value| value == 0).count() as f64 * map.info.resolution.powi(2)
    });
    let expected = harness[0].get_explorer().status().mapped_area;
    assert!((team - expected).abs() < 0.5 && own < 0.9 * team, "{own}, {team} and {expected} m²");
}

#[test]
fn joins_maps_whose_frames_differ() {
    let mut harness = create_pair(|members| members[1].params.team_origin = vec![0.0, 0.0, -0.5]);
    harness.get_simulation_mut(1).get_robot_mut().rotate_map(0.5);
    harness.assert_completes();
    assert!(harness.measure_team_map_coverage(0) >= 99.0);
    assert!(
        harness[0].get_explorer().status().mapped_area
            < 1.05 * harness[0].get_robot().get_floor_area()
    );
}

#[test]
fn corrects_a_small_error_in_team_origin() {
    let mut harness = create_pair(|members| members[1].params.team_origin = vec![0.3, -0.2, 0.02]);
    harness.assert_completes();
    assert!(harness.measure_team_map_coverage(0) >= 98.5);
}

#[test]
fn reports_a_wrong_team_origin_and_maps_alone() {
    for origin in [[1.0, 0.0, 0.0], [-2.0, 3.0, 0.0], [0.0, 0.0, 0.3], [8.0, 0.0, 1.57]] {
        let mut harness = create_pair(|members| members[1].params.team_origin = origin.into());
        harness.assert_completes();
        let detail = &harness[0].get_explorer().status().detail;
        assert!(
            detail.contains("`robot2` disagrees") && detail.contains("`team_origin`"),
            "{origin:?}: {detail}"
        );
        assert!(harness.measure_team_map_coverage(0) >= 99.0, "{origin:?}");
    }
}

#[test]
fn takes_the_origin_from_tf_and_names_a_missing_transform() {
    let mut harness = create_pair(|members| members[0].params.team_frame = "site".into());
    harness.advance_time(8.0);
    assert!(harness[0].get_explorer().status().detail.contains("`team_frame` `site`"));
    harness.get_simulation_mut(0).send_event(Event::TeamTransform(Some(Pose::default()))).unwrap();
    harness.advance_time(8.0);
    assert!(
        has_log_line(&harness[0], "`robot2` matches")
            && has_log_line(&harness[1], "`robot1` matches")
    );
}

#[test]
fn finishes_after_a_teammate_is_killed_and_keeps_its_map() {
    let mut harness = create_pair(|_| {});
    harness.advance_time(60.0);
    harness.get_simulation_mut(1).kill_robot();
    let area = harness[0].get_explorer().status().mapped_area;
    harness.advance_time(10.0);
    let status = harness[0].get_explorer().status();
    assert!(status.teammates == 0 && status.mapped_area >= area, "{status:?}");
    harness.assert_completes();
}

#[test]
fn is_not_complete_while_a_robot_without_power_blocks_a_door() {
    for splits in [vec![], vec![0.0..1e4]] {
        let mut building = create_two_rooms(0.8);
        building.plan.clear_rect([6.2, 0.5, 10.0, 5.5]).fill_rect([8.5, 4.0, 8.7, 5.5]);
        let link = LinkSettings { splits, ..LinkSettings::default() };
        let mut harness = TeamHarness::new(&building, 2, link, |members| {
            members[1].start = Pose::new(6.1, 3.0, 0.0);
            members[1].params.explore_on_activate = false;
        });
        harness.advance_time(5.0);
        harness.get_simulation_mut(1).kill_robot();
        assert_eq!(harness.run_to_completion().reason, "unreachable");
    }
}

#[test]
fn crosses_the_outline_that_a_teammate_has_left_in_a_door() {
    let mut harness =
        TeamHarness::new(&create_two_rooms(0.8), 2, LinkSettings::default(), |members| {
            (members[0].start, members[1].start) =
                (Pose::new(4.5, 3.0, 0.0), Pose::new(6.1, 3.0, 0.0));
            members[0].params.home = vec![11.0, 3.0];
            members.iter_mut().for_each(|member| member.params.return_home = true);
            members[1].params.home = vec![14.0, 2.0];
        });
    let report = harness.assert_completes();
    let mut lines = get_log_lines(harness[0].get_commands());
    assert!(lines.any(|(_, line)| line.contains("to cross the outline")));
    assert!(report.metres_from_home < 0.5, "{report:?}");
}

#[test]
fn a_paused_robot_stays_still_and_its_claim_expires() {
    let mut harness = create_pair(|_| {});
    harness.advance_time(15.0);
    harness.get_simulation_mut(1).send_event(Event::Pause).unwrap();
    harness.advance_time(2.0);
    let pose = harness[1].get_robot().get_pose();
    assert_eq!(harness[0].get_explorer().build_overview().teammates[0].target, None);
    harness.assert_completes();
    assert_eq!(
        (harness[1].get_robot().get_pose(), harness[1].get_explorer().status().state),
        (pose, State::Paused)
    );
}

#[test]
fn a_late_joiner_catches_up_with_a_finished_robot() {
    let link = LinkSettings { splits: vec![0.0..400.0], loss: 0.3, ..LinkSettings::default() };
    let mut harness = TeamHarness::new(&create_two_rooms(1.0), 2, link, |members| {
        members[1].params.explore_on_activate = false
    });
    harness.advance_time(430.0);
    assert_eq!(harness[0].get_explorer().status().reason, Reason::Complete);
    harness.get_simulation_mut(1).send_event(Event::Start).unwrap();
    harness.assert_completes();
    assert!(harness[1].get_robot().get_distance_driven() < 5.0);
}

#[test]
fn leaves_a_narrow_door_to_a_smaller_robot() {
    let mut harness =
        TeamHarness::new(&create_two_rooms(0.8), 2, LinkSettings::default(), |members| {
            (members[1].settings.radius, members[1].start) = (0.5, Pose::new(4.0, 2.0, 0.0));
        });
    harness.assert_completes();
}

#[test]
fn two_robots_that_meet_in_a_corridor_both_get_home() {
    for seed in 0..4 {
        let mut harness =
            TeamHarness::new(&create_two_rooms(0.8), 2, LinkSettings::default(), |members| {
                let ends = [Pose::new(4.5, 3.0, 0.0), Pose::new(11.5, 3.0, std::f64::consts::PI)];
                for (index, member) in members.iter_mut().enumerate() {
                    (member.start, member.settings.seed) = (ends[index], 2 * seed + index as u64);
                    member.params.home = vec![[14.0, 2.0][index], 3.0];
                }
            });
        (0..2).for_each(|index| {
            harness.get_simulation_mut(index).send_event(Event::ReturnHome).unwrap()
        });
        let report = harness.run_to_completion();
        assert!(report.metres_from_home < 0.5 && report.seconds < 150.0, "{seed}: {report:?}");
    }
}

#[test]
fn sends_no_goal_outside_its_boundary_for_a_teammate() {
    let boundary = vec![0.0, 0.0, 9.0, 0.0, 9.0, 13.0, 0.0, 13.0];
    let mut harness = create_pair(|members| members[0].params.boundary = boundary);
    harness.assert_completes();
    for (_, command) in harness[0].get_commands() {
        assert!(!matches!(command, Command::SendGoal(_, goal) if goal.x > 9.0), "{command:?}");
    }
}

#[test]
fn refuses_corrupted_messages_and_too_many_teammates() {
    let create_explorer = |name: &str, instance_id| {
        let mut explorer = Explorer::new(Params::default()).unwrap();
        for event in [Event::JoinTeam { robot_name: name, instance_id }, Event::Activate] {
            explorer.handle(Default::default(), event).unwrap();
        }
        let find_message = |command| {
            if let Command::SendTeamMessage(bytes) = command {
                Some(bytes)
            } else {
                None
            }
        };
        let message = std::iter::from_fn(|| explorer.poll()).find_map(find_message).unwrap();
        (explorer, message)
    };
    let mut receiver = create_explorer("receiver", 0).0;
    let mut receive = |bytes: &[u8]| receiver.handle(Default::default(), Event::TeamMessage(bytes));
    for id in 1..=MAX_TEAMMATES as u64 {
        assert_eq!(receive(&create_explorer(&id.to_string(), id).1), Ok(()));
    }
    let message = create_explorer("extra", 99).1;
    assert!(receive(&message).unwrap_err().to_string().contains("`extra` exceeds the limit"));
    for length in 0..message.len() - 1 {
        assert!(receive(&message[..length])
            .unwrap_err()
            .to_string()
            .starts_with("team message refused"));
    }
}

#[test]
fn rejects_invalid_team_parameters_by_name() {
    let cases: [(fn(&mut Params), _); 4] = [
        (|params| params.team_name = "2nd floor".into(), "`team_name`"),
        (|params| params.team_origin = vec![1.0, 2.0], "`team_origin`"),
        (|params| params.team_origin = vec![1.0, 2.0, 90.0], "radians"),
        (|params| (params.team_name, params.strategy) = ("a".into(), Strategy::Classic), "classic"),
    ];
    for (modify, expected) in cases {
        let mut params = Params::default();
        modify(&mut params);
        assert!(params.validate().unwrap_err().to_string().contains(expected));
    }
}
