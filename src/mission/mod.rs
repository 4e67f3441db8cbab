//! The mission: its phases, its status and the control loop.

mod battery_monitor;
mod explorer;
mod input_monitor;
mod map_saver;
mod report;
mod snapshot;
mod state;
mod status_reporter;
mod team_report;
mod trail;

pub use explorer::Explorer;
pub use snapshot::Checkpoint;
