//! The record that `sim` and `bench` print for one mission.

use frontier_explorer::{Command, Pose, Strategy};
use frontier_sim::{Controller, Fault, Report, Simulation, Slam, Team};
use serde::{Serialize, Serializer};

#[derive(Serialize)]
pub(crate) struct Record {
    pub(crate) world: String,
    start: [f64; 3],
    #[serde(serialize_with = "serialize_strategy")]
    pub(crate) strategy: Strategy,
    slam: Slam,
    controller: Controller,
    range: f64,
    min_range: f64,
    drift: f64,
    faults: Vec<Fault>,
    seed: u64,
    pub(crate) robots: usize,
    /// The start pose of each robot after the first.
    teammate_starts: Vec<[f64; 3]>,
    pub(crate) bytes_per_second: f64,
    pub(crate) saved_map: String,
    pub(crate) save_error: String,
    /// The explorer's `time_left` at half of `total_seconds`.
    half_time_estimate: Option<f64>,
    #[serde(flatten)]
    pub(crate) report: Report,
}

impl Record {
    pub(crate) fn new(world: &str, start: Pose, team: &Team) -> Self {
        let simulation = &team.get_simulations()[0];
        let teammate_starts = team.get_simulations()[1..].iter().map(|s| s.get_trajectory()[0]);
        let (explorer, settings) =
            (simulation.get_explorer(), simulation.get_robot().get_settings());
        Self {
            world: world.into(),
            start: [start.x, start.y, start.yaw],
            strategy: explorer.get_params().strategy,
            slam: settings.slam,
            controller: settings.get_controller(),
            range: settings.range,
            min_range: settings.min_range,
            drift: settings.drift,
            faults: settings.faults.clone(),
            seed: settings.seed,
            robots: team.get_simulations().len(),
            teammate_starts: teammate_starts.map(|pose| [pose.x, pose.y, pose.yaw]).collect(),
            bytes_per_second: team.get_traffic().round(),
            saved_map: explorer.status().saved_map.clone(),
            save_error: explorer.status().save_error.clone(),
            report: team.build_report(),
            half_time_estimate: find_half_time_estimate(&team.get_simulations()[0]),
        }
    }

    pub(crate) fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a record contains only strings and numbers")
    }

    /// Returns the termination reason, or the current state if the mission has not finished.
    pub(crate) fn format_termination(&self) -> String {
        match (self.report.state, self.report.reason) {
            ("finished", reason) => reason.into(),
            (state, "") => format!("still {state}"),
            (state, reason) => format!("still {state} ({reason})"),
        }
    }
}

fn find_half_time_estimate(simulation: &Simulation) -> Option<f64> {
    let half_time = simulation.get_robot().get_time() / 2.0;
    let estimate =
        simulation.get_commands().iter().rev().find_map(|(time, command)| match command {
            Command::Status(status) if *time <= half_time => Some(status.time_left),
            _ => None,
        });
    estimate.flatten().map(|seconds| (seconds * 10.0).round() / 10.0)
}

fn serialize_strategy<S: Serializer>(
    strategy: &Strategy,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(strategy.as_str())
}
