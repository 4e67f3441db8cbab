//! Tests of the supervisor.

use super::*;
use crate::api::{Command, CommandQueue, Event, GoalOutcome};
use crate::geometry::Pose;
use crate::test_support::Fixture;

struct Subject {
    supervisor: NavigationSupervisor,
    fixture: Fixture,
    commands: CommandQueue,
    goal_id: u64,
}

impl Subject {
    fn new() -> Self {
        let (supervisor, commands) = Default::default();
        Self { supervisor, fixture: Fixture::corridor(), commands, goal_id: 0 }
    }

    fn start_accepted_task(&mut self, policy: GoalPolicy) {
        let context = self.fixture.advance(0.0);
        let task = NavigationTask::new(TaskPurpose::Observe, Pose::new(4.0, 1.0, 0.0), &context);
        let task = NavigationTask { policy, ..task };
        self.supervisor.start_task(task, context.now, &mut self.commands);
        self.goal_id += 1;
        self.apply_event(Event::GoalAccepted(self.goal_id, [0; 16]));
    }

    fn apply_event(&mut self, event: Event) {
        self.supervisor.apply_event(&event, self.fixture.advance(0.0).now, &mut self.commands);
    }

    /// The result of the task, if it ended, and whether a new one may start.
    fn advance(&mut self, interval: f64) -> (Option<Result<(), Failure>>, bool) {
        let context = self.fixture.advance(interval);
        let update = self.supervisor.update_task(&context, &mut self.commands);
        (update.ended.map(|(_, result)| result), update.is_ready)
    }
}

#[test]
fn backs_off_after_consecutive_failures() {
    let mut subject = Subject::new();
    for is_ready in [true, false] {
        subject.start_accepted_task(GoalPolicy::Direct);
        subject.apply_event(Event::GoalEnded(subject.goal_id, GoalOutcome::Aborted(208)));
        assert_eq!(subject.advance(0.1), (Some(Err(Failure::Aborted(208))), is_ready));
    }
    assert_eq!(subject.advance(1.0), (None, true));
}

#[test]
fn verifies_a_success_unless_the_goal_is_fixed() {
    let cases = [(GoalPolicy::Direct, Err(Failure::FalseSuccess)), (GoalPolicy::Fixed, Ok(()))];
    for (policy, expected) in cases {
        let mut subject = Subject::new();
        subject.start_accepted_task(policy);
        subject.apply_event(Event::GoalEnded(1, GoalOutcome::Succeeded));
        assert_eq!(subject.advance(0.1).0, Some(expected));
    }
}

#[test]
fn cancels_a_goal_after_the_progress_timeout() {
    let mut subject = Subject::new();
    subject.start_accepted_task(GoalPolicy::Direct);
    assert_eq!(subject.advance(34.0).0, None);
    assert_eq!(subject.advance(1.0).0, Some(Err(Failure::TimedOut)));
    let mut commands = std::iter::from_fn(|| subject.commands.pop());
    assert!(commands.any(|command| command == Command::CancelGoal(1)));
}
