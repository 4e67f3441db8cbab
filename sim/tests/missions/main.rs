//! Mission-level tests of the explorer, on maps that the tests generate.
//!
//! A [`SimulationHarness`](harness::SimulationHarness) runs a whole mission in the simulator. A
//! [`ScriptedHarness`](harness::ScriptedHarness) lets the test supply the map, the pose and the
//! navigator's responses, for cases that depend on the order or content of single messages.

mod harness;

mod action;
mod battery;
mod checkpoint_format;
mod classic_regressions;
mod efficiency;
mod error_reporting;
mod first_maps;
mod generated_inputs;
mod goal_replacement;
mod limits;
mod low_cost_sensors;
mod map_bounds;
mod map_reading;
mod overrides;
mod premature_termination;
mod progress;
mod reachable_goals;
mod resuming;
mod return_home;
mod runtime_control;
mod saving;
mod soak;
mod stalls;
mod start_cell;
mod start_up;
mod team_soak;
mod teams;
mod termination_reasons;
mod unmapped_obstacles;
