//! Literal inputs for unit tests.

use crate::api::{CommandQueue, Grid, GridInfo, Layer, MissionRequest, Scan, Senses, Teammate};
use crate::context::{UpdateContext, UpdateTrigger};
use crate::exploration::{Behavior, Decision, FrontierTracker};
use crate::geometry::Pose;
use crate::map::{MapMonitor, MapStore, Thresholds};
use crate::navigation::NavigationSupervisor;
use crate::params::{MissionConfig, Params};
use crate::robot::RobotState;

/// One character of a map is a square of this many cells of 0.1 m.
const CELLS_PER_CHARACTER: usize = 5;

/// The owners of an [`UpdateContext`]. The robot starts at (1, 1), facing along the x axis.
pub(crate) struct Fixture {
    config: MissionConfig,
    robot: RobotState,
    maps: MapStore,
    monitor: MapMonitor,
    senses: Senses,
    pub(crate) teammates: Vec<Teammate>,
}

impl Fixture {
    /// See [`set_map`](Self::set_map).
    pub(crate) fn new(rows: &[&str]) -> Self {
        let config = MissionConfig::new(&Params::default(), &MissionRequest::default()).unwrap();
        let (robot, maps, monitor, senses, teammates) = Default::default();
        let mut fixture = Self { config, robot, maps, monitor, senses, teammates };
        fixture.set_map(rows);
        fixture.move_to(1.0, 1.0);
        fixture.advance(0.0);
        fixture
    }

    /// A corridor, 1 m wide, that is mapped up to x = 4 m.
    pub(crate) fn corridor() -> Self {
        Self::new(&["############", "#.......????", "#.......????", "############"])
    }

    /// `rows` run from top to bottom: `#` is occupied, `.` free and `?` unknown.
    pub(crate) fn set_map(&mut self, rows: &[&str]) {
        let [width, height] = [rows[0].len(), rows.len()].map(|count| count * CELLS_PER_CHARACTER);
        let get_value = |index: usize| {
            let row = rows[rows.len() - 1 - index / width / CELLS_PER_CHARACTER];
            match row.as_bytes()[index % width / CELLS_PER_CHARACTER] {
                b'#' => 100,
                b'.' => 0,
                _ => -1,
            }
        };
        let cells: Vec<i8> = (0..width * height).map(get_value).collect();
        let info = GridInfo { width, height, resolution: 0.1, ..GridInfo::default() };
        let grid = Grid { frame: "map", info, cells: &cells };
        self.maps.store_grid(Layer::Map, &grid, "map", Thresholds::for_graded_map(20)).unwrap();
    }

    pub(crate) fn move_to(&mut self, x: f64, y: f64) {
        self.senses.pose = Some(Pose::new(x, y, 0.0));
    }

    /// Turns the robot to `yaw`, and adds the scan that it has there.
    pub(crate) fn add_scan(&mut self, yaw: f64) {
        let robot_pose = self.senses.pose.unwrap().point().with_yaw(yaw);
        self.senses.pose = Some(robot_pose);
        let (radius, angle_increment) = (self.advance(0.0).radius, 1_f64.to_radians());
        self.maps.update_observations(self.senses.now, |observations, map| {
            let cast_ray = |index| {
                let ray = robot_pose.point().with_yaw(yaw + angle_increment * f64::from(index));
                let mut ranges = (1..800).map(|step| 0.01 * f64::from(step));
                ranges.find(|&r| map.is_occupied(ray.project_forward(r))).unwrap_or(f64::INFINITY)
                    as f32
            };
            let ranges = &Vec::from_iter((0..360).map(cast_ray));
            let scan =
                Scan { robot_pose, angle_increment, range_max: 8.0, ranges, ..Scan::default() };
            observations.add_scan(&scan, map, 8.0, radius, 0.0);
        });
    }

    /// The context of a tick after `interval` seconds.
    pub(crate) fn advance(&mut self, interval: f64) -> UpdateContext<'_> {
        self.senses.now += interval;
        self.robot.update_state(self.senses, interval);
        self.monitor.update_from_map(self.maps.get_statistics(), interval);
        let trigger = UpdateTrigger {
            interval,
            is_tick: true,
            is_navigator_ready: true,
            can_maneuver: true,
            is_teammate_missing: false,
        };
        UpdateContext::new(
            &self.config,
            &self.robot,
            &self.maps,
            &self.monitor,
            &self.teammates,
            trigger,
        )
        .unwrap()
    }

    /// The decision of `behavior` after `interval` seconds, without a task or failures.
    pub(crate) fn run_behavior(&mut self, behavior: &mut dyn Behavior, interval: f64) -> Decision {
        let (context, mut commands) = (self.advance(interval), CommandQueue::default());
        let mut supervisor = NavigationSupervisor::default();
        let navigation = supervisor.update_task(&context, &mut commands);
        behavior.select_action(
            &context,
            &navigation,
            &mut FrontierTracker::default(),
            &mut commands,
        )
    }
}
