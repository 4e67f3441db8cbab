//! Pause and resume, suggestions, map patches, and parameter changes during a mission.

use crate::harness::{worlds::*, *};
use frontier_explorer::{Patch, Strategy};

#[test]
fn cancels_goal_accepted_after_pause() {
    let mut harness = ScriptedHarness::with_params(
        create_two_frontier_map(),
        ORIGIN,
        create_long_cooldown_params(),
    );
    harness.is_navigator_responsive = false;
    let goal = harness.wait_for_next_goal(3.0);
    harness.send_event(Event::Pause);
    harness.advance_time(0.4);
    harness.is_navigator_responsive = true;
    harness.accept_goal(goal);
    harness.advance_time(0.2);
    assert_eq!(harness.active_goal, None, "the goal must be cancelled on acceptance");
    harness.advance_time(60.0);
    assert_eq!(
        (harness.get_state(), harness.get_goals()),
        ((State::Paused, Reason::Requested), vec![goal])
    );
    harness.send_event(Event::Start);
    assert!(harness.wait_for_goal().x > 0.0);
    harness.assert_no_frontier_failures();
}

#[test]
fn completes_after_pause_or_deactivation() {
    for (stop_event, resume_event) in
        [(Event::Pause, Event::Start), (Event::Deactivate, Event::Activate)]
    {
        let mut harness =
            SimulationHarness::with_params(&create_six_rooms(), create_long_cooldown_params());
        harness.advance_time(20.0);
        harness.send_event(stop_event).unwrap();
        harness.assert_stationary(200.0);
        harness.send_event(resume_event).unwrap();
        harness.assert_no_frontier_failures();
        harness.assert_completes();
    }
}

#[test]
fn stays_paused_across_lifecycle_transitions() {
    let mut harness = SimulationHarness::new(&create_six_rooms());
    harness.advance_time(10.0);
    for event in [Event::Pause, Event::Deactivate, Event::Activate] {
        harness.send_event(event).unwrap();
    }
    harness.assert_stationary(30.0);
    assert_eq!(harness.get_state(), (State::Paused, Reason::Requested));
}

fn get_latest_suggestions(harness: &impl Harness) -> Vec<Pose> {
    let latest = harness.get_commands().iter().rev().find_map(|(_, command)| match command {
        Command::Suggest(poses) => Some(poses.clone()),
        _ => None,
    });
    latest.unwrap_or_default()
}

#[test]
fn suggests_ranked_goals_without_navigator_and_sends_none() {
    for &strategy in Strategy::ALL {
        let params = Params { suggest_only: true, strategy, ..Params::default() };
        let mut harness = ScriptedHarness::with_params(create_two_frontier_map(), ORIGIN, params);
        harness.senses.navigator_ready = false;
        harness.advance_time(200.0);
        let [best, second] = get_latest_suggestions(&harness)[..] else {
            panic!("expected one suggestion for each of the 2 frontiers")
        };
        assert!(best.x > 0.0 && second.x < 0.0);
        assert_eq!((harness.get_status().state, harness.get_goals()), (State::Exploring, vec![]));
    }
}

#[test]
fn completes_when_external_planner_follows_suggestions() {
    let mut harness = SimulationHarness::with_params(
        &create_six_rooms(),
        Params { suggest_only: true, ..Params::default() },
    );
    harness.run_to_completion_with(|harness| {
        if harness.get_robot().get_active_goal().is_none()
            && harness.get_status().state == State::Exploring
        {
            get_latest_suggestions(harness)
                .first()
                .into_iter()
                .for_each(|&best| harness.send_operator_goal(best));
        }
    });
    harness.assert_completes();
    assert_eq!((harness.get_goals(), get_latest_suggestions(&harness)), (vec![], vec![]));
}

/// Sends the cells of `map` inside `area` as a patch to `layer`.
fn send_patch(harness: &mut ScriptedHarness, layer: Layer, map: &MapBuilder, area: Rect) {
    let submap = map.crop_to(area);
    let (column, row) = map.info.to_cells(submap.info.origin.point());
    let (column, row) = (column.round() as i64, row.round() as i64);
    let (width, height) = (submap.info.width, submap.info.height);
    harness.send_event(Event::Patch(
        layer,
        Patch { column, row, width, height, cells: &submap.cells },
    ));
}

#[test]
fn treats_patch_like_full_map_update() {
    let east_end = [9.0, -1.0, 11.0, 1.0];
    let closed_map = create_two_frontier_map().with_area([10.0, -0.9, 10.1, 0.9], OCCUPIED);
    let [patched_overview, full_map_overview] = [true, false].map(|use_patch| {
        let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
        harness.wait_for_goal();
        (harness.is_map_enabled, harness.map) = (false, closed_map.clone());
        match use_patch {
            true => send_patch(&mut harness, Layer::Map, &closed_map, east_end),
            false => harness.publish_map(),
        }
        harness.advance_time(2.0);
        assert!(harness.wait_for_goal().x < 0.0);
        harness.explorer.build_overview()
    });
    assert_eq!(patched_overview, full_map_overview);
}

#[test]
fn replaces_goal_vetoed_by_costmap_patch() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.send_event(Event::Grid(Layer::Costmap, create_two_frontier_map().as_grid()));
    let old_goal @ Point { x, .. } = harness.wait_for_goal();
    let zone = [x.floor() - 1.0, -1.0, x.floor() + 2.0, 1.0];
    send_patch(&mut harness, Layer::Costmap, &create_two_frontier_map().with_area(zone, 99), zone);
    harness
        .wait_until(2.0, |harness| harness.active_goal.is_some_and(|(_, goal)| goal != old_goal));
    assert!(!is_inside(zone, harness.wait_for_goal()));
}

#[test]
fn rejects_patch_outside_map() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    let goal = harness.wait_for_goal();
    let out_of_bounds_patch =
        Patch { column: -1, row: 0, width: 2, height: 1, cells: &[OCCUPIED; 2] };
    let error = harness.try_send_event(Event::Patch(Layer::Map, out_of_bounds_patch)).unwrap_err();
    assert!(error.to_string().contains("outside"), "{error}");
    assert_eq!(harness.wait_for_goal(), goal);
}

#[test]
fn applies_boundary_changes_during_mission() {
    let (mut harness, west_area) =
        (SimulationHarness::new(&create_six_rooms()), [0.0, 0.0, 5.1, 10.4]);
    harness.advance_time(5.0);
    harness.update_params(|params| params.boundary = to_polygon(west_area)).unwrap();
    let goal_count = harness.get_goals().len();
    harness.wait_until(200.0, |harness| {
        harness.get_coverage(|position| is_inside(west_area, position)) > 90.0
    });
    assert!(harness.get_goals()[goal_count..].iter().all(|&(_, goal)| is_inside(west_area, goal)));
    harness.update_params(|params| params.boundary.clear()).unwrap();
    harness.assert_completes();
}

#[test]
fn selects_goal_with_new_strategy_after_strategy_change() {
    // `tour` selects the east frontier, which is ahead. `nearest` and `classic` select the west
    // frontier, with different yaws.
    let grown_map = create_corridor_map(-6.5, 7.0);
    let create_params = |strategy| Params { strategy, ..Params::default() };
    let get_expected_goal = |strategy| {
        let mut harness =
            ScriptedHarness::with_params(grown_map.clone(), ORIGIN, create_params(strategy));
        harness.wait_for_goal();
        harness.get_status().target
    };
    for &old_strategy in Strategy::ALL {
        for &new_strategy in Strategy::ALL.iter().filter(|&&strategy| strategy != old_strategy) {
            println!("strategy: {old_strategy} to {new_strategy}");
            let expected_goal = get_expected_goal(new_strategy);
            assert_ne!(
                expected_goal,
                get_expected_goal(old_strategy),
                "the map must distinguish the strategies"
            );

            let initial_map = create_corridor_map(-4.5, 5.0);
            let mut harness =
                ScriptedHarness::with_params(initial_map, ORIGIN, create_params(old_strategy));
            let (old_goal_id, _) = harness.wait_for_next_goal(5.0);
            harness.explorer.set_params(create_params(new_strategy)).unwrap();
            // Map growth removes the old target, so that target hysteresis does not apply.
            harness.map = grown_map.clone();
            harness.publish_map();
            assert!(
                harness.has_cancelled(old_goal_id),
                "the old strategy's goal must be cancelled"
            );
            harness.wait_for_next_goal(5.0);
            assert_eq!(harness.get_status().target, expected_goal);
        }
    }
}

#[test]
fn completes_after_strategy_and_suggest_only_changes() {
    let mut harness = SimulationHarness::new(&create_six_rooms());
    for strategy in [Strategy::Nearest, Strategy::Classic, Strategy::Tour] {
        harness.advance_time(12.0);
        harness.update_params(|params| params.strategy = strategy).unwrap();
    }
    harness.advance_time(5.0);
    harness.update_params(|params| params.suggest_only = true).unwrap();
    harness.assert_stationary(30.0);
    harness.update_params(|params| params.suggest_only = false).unwrap();
    harness.assert_completes();
}

#[test]
fn applies_parameter_changes_atomically() {
    type InvalidChange = fn(&mut Params);
    let cases: [(InvalidChange, &str); 3] = [
        (|params| params.goal_timeout = -1.0, "goal_timeout"),
        (|params| params.max_goal_distance = 0.1, "min_goal_distance"),
        (|params| params.map_frame = "world".into(), "map_frame"),
    ];
    let mut harness = SimulationHarness::new(&create_six_rooms());
    for (apply_invalid_change, parameter_name) in cases {
        let result = harness.update_params(|params| {
            params.time_limit = 1.0;
            apply_invalid_change(params);
        });
        assert!(result.unwrap_err().to_string().contains(parameter_name));
        assert_eq!(harness.get_explorer().get_params(), &Params::default());
    }
    harness.assert_completes();
}

#[test]
fn completes_with_max_goal_distance() {
    let params = Params { max_goal_distance: 3.0, ..Params::default() };
    let (mut harness, mut goal_count) =
        (SimulationHarness::with_params(&create_six_rooms(), params), 0);
    harness.run_to_completion_with(|harness| {
        for (_, goal) in harness.get_goals().split_off(goal_count) {
            assert!(harness.get_robot_position().distance(goal) <= 3.1, "{goal}");
            goal_count += 1;
        }
    });
    harness.assert_completes();
}

#[test]
fn requests_latched_map_when_thresholds_change() {
    let cases = [
        (Params { free_threshold: 60, ..Params::default() }, true),
        (Params { strategy: Strategy::Classic, ..Params::default() }, true),
        (Params { strategy: Strategy::Nearest, ..Params::default() }, false),
    ];
    for (params, expected) in cases {
        let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
        harness.wait_for_goal();
        harness.explorer.set_params(params).unwrap();
        let mut commands = std::iter::from_fn(|| harness.explorer.poll());
        assert_eq!(commands.any(|command| command == Command::Resubscribe(Layer::Map)), expected);
    }
}

#[test]
fn applies_costmap_patch_only_to_grid_received_live() {
    let zone = [9.0, -1.0, 11.0, 1.0];
    let costmap = create_two_frontier_map().with_area(zone, 99);
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    // The first grid after each activation is the latched one.
    for (grid_count, is_vetoed) in [(1, false), (1, false), (2, true)] {
        harness.send_event(Event::Pause);
        harness.advance_time(2.0);
        for _ in 0..grid_count {
            harness.send_event(Event::Grid(Layer::Costmap, costmap.as_grid()));
        }
        send_patch(&mut harness, Layer::Costmap, &costmap, [0.0, -1.0, 1.0, 1.0]);
        harness.send_event(Event::Start);
        assert_eq!(!is_inside(zone, harness.wait_for_goal()), is_vetoed);
        harness.send_event(Event::Deactivate);
        harness.send_event(Event::Activate);
    }
}
