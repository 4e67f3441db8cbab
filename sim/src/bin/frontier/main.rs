//! The `frontier` command: the explorer without ROS.

mod bench;
mod building;
mod checkpoint;
mod convert;
mod options;
mod output;
mod plan;
mod record;
mod render;
mod robot_args;
mod sim;
mod start_poses;
mod world;

use clap::Parser;
use std::io;
use std::process::ExitCode;

/// An error is printed as one line on standard error.
type Result<T = (), E = Box<dyn std::error::Error + Send + Sync>> = std::result::Result<T, E>;

/// Runs frontier_explorer without ROS: in a simulated building, or on a saved map
#[derive(Parser)]
#[command(name = "frontier", version)]
enum Cli {
    Sim(sim::SimArgs),
    Plan(plan::PlanArgs),
    Bench(bench::BenchArgs),
    Building(building::BuildingArgs),
    Checkpoint(checkpoint::CheckpointArgs),
    Convert(convert::ConvertArgs),
}

fn main() -> ExitCode {
    let result = match Cli::parse() {
        Cli::Sim(sim) => sim.run(),
        Cli::Plan(plan) => plan.run(),
        Cli::Bench(bench) => bench.run(),
        Cli::Building(building) => building.run(),
        Cli::Checkpoint(checkpoint) => checkpoint.run(),
        Cli::Convert(convert) => convert.run(),
    };
    let is_broken_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match result {
        Err(error) if !error.downcast_ref().is_some_and(is_broken_pipe) => {
            output::print_stderr(format!(
                "error: {}",
                output::escape_control_characters(&error.to_string())
            ));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
