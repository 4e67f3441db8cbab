//! The simulated navigator as a NavigateToPose action server.

use crate::{messages, Result};
use frontier_explorer::{GoalId, GoalOutcome};
use frontier_sim::Robot;
use futures::stream::LocalBoxStream;
use futures::{FutureExt, StreamExt};
use r2r::nav2_msgs::action::NavigateToPose::{self, Action, Feedback};
use r2r::{ActionServerCancelRequest, ActionServerGoal, ActionServerGoalRequest};
use serde_json::json;
use std::collections::HashMap;

type RequestStream<T> = LocalBoxStream<'static, T>;

struct Goal {
    handle: ActionServerGoal<Action>,
    cancel_requests: RequestStream<ActionServerCancelRequest>,
    is_cancel_requested: bool,
}

pub(crate) struct Navigator {
    requests: RequestStream<ActionServerGoalRequest<Action>>,
    goals: HashMap<GoalId, Goal>,
    last_id: GoalId,
}

impl Navigator {
    pub(crate) fn new(node: &mut r2r::Node) -> Result<Self> {
        let requests = node.create_action_server("navigate_to_pose")?.boxed_local();
        Ok(Self { requests, goals: HashMap::new(), last_id: 0 })
    }

    /// Forwards new goals and cancel requests to the robot.
    pub(crate) fn process_messages(&mut self, robot: &mut Robot) -> Result {
        while let Some(request) = poll_stream(&mut self.requests) {
            let (handle, cancel_requests) = request.accept()?;
            self.last_id += 1;
            robot.send_goal(self.last_id, messages::to_pose(&handle.goal.pose.pose));
            let goal = Goal {
                handle,
                cancel_requests: cancel_requests.boxed_local(),
                is_cancel_requested: false,
            };
            self.goals.insert(self.last_id, goal);
        }
        for (&id, goal) in &mut self.goals {
            while let Some(cancel) = poll_stream(&mut goal.cancel_requests) {
                cancel.accept();
                goal.is_cancel_requested = true;
                robot.cancel_goal(id);
            }
        }
        Ok(())
    }

    pub(crate) fn publish_feedback(&self, id: GoalId, remaining_length: f64) -> Result {
        let feedback =
            Feedback { distance_remaining: remaining_length as f32, ..Default::default() };
        Ok(self.goals[&id].handle.publish_feedback(feedback)?)
    }

    pub(crate) fn end_goal(&mut self, id: GoalId, outcome: GoalOutcome) -> Result {
        let Goal { mut handle, is_cancel_requested, .. } =
            self.goals.remove(&id).ok_or("unknown goal")?;
        // Deserialization drops `error_code` on Humble, whose result has no such field.
        let create_result = |error_code: u16| {
            serde_json::from_value::<NavigateToPose::Result>(json!({ "error_code": error_code }))
        };
        Ok(match outcome {
            // r2r allows no other terminal state after an accepted cancel request.
            _ if is_cancel_requested => handle.cancel(create_result(0)?),
            GoalOutcome::Succeeded => handle.succeed(create_result(0)?),
            GoalOutcome::Aborted(code) => handle.abort(create_result(code)?),
            GoalOutcome::Canceled | GoalOutcome::Rejected => handle.abort(create_result(0)?),
        }?)
    }
}

fn poll_stream<T>(stream: &mut RequestStream<T>) -> Option<T> {
    stream.next().now_or_never().flatten()
}
