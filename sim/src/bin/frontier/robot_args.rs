//! The options that describe the simulated robot.

use crate::options::{parse_number, CommonArgs};
use crate::Result;
use frontier_explorer::{Params, Value, MAX_TEAMMATES};
use frontier_sim::{
    Controller, Fault, FloorPlan, LinkSettings, Member, Settings, SetupError, Slam, Team,
};
use std::ops::Range;

const MAX_LINK_DELAY_S: f64 = 60.0;

#[derive(clap::Args)]
#[command(next_help_heading = "The robot")]
pub(crate) struct RobotArgs {
    /// The lidar's range, and the default of sensor_range [default: sensor_range]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    range: Option<f64>,
    /// The lidar's minimum range; a nearer surface gives no return
    #[arg(long, value_name = "M", default_value_t, allow_negative_numbers = true)]
    min_range: f64,
    /// The SLAM model
    #[arg(long, value_enum, default_value_t)]
    slam: Slam,
    /// Nav2's controller [default: mppi with --slam toolbox, otherwise ideal]
    #[arg(long, value_enum)]
    controller: Option<Controller>,
    /// The relative odometry error between SLAM's corrections; 0.02 is a low-cost base
    #[arg(long, value_name = "RATIO", default_value_t, allow_negative_numbers = true)]
    drift: f64,
    /// Publish no global costmap
    #[arg(long)]
    no_costmap: bool,
    /// The faults to inject, separated by commas
    #[arg(long, value_enum, value_delimiter = ',')]
    fault: Vec<Fault>,
    /// Abort every Nth goal after one second
    #[arg(long, value_name = "N")]
    abort_every: Option<usize>,
    /// The seed for the faults, the sensor noise and MPPI's sampling
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    /// The number of robots, which start together and share the building
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "The team")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=1 + MAX_TEAMMATES as i64))]
    robots: u8,
    /// The mean delay of a message between robots
    #[arg(long, value_name = "SECONDS", default_value_t = LinkSettings::default().delay, help_heading = "The team")]
    #[arg(value_parser = |text: &str| parse_up_to(text, MAX_LINK_DELAY_S), allow_negative_numbers = true)]
    link_delay: f64,
    /// The fraction of messages that are lost
    #[arg(long, value_name = "RATIO", default_value_t, help_heading = "The team")]
    #[arg(value_parser = |text: &str| parse_up_to(text, 1.0), allow_negative_numbers = true)]
    link_loss: f64,
    /// Split the team into two halves between these seconds; separate several with commas
    #[arg(long, value_name = "START:END", value_parser = parse_split, value_delimiter = ',', help_heading = "The team")]
    link_split: Vec<Range<f64>>,
}

fn parse_up_to(text: &str, max: f64) -> Result<f64, String> {
    parse_number(text)
        .filter(|value| (0.0..=max).contains(value))
        .ok_or(format!("expected a number from 0 to {max}"))
}

fn parse_split(text: &str) -> Result<Range<f64>, &'static str> {
    let range = text
        .split_once(':')
        .and_then(|(start, end)| Some(parse_number(start)?..parse_number(end)?));
    range
        .filter(|range| !range.is_empty())
        .ok_or("expected START:END in seconds, with START before END")
}

impl RobotArgs {
    /// Starts `--robots` copies of `member`.
    pub(crate) fn create_team(&self, plan: &FloorPlan, member: Member) -> Result<Team, SetupError> {
        let link = LinkSettings {
            delay: self.link_delay,
            loss: self.link_loss,
            splits: self.link_split.clone(),
        };
        Team::new(plan, member.replicate(self.robots.into(), plan)?, link)
    }

    pub(crate) fn has_team(&self) -> bool {
        self.robots > 1
    }

    /// Returns the explorer's parameters, and robot settings with the matching radius and sensor.
    pub(crate) fn build_configuration(&self, common: &CommonArgs) -> Result<(Params, Settings)> {
        let mut params = Params::default();
        if let Some(range) = self.range {
            params
                .set("sensor_range", &Value::Double(range))
                .map_err(|error| format!("--range: {error}"))?;
        }
        let params = Params { explore_on_activate: true, ..common.resolve_params(params)? };
        let defaults = Settings::default();
        let select = |param: f64, default: f64| if param > 0.0 { param } else { default };
        let settings = Settings {
            radius: select(params.robot_radius, defaults.radius),
            range: self.range.unwrap_or(select(params.sensor_range, defaults.range)),
            fov: select(params.sensor_fov, defaults.fov),
            min_range: self.min_range,
            slam: self.slam,
            controller: self.controller,
            drift: self.drift,
            costmap: !self.no_costmap && !params.costmap_topic.is_empty(),
            abort_every: self.abort_every.unwrap_or(0),
            faults: self.fault.clone(),
            seed: self.seed,
            ..defaults
        };
        Ok((params, settings))
    }
}
