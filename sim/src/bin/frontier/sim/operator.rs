//! A simulated operator, which calls the explorer's services and executes its suggested goals.

use crate::options::parse_number;
use crate::Result;
use frontier_explorer::{Command, Event, Pose};
use frontier_sim::{Simulation, STEP_S};

/// A service call and its time in seconds.
#[derive(Clone)]
pub(super) struct ServiceCall(f64, Event<'static>);

/// Parses `SECONDS:SERVICE`.
pub(super) fn parse_service_call(text: &str) -> Result<ServiceCall, &'static str> {
    let call = text.split_once(':').and_then(|(seconds, service)| {
        let event = match service.trim() {
            "start" => Event::Start,
            "pause" => Event::Pause,
            "return_home" => Event::ReturnHome,
            _ => return None,
        };
        Some(ServiceCall(parse_number(seconds).filter(|&seconds| seconds >= 0.0)?, event))
    });
    call.ok_or("expected SECONDS:start, SECONDS:pause or SECONDS:return_home")
}

pub(super) struct Operator {
    /// The pending calls, in descending order of time.
    calls: Vec<ServiceCall>,
    suggestion: Option<Pose>,
}

impl Operator {
    pub(super) fn new(mut calls: Vec<ServiceCall>) -> Self {
        calls.sort_by(|a, b| a.0.total_cmp(&b.0));
        calls.reverse();
        Self { calls, suggestion: None }
    }

    pub(super) fn handle_command(&mut self, command: &Command) {
        if let Command::Suggest(goals) = command {
            self.suggestion = goals.first().copied();
        }
    }

    /// Sends the service calls that are due, and sends the best suggestion to an idle navigator.
    pub(super) fn send_due_requests(&mut self, simulation: &mut Simulation) -> Result {
        let now = simulation.get_robot().get_time() + STEP_S / 2.0;
        while let Some(ServiceCall(_, event)) = self.calls.last().filter(|call| call.0 < now) {
            simulation.send_event(event.clone())?;
            self.calls.pop();
        }
        if !simulation.get_robot().is_busy() {
            if let Some(goal) = self.suggestion.take() {
                simulation.send_operator_goal(goal);
            }
        }
        Ok(())
    }
}
