//! Seeded team missions with message loss, splits, a lost robot and errors in `team_origin`.
//!
//! `cargo test --release --test missions team_soak -- --ignored` runs all 500.

use crate::harness::{team::*, *};
use frontier_sim::{Building, LinkSettings};
use std::f64::consts::TAU;

const MESSAGE_LOSS: f64 = 0.3;
const ORIGIN_ERROR_M: f64 = 0.2;
/// A team map that is misaligned by a cell lacks a strip of floor along some walls.
const MIN_TEAM_MAP_COVERAGE_PERCENT: f64 = 97.0;

/// Runs a mission, and returns the harness with the first invariant that it violated.
fn run_random_mission(seed: u64) -> (TeamHarness, Option<String>) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let building = Building::generate_any_layout(50.0 + 80.0 * rng.f64(), seed);
    let count = rng.usize(2..=4);
    let starts = Vec::from_iter((0..rng.usize(1..=2)).map(|_| 100.0 * rng.f64()));
    let splits = starts.into_iter().map(|start| start..start + 60.0 * rng.f64()).collect();
    let link = LinkSettings { delay: 0.5 * rng.f64(), loss: MESSAGE_LOSS, splits };
    let mut harness = TeamHarness::new(&building, count, link, |members| {
        for member in &mut members[1..] {
            let (sin, cos) = (TAU * rng.f64()).sin_cos();
            member.params.team_origin = vec![ORIGIN_ERROR_M * cos, ORIGIN_ERROR_M * sin, 0.0];
        }
        // The robots' clocks then disagree.
        members[0].settings.faults.extend((seed % 4 == 0).then_some(Fault::JumpingClock));
    });
    let (mut loss, is_killed) = (Some((60.0 * rng.f64(), rng.usize(..count))), rng.bool());
    let mut is_checked = vec![false; count];
    while harness.has_active_robot() {
        harness.step();
        if let Some((_, index)) = loss.filter(|&(time, _)| harness.get_time() >= time) {
            let simulation = harness.get_simulation_mut(index);
            if is_killed {
                simulation.kill_robot()
            } else {
                simulation.send_event(Event::Pause).unwrap()
            }
            loss = None;
        }
        for (index, is_checked) in is_checked.iter_mut().enumerate() {
            let is_complete = harness[index].get_explorer().status().reason == Reason::Complete;
            if is_complete && !std::mem::replace(is_checked, true) {
                let (team, own) = (
                    harness[index].get_robot().get_coverage(),
                    harness.measure_team_map_coverage(index),
                );
                if team < 99.0 || own < MIN_TEAM_MAP_COVERAGE_PERCENT {
                    return (
                        harness,
                        Some(format!(
                            "robot{} is `complete` at {team:.1}%; its team map has {own:.1}%",
                            index + 1
                        )),
                    );
                }
            }
        }
    }
    harness.advance_time(GOAL_CANCEL_TIMEOUT_S);
    let has_ended =
        harness.iter_active().all(|s| s.get_explorer().status().state == State::Finished);
    let has_goal =
        harness.get_simulations().iter().any(|s| s.get_robot().get_active_goal().is_some());
    let checks = [
        (!has_ended, "a mission did not terminate"),
        (has_goal, "a goal is active after termination"),
    ];
    (harness, checks.iter().find(|(is_violated, _)| *is_violated).map(|(_, text)| text.to_string()))
}

fn describe_failure(seed: u64) -> Option<String> {
    let (harness, violation) = run_random_mission(seed);
    let reasons =
        Vec::from_iter(harness.iter_active().map(|s| s.get_explorer().status().reason.as_str()));
    println!(
        "{seed}: {reasons:?} at {:.1}% after {:.0} s",
        harness[0].get_robot().get_coverage(),
        harness.get_time()
    );
    violation
}

#[test]
fn holds_invariants_in_8_team_missions() {
    assert_no_seed_fails(0..8, describe_failure);
}

/// In this mission, one robot finds the map complete until its SLAM refutes a prediction.
#[test]
fn ignores_unconfirmed_completion_of_a_teammate() {
    assert_eq!(run_random_mission(387).1, None);
}

/// In this mission, crossing a teammate's outline leads to no path.
#[test]
fn bounds_the_crossings_of_an_outline() {
    assert_eq!(run_random_mission(451).1, None);
}

#[test]
#[ignore = "takes minutes"]
fn holds_invariants_in_500_team_missions() {
    match read_variable("SOAK_SEED") {
        Some(seed) => assert_eq!(run_random_mission(seed).1, None),
        None => {
            assert_no_seed_fails(0..read_variable("SOAK_COUNT").unwrap_or(500), describe_failure)
        }
    }
}
