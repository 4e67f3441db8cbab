//! Nav2's controller server: follows a path, and checks for arrival and progress.

mod ideal;
mod mppi;
mod mppi_critics;
mod pure_pursuit;

use super::base::{Base, Twist};
use super::environment::PlanningGrid;
use super::navigator::{CONTROLLER_TIMEOUT, NO_PROGRESS};
use super::path::Path;
use super::{STEP_S, TIME_EPSILON_S};
use crate::Controller;
use frontier_explorer::{GoalOutcome, Point};
use ideal::IdealFollower;
use mppi::Mppi;

/// The stock goal checker's tolerances.
const XY_TOLERANCE_M: f64 = 0.25;
const YAW_TOLERANCE_RAD: f64 = 0.25;
/// The stock progress checker requires this displacement within this time.
const MIN_PROGRESS_M: f64 = 0.5;
const PROGRESS_TIMEOUT_S: f64 = 10.0;
/// The stock `failure_tolerance`: the time for which a controller may have no valid command.
const INVALID_COMMAND_TIMEOUT_S: f64 = 0.3;

enum Plugin {
    Ideal(IdealFollower),
    Mppi(Box<Mppi>),
    PurePursuit,
}

pub(super) struct ControllerServer {
    plugin: Plugin,
    /// Whether the ideal controller reverses along a path that starts behind the robot.
    pub(super) can_reverse: bool,
    /// The position of the last progress, and the time since.
    progress: Option<(Point, f64)>,
    invalid_command_duration: f64,
}

impl ControllerServer {
    pub(super) fn new(controller: Controller, seed: u64) -> Self {
        let plugin = match controller {
            Controller::Ideal => Plugin::Ideal(IdealFollower::default()),
            Controller::Mppi => Plugin::Mppi(Box::new(Mppi::new(seed))),
            Controller::Rpp => Plugin::PurePursuit,
        };
        Self { plugin, can_reverse: false, progress: None, invalid_command_duration: 0.0 }
    }

    pub(super) fn is_ideal(&self) -> bool {
        matches!(self.plugin, Plugin::Ideal(_))
    }

    /// Ends the FollowPath action: stops the robot and discards the controller's state.
    pub(super) fn reset(&mut self, base: &mut Base) {
        base.stop();
        (self.progress, self.invalid_command_duration) = (None, 0.0);
        match &mut self.plugin {
            Plugin::Ideal(follower) => *follower = IdealFollower::default(),
            Plugin::Mppi(mppi) => mppi.reset(),
            Plugin::PurePursuit => {}
        }
    }

    /// Follows `path` for one step. Returns the outcome if the FollowPath action has ended.
    pub(super) fn step(
        &mut self,
        grid: PlanningGrid,
        path: &mut Path,
        base: &mut Base,
    ) -> Option<GoalOutcome> {
        let command = match &mut self.plugin {
            Plugin::Ideal(follower) => {
                return follower.step(grid.world, path, base, self.can_reverse)
            }
            Plugin::Mppi(mppi) => mppi.compute_command(grid, path, base),
            Plugin::PurePursuit => pure_pursuit::compute_command(grid, path, base),
        };
        base.drive(grid.world, command.unwrap_or_default());
        path.update_progress(base.pose.point());
        // The goal checker is stateful: the position stays accepted until the next path.
        path.is_end_reached |= base.pose.point().distance(path.get_end()) <= XY_TOLERANCE_M;
        if path.is_end_reached && base.pose.get_yaw_error(path.goal.yaw).abs() <= YAW_TOLERANCE_RAD
        {
            return Some(GoalOutcome::Succeeded);
        }
        self.check_command(command).or_else(|| self.check_progress(base.pose.point()))
    }

    fn check_command(&mut self, command: Option<Twist>) -> Option<GoalOutcome> {
        self.invalid_command_duration =
            command.map_or(self.invalid_command_duration + STEP_S, |_| 0.0);
        (self.invalid_command_duration > INVALID_COMMAND_TIMEOUT_S).then_some(CONTROLLER_TIMEOUT)
    }

    fn check_progress(&mut self, position: Point) -> Option<GoalOutcome> {
        self.progress =
            self.progress.filter(|(start, _)| start.distance(position) <= MIN_PROGRESS_M);
        let (_, duration) = self.progress.get_or_insert((position, 0.0));
        *duration += STEP_S;
        (*duration > PROGRESS_TIMEOUT_S - TIME_EPSILON_S).then_some(NO_PROGRESS)
    }
}
