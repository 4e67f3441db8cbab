//! Models of the lidar, SLAM and Nav2, with fault injection.

mod action_server;
mod base;
mod controller;
mod costmap;
mod environment;
mod faults;
mod lidar;
mod localizer;
mod map_publisher;
mod navigator;
mod obstacle_faults;
mod odometry;
mod other_robots;
mod path;
mod planner;
mod recovery;
mod robot;
mod settings;
mod slam;
#[cfg(test)]
mod tests;
mod world_grid;

pub use action_server::RobotEvent;
pub use faults::Fault;
pub use lidar::Scan;
pub use robot::Robot;
pub use settings::{Controller, Settings, SetupError, Slam};
pub use world_grid::Obstacle;

/// The duration of one simulation step, in seconds.
pub const STEP_S: f64 = 0.2;
/// The tolerance for comparing an accumulated time with a deadline.
pub(crate) const TIME_EPSILON_S: f64 = 1e-6;
