//! Harnesses, fixtures and assertions shared by the mission tests.

mod map_builder;
mod operator;
mod scripted;
mod seeds;
mod simulation;
pub(crate) mod team;
pub(crate) mod worlds;

pub(crate) use frontier_explorer::{
    Command, Condition, Event, GoalOutcome, Layer, MissionOutcome, MissionRequest, Params, Point,
    Pose, Reason, State,
};
pub(crate) use frontier_sim::{Fault, Obstacle, Rect, Robot, Settings, Slam};
pub(crate) use map_builder::{MapBuilder, FREE, OCCUPIED, UNKNOWN};
pub(crate) use operator::{Operator, GOAL_CANCEL_TIMEOUT_S};
pub(crate) use scripted::ScriptedHarness;
pub(crate) use seeds::*;
pub(crate) use simulation::SimulationHarness;

use frontier_explorer::{Explorer, GoalId, Severity, Status};

/// An explorer and an environment that advances in fixed time steps.
pub(crate) trait Harness {
    fn get_explorer(&self) -> &Explorer;
    /// Returns every command emitted so far, with its time in seconds.
    fn get_commands(&self) -> &[(f64, Command)];
    /// Returns the time since the start of the test, in seconds.
    fn get_time(&self) -> f64;
    fn step(&mut self);

    fn advance_time(&mut self, duration_s: f64) {
        (0..(duration_s / frontier_sim::STEP_S).round() as usize).for_each(|_| self.step());
    }

    /// Steps until `predicate` is true. Panics after `timeout_s`.
    #[track_caller]
    fn wait_until(&mut self, timeout_s: f64, predicate: impl Fn(&Self) -> bool) {
        let deadline = self.get_time() + timeout_s;
        while !predicate(self) {
            assert!(
                self.get_time() < deadline,
                "condition not met within {timeout_s} s: {:?}",
                self.get_status()
            );
            self.step();
        }
    }

    #[track_caller]
    fn wait_for_state(&mut self, timeout_s: f64, state: State, reason: Reason) {
        self.wait_until(timeout_s, |harness| harness.get_state() == (state, reason));
    }

    fn get_status(&self) -> &Status {
        self.get_explorer().status()
    }

    fn get_state(&self) -> (State, Reason) {
        (self.get_status().state, self.get_status().reason)
    }

    /// Returns every goal sent so far.
    fn get_goals(&self) -> Vec<(GoalId, Point)> {
        let to_goal = |(_, command): &(f64, Command)| match *command {
            Command::SendGoal(id, goal) => Some((id, goal.point())),
            _ => None,
        };
        self.get_commands().iter().filter_map(to_goal).collect()
    }

    fn has_cancelled(&self, id: GoalId) -> bool {
        self.get_commands().iter().any(|(_, command)| *command == Command::CancelGoal(id))
    }

    fn has_logged(&self, substring: &str) -> bool {
        get_log_lines(self.get_commands()).any(|(_, line)| line.contains(substring))
    }

    fn get_warnings(&self) -> Vec<&str> {
        let warnings = self.get_commands().iter().filter_map(|(_, command)| match command {
            Command::Log(Severity::Warning, line) => Some(line.as_str()),
            _ => None,
        });
        warnings.collect()
    }

    /// Returns the result of each `~/explore` request that has terminated.
    fn get_mission_results(&self) -> Vec<(u64, MissionOutcome, &Status)> {
        let results = self.get_commands().iter().filter_map(|(_, command)| match command {
            Command::EndMission { id, outcome, status } => Some((*id, *outcome, status)),
            _ => None,
        });
        results.collect()
    }

    /// Returns the centres of the frontiers that are in `condition` and have a route.
    fn get_frontier_centres(&self, condition: Condition) -> Vec<Point> {
        let frontiers = self.get_explorer().build_overview().frontiers.into_iter();
        frontiers
            .filter(|frontier| frontier.condition == condition && frontier.distance.is_some())
            .map(|frontier| frontier.centre)
            .collect()
    }

    /// Asserts that no frontier with a route is in cooldown or marked unreachable.
    ///
    /// A failure is observable only while its cooldown lasts and the explorer updates frontier
    /// conditions, so this also asserts both preconditions. See [`create_long_cooldown_params`].
    #[track_caller]
    fn assert_no_frontier_failures(&self) {
        let (time_s, cooldown_s) =
            (self.get_time(), self.get_explorer().get_params().frontier_cooldown);
        assert!(
            time_s < cooldown_s,
            "a `frontier_cooldown` of {cooldown_s} s may have expired after {time_s:.0} s"
        );
        let state = self.get_status().state;
        assert!(
            matches!(state, State::Exploring | State::Waiting),
            "frontier conditions are not updated in state {state}"
        );
        let failed_frontiers = [Condition::Cooling, Condition::Unreachable]
            .map(|condition| self.get_frontier_centres(condition));
        assert_eq!(
            failed_frontiers,
            [[], []],
            "expected no `cooling` and no `unreachable` frontier"
        );
        assert_ne!(self.get_frontier_centres(Condition::Open), [], "expected an `open` frontier");
    }
}

/// Returns parameters with a `frontier_cooldown` that does not expire during a test.
pub(crate) fn create_long_cooldown_params() -> Params {
    Params { frontier_cooldown: 3600.0, ..Params::default() }
}

pub(crate) fn get_log_lines(commands: &[(f64, Command)]) -> impl Iterator<Item = (f64, &str)> {
    commands.iter().filter_map(|(time, command)| match command {
        Command::Log(_, line) => Some((*time, line.as_str())),
        _ => None,
    })
}

/// Prints the explorer's log and status if the test is panicking.
fn print_log_if_failing(harness: &impl Harness) {
    if std::thread::panicking() {
        get_log_lines(harness.get_commands())
            .for_each(|(time, line)| println!("{time:7.1} {line}"));
        println!("{:7.1} {:?}", harness.get_time(), harness.get_status());
    }
}

pub(crate) fn is_inside([left, bottom, right, top]: Rect, point: Point) -> bool {
    (left..=right).contains(&point.x) && (bottom..=top).contains(&point.y)
}

/// Converts an area to the format of the `boundary` parameter.
pub(crate) fn to_polygon([left, bottom, right, top]: Rect) -> Vec<f64> {
    vec![left, bottom, right, bottom, right, top, left, top]
}

/// Creates a harness in which the east frontier is in cooldown and the active goal is to the west.
pub(crate) fn create_harness_with_east_cooldown() -> ScriptedHarness {
    let mut harness = ScriptedHarness::with_params(
        worlds::create_two_frontier_map(),
        worlds::ORIGIN,
        create_long_cooldown_params(),
    );
    harness.wait_for_goal();
    harness.drive_to(Point::new(1.0, 0.0));
    while harness.wait_for_goal().x > 0.0 {
        assert!(harness.get_time() < 40.0, "the east frontier did not enter cooldown");
        harness.end_goal(GoalOutcome::Aborted(208));
    }
    assert!(
        matches!(harness.get_frontier_centres(Condition::Cooling)[..], [centre] if centre.x > 0.0)
    );
    harness
}
