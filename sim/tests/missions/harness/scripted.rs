//! A harness in which the test controls the map, the pose and the navigator.

use super::*;
use frontier_explorer::{Error, Senses};
use frontier_sim::STEP_S;

const STEPS_PER_SECOND: u64 = 5;
const SPEED_M_PER_S: f64 = 0.5;
const TURN_RATE_RAD_PER_S: f64 = 1.0;

/// By default it publishes the map and ticks at 1 Hz, accepts every goal, and keeps the robot
/// stationary.
pub(crate) struct ScriptedHarness {
    pub(crate) explorer: Explorer,
    pub(crate) senses: Senses,
    pub(crate) map: MapBuilder,
    pub(crate) is_map_enabled: bool,
    /// The age of the transform. `None` freezes its timestamp.
    pub(crate) pose_age_s: Option<f64>,
    /// Whether the mock navigator responds to goals and cancel requests.
    pub(crate) is_navigator_responsive: bool,
    /// The most recently accepted goal, until it terminates.
    pub(crate) active_goal: Option<(GoalId, Point)>,
    commands: Vec<(f64, Command)>,
    next_command_index: usize,
    step_count: u64,
}

impl ScriptedHarness {
    pub(crate) fn new(map: MapBuilder, pose: Pose) -> Self {
        Self::with_params(map, pose, Params::default())
    }

    /// Creates an explorer that has received only `Event::Activate`.
    pub(crate) fn with_params(map: MapBuilder, pose: Pose, params: Params) -> Self {
        let mut harness = Self::new_inactive(map, pose, params);
        harness.send_event(Event::Activate);
        harness
    }

    pub(crate) fn new_inactive(map: MapBuilder, pose: Pose, params: Params) -> Self {
        let now = 1000.0;
        Self {
            explorer: Explorer::new(params).unwrap(),
            senses: Senses {
                now,
                pose: Some(pose),
                pose_stamp: now,
                navigator_ready: true,
                ..Senses::default()
            },
            map,
            is_map_enabled: true,
            pose_age_s: Some(0.0),
            is_navigator_responsive: true,
            active_goal: None,
            commands: Vec::new(),
            next_command_index: 0,
            step_count: 0,
        }
    }

    pub(crate) fn get_robot_position(&self) -> Point {
        self.senses.pose.unwrap().point()
    }

    #[track_caller]
    pub(crate) fn send_event(&mut self, event: Event) {
        self.try_send_event(event).unwrap();
    }

    pub(crate) fn try_send_event(&mut self, event: Event) -> Result<(), Error> {
        let result = self.explorer.handle(self.senses, event);
        while let Some(command) = self.explorer.poll() {
            self.commands.push((self.get_time(), command));
        }
        result
    }

    pub(crate) fn publish_map(&mut self) {
        let map = self.map.clone();
        self.send_event(Event::Grid(Layer::Map, map.as_grid()));
    }

    /// Accepts `goal`. As in Nav2, this aborts the preempted goal.
    pub(crate) fn accept_goal(&mut self, goal: (GoalId, Point)) {
        if let Some((preempted_id, _)) = self.active_goal.replace(goal) {
            self.send_event(Event::GoalEnded(preempted_id, GoalOutcome::Aborted(0)));
        }
        self.send_event(Event::GoalAccepted(goal.0, [goal.0 as u8; 16]));
    }

    #[track_caller]
    pub(crate) fn end_goal(&mut self, outcome: GoalOutcome) {
        let (id, _) = self.active_goal.take().expect("`end_goal` requires an active goal");
        self.send_event(Event::GoalEnded(id, outcome));
    }

    /// Returns the position of the active goal, waiting up to 5 s for one.
    #[track_caller]
    pub(crate) fn wait_for_goal(&mut self) -> Point {
        self.wait_until(5.0, |harness| harness.active_goal.is_some());
        self.active_goal.unwrap().1
    }

    /// Returns the next goal that the explorer sends. Panics after `timeout_s`.
    #[track_caller]
    pub(crate) fn wait_for_next_goal(&mut self, timeout_s: f64) -> (GoalId, Point) {
        let goal_count = self.get_goals().len();
        self.wait_until(timeout_s, |harness| harness.get_goals().len() > goal_count);
        self.get_goals()[goal_count]
    }

    /// Moves the robot to `target` in a straight line.
    pub(crate) fn drive_to(&mut self, target: Point) {
        while self.get_robot_position().distance(target) > 1e-6 {
            self.step_towards(target);
        }
    }

    /// Moves the robot straight to each goal and reports success, until the mission terminates.
    /// Panics after `timeout_s`.
    #[track_caller]
    pub(crate) fn follow_goals_until_finished(&mut self, timeout_s: f64) {
        let deadline = self.get_time() + timeout_s;
        while self.get_status().state != State::Finished {
            assert!(
                self.get_time() < deadline,
                "the mission did not terminate within {timeout_s} s"
            );
            match self.active_goal {
                Some((_, goal)) if self.get_robot_position().distance(goal) > 0.2 => {
                    self.step_towards(goal)
                }
                Some(_) => self.end_goal(GoalOutcome::Succeeded),
                None => self.step(),
            }
        }
    }

    fn step_towards(&mut self, target: Point) {
        let pose = self.senses.pose.as_mut().unwrap();
        let (robot_position, bearing) = (pose.point(), pose.point().get_bearing(target));
        let step_length_m = robot_position.distance(target).min(SPEED_M_PER_S * STEP_S);
        pose.yaw += pose
            .get_yaw_error(bearing)
            .clamp(-TURN_RATE_RAD_PER_S * STEP_S, TURN_RATE_RAD_PER_S * STEP_S);
        (pose.x, pose.y) = (
            robot_position.x + step_length_m * bearing.cos(),
            robot_position.y + step_length_m * bearing.sin(),
        );
        self.step();
    }

    /// Responds as the navigator to each unprocessed command.
    pub(crate) fn respond_to_commands(&mut self) {
        while let Some((_, command)) = self.commands.get(self.next_command_index) {
            self.next_command_index += 1;
            match (command, self.active_goal) {
                _ if !self.is_navigator_responsive => {}
                (&Command::SendGoal(id, goal), _) => self.accept_goal((id, goal.point())),
                (&Command::CancelGoal(id), Some((active_id, _))) if id == active_id => {
                    self.end_goal(GoalOutcome::Canceled);
                }
                _ => {}
            }
        }
    }
}

impl Harness for ScriptedHarness {
    fn get_explorer(&self) -> &Explorer {
        &self.explorer
    }

    fn get_commands(&self) -> &[(f64, Command)] {
        &self.commands
    }

    fn get_time(&self) -> f64 {
        self.step_count as f64 * STEP_S
    }

    fn step(&mut self) {
        self.respond_to_commands();
        self.step_count += 1;
        self.senses.now += STEP_S;
        if let Some(age_s) = self.pose_age_s {
            self.senses.pose_stamp = self.senses.now - age_s;
        }
        if let Some((id, _)) = self.active_goal {
            self.send_event(Event::GoalFeedback(id));
        }
        match self.step_count % STEPS_PER_SECOND {
            0 => self.send_event(Event::Tick),
            2 if self.is_map_enabled => self.publish_map(),
            _ => {}
        }
        self.respond_to_commands();
    }
}

impl Drop for ScriptedHarness {
    fn drop(&mut self) {
        print_log_if_failing(self);
    }
}
