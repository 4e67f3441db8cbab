//! The read-only inputs of one update of the control loop.

use crate::api::{Cause, Layer, Reason, Teammate};
use crate::geometry::{Point, Pose};
use crate::map::{GridGeometry, MapMonitor, MapStore, ObservationLayer, PackedGrid};
use crate::params::{MissionConfig, Params};
use crate::robot::{RobotState, SensorModel};

/// What triggered an update.
#[derive(Clone, Copy)]
pub(crate) struct UpdateTrigger {
    /// Mission time since the previous event.
    pub(crate) interval: f64,
    pub(crate) is_tick: bool,
    pub(crate) is_navigator_ready: bool,
    pub(crate) can_maneuver: bool,
    pub(crate) is_teammate_missing: bool,
}

pub(crate) struct UpdateContext<'a> {
    pub(crate) config: &'a MissionConfig,
    pub(crate) params: &'a Params,
    pub(crate) maps: &'a MapStore,
    pub(crate) observations: &'a ObservationLayer,
    /// `slam_map` with its unknown cells filled in from scans.
    pub(crate) map: &'a PackedGrid,
    /// The SLAM map, joined with those of the teammates.
    pub(crate) slam_map: &'a PackedGrid,
    /// The bounds of the robot's own SLAM map, which Nav2's costmap shares.
    pub(crate) costmap_geometry: GridGeometry,
    pub(crate) teammates: &'a [Teammate],
    pub(crate) is_teammate_missing: bool,
    pub(crate) monitor: &'a MapMonitor,
    pub(crate) pose: Pose,
    pub(crate) position: Point,
    pub(crate) radius: f64,
    pub(crate) sensor: SensorModel,
    pub(crate) now: f64,
    pub(crate) interval: f64,
    pub(crate) is_tick: bool,
    pub(crate) can_maneuver: bool,
}

impl<'a> UpdateContext<'a> {
    /// Returns the first missing input as an error.
    pub(crate) fn new(
        config: &'a MissionConfig,
        robot: &RobotState,
        maps: &'a MapStore,
        monitor: &'a MapMonitor,
        teammates: &'a [Teammate],
        trigger: UpdateTrigger,
    ) -> Result<Self, Cause> {
        let UpdateTrigger { interval, is_tick, is_navigator_ready, can_maneuver, .. } = trigger;
        let (params, observations) = (&config.params, maps.get_observations());
        let Params { map_topic, navigate_action, map_frame, base_frame, .. } = params;
        let Some((own_map, slam_map)) = maps.get_grid(Layer::Map).zip(maps.get_map()) else {
            let error = monitor.get_delivery_error().unwrap_or("none has arrived");
            return Err(Cause::new(Reason::NoMap, format!("no map on `{map_topic}`: {error}")));
        };
        if maps.get_statistics().is_inflated {
            let problem = format!("the obstacles on `{map_topic}` are inflated as in a costmap");
            let detail = format!("{problem}: set `map_topic` to SLAM's map");
            return Err(Cause::new(Reason::BadMap, detail));
        }
        if !is_navigator_ready && !params.suggest_only {
            let detail = format!("no server for `{navigate_action}`");
            return Err(Cause::new(Reason::NoNavigator, detail));
        }
        let Some(pose) = robot.get_pose() else {
            let detail = format!("no current transform from `{map_frame}` to `{base_frame}`");
            return Err(Cause::new(Reason::NoPose, detail));
        };
        if let Some(error) = maps.find_keepout_error() {
            let detail = format!("cannot apply the mask on `{}`: {error}", params.keepout_topic);
            return Err(Cause::new(Reason::NoKeepout, detail));
        }
        let radius = robot.get_effective_radius(params);
        let (position, now) = (pose.point(), robot.get_time());
        Ok(Self {
            config,
            params,
            maps,
            observations,
            map: observations.get_merged_map().map_or(slam_map, |merged| &merged.grid),
            slam_map,
            costmap_geometry: own_map.geometry,
            teammates,
            is_teammate_missing: trigger.is_teammate_missing,
            sensor: robot.get_sensor(params),
            monitor,
            pose,
            position,
            radius,
            now,
            interval,
            is_tick,
            can_maneuver,
        })
    }

    /// Whether Nav2's costmap, its keep-out mask or a teammate forbids a goal at `point`.
    pub(crate) fn is_vetoed(&self, point: Point) -> bool {
        self.maps.is_occupied(Layer::Costmap, point)
            || self.maps.is_occupied(Layer::Keepout, point)
            || self.is_obstructed(point)
    }

    /// Whether Nav2 can plan to a reachable `point`. It knows neither the teammates' maps, nor that
    /// some of its obstacles are teammates.
    pub(crate) fn is_navigable(&self, point: Point) -> bool {
        let geometry = self.costmap_geometry;
        self.maps.get_team_layer().is_none()
            || (geometry.is_plannable(geometry.to_cell(point)) && !self.is_obstructed(point))
    }

    /// Whether the robot at `point` would overlap a stopped teammate, or the outline of one.
    pub(crate) fn is_obstructed(&self, point: Point) -> bool {
        self.maps.get_team_layer().is_some_and(|team| team.is_obstructed(point, self.radius))
    }
}
