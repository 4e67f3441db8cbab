//! Plans navigation tasks and runs them on Nav2.

mod costmap_bounds;
mod goal_planner;
mod goal_tracker;
mod heading_corrector;
mod maneuver_planner;
mod observation_planner;
mod progress_monitor;
mod supervisor;
mod task;
#[cfg(test)]
mod tests;
mod waypoint_selector;

pub(crate) use goal_planner::GoalPlanner;
pub(crate) use maneuver_planner::{
    plan_crossing, plan_directed_maneuver, plan_escape, plan_maneuver,
};
pub(crate) use supervisor::{NavigationSupervisor, NavigationUpdate};
pub(crate) use task::{Failure, GoalPolicy, NavigationTask, TaskPurpose};
