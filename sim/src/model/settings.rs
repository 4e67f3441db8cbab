//! The configuration of the simulated robot.

use crate::{Fault, MapFile};
use frontier_explorer::Point;

/// The SLAM model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Slam {
    /// Five scans and one map per second; a ray without a return clears space.
    #[default]
    Ideal,
    /// Like slam_toolbox: a noisy scan about every 0.9 m, three rays with a return to mark a cell,
    /// and a map every 5 s.
    Toolbox,
}

/// The model of Nav2's controller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Controller {
    /// MPPI with Nav2's stock parameters: it accelerates slowly, brakes from 1.4 m and may reverse.
    Mppi,
    /// Regulated Pure Pursuit: it rotates in place and brakes from 0.6 m.
    Rpp,
    /// Moves exactly along the path at 0.5 m/s, and rotates in place at 1 rad/s.
    Ideal,
}

/// The parameters of a [`Slam`] model.
pub(super) struct SlamProfile {
    /// Seconds between maps.
    pub(super) map_period: f64,
    /// The standard deviation of the lidar's ranges, in metres.
    pub(super) range_noise: f64,
    /// Unknown cells around the published map.
    pub(super) margin: usize,
    pub(super) clears_without_return: bool,
}

impl Slam {
    pub(super) fn get_profile(self) -> SlamProfile {
        match self {
            Self::Ideal => SlamProfile {
                map_period: 1.0,
                range_noise: 0.0,
                margin: 10,
                clears_without_return: true,
            },
            Self::Toolbox => SlamProfile {
                map_period: 5.0,
                range_noise: 0.01,
                margin: 0,
                clears_without_return: false,
            },
        }
    }
}

/// The robot, its software and its faults. The explorer's parameters are separate.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The radius of the robot's body, in metres.
    pub radius: f64,
    /// The lidar's maximum range, in metres.
    pub range: f64,
    /// The lidar's minimum range, in metres. A nearer surface gives no return.
    pub min_range: f64,
    /// The lidar's field of view, in degrees.
    pub fov: f64,
    /// The SLAM model.
    pub slam: Slam,
    /// The controller; `None` selects the default of [`get_controller`](Self::get_controller).
    pub controller: Option<Controller>,
    /// The relative odometry error between SLAM's corrections; 0.02 is a low-cost base.
    pub drift: f64,
    /// Whether Nav2's global costmap is published.
    pub costmap: bool,
    /// The mask of Nav2's keep-out filter: no path crosses a cell of 100.
    pub keepout: Option<MapFile>,
    /// The start position and the radius of each other robot, which the first scan sees.
    pub other_robots: Vec<(Point, f64)>,
    /// Aborts every Nth goal after one second; 0 disables this.
    pub abort_every: usize,
    /// The faults to inject.
    pub faults: Vec<Fault>,
    /// The seed for the faults, the sensor noise and MPPI's sampling.
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            radius: 0.22,
            range: 8.0,
            min_range: 0.0,
            fov: 360.0,
            slam: Slam::Ideal,
            controller: None,
            drift: 0.0,
            costmap: true,
            keepout: None,
            other_robots: Vec::new(),
            abort_every: 0,
            faults: Vec::new(),
            seed: 0,
        }
    }
}

impl Settings {
    /// Returns the selected controller. The default is MPPI with slam_toolbox, and otherwise ideal.
    pub fn get_controller(&self) -> Controller {
        self.controller.unwrap_or(match self.slam {
            Slam::Ideal => Controller::Ideal,
            Slam::Toolbox => Controller::Mppi,
        })
    }

    pub(super) fn validate(&self) -> Result<(), SetupError> {
        let limits = [
            ("`robot_radius` (m)", self.radius, 0.01, 5.0),
            ("the lidar range (m)", self.range, 0.5, 200.0),
            ("the lidar field of view (degrees)", self.fov, 10.0, 360.0),
            ("the lidar's minimum range (m)", self.min_range, 0.0, self.range),
            ("the odometry drift", self.drift, 0.0, 0.5),
        ];
        match limits.into_iter().find(|&(_, value, min, max)| !(min..=max).contains(&value)) {
            Some((name, value, min, max)) => Err(SetupError::OutOfRange { name, value, min, max }),
            None => Ok(()),
        }
    }
}

/// An invalid robot configuration or start pose.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SetupError {
    /// A number in [`Settings`] is out of range.
    #[error("{name} must be from {min} to {max}, not {value}")]
    OutOfRange {
        /// The name of the setting.
        name: &'static str,
        /// The rejected value.
        value: f64,
        /// The minimum valid value.
        min: f64,
        /// The maximum valid value.
        max: f64,
    },
    /// The start is outside the floor plan.
    #[error("the start {0} is outside the floor plan")]
    StartOutsidePlan(Point),
    /// The start is in a wall cell.
    #[error("the start {0} is inside a wall")]
    StartInWall(Point),
    /// No position at or near the start has enough clearance for the robot.
    #[error("the robot does not fit at the start {0}")]
    NoClearance(Point),
    /// The space around the start is too small for this many robots.
    #[error("{0} robots do not fit near the start {1}")]
    NoSpaceForTeam(usize, Point),
    /// The explorer rejected its parameters.
    #[error(transparent)]
    Explorer(#[from] frontier_explorer::Error),
}
