//! Connects the explorer to the simulated robot.

use crate::model::TIME_EPSILON_S;
use crate::report::MetricsRecorder;
use crate::{MapFile, Report, Robot, RobotEvent, StoredCheckpoint};
use frontier_explorer::{
    Command, Error, Event, Explorer, GoalId, GoalUuid, Layer, Params, Point, Pose, SaveOutcome,
    Saver, Scan, Severity, State, TeamMap,
};
use std::path::Path;

/// A run ends after this time without an increase in coverage.
const NO_GROWTH_TIMEOUT_S: f64 = 1200.0;
/// The id of a goal from another client. The explorer's ids start at 1.
const OPERATOR_GOAL_ID: GoalId = 0;

/// An [`Explorer`] and a [`Robot`], connected as in the ROS component.
pub struct Simulation {
    explorer: Explorer,
    robot: Robot,
    metrics: MetricsRecorder,
    trajectory: Vec<Pose>,
    commands: Vec<(f64, Command)>,
    next_tick_time: f64,
    /// The active goal that was last reported to the explorer.
    reported_goal: Option<GoalId>,
    team_messages: Vec<Vec<u8>>,
    is_killed: bool,
}

impl Simulation {
    /// Activates an explorer and sends it the robot's footprint, keep-out mask and first map.
    pub fn new(robot: Robot, params: Params) -> Result<Self, Error> {
        let mut simulation = Self {
            next_tick_time: robot.get_time() + params.exploration_period,
            explorer: Explorer::new(params)?,
            metrics: MetricsRecorder::default(),
            trajectory: vec![robot.get_pose()],
            commands: Vec::new(),
            reported_goal: None,
            team_messages: Vec::new(),
            is_killed: false,
            robot,
        };
        let Self { explorer, robot, .. } = &mut simulation;
        explorer.handle(robot.get_senses(), Event::Activate)?;
        // The footprint is a regular polygon, so its rotation does not affect the radius.
        let Pose { x, y, .. } = robot.get_pose();
        let to_base_frame = |vertex: Point| Point::new(vertex.x - x, vertex.y - y);
        let footprint = Vec::from_iter(robot.get_footprint().into_iter().map(to_base_frame));
        explorer.handle(robot.get_senses(), Event::Footprint(&footprint))?;
        if let Some(mask) = &robot.get_settings().keepout {
            explorer.handle(robot.get_senses(), Event::Grid(Layer::Keepout, mask.as_grid()))?;
        }
        simulation.exchange_messages();
        simulation.metrics.record_step(&simulation.robot);
        Ok(simulation)
    }

    /// Advances the simulation by [`STEP_S`](crate::STEP_S) seconds.
    pub fn step(&mut self) {
        self.robot.step();
        if self.is_killed {
            return self.metrics.record_step(&self.robot);
        }
        self.exchange_messages();
        if self.robot.get_time() >= self.next_tick_time - TIME_EPSILON_S {
            let period = self.explorer.get_params().exploration_period;
            self.next_tick_time = self.robot.get_time().max(self.next_tick_time + period);
            self.dispatch_event(Event::Tick);
            self.exchange_messages();
        }
        self.metrics.record_step(&self.robot);
        if self.trajectory.last().map(|pose| pose.point()) != Some(self.robot.get_pose().point()) {
            self.trajectory.push(self.robot.get_pose());
        }
    }

    /// Whether the mission has finished and the navigator is idle, or coverage has stopped
    /// increasing.
    pub fn has_ended(&self) -> bool {
        let is_finished = self.explorer.status().state == State::Finished && !self.robot.is_busy();
        is_finished
            || self.is_killed
            || self.robot.get_time() - self.metrics.last_growth_time > NO_GROWTH_TIMEOUT_S
    }

    /// Steps until [`has_ended`](Self::has_ended) is true, and returns the report.
    pub fn run(&mut self) -> Report {
        while !self.has_ended() {
            self.step();
        }
        self.build_report()
    }

    /// Computes the metrics so far. The cost is linear in the size of the floor plan.
    pub fn build_report(&self) -> Report {
        let home = self.explorer.build_overview().home.unwrap_or(self.trajectory[0]);
        self.metrics.build_report(&self.robot, self.explorer.status(), home)
    }

    /// Sends the explorer an external event, such as a service call.
    pub fn send_event(&mut self, event: Event) -> Result<(), Error> {
        if self.is_killed {
            return Err(Error::Inactive);
        }
        let result = self.explorer.handle(self.robot.get_senses(), event);
        self.exchange_messages();
        result
    }

    /// Changes the explorer's parameters at run time.
    pub fn set_params(&mut self, params: Params) -> Result<(), Error> {
        self.explorer.set_params(params)
    }

    /// Sends the navigator a goal from another action client.
    pub fn send_operator_goal(&mut self, goal: Pose) {
        self.robot.send_goal(OPERATOR_GOAL_ID, goal);
        self.exchange_messages();
    }

    /// Cuts the power: the robot stops where it is, and its explorer handles no further event.
    pub fn kill_robot(&mut self) {
        self.is_killed = true;
        self.robot.get_active_goal().into_iter().for_each(|(id, _)| self.robot.cancel_goal(id));
    }

    /// Whether [`kill_robot`](Self::kill_robot) was called.
    pub fn is_killed(&self) -> bool {
        self.is_killed
    }

    pub(crate) fn take_team_messages(&mut self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.team_messages)
    }

    /// Returns the explorer.
    pub fn get_explorer(&self) -> &Explorer {
        &self.explorer
    }

    /// Returns the robot.
    pub fn get_robot(&self) -> &Robot {
        &self.robot
    }

    /// Drops the explorer without a transition, as a crash does, and returns the robot.
    pub fn into_robot(self) -> Robot {
        self.robot
    }

    /// Returns the robot for fault injection.
    pub fn get_robot_mut(&mut self) -> &mut Robot {
        &mut self.robot
    }

    /// Returns the robot's ground-truth trajectory.
    pub fn get_trajectory(&self) -> &[Pose] {
        &self.trajectory
    }

    /// Returns every command of the explorer, including log lines but no team messages, with its time in seconds.
    pub fn get_commands(&self) -> &[(f64, Command)] {
        &self.commands
    }

    /// Forwards commands and events until both queues are empty.
    fn exchange_messages(&mut self) {
        loop {
            let active_goal = self.robot.get_active_goal().map(|(id, _)| id);
            if let Some(command) = self.explorer.poll() {
                self.execute_command(&command);
                match command {
                    Command::SendTeamMessage(bytes) => self.team_messages.push(bytes),
                    _ => self.commands.push((self.robot.get_time(), command)),
                }
            } else if let Some(event) = self.robot.poll() {
                self.forward_event(event);
            } else if active_goal != self.reported_goal {
                self.reported_goal = active_goal;
                self.dispatch_event(Event::NavigatorGoals(active_goal.map(to_uuid).as_slice()));
            } else {
                return;
            }
        }
    }

    fn execute_command(&mut self, command: &Command) {
        match *command {
            Command::SendGoal(id, goal) => self.robot.send_goal(id, goal),
            Command::SendManeuver(id, maneuver) => self.robot.send_maneuver(id, maneuver),
            Command::CancelGoal(id) => self.robot.cancel_goal(id),
            Command::Save { id, saver: Saver::Map, ref path } => {
                let result = MapFile::save(self.robot.get_map(), Path::new(path));
                let outcome = result.map_or(SaveOutcome::Failed, |()| SaveOutcome::Saved);
                self.dispatch_event(Event::Saved(id, outcome));
            }
            Command::Save { id, saver: Saver::TeamMap, ref path } => {
                let save = |map: TeamMap| {
                    MapFile::save(map.as_grid(), Path::new(&format!("{path}.team"))).ok()
                };
                let result = self.explorer.build_team_map().and_then(save);
                self.dispatch_event(Event::Saved(
                    id,
                    result.map_or(SaveOutcome::Failed, |()| SaveOutcome::Saved),
                ));
            }
            Command::Save { id, .. } => {
                self.dispatch_event(Event::Saved(id, SaveOutcome::NoServer))
            }
            Command::SaveMission { ref path, ref checkpoint, ref report, .. } => {
                if let Err(error) = StoredCheckpoint::save(path, checkpoint, report) {
                    let warning = Command::Log(Severity::Warning, error.to_string());
                    self.commands.push((self.robot.get_time(), warning));
                }
            }
            Command::ReadCheckpoint { id, ref path } => {
                let stored = StoredCheckpoint::load(path).map_err(|error| error.to_string());
                let files = stored.as_ref().map(StoredCheckpoint::as_files).map_err(String::as_str);
                self.dispatch_event(Event::CheckpointRead(id, files));
            }
            _ => {}
        }
    }

    fn forward_event(&mut self, event: RobotEvent) {
        match event {
            RobotEvent::GoalAccepted(OPERATOR_GOAL_ID)
            | RobotEvent::GoalFeedback(OPERATOR_GOAL_ID, _)
            | RobotEvent::GoalEnded(OPERATOR_GOAL_ID, _) => {}
            RobotEvent::GoalAccepted(id) => {
                self.dispatch_event(Event::GoalAccepted(id, to_uuid(id)))
            }
            RobotEvent::GoalFeedback(id, _) => self.dispatch_event(Event::GoalFeedback(id)),
            RobotEvent::GoalEnded(id, outcome) => {
                self.dispatch_event(Event::GoalEnded(id, outcome))
            }
            RobotEvent::Scan if !self.explorer.get_params().scan_topic.is_empty() => {
                let crate::Scan { stamp, angle_min, angle_increment, ranges, .. } =
                    self.robot.get_scan();
                let crate::Scan { sensor_pose, range_min, range_max, .. } = self.robot.get_scan();
                let scan = Scan {
                    stamp,
                    angle_min,
                    angle_increment,
                    range_min,
                    range_max,
                    ranges,
                    robot_pose: sensor_pose,
                    ..Scan::default()
                };
                self.explorer.handle(self.robot.get_senses(), Event::Scan(scan)).ok();
            }
            RobotEvent::ScanKept(stamp)
                if !self.explorer.get_params().slam_pose_topic.is_empty() =>
            {
                self.dispatch_event(Event::ScanKept {
                    stamp,
                    pose: self.robot.get_scan().sensor_pose,
                })
            }
            RobotEvent::Scan | RobotEvent::ScanKept(_) => {}
            RobotEvent::CostmapPublished => {
                if let Some(costmap) = self.robot.get_costmap() {
                    let event = Event::Grid(Layer::Costmap, costmap);
                    self.explorer.handle(self.robot.get_senses(), event).ok();
                }
            }
            RobotEvent::MapPublished => {
                let event = Event::Grid(Layer::Map, self.robot.get_map());
                self.explorer.handle(self.robot.get_senses(), event).ok();
            }
        }
    }

    /// Ignores the result: a robot event has no caller to report to, and the explorer logs the
    /// error.
    fn dispatch_event(&mut self, event: Event) {
        self.explorer.handle(self.robot.get_senses(), event).ok();
    }
}

fn to_uuid(id: GoalId) -> GoalUuid {
    (u128::from(id) + 1).to_le_bytes()
}
