//! Fuzzes the explorer with random event sequences that include NaN, extreme and empty values.

mod event_generator;
mod heap;

use event_generator::EventGenerator;
use frontier_explorer::{Command, Event, Explorer, GoalId, Layer, Params, Senses, State};
use std::collections::BTreeSet;

/// Tracks the commands sent to the navigator and to the clients of `~/explore`.
#[derive(Default)]
struct InvariantChecker {
    last_goal_id: GoalId,
    /// Whether the last goal was accepted; `None` once it is cancelled or has terminated.
    is_goal_accepted: Option<bool>,
    open_request_ids: BTreeSet<u64>,
    /// An operator or another client has stopped the robot, and nothing has restarted it.
    is_stop_required: bool,
    is_mask_invalid: bool,
    visited_states: BTreeSet<&'static str>,
}

impl InvariantChecker {
    /// Passes `event` to the explorer and asserts the invariants on its commands and status.
    fn check_event(&mut self, explorer: &mut Explorer, senses: Senses, event: Event) {
        let mut stale_goal_id = None;
        match event {
            Event::GoalAccepted(id, _)
                if id == self.last_goal_id && self.is_goal_accepted.is_some() =>
            {
                self.is_goal_accepted = Some(true);
            }
            Event::GoalAccepted(id, _) if id <= self.last_goal_id => stale_goal_id = Some(id),
            Event::GoalEnded(id, _) if id == self.last_goal_id => self.is_goal_accepted = None,
            Event::Explore { id, .. } => _ = self.open_request_ids.insert(id),
            _ => {}
        }
        let is_mask = matches!(event, Event::Grid(Layer::Keepout, _));
        let is_driving = matches!(explorer.status().state, State::Exploring | State::Returning)
            && !explorer.get_params().suggest_only;
        match event {
            Event::Start | Event::ReturnHome | Event::Explore { .. } => {
                self.is_stop_required = false
            }
            Event::Pause | Event::ExternalGoals { .. } => self.is_stop_required |= is_driving,
            Event::Deactivate => self.is_stop_required |= !self.open_request_ids.is_empty(),
            _ => {}
        }
        let result = explorer.handle(senses, event);
        if is_mask {
            self.is_mask_invalid = result.is_err();
        }
        let status = explorer.status().clone();
        let must_be_stopped = matches!(status.state, State::Idle | State::Paused | State::Finished);
        while let Some(command) = explorer.poll() {
            match command {
                Command::SendGoal(id, _) | Command::SendManeuver(id, _) => {
                    let goal = match command {
                        Command::SendGoal(_, goal) => goal,
                        Command::SendManeuver(_, maneuver) => {
                            maneuver.predict_end(Default::default())
                        }
                        _ => unreachable!(),
                    };
                    assert!(!must_be_stopped, "goal sent in state {}", status.state);
                    assert!(!explorer.get_params().suggest_only, "goal sent with `suggest_only`");
                    assert_ne!(
                        self.is_goal_accepted,
                        Some(false),
                        "goal sent while the previous goal awaits acceptance"
                    );
                    assert!(id > self.last_goal_id && (goal.x + goal.y + goal.yaw).is_finite());
                    (self.last_goal_id, self.is_goal_accepted) = (id, Some(false));
                }
                Command::CancelGoal(id) => {
                    self.is_goal_accepted =
                        self.is_goal_accepted.filter(|_| id != self.last_goal_id);
                    stale_goal_id = stale_goal_id.filter(|&stale_goal_id| stale_goal_id != id);
                }
                Command::EndMission { id, .. } => assert!(self.open_request_ids.remove(&id)),
                _ => {}
            }
        }
        assert_eq!(stale_goal_id, None, "a stale goal was accepted but not cancelled");
        assert!(
            !must_be_stopped || self.is_goal_accepted.is_none(),
            "goal active in state {}",
            status.state
        );
        let must_hold_still = self.is_stop_required || self.is_mask_invalid || senses.clock_missing;
        assert!(!must_hold_still || self.is_goal_accepted.is_none(), "goal active: {status:?}");
        assert!(
            self.open_request_ids.len()
                <= usize::from(!must_be_stopped || status.state == State::Paused)
        );
        assert!((status.mapped_area + status.distance + status.elapsed).is_finite());
        self.visited_states.insert(status.state.as_str());
    }
}

/// Runs `event_count` random events. Returns the checker and the peak number of bytes allocated
/// between events.
fn run_random_events(seed: u64, event_count: usize) -> (InvariantChecker, isize) {
    let (mut generator, mut checker, mut peak_bytes) =
        (EventGenerator::new(seed), InvariantChecker::default(), 0);
    let initial_bytes = heap::get_allocated_bytes();
    let mut explorer = Explorer::new(Params::default()).unwrap();
    for _ in 0..event_count {
        if let Some(params) = generator.generate_params() {
            explorer.set_params(params).ok();
        }
        let senses = generator.generate_senses(explorer.status().target);
        generator.generate_event(checker.last_goal_id, |event| {
            checker.check_event(&mut explorer, senses, event)
        });
        if senses.now % 16.0 < 1.0 {
            explorer.build_overview();
        }
        peak_bytes = peak_bytes.max(heap::get_allocated_bytes() - initial_bytes);
    }
    (checker, peak_bytes)
}

#[test]
fn holds_invariants_for_random_event_sequences() {
    let (mut goal_count, mut visited_states) = (0, BTreeSet::new());
    for seed in 0..80 {
        println!("seed {seed}");
        let (checker, _) = run_random_events(seed, 1000);
        goal_count += checker.last_goal_id;
        visited_states.extend(checker.visited_states);
    }
    assert!(goal_count > 400, "only {goal_count} goals were sent, expected more than 400");
    assert_eq!(visited_states.len(), State::ALL.len());
}

#[test]
fn keeps_memory_bounded() {
    for seed in 0..3 {
        let (_, peak_bytes) = run_random_events(seed, 30_000);
        assert!(peak_bytes < 500_000, "peak allocation is {peak_bytes} bytes");
    }
}
