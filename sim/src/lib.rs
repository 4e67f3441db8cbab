//! A simulator of a robot, SLAM and Nav2 for the explorer, with readers for their files.

mod io;
mod model;
mod report;
mod simulation;
mod team;
mod world;

pub use io::{
    assign_param, convert_explore_lite_file, load_params, read_text, FileError, InFile, MapFile,
    StoredCheckpoint,
};
pub use model::{
    Controller, Fault, Obstacle, Robot, RobotEvent, Scan, Settings, SetupError, Slam, STEP_S,
};
pub use report::Report;
pub use simulation::Simulation;
pub use team::{LinkSettings, Member, Team};
pub use world::{Building, FloorPlan, Layout, Rect};
