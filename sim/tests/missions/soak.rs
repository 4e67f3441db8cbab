//! Seeded missions on generated buildings, with random faults, limits and operator actions.
//!
//! `cargo test --release --test missions 2000 -- --ignored` runs all 2,000. `SOAK_SEED=17` before it
//! runs that mission alone, and prints its log; `SOAK_COUNT=200` runs only the first 200.

use crate::harness::*;
use frontier_sim::{Building, Robot};
use std::ops::Range;

/// The rate limit allows a burst of 3 goals, and then one every 0.4 s.
const MAX_GOALS_IN_10_S: usize = 28;

/// From this distance, one scan shows that an obstacle has left.
const MAX_OBSERVATION_DISTANCE_M: f64 = 3.0;

/// An obstacle that fills a passage from wall to wall is a wall until the robot sees it gone.
#[derive(Default)]
struct DepartureMonitor {
    /// The centres of the obstacles that no scan has passed through.
    centres: Vec<Point>,
}

impl DepartureMonitor {
    fn update_from_robot(&mut self, robot: &Robot) {
        let (pose, scan) = (robot.get_pose(), robot.get_scan());
        let centre = robot.get_departing_obstacle();
        self.centres.extend(centre.filter(|centre| !self.centres.contains(centre)));
        self.centres.retain(|&centre| {
            let distance = pose.point().distance(centre);
            let angle = pose.get_yaw_error(pose.point().get_bearing(centre)) - scan.angle_min;
            let range = scan.ranges.get((angle / scan.angle_increment) as usize);
            distance > MAX_OBSERVATION_DISTANCE_M
                || range.map_or(true, |&r| f64::from(r) < distance + 2.0)
        });
    }

    fn has_unobserved_departure(&self) -> bool {
        !self.centres.is_empty()
    }
}

/// Every second mission has an operator who sets limits and interrupts it.
fn create_random_mission(seed: u64) -> (SimulationHarness, Operator) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let fault_count = rng.usize(1..=4);
    let settings = Settings {
        faults: rng.choose_multiple(Fault::list_all().iter().copied(), fault_count),
        slam: if rng.bool() { Slam::Ideal } else { Slam::Toolbox },
        range: rng.choice([8.0, 12.0, 20.0]).unwrap(),
        costmap: rng.bool(),
        seed,
        ..Settings::default()
    };
    let building = Building::generate_any_layout(40.0 + 210.0 * rng.f64(), seed);
    let mut operator =
        if seed % 2 == 1 { Operator::new_random(rng.u64(..)) } else { Operator::default() };
    let (params, keepout) = operator.generate_limits(&building);
    let settings = Settings { keepout, ..settings };
    (SimulationHarness::with_settings(&building, settings, params), operator)
}

/// Runs a mission until it terminates, and describes the first invariant that it violated.
fn find_invariant_violation(
    (harness, operator): &mut (SimulationHarness, Operator),
) -> Option<String> {
    let (mut status_without_detail, mut departures) = (None, DepartureMonitor::default());
    while !harness.has_ended() && harness.get_status().state != State::Finished {
        harness.step();
        departures.update_from_robot(harness.get_robot());
        if let Err(violation) = operator.perform_action(harness) {
            return Some(violation);
        }
        let status = harness.get_status();
        if status.state != State::Exploring && status.detail.is_empty() {
            status_without_detail = Some(status.clone());
        }
    }
    let report = harness.build_report();
    harness.advance_time(GOAL_CANCEL_TIMEOUT_S);
    let lines = Vec::from_iter(get_log_lines(harness.get_commands()));
    let is_repeated_line = |lines: &[(f64, &str)]| {
        lines.iter().all(|line| line.1 == lines[0].1) && lines[4].0 - lines[0].0 < 5.0
    };
    let are_faults_recoverable =
        harness.get_robot().get_settings().faults.iter().all(|fault| fault.is_recoverable());
    let is_hidden = operator.has_keepout_zone() || departures.has_unobserved_departure();
    let is_limited = is_hidden || ["time_limit", "requested"].contains(&report.reason);
    let limit_violation = operator.find_limit_violation(harness);
    let commands = harness.get_commands().iter();
    let goal_times = Vec::from_iter(
        commands
            .filter(|(_, command)| {
                matches!(command, Command::SendGoal(..) | Command::SendManeuver(..))
            })
            .map(|c| c.0),
    );
    let exceeds_goal_rate = |times: &[f64]| times[MAX_GOALS_IN_10_S] - times[0] < 10.0;
    let checks = [
        (limit_violation.is_some(), limit_violation.unwrap_or_default()),
        (
            goal_times.windows(MAX_GOALS_IN_10_S + 1).any(exceeds_goal_rate),
            "the goal rate exceeded its limit",
        ),
        (harness.get_status().state != State::Finished, "the mission did not terminate"),
        (harness.get_robot().get_active_goal().is_some(), "a goal is active after termination"),
        (
            report.coverage < 99.0 && report.reason == "complete" && !is_hidden,
            "reason is `complete` with coverage below 99%",
        ),
        (
            report.coverage < 99.0 && are_faults_recoverable && !is_limited,
            "coverage is below 99% although all faults are recoverable",
        ),
        (status_without_detail.is_some(), "`detail` is empty in a state other than `exploring`"),
        (lines.windows(5).any(is_repeated_line), "the same line was logged 5 times within 5 s"),
    ];
    let (_, violation) = checks.into_iter().find(|(is_violated, _)| *is_violated)?;
    let Settings { faults, slam, .. } = harness.get_robot().get_settings();
    Some(format!("{violation}: {} at {}%, {slam:?}, {faults:?}", report.reason, report.coverage))
}

fn run_soak(seeds: Range<u64>) {
    assert_no_seed_fails(seeds, |seed| find_invariant_violation(&mut create_random_mission(seed)));
}

#[test]
fn holds_invariants_under_each_single_fault() {
    let building = Building::create_built_in();
    for &fault in Fault::list_all() {
        let settings = Settings { faults: vec![fault], ..Settings::default() };
        let harness = SimulationHarness::with_settings(&building, settings, Params::default());
        assert_eq!(find_invariant_violation(&mut (harness, Operator::default())), None);
    }
}

#[test]
fn holds_invariants_in_40_random_missions() {
    run_soak(0..40);
}

#[test]
fn leaves_a_passage_that_map_noise_closes_behind_the_robot() {
    run_soak(1440..1441);
}

#[test]
fn recovers_from_a_stall_despite_navigator_outages() {
    run_soak(1598..1599);
}

#[test]
fn infers_no_barrier_from_a_stall_that_the_robot_has_passed() {
    run_soak(516..517);
}

#[test]
fn clears_a_departed_obstacle_from_a_small_room() {
    run_soak(1805..1806);
}

#[test]
#[ignore = "takes minutes"]
fn holds_invariants_in_2000_random_missions() {
    match read_variable("SOAK_SEED") {
        Some(seed) => assert_eq!(find_invariant_violation(&mut create_random_mission(seed)), None),
        None => run_soak(0..read_variable("SOAK_COUNT").unwrap_or(2000)),
    }
}
