//! The status of the explorer, and the overview for visualization.

use super::Teammate;
use crate::geometry::{Point, Pose};

/// Defines an enum whose variants have a string form.
macro_rules! string_enum {
    ($(#[$meta:meta])* $type:ident { $($(#[$doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum $type { $($(#[$doc])* $variant,)* }

        impl $type {
            /// Every variant.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The name in messages, parameters and logs.
            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
pub(crate) use string_enum;

string_enum! {
    /// What the explorer is doing.
    State {
        /// It has no mission, or is not active.
        #[default]
        Idle = "idle",
        /// It has a mission that is blocked, and resumes automatically.
        Waiting = "waiting",
        /// It drives to frontiers.
        Exploring = "exploring",
        /// It was stopped and sends no goal until `~/start`.
        Paused = "paused",
        /// It drives home.
        Returning = "returning",
        /// The mission has terminated.
        Finished = "finished",
    }
}

string_enum! {
    /// Why the explorer waits, is paused or idle, or ended its mission.
    Reason {
        /// No reason applies.
        #[default]
        None = "",
        /// The lifecycle node is not active.
        Inactive = "inactive",
        /// No mission has been started.
        NotStarted = "not_started",
        /// `use_sim_time` is true, and no message has arrived on `/clock`.
        NoClock = "no_clock",
        /// The advertised footprint has not arrived.
        NoFootprint = "no_footprint",
        /// The advertised keep-out mask has not arrived, or cannot be applied.
        NoKeepout = "no_keepout",
        /// No usable map has arrived.
        NoMap = "no_map",
        /// The map cannot be explored as it is.
        BadMap = "bad_map",
        /// The map does not change as the robot moves.
        StaleMap = "stale_map",
        /// The transform to the robot is missing or has stopped.
        NoPose = "no_pose",
        /// The navigator is absent, unresponsive or rejects goals.
        NoNavigator = "no_navigator",
        /// `min_battery_percent` is set, and the charge is not known.
        NoBattery = "no_battery",
        /// The checkpoint is being read and compared with the map.
        Resuming = "resuming",
        /// All remaining frontiers are in cooldown after failed goals.
        Cooling = "cooling",
        /// No frontier remains; the next map must confirm that.
        Confirming = "confirming",
        /// Only teammates have frontiers left to drive to.
        Teammates = "teammates",
        /// The robot lets a teammate pass.
        Yielding = "yielding",
        /// The map is being saved.
        Saving = "saving",
        /// A call to `~/pause` or `~/return_home`.
        Requested = "requested",
        /// Another client sent the navigator a goal, or cancelled ours.
        Overridden = "overridden",
        /// The caller of `~/explore` cancelled it.
        Canceled = "canceled",
        /// A newer request to `~/explore` replaced this one.
        Replaced = "replaced",
        /// The request to `~/explore`, or the checkpoint to resume, was not valid.
        Refused = "refused",
        /// The robot cannot add any significant area to the map.
        Complete = "complete",
        /// Unknown space remains that the robot cannot reach or observe.
        Unreachable = "unreachable",
        /// The robot made no progress for 150 s.
        Stuck = "stuck",
        /// `time_limit` has expired.
        TimeLimit = "time_limit",
        /// The charge suffices only to get home with `min_battery_percent`.
        LowBattery = "low_battery",
    }
}

/// The content of `~/status`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Status {
    /// What the explorer is doing.
    pub state: State,
    /// The reason for the state.
    pub reason: Reason,
    /// The cause, with the parameters, topics and values to check.
    pub detail: String,
    /// Free area in the map, in square metres.
    pub mapped_area: f64,
    /// The number of frontiers that are open or in cooldown.
    pub frontiers: usize,
    /// Metres driven in this mission.
    pub distance: f64,
    /// Seconds of this mission, excluding pauses.
    pub elapsed: f64,
    /// The estimated seconds until the mission ends; `None` while that is not known.
    pub time_left: Option<f64>,
    /// The active goal.
    pub target: Option<Pose>,
    /// The number of live teammates.
    pub teammates: usize,
    /// The path that the map was saved to; empty if it was not.
    pub saved_map: String,
    /// Why a save failed or is expected to fail; otherwise empty.
    pub save_error: String,
}

impl Status {
    /// Whether `/diagnostics` reports a warning: an input is missing, area is left unmapped or a
    /// save failed.
    pub fn get_diagnostic_level(&self) -> DiagnosticLevel {
        use Reason::*;
        let warnings = [
            NoClock,
            NoKeepout,
            NoMap,
            BadMap,
            StaleMap,
            NoPose,
            NoNavigator,
            NoBattery,
            Refused,
            Unreachable,
            Stuck,
        ];
        match warnings.contains(&self.reason) || !self.save_error.is_empty() {
            true => DiagnosticLevel::Warning,
            false => DiagnosticLevel::Ok,
        }
    }
}

/// The level of a status on `/diagnostics`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagnosticLevel {
    /// No action is required.
    Ok,
    /// The operator may have to act.
    Warning,
}

string_enum! {
    /// The classification of a frontier.
    Condition {
        /// Eligible as a target.
        #[default]
        Open = "open",
        /// In cooldown after a failed goal.
        Cooling = "cooling",
        /// No route leads there, or its failure limit is reached.
        Unreachable = "unreachable",
        /// The unknown region behind it is too small to explore.
        Shadow = "shadow",
    }
}

/// A frontier, for display.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrontierView {
    /// Its representative position.
    pub centre: Point,
    /// The centres of its cells; their count is its size.
    pub cells: Vec<Point>,
    /// Its classification.
    pub condition: Condition,
    /// Metres from the robot: by route, or in `classic` by straight line. `None` without a route.
    pub distance: Option<f64>,
}

/// The frontiers, plan and limits of the mission, for RViz and pictures.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overview {
    /// Open ones first, in the order that the strategy would visit them.
    pub frontiers: Vec<FrontierView>,
    /// The side of a map cell, in metres.
    pub resolution: f64,
    /// The active goal.
    pub target: Option<Pose>,
    /// The route to the target.
    pub route: Vec<Point>,
    /// The vertices of the boundary; empty without one.
    pub boundary: Vec<Point>,
    /// The centres of the cells on the outline of keep-out zones.
    pub keepout: Vec<Point>,
    /// The home pose.
    pub home: Option<Pose>,
    /// The live teammates, except those whose map disagrees.
    pub teammates: Vec<Teammate>,
}
