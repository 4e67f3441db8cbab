//! The parameter table, from which the node and the command declare their parameters.

mod explore_lite;
mod mission_config;
pub(crate) mod tuning;
mod validation;
mod value;

use crate::api::{string_enum, Error};
use crate::geometry::Pose;
pub(crate) use mission_config::MissionConfig;
pub use validation::MAX_BOUNDARY_POINTS;
use value::ParamField;
pub use value::Value;

string_enum! {
    /// How the next goal is chosen.
    Strategy {
        /// Follows the shortest tour through the significant frontiers.
        #[default]
        Tour = "tour",
        /// Drives to the frontier with the shortest route.
        Nearest = "nearest",
        /// Maximises frontier size minus Euclidean distance, as a minimal Python explorer does.
        Classic = "classic",
    }
}

/// One row of the parameter table.
#[derive(Clone, Copy, Debug)]
pub struct ParamSpec {
    /// As in YAML.
    pub name: &'static str,
    /// Empty if it has none.
    pub unit: &'static str,
    /// The minimum and the maximum of a number.
    pub range: Option<(f64, f64)>,
    /// Names a topic, a service or a frame, so it cannot change once the node is configured.
    pub fixed: bool,
    /// One or two sentences.
    pub description: &'static str,
}

macro_rules! parameters {
    (@range) => { None };
    (@range $min:literal $max:literal) => { Some(($min, $max)) };
    (@fixed) => { false };
    (@fixed fixed) => { true };
    ($(
        $name:ident: $type:ty = $default:expr,
        $([$min:literal, $max:literal $(, $unit:literal)?],)? $($fixed:ident,)? $description:literal;
    )*) => {
        /// A value for every parameter.
        #[derive(Clone, Debug, PartialEq)]
        pub struct Params {
            $(#[doc = $description] pub $name: $type,)*
        }

        impl Default for Params {
            fn default() -> Self {
                Self { $($name: $default,)* }
            }
        }

        impl Params {
            /// Every parameter, in the order of the manual.
            pub const TABLE: &'static [ParamSpec] = &[$(ParamSpec {
                name: stringify!($name),
                unit: concat!($($($unit)?)?),
                range: parameters!(@range $($min $max)?),
                fixed: parameters!(@fixed $($fixed)?),
                description: $description,
            },)*];

            /// The value of a parameter, if there is one of that name.
            pub fn get(&self, name: &str) -> Option<Value> {
                match name {
                    $(stringify!($name) => Some(self.$name.to_value()),)*
                    _ => None,
                }
            }

            fn assign(&mut self, spec: &ParamSpec, value: &Value) -> Result<(), Error> {
                match spec.name {
                    $(stringify!($name) => self.$name = ParamField::parse(spec, value)?,)*
                    _ => unreachable!("specs come from the table"),
                }
                Ok(())
            }
        }
    };
}

parameters! {
    strategy: Strategy = Strategy::Tour,
        "How the next goal is chosen: tour, nearest or classic.";
    explore_on_activate: bool = true,
        "Start a mission on the first activation. If false, wait for ~/start or ~/explore.";
    suggest_only: bool = false,
        "Publish the ranked goals on ~/suggestions and send none.";
    robot_radius: f64 = 0.0, [0.0, 5.0, "m"],
        "The robot's inscribed radius. 0 takes it from Nav2's footprint, and 0.22 until one arrives.";
    sensor_range: f64 = 0.0, [0.0, 200.0, "m"],
        "The maximum range of the sensor. 0 takes it from the scan, and 8 until one arrives.";
    sensor_fov: f64 = 0.0, [0.0, 360.0, "degrees"],
        "The sensor's field of view. 0 takes it from the scan, and 360 until one arrives.";
    boundary: Vec<f64> = Vec::new(),
        "The area to map: a polygon in the map frame as x, y pairs in metres. Empty for no limit.";
    time_limit: f64 = 0.0, [0.0, 1e7, "s"],
        "The maximum duration of a mission, including the return home and excluding pauses. 0 for no limit.";
    return_home: bool = false,
        "Drive home at the end of a mission.";
    home: Vec<f64> = Vec::new(),
        "Home as x, y or x, y, yaw in metres and radians. Empty for the start pose of the mission.";
    save_map: String = String::new(),
        "The path, without extension, to which the map, a checkpoint and a report are saved. Empty to disable.";
    checkpoint_period: f64 = 60.0, [0.0, 86400.0, "s"],
        "With save_map, the time between saves during a mission. 0 saves only when it terminates.";
    resume: bool = false,
        "Continue the mission of the checkpoint at save_map, instead of starting a new one.";
    min_battery_percent: f64 = 0.0, [0.0, 100.0],
        "End the mission in time to be home with this charge. 0 to disable.";
    team_name: String = String::new(), fixed,
        "Robots with the same name share a building, over the topic /<team_name>/exploration. Empty to work alone.";
    team_origin: Vec<f64> = Vec::new(),
        "The pose of this robot's map frame in the team's frame, as x, y, yaw. Empty for `team_frame`, or for identical frames.";
    team_frame: String = String::new(), fixed,
        "The TF frame that all robots share, from which an empty `team_origin` is looked up. Empty for none.";
    exploration_period: f64 = 1.0, [0.01, 60.0, "s"],
        "The period of the timer.";
    goal_timeout: f64 = 35.0, [0.1, 86400.0, "s"],
        "A goal is cancelled after this long without progress; in classic, after this long in total.";
    frontier_cooldown: f64 = 20.0, [0.0, 86400.0, "s"],
        "The cooldown of a frontier after a failed goal. Outside classic, each further failure doubles it.";
    min_frontier_size: usize = 3, [1.0, 1e6, "cells"],
        "Smaller frontiers are ignored.";
    min_goal_distance: f64 = 0.35, [0.0, 100.0, "m"],
        "No goal is placed nearer to the robot.";
    max_goal_distance: f64 = 0.0, [0.0, 10000.0, "m"],
        "No goal is placed farther from the robot. 0 for no limit.";
    free_threshold: usize = 20, [0.0, 99.0],
        "Cells from 0 to this value are certainly free. Outside classic, cells under 50 count as free too.";
    map_frame: String = "map".into(), fixed,
        "The frame of the map and of the goals.";
    base_frame: String = "base_link".into(), fixed,
        "The robot's frame.";
    map_topic: String = "map".into(), fixed,
        "The SLAM map. Patches are read from this name plus _updates.";
    scan_topic: String = "scan".into(), fixed,
        "The LaserScan that SLAM uses. Empty, or silent: explore from the map alone.";
    slam_pose_topic: String = "pose".into(), fixed,
        "slam_toolbox's pose of each scan that it keeps, from which its next map is predicted. Empty to disable.";
    navigate_action: String = "navigate_to_pose".into(), fixed,
        "Nav2's NavigateToPose action.";
    costmap_topic: String = "global_costmap/costmap".into(), fixed,
        "The costmap that can veto goals. Empty to disable.";
    footprint_topic: String = "global_costmap/published_footprint".into(), fixed,
        "The robot's footprint. Empty to disable.";
    keepout_topic: String = "keepout_filter_mask".into(), fixed,
        "The mask of Nav2's KeepoutFilter. Empty to disable.";
    battery_topic: String = "battery_state".into(), fixed,
        "The BatteryState for min_battery_percent. Empty to disable.";
    save_map_service: String = "map_saver/save_map".into(), fixed,
        "Nav2's map saver.";
    serialize_map_service: String = "slam_toolbox/serialize_map".into(), fixed,
        "slam_toolbox's service that saves the pose graph. Empty to disable.";
}

impl Params {
    /// Sets one parameter and validates its type and range, but not its consistency with others.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<(), Error> {
        self.assign(Self::find_spec(name)?, value)
    }

    pub(crate) fn get_home_pose(&self) -> Option<Pose> {
        match self.home[..] {
            [x, y] => Some(Pose::new(x, y, 0.0)),
            [x, y, yaw] => Some(Pose::new(x, y, yaw)),
            _ => None,
        }
    }
}
