//! Owns the components and runs the control loop.

mod persistence;
mod progress;

use super::battery_monitor::BatteryMonitor;
use super::input_monitor::InputMonitor;
use super::map_saver::MapSaver;
use super::snapshot::Resumption;
use super::state::MissionState;
use super::status_reporter::StatusReporter;
use super::team_report::build_team_report;
use super::trail::Trail;
use crate::api::*;
use crate::context::{UpdateContext, UpdateTrigger};
use crate::coordination::Team;
use crate::exploration::{
    create_strategy, Decision, FrontierTracker, ReturnHome, StrategyComponents,
};
use crate::geometry::Pose;
use crate::map::{MapMonitor, MapStore, Thresholds};
use crate::navigation::NavigationSupervisor;
use crate::params::{MissionConfig, Params};
use crate::robot::RobotState;

/// Decides where the robot goes. Pass it every [`Event`], then [`poll`](Self::poll) all commands.
pub struct Explorer {
    /// Without the overrides of the mission's request.
    params: Params,
    config: MissionConfig,
    robot: RobotState,
    maps: MapStore,
    monitor: MapMonitor,
    inputs: InputMonitor,
    supervisor: NavigationSupervisor,
    team: Team,
    frontiers: FrontierTracker,
    strategy: StrategyComponents,
    return_home: ReturnHome,
    mission: MissionState,
    trail: Trail,
    battery: BatteryMonitor,
    resumption: Resumption,
    saver: MapSaver,
    reporter: StatusReporter,
    commands: CommandQueue,
}

impl Explorer {
    /// Creates an inactive explorer.
    pub fn new(params: Params) -> Result<Self, Error> {
        let mut explorer = Self {
            config: MissionConfig::new(&params, &MissionRequest::default())?,
            robot: RobotState::default(),
            maps: MapStore::default(),
            monitor: MapMonitor::default(),
            inputs: InputMonitor::default(),
            supervisor: NavigationSupervisor::default(),
            team: Team::default(),
            frontiers: FrontierTracker::default(),
            strategy: create_strategy(params.strategy),
            return_home: ReturnHome::default(),
            mission: MissionState::default(),
            trail: Trail::default(),
            battery: BatteryMonitor::default(),
            resumption: Resumption::default(),
            saver: MapSaver::default(),
            reporter: StatusReporter::new(MissionState::default().build_status()),
            commands: CommandQueue::default(),
            params,
        };
        explorer.reset_strategy();
        Ok(explorer)
    }

    /// Creates an inactive explorer that ignores `explore_on_activate`, for a restarted node.
    pub fn new_idle(params: Params) -> Result<Self, Error> {
        let mut explorer = Self::new(params)?;
        explorer.mission.deactivate();
        Ok(explorer)
    }

    /// Processes an event. An error gives the reason for its rejection, and is also logged.
    pub fn handle(&mut self, senses: Senses, event: Event) -> Result<(), Error> {
        let motion = self.robot.update_state(senses, self.params.exploration_period);
        let trigger = UpdateTrigger {
            interval: self.mission.record_motion(motion, self.status().target.is_some()),
            is_tick: matches!(event, Event::Tick),
            is_navigator_ready: senses.navigator_ready,
            can_maneuver: senses.behaviors_ready,
            is_teammate_missing: self.team.is_teammate_missing(self.robot.get_time()),
        };
        self.inputs.update_state(senses, trigger, self.params.exploration_period);
        if motion.is_pose_jump {
            self.clear_map_frame_state();
        }
        let result = self.apply_event(event, trigger);
        let now = self.robot.get_time();
        let resumption_cause = self.advance_resumption(trigger);
        // Repeats only after a phase change.
        while self.mission.is_running() {
            let decision = match (&resumption_cause, self.check_deadline()) {
                (Some(cause), _) => Decision::Wait(cause.clone()),
                (None, Some(cause)) => Decision::Finish(cause),
                (None, None) => self.run_behavior(trigger).unwrap_or_else(Decision::Wait),
            };
            let mut wait_cause = self.supervisor.get_wait_cause();
            match decision {
                Decision::Continue => {}
                Decision::Navigate(task) => {
                    self.supervisor.start_task(task, now, &mut self.commands)
                }
                Decision::Coast => self.supervisor.release_task(),
                Decision::Suggest(goals) => self.commands.push(Command::Suggest(goals)),
                Decision::Wait(cause) => {
                    self.supervisor.cancel_task(now, &mut self.commands);
                    wait_cause = Some(cause);
                }
                Decision::Finish(cause) => {
                    self.advance_phase(cause);
                    continue;
                }
            }
            self.supervisor.cancel_vetoed_goal(now, &mut self.commands);
            self.mission.set_wait_cause(self.inputs.add_advice(wait_cause, &mut self.commands));
            break;
        }
        if !self.mission.is_running() {
            self.supervisor.cancel_task(now, &mut self.commands);
        }
        if trigger.is_tick {
            self.save_checkpoint_if_due();
        }
        if self.saver.poll_completion(now, &mut self.commands) {
            self.mission.end_saving();
        }
        self.publish_status(trigger.is_tick);
        if self.mission.is_active() {
            let status = self.reporter.get_status();
            let (task, is_complete) =
                (self.supervisor.get_task(), self.frontiers.is_map_complete(self.robot.get_time()));
            let build_report =
                || build_team_report(status, task, is_complete, &self.robot, &self.params);
            self.team.publish_state(
                build_report,
                (&self.maps, &self.params),
                now,
                &mut self.commands,
            );
        }
        result
    }

    /// Returns the next command to execute.
    pub fn poll(&mut self) -> Option<Command> {
        self.commands.pop()
    }

    /// The status as of the last event.
    pub fn status(&self) -> &Status {
        self.reporter.get_status()
    }

    /// The current parameters.
    pub fn get_params(&self) -> &Params {
        &self.params
    }

    /// Applies all of `params`, or none if one is invalid or may not change.
    pub fn set_params(&mut self, params: Params) -> Result<(), Error> {
        params.validate()?;
        let has_changed = |name| params.get(name) != self.params.get(name);
        if let Some(spec) = Params::TABLE.iter().find(|spec| spec.fixed && has_changed(spec.name)) {
            let problem = "cannot change once the node is configured".into();
            return Err(Error::Parameter { name: spec.name, problem });
        }
        self.config = MissionConfig::new(&params, self.mission.get_request())?;
        if ["strategy", "suggest_only", "boundary", "home"].into_iter().any(has_changed) {
            self.supervisor.cancel_task(self.robot.get_time(), &mut self.commands);
        }
        let old_thresholds = self.get_thresholds();
        if std::mem::replace(&mut self.params, params).strategy != self.params.strategy {
            self.reset_strategy();
        }
        // The stored map holds classes of cells, not their values.
        if self.get_thresholds() != old_thresholds {
            self.commands.push(Command::Resubscribe(Layer::Map));
        }
        Ok(())
    }

    /// Builds the overview for visualization.
    pub fn build_overview(&self) -> Overview {
        let mut frontiers = self.strategy.behavior.build_views(&self.frontiers, &self.maps);
        frontiers.sort_by_key(|frontier| frontier.condition as u8);
        Overview {
            frontiers,
            resolution: self.maps.get_grid(Layer::Map).map_or(0.0, |m| m.geometry.get_resolution()),
            target: self.status().target,
            route: self.supervisor.get_task().map(|task| task.route.clone()).unwrap_or_default(),
            boundary: self.config.boundary.iter().flat_map(|b| b.get_vertices()).copied().collect(),
            keepout: self.maps.find_keepout_outline(),
            home: self.mission.get_home(&self.params),
            teammates: self.team.get_teammates().to_vec(),
        }
    }

    /// Builds the union of the SLAM map and the maps of the trusted teammates. `None` without a map.
    pub fn build_team_map(&self) -> Option<TeamMap> {
        let (info, cells) = self.maps.get_map()?.unpack_cells();
        Some(TeamMap { info, cells })
    }

    /// Stores the event's input and changes the mission state. It never sends a goal.
    fn apply_event(&mut self, event: Event, trigger: UpdateTrigger) -> Result<(), Error> {
        let now = self.robot.get_time();
        if !trigger.is_navigator_ready {
            self.supervisor.apply_event(&Event::NavigatorGoals(&[]), now, &mut self.commands);
        }
        self.battery.advance_time(trigger.interval, now);
        let result = self.dispatch_event(event);
        if let Err(error) = &result {
            self.commands.log_warning(error.to_string());
        }
        self.maps.update_observations(now, |_, _| {});
        let radius = self.robot.get_effective_radius(&self.params);
        if self.team.update_maps(&mut self.maps, &self.params, radius, now, &mut self.commands) {
            self.monitor.reset_peak_area();
        }
        self.monitor.update_from_map(self.maps.get_statistics(), trigger.interval);
        let can_drive = self.mission.is_running() && !self.params.suggest_only;
        if let Some(action) = self.supervisor.find_override().filter(|_| can_drive) {
            let detail = format!("{action}; call ~/start to resume");
            self.mission.pause_mission(Cause::new(Reason::Overridden, detail));
        }
        let pose = self.robot.get_pose().filter(|_| self.mission.is_running());
        self.trail.record_position(pose.map(Pose::point));
        if self.mission.is_running() {
            self.mission.record_start_pose(self.robot.get_pose());
            if trigger.is_tick {
                self.saver.request_check(&self.config.params, now, &mut self.commands);
            }
        }
        result
    }

    fn dispatch_event(&mut self, event: Event) -> Result<(), Error> {
        let thresholds = self.get_thresholds();
        let now = self.robot.get_time();
        match event {
            Event::Activate => {
                if self.mission.activate(self.params.explore_on_activate) {
                    self.start_resumption(true);
                }
            }
            Event::Deactivate => {
                self.interrupt_mission(Cause::new(Reason::Inactive, "the node was deactivated"));
                self.mission.deactivate();
                self.maps.discard_costmap();
                self.battery.discard_readings();
            }
            Event::Explore { id, request } => {
                if let Err(error) = self.start_mission(request, Some(id)) {
                    let (reason, detail) = (Reason::Refused, error.to_string());
                    let status = Status { reason, detail, ..Status::default() };
                    self.commands.push(Command::EndMission { id, outcome: MissionOutcome::Aborted, status });
                    return Err(error);
                }
            }
            Event::Start | Event::ReturnHome | Event::Save if !self.mission.is_active() => return Err(Error::Inactive),
            Event::Start if self.mission.is_in_progress() => self.resume_mission(),
            Event::Start => self.start_mission(MissionRequest::default(), None)?,
            Event::Pause => self.mission.pause_mission(Cause::new(Reason::Requested, "call ~/start to resume")),
            Event::ReturnHome => {
                self.resumption.check_is_restored()?;
                if !self.mission.is_returning() {
                    self.start_return_home(Cause::new(Reason::Requested, "~/return_home was called"));
                }
                self.mission.record_return_request();
                self.resume_mission();
            }
            Event::Save => self.request_checkpoint()?,
            Event::CheckpointRead(id, files) => self.resumption.record_files(id, files),
            Event::Battery(charge) => self.battery.record_charge(charge, now),
            Event::CancelMission(id) if self.mission.has_caller(id) => {
                self.end_mission(Cause::new(Reason::Canceled, "the caller of ~/explore cancelled it"));
            }
            Event::Grid(layer, grid) => {
                let result = self.maps.store_grid(layer, &grid, &self.params.map_frame, thresholds);
                if let (Layer::Map, Err(error)) = (layer, &result) {
                    self.monitor.set_delivery_error(error.to_string());
                }
                result?;
            }
            Event::Patch(layer, patch) => self.maps.apply_patch(layer, &patch, thresholds)?,
            Event::MapQosMismatch(policy) => self.monitor.set_delivery_error(format!(
                "its publisher's QoS does not match in {policy}; it must be reliable and transient local"
            )),
            Event::KeepoutTransform(transform) => self.maps.set_keepout_transform(transform),
            Event::JoinTeam { robot_name, instance_id } => self.team.join_team(robot_name, instance_id),
            Event::TeamMessage(bytes) => self.team.receive_message(bytes, now, &mut self.commands)?,
            Event::TeamTransform(transform) => self.team.set_transform(transform),
            Event::TfFrames(frames) => self.inputs.set_tf_frames(frames),
            Event::Scan(scan) => self.apply_scan(&scan)?,
            Event::ScanKept { stamp, pose } => {
                self.maps.update_observations(now, |layer, map| layer.predict_map(stamp, pose, map, now));
            }
            Event::Footprint(vertices) => self.robot.set_footprint(vertices),
            Event::Saved(id, outcome) => self.saver.record_response(id, outcome, &mut self.commands),
            Event::SaveChecked { has_server, has_directory } => {
                self.saver.record_check((has_server, has_directory), &self.params, now, &mut self.commands)
            }
            _ => self.supervisor.apply_event(&event, now, &mut self.commands),
        }
        Ok(())
    }

    fn apply_scan(&mut self, scan: &Scan) -> Result<(), Error> {
        scan.validate()?;
        self.robot.update_sensor(scan);
        self.resumption.record_scan(scan, self.maps.get_grid(Layer::Map));
        let (range, now) = (self.robot.get_sensor(&self.params).range, self.robot.get_time());
        let radius = self.robot.get_radius().max(self.params.robot_radius);
        self.maps
            .update_observations(now, |layer, map| layer.add_scan(scan, map, range, radius, now));
        Ok(())
    }

    /// Needs no map, pose or navigator.
    fn check_deadline(&self) -> Option<Cause> {
        let params = &self.config.params;
        self.mission.check_deadline(params, |home| self.measure_distance(home)).or_else(|| {
            let home = self.mission.get_home(params).filter(|_| !self.mission.is_returning())?;
            let get_reserve = || self.mission.estimate_return_reserve(self.measure_distance(home));
            self.battery.check_reserve(params, get_reserve)
        })
    }

    /// The route length from the robot, or the straight distance if no route is known.
    fn measure_distance(&self, to: Pose) -> f64 {
        let by_route = self.frontiers.get_analysis().and_then(|a| a.get_distance_to(to.point()));
        let straight = self.robot.get_pose().map(|pose| pose.point().distance(to.point()));
        by_route.or(straight).unwrap_or(0.0)
    }

    /// Updates the task and lets the behavior of the phase decide. The error is a missing input.
    fn run_behavior(&mut self, trigger: UpdateTrigger) -> Result<Decision, Cause> {
        self.inputs.check_clock()?;
        let context = UpdateContext::new(
            &self.config,
            &self.robot,
            &self.maps,
            &self.monitor,
            self.team.get_teammates(),
            trigger,
        )?;
        self.inputs.check_optional_inputs(
            &context,
            self.robot.has_footprint(),
            &mut self.commands,
        )?;
        if !self.mission.is_returning() {
            self.battery.check_input(context.params)?;
        }
        let navigation = self.supervisor.update_task(&context, &mut self.commands);
        let behavior = match self.mission.get_home(&self.params) {
            Some(home) if self.mission.is_returning() => self.return_home.set_home(home),
            _ => self.strategy.behavior.as_mut(),
        };
        Ok(behavior.select_action(&context, &navigation, &mut self.frontiers, &mut self.commands))
    }

    /// Moves from exploring to returning, if requested, and then to saving.
    fn advance_phase(&mut self, cause: Cause) {
        let must_return = self.config.params.return_home || cause.reason == Reason::LowBattery;
        if must_return && !self.mission.is_returning() {
            return self.start_return_home(cause);
        }
        let poses = self.robot.get_pose().zip(self.mission.get_home(&self.params));
        let is_at_home = poses.is_some_and(|(pose, home)| ReturnHome::is_at_home(pose, home));
        let cause = self.mission.end_return(cause, is_at_home);
        self.end_mission(cause);
    }

    /// Replaces any other mission, unless the request is invalid.
    fn start_mission(&mut self, request: MissionRequest, caller: Option<u64>) -> Result<(), Error> {
        if !self.mission.is_active() {
            return Err(Error::Inactive);
        }
        let config = MissionConfig::new(&self.params, &request)?;
        self.interrupt_mission(Cause::new(Reason::Replaced, "a newer mission replaced it"));
        self.config = config;
        self.mission.start_mission(request, caller);
        self.supervisor.reset_failures(self.robot.get_time(), &mut self.commands);
        self.supervisor.clear_override();
        self.saver.clear_state();
        self.trail = Trail::default();
        self.start_resumption(false);
        self.monitor.reset_peak_area();
        self.frontiers.clear_state();
        self.reset_strategy();
        Ok(())
    }

    fn resume_mission(&mut self) {
        self.mission.resume_mission();
        self.supervisor.clear_override();
    }

    fn start_return_home(&mut self, cause: Cause) {
        if !self.mission.is_in_progress() {
            self.saver.clear_result();
        }
        self.mission.start_return(cause);
        self.return_home = ReturnHome::default();
        self.supervisor.reset_failures(self.robot.get_time(), &mut self.commands);
    }

    fn end_mission(&mut self, cause: Cause) {
        self.mission.start_saving(cause);
        self.stop_and_save();
    }

    fn stop_and_save(&mut self) {
        self.supervisor.cancel_task(self.robot.get_time(), &mut self.commands);
        self.saver.clear_result();
        self.save_checkpoint();
    }

    fn get_thresholds(&self) -> Thresholds {
        (self.strategy.get_thresholds)(self.params.free_threshold as u8)
    }

    fn reset_strategy(&mut self) {
        self.strategy = create_strategy(self.params.strategy);
        self.frontiers.set_skips_shadows(self.strategy.skips_shadows);
    }

    fn clear_map_frame_state(&mut self) {
        self.commands.log_warning("The pose jumped: discarding the goal and all cooldowns".into());
        self.supervisor.clear_map_frame_state(self.robot.get_time(), &mut self.commands);
        self.maps.update_observations(0.0, |layer, _| layer.clear_observations());
        self.frontiers.clear_state();
        self.strategy.behavior.clear_map_frame_state();
        self.trail.record_position(None);
    }

    /// Saves the map of an unfinished mission, and aborts its request without waiting for the save.
    fn interrupt_mission(&mut self, Cause { reason, detail }: Cause) {
        if self.mission.is_active() && self.mission.is_in_progress() {
            self.stop_and_save();
        }
        if let Some(id) = self.mission.abort_request() {
            let status = Status {
                state: State::Idle,
                reason,
                detail,
                target: None,
                time_left: None,
                ..self.status().clone()
            };
            self.commands.push(Command::EndMission {
                id,
                outcome: MissionOutcome::Aborted,
                status,
            });
        }
    }

    /// Publishes the status, and the result of `~/explore` once the mission has finished.
    fn publish_status(&mut self, is_tick: bool) {
        let (base, (saved_map, save_error)) =
            (self.mission.build_status(), self.saver.get_result());
        let time_left = self.estimate_time_left(&base, is_tick);
        let outcome = self.mission.get_outcome(!save_error.is_empty());
        let failures =
            self.supervisor.describe_repeated_failure().filter(|_| self.mission.is_running());
        let mut details = vec![base.detail, failures.unwrap_or_default(), save_error.clone()];
        details.extend(self.team.describe_problem(&self.params));
        details.retain(|detail| !detail.is_empty());
        let status = Status {
            detail: details.join("; "),
            mapped_area: self.maps.get_statistics().free_area,
            frontiers: self.strategy.behavior.count_frontiers(&self.frontiers),
            target: self.supervisor.get_task().map(|task| task.goal),
            teammates: self.team.count_live_teammates(self.robot.get_time()),
            time_left,
            saved_map,
            save_error,
            ..base
        };
        self.reporter.publish_status(status, is_tick, &mut self.commands);
        if let Some((outcome, id)) = outcome.and_then(|o| Some((o, self.mission.take_caller()?))) {
            self.commands.push(Command::EndMission { id, outcome, status: self.status().clone() });
        }
    }
}
