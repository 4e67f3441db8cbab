//! Nav2's default behavior tree: replanning at 1 Hz, path following and recoveries.

use super::base::Base;
use super::controller::ControllerServer;
use super::environment::PlanningGrid;
use super::path::Path;
use super::planner::Planner;
use super::recovery::Recovery;
use super::world_grid::WorldGrid;
use super::{STEP_S, TIME_EPSILON_S};
use crate::Settings;
use frontier_explorer::{GoalOutcome, Point, Pose};

const REPLAN_PERIOD_S: f64 = 1.0;
/// The tree's `number_of_retries`.
const MAX_RECOVERY_COUNT: usize = 6;
/// The time that the ideal controller waits at the start, in place of acceleration and braking.
const IDEAL_START_DELAY_S: f64 = 1.4;
/// The time that the ideal controller waits without a path, in place of recovery behaviors.
const IDEAL_NO_PATH_TIMEOUT_S: f64 = 12.0;

pub(super) const CONTROLLER_TIMEOUT: GoalOutcome = GoalOutcome::Aborted(104);
pub(super) const NO_PROGRESS: GoalOutcome = GoalOutcome::Aborted(105);
const START_OUTSIDE_MAP: GoalOutcome = GoalOutcome::Aborted(203);
const GOAL_OUTSIDE_MAP: GoalOutcome = GoalOutcome::Aborted(204);
const NO_PATH: GoalOutcome = GoalOutcome::Aborted(208);

pub(super) struct Navigator {
    pub(super) base: Base,
    pub(super) controller: ControllerServer,
    /// The number of goals that were outside the costmap or had no path.
    pub(super) failed_goal_count: usize,
    /// Without error codes, the tree cannot tell that a recovery does not help.
    pub(super) always_recovers: bool,
    planner: Planner,
    run: TreeRun,
}

/// The state of one behavior tree run, which continues across preemptions.
#[derive(Default)]
struct TreeRun {
    elapsed: f64,
    next_plan_time: f64,
    path: Option<Path>,
    planning_failure: Option<PlanningFailure>,
    /// Whether path following has used the one retry that precedes a recovery behavior.
    has_retried_controller: bool,
    recovery: Option<Recovery>,
    recovery_count: usize,
}

#[derive(Clone, Copy)]
struct PlanningFailure {
    goal: Pose,
    start_time: f64,
    revision: u64,
}

impl Navigator {
    pub(super) fn new(world: &WorldGrid, pose: Pose, settings: &Settings) -> Self {
        Self {
            base: Base::new(pose, settings.radius),
            controller: ControllerServer::new(settings.get_controller(), settings.seed),
            failed_goal_count: 0,
            always_recovers: false,
            planner: Planner::new(world),
            run: TreeRun::default(),
        }
    }

    pub(super) fn stop(&mut self) {
        self.controller.reset(&mut self.base);
        self.run = TreeRun::default();
    }

    /// Returns the remaining path length in metres, if there is a path.
    pub(super) fn get_remaining_length(&self) -> Option<f64> {
        self.run.path.as_ref().map(Path::get_remaining_length)
    }

    /// Returns the path points that the robot has not passed.
    pub(super) fn get_remaining_path(&self) -> &[Point] {
        self.run.path.as_ref().map_or(&[], Path::get_remaining_points)
    }

    /// Advances one step. A preempting goal takes effect at the next replan, and does not interrupt
    /// a recovery behavior.
    pub(super) fn step(&mut self, grid: PlanningGrid, goal: Pose) -> Option<GoalOutcome> {
        self.run.elapsed += STEP_S;
        if let Some(recovery) = &mut self.run.recovery {
            if recovery.step(grid, &mut self.base).is_some() {
                self.base.stop();
                (self.run.recovery, self.run.next_plan_time) = (None, 0.0);
            }
            return None;
        }
        if self.run.elapsed >= self.run.next_plan_time {
            self.run.next_plan_time = self.run.elapsed + REPLAN_PERIOD_S - TIME_EPSILON_S;
            if let Err(outcome) = self.replan(grid, goal) {
                return self.handle_outcome(outcome);
            }
        }
        if self.controller.is_ideal() && self.run.elapsed <= IDEAL_START_DELAY_S + TIME_EPSILON_S {
            return None;
        }
        let outcome = self.controller.step(grid, self.run.path.as_mut()?, &mut self.base)?;
        self.handle_outcome(outcome)
    }

    fn replan(&mut self, grid: PlanningGrid, goal: Pose) -> Result<(), GoalOutcome> {
        let PlanningGrid { world, costmap, bounds, revision } = grid;
        let (now, position) = (self.run.elapsed, self.base.pose.point());
        if let Some(path) = &mut self.run.path {
            if path.is_valid_for(grid, position, goal, now) {
                path.is_end_reached = false;
                return Ok(());
            }
        }
        let start_cell = grid.find_costmap_cell(position).ok_or(START_OUTSIDE_MAP)?;
        let Some(goal_cell) = grid.find_costmap_cell(goal.point()) else {
            self.failed_goal_count += 1;
            return Err(GOAL_OUTSIDE_MAP);
        };
        let failure = self.run.planning_failure.take().filter(|failure| failure.goal == goal);
        let cells = match failure {
            Some(failure) if failure.revision == revision => None,
            _ => self.planner.plan_path(world, costmap, bounds, [start_cell, goal_cell]),
        };
        self.run.path = cells.map(|cells| Path::new(grid, position, cells, goal, now));
        if self.run.path.is_some() {
            return Ok(());
        }
        self.failed_goal_count += usize::from(failure.is_none());
        let start_time = failure.map_or(now, |failure| failure.start_time);
        self.run.planning_failure = Some(PlanningFailure { goal, start_time, revision });
        Err(NO_PATH)
    }

    /// Starts a retry or a recovery behavior if one applies, and otherwise returns `outcome`.
    fn handle_outcome(&mut self, outcome: GoalOutcome) -> Option<GoalOutcome> {
        let run = &mut self.run;
        if self.controller.is_ideal() {
            let is_waiting = run.planning_failure.is_some_and(|failure| {
                run.elapsed - failure.start_time < IDEAL_NO_PATH_TIMEOUT_S - TIME_EPSILON_S
            });
            return (outcome != NO_PATH || !is_waiting).then_some(outcome);
        }
        let is_controller_failure = [NO_PROGRESS, CONTROLLER_TIMEOUT].contains(&outcome);
        let is_outside_map = [START_OUTSIDE_MAP, GOAL_OUTSIDE_MAP].contains(&outcome);
        if !(is_controller_failure || outcome == NO_PATH || is_outside_map && self.always_recovers)
        {
            return Some(outcome);
        }
        self.controller.reset(&mut self.base);
        run.has_retried_controller = is_controller_failure && !run.has_retried_controller;
        if run.has_retried_controller {
            return None;
        } else if run.recovery_count == MAX_RECOVERY_COUNT {
            return Some(outcome);
        }
        run.recovery = Some(Recovery::new(run.recovery_count));
        run.recovery_count += 1;
        None
    }
}
