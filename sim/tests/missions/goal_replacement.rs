//! When a running goal is replaced, and how often.

use crate::harness::{worlds::*, *};
use frontier_explorer::Strategy;

fn create_square_around(Point { x, y }: Point) -> Rect {
    [x - 0.1, y - 0.1, x + 0.1, y + 0.1]
}

/// Marks the active goal as occupied in `layer`, and asserts that the same update preempts or
/// cancels it.
#[track_caller]
fn assert_goal_ends_on_veto(harness: &mut ScriptedHarness, layer: Layer) {
    let (id, goal) = harness.active_goal.unwrap();
    assert!(!harness.has_cancelled(id) && harness.get_goals().last() == Some(&(id, goal)));
    let zone = create_square_around(goal);
    let grid = MapBuilder::new(zone).with_area(zone, OCCUPIED);
    harness.send_event(Event::Grid(layer, grid.as_grid()));
    let (last_id, last_goal) = *harness.get_goals().last().unwrap();
    assert!(harness.has_cancelled(id) || (last_id != id && !is_inside(zone, last_goal)));
}

#[test]
fn ends_vetoed_goal_in_same_update_at_any_distance() {
    for remaining_m in [5.0, 1.0, 0.4] {
        let mut harness = ScriptedHarness::new(create_corridor_map(-14.0, 6.0), ORIGIN);
        let goal = harness.wait_for_goal();
        harness.is_map_enabled = false;
        harness.drive_to(Point::new(goal.x - remaining_m, goal.y));
        assert_goal_ends_on_veto(&mut harness, Layer::Costmap);
    }
}

#[test]
fn ends_vetoed_goal_while_returning() {
    let mut harness = ScriptedHarness::new(create_two_frontier_map(), ORIGIN);
    harness.drive_to(Point::new(3.0, 0.0));
    harness.send_event(Event::ReturnHome);
    harness.advance_time(2.0);
    assert_eq!(harness.wait_for_goal(), ORIGIN.point());
    assert_goal_ends_on_veto(&mut harness, Layer::Costmap);
}

#[test]
fn ends_goal_in_new_keepout_zone_in_every_strategy() {
    for &strategy in Strategy::ALL {
        let params = Params { strategy, ..Params::default() };
        let mut harness = ScriptedHarness::with_params(create_two_frontier_map(), ORIGIN, params);
        harness.wait_for_goal();
        assert_goal_ends_on_veto(&mut harness, Layer::Keepout);
    }
}

/// Publishes maps for 10 s, each with an obstacle on the active goal. Returns the goal count.
fn count_goals_under_changing_maps(map_period_s: f64) -> usize {
    let map = create_corridor_map(-3.0, 2.0);
    let mut harness = ScriptedHarness::new(map.clone(), ORIGIN);
    harness.wait_for_goal();
    for _ in 0..(10.0 / map_period_s).round() as usize {
        harness.senses.now += map_period_s;
        harness.senses.pose_stamp = harness.senses.now;
        let Point { x, y } = harness.wait_for_goal();
        harness.map = map.clone().with_area([x - 0.01, y - 0.01, x + 0.01, y + 0.01], OCCUPIED);
        harness.publish_map();
        harness.respond_to_commands();
    }
    harness.get_goals().len() - 1
}

#[test]
fn bounds_goal_rate_but_allows_two_goals_per_second() {
    assert!(count_goals_under_changing_maps(0.5) >= 20);
    let goal_count = count_goals_under_changing_maps(0.05);
    assert!(goal_count <= 28, "{goal_count} goals in 10 s");
}
