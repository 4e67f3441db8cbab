//! A harness that runs whole missions in the simulator.

use super::*;
use frontier_explorer::Error;
use frontier_sim::{Building, Report, Simulation};
use std::ops::{Deref, DerefMut};

pub(crate) struct SimulationHarness(Simulation);

impl SimulationHarness {
    pub(crate) fn new(building: &Building) -> Self {
        Self::with_settings(building, Settings::default(), Params::default())
    }

    pub(crate) fn with_params(building: &Building, params: Params) -> Self {
        Self::with_settings(building, Settings::default(), params)
    }

    /// Without scans, sets `sensor_range` and `sensor_fov` from `settings`, as a user would.
    pub(crate) fn with_settings(building: &Building, settings: Settings, params: Params) -> Self {
        Self::with_robot_setup(building, settings, params, |_| {})
    }

    /// Like [`with_settings`](Self::with_settings), but calls `set_up_robot` before the explorer
    /// receives its first input.
    pub(crate) fn with_robot_setup(
        building: &Building,
        settings: Settings,
        params: Params,
        set_up_robot: impl FnOnce(&mut Robot),
    ) -> Self {
        let params = match params.scan_topic.is_empty() {
            true => Params { sensor_range: settings.range, sensor_fov: settings.fov, ..params },
            false => params,
        };
        let mut robot = Robot::new(&building.plan, building.start, settings).unwrap();
        set_up_robot(&mut robot);
        Self(Simulation::new(robot, params).unwrap())
    }

    /// Applies `modify` to the parameters of the running explorer.
    pub(crate) fn update_params(&mut self, modify: impl FnOnce(&mut Params)) -> Result<(), Error> {
        let mut params = self.get_explorer().get_params().clone();
        modify(&mut params);
        self.set_params(params)
    }

    pub(crate) fn get_robot_position(&self) -> Point {
        self.get_robot().get_pose().point()
    }

    /// Runs until the mission terminates, calling `on_step` after each step.
    #[track_caller]
    pub(crate) fn run_to_completion_with(&mut self, mut on_step: impl FnMut(&mut Self)) -> Report {
        while !self.has_ended() {
            self.step();
            on_step(self);
        }
        let report = self.build_report();
        assert_eq!(self.get_status().state, State::Finished, "the mission did not terminate");
        report
    }

    #[track_caller]
    pub(crate) fn run_to_completion(&mut self) -> Report {
        self.run_to_completion_with(|_| {})
    }

    /// Runs until the mission terminates, and asserts that the reason is `complete` and that the
    /// ground truth agrees.
    #[track_caller]
    pub(crate) fn assert_completes(&mut self) {
        let Report { finished, reason, coverage, largest_unseen_m2, .. } = self.run_to_completion();
        assert!(
            finished,
            "reason {reason}, coverage {coverage}%, largest unmapped region {largest_unseen_m2} m²"
        );
        assert_eq!(reason, "complete");
    }

    /// Returns the mapped percentage of the free cells whose position satisfies `is_included`.
    pub(crate) fn get_coverage(&self, is_included: impl Fn(Point) -> bool) -> f64 {
        let cells = Vec::from_iter(
            self.get_robot().iter_floor_cells().filter(|&(position, _)| is_included(position)),
        );
        100.0 * cells.iter().filter(|(_, is_mapped)| *is_mapped).count() as f64 / cells.len() as f64
    }

    #[track_caller]
    pub(crate) fn assert_mapped(&self, is_included: impl Fn(Point) -> bool) {
        let coverage = self.get_coverage(is_included);
        assert!(coverage >= 99.0, "coverage is {coverage:.1}%, expected at least 99%");
    }

    /// Asserts that the robot stops within 1 s, then neither moves nor receives a goal for
    /// `duration_s`.
    #[track_caller]
    pub(crate) fn assert_stationary(&mut self, duration_s: f64) {
        let goals = self.get_goals();
        self.advance_time(1.0);
        let pose = self.get_robot().get_pose();
        self.advance_time(duration_s);
        assert_eq!((self.get_robot().get_pose(), self.get_robot().get_active_goal()), (pose, None));
        assert_eq!(self.get_goals(), goals);
    }
}

impl Harness for SimulationHarness {
    fn get_explorer(&self) -> &Explorer {
        self.0.get_explorer()
    }

    fn get_commands(&self) -> &[(f64, Command)] {
        self.0.get_commands()
    }

    fn get_time(&self) -> f64 {
        self.get_robot().get_time()
    }

    fn step(&mut self) {
        self.0.step();
    }
}

impl Deref for SimulationHarness {
    type Target = Simulation;

    fn deref(&self) -> &Simulation {
        &self.0
    }
}

impl DerefMut for SimulationHarness {
    fn deref_mut(&mut self) -> &mut Simulation {
        &mut self.0
    }
}

impl Drop for SimulationHarness {
    fn drop(&mut self) {
        print_log_if_failing(self);
    }
}
