//! The simulated robot: lidar, SLAM and Nav2, without the explorer.

use super::action_server::ActionServer;
use super::environment::Environment;
use super::faults::FaultInjector;
use super::lidar::{Lidar, Scan, ANGLE_INCREMENT_RAD};
use super::localizer::Localizer;
use super::map_publisher::MapPublisher;
use super::navigator::Navigator;
use super::obstacle_faults::{place_hidden_obstacles, PassageBlocker};
use super::odometry::Odometry;
use super::other_robots::{Body, OtherRobots};
use super::slam::SlamModel;
use super::world_grid::{flag, WorldGrid};
use super::STEP_S;
use crate::{Fault, FloorPlan, MapFile, Obstacle, Rect, RobotEvent, Settings, SetupError};
use frontier_explorer::{GoalId, GoalOutcome, Grid, Maneuver, Point, Pose, Senses};
use std::collections::VecDeque;
use std::f64::consts::{PI, TAU};

/// The number of vertices with which Nav2 publishes a circular footprint.
const FOOTPRINT_VERTEX_COUNT: u32 = 16;

/// A robot with a lidar, SLAM and Nav2 in a building. After each [`step`](Self::step) and each
/// goal, call [`poll`](Self::poll) until it returns `None`. All positions are in the map frame.
pub struct Robot {
    settings: Settings,
    step_count: u64,
    environment: Environment,
    lidar: Lidar,
    slam: SlamModel,
    odometry: Odometry,
    /// The events of the latest scan that have not been polled.
    scan_events: VecDeque<RobotEvent>,
    action_server: ActionServer,
    map_publisher: MapPublisher,
    localizer: Localizer,
    faults: FaultInjector,
    passage_blockers: [PassageBlocker; 2],
    other_robots: OtherRobots,
}

impl Robot {
    /// Creates a robot with its first scan integrated and its first map ready.
    pub fn new(plan: &FloorPlan, start: Pose, settings: Settings) -> Result<Self, SetupError> {
        settings.validate()?;
        let mut faults = FaultInjector::new(&settings.faults, settings.seed);
        let mut environment = Environment::new(WorldGrid::new(plan, start, &settings)?, &settings);
        let pose = environment.world.to_grid_frame(start);
        if faults.is_active(Fault::HiddenObstacles) {
            place_hidden_obstacles(&mut environment, pose.point(), &mut faults);
        }
        let mut other_robots = OtherRobots::default();
        let to_body = |&(start, radius): &(Point, f64)| Body {
            position: environment.world.to_grid_frame(start.with_yaw(0.0)).point(),
            radius,
        };
        let bodies = Vec::from_iter(settings.other_robots.iter().map(to_body));
        other_robots.set_bodies(&mut environment, &bodies);
        let mut lidar = Lidar::new(&settings);
        let mut slam = SlamModel::new(&environment.world, &settings);
        let is_kept = slam.process_scan(&mut environment, &mut lidar, pose);
        slam.update_map(&mut environment);
        let mut localizer = Localizer::default();
        localizer.update(0.0, start, &mut faults);
        let navigator = Navigator::new(&environment.world, pose, &settings);
        let mut robot = Self {
            step_count: 0,
            odometry: Odometry::new(pose, settings.drift, settings.seed),
            scan_events: VecDeque::new(),
            action_server: ActionServer::new(navigator, settings.abort_every),
            map_publisher: MapPublisher::new(&mut environment, &settings, &mut faults),
            passage_blockers: [
                PassageBlocker::new(Fault::ClosingDoors, Obstacle::Door),
                PassageBlocker::new(Fault::DepartingObstacles, Obstacle::Person),
            ],
            settings,
            environment,
            lidar,
            slam,
            localizer,
            faults,
            other_robots,
        };
        robot.queue_scan_events(is_kept);
        Ok(robot)
    }

    /// Advances the simulation by [`STEP_S`] seconds.
    pub fn step(&mut self) {
        self.step_count += 1;
        let now = self.get_time();
        let Self { environment, action_server, map_publisher, faults, .. } = self;
        faults.update_schedule(now);
        for blocker in &mut self.passage_blockers {
            blocker.step(environment, &action_server.navigator, faults);
        }
        action_server.step(now, environment.get_planning_grid(), faults);

        let pose = action_server.navigator.base.pose;
        self.odometry.integrate_motion(pose);
        let is_kept = self.slam.process_scan(environment, &mut self.lidar, pose);
        if is_kept {
            self.odometry.apply_correction();
        }
        // The costmap comes first, so that it takes the size of a periodic map one period late.
        if map_publisher.is_costmap_due(self.step_count) {
            map_publisher.publish_costmap(environment);
        }
        if map_publisher.is_map_due(self.step_count) {
            self.slam.update_map(environment);
            map_publisher.publish_map(now, environment, faults);
        }
        let estimated_pose = self.to_map_pose(self.odometry.get_estimated_pose());
        self.localizer.update(now, estimated_pose, &mut self.faults);
        self.queue_scan_events(is_kept);
    }

    /// Returns the next pending event.
    pub fn poll(&mut self) -> Option<RobotEvent> {
        let event = self.action_server.poll().or_else(|| self.scan_events.pop_front());
        event.or_else(|| self.map_publisher.poll(self.get_time()))
    }

    /// Sends the navigator a goal, which preempts the active one.
    pub fn send_goal(&mut self, id: GoalId, goal: Pose) {
        self.action_server.send_goal(id, goal, None, &mut self.faults);
    }

    /// Sends the behavior server a goal.
    pub fn send_maneuver(&mut self, id: GoalId, maneuver: Maneuver) {
        let end = maneuver.predict_end(self.get_pose());
        self.action_server.send_goal(id, end, Some(maneuver), &mut self.faults);
    }

    /// Cancels the goal at the next step, if it is active.
    pub fn cancel_goal(&mut self, id: GoalId) {
        self.action_server.cancel_goal(id);
    }

    /// Returns the reported clock, pose and navigator availability, with faults applied.
    pub fn get_senses(&self) -> Senses {
        self.localizer.senses
    }

    /// Returns the latest scan.
    pub fn get_scan(&self) -> Scan<'_> {
        let Senses { now, pose, .. } = self.localizer.senses;
        Scan {
            stamp: now,
            sensor_pose: pose.unwrap_or_default(),
            angle_min: self.lidar.angle_min,
            angle_increment: ANGLE_INCREMENT_RAD,
            range_min: self.settings.min_range,
            range_max: self.settings.range,
            ranges: &self.lidar.ranges,
        }
    }

    /// Returns the latest published SLAM map.
    pub fn get_map(&self) -> Grid<'_> {
        self.map_publisher.map.file.as_grid()
    }

    /// Returns the latest published global costmap, if publishing is enabled.
    pub fn get_costmap(&self) -> Option<Grid<'_>> {
        self.settings.costmap.then(|| self.map_publisher.costmap.file.as_grid())
    }

    /// Returns the footprint polygon, whose inscribed radius is the robot radius.
    pub fn get_footprint(&self) -> Vec<Point> {
        let (Pose { x, y, .. }, vertex_count) =
            (self.get_pose(), f64::from(FOOTPRINT_VERTEX_COUNT));
        let circumradius = self.settings.radius / (PI / vertex_count).cos();
        let angles =
            (0..FOOTPRINT_VERTEX_COUNT).map(|vertex| TAU * f64::from(vertex) / vertex_count);
        angles
            .map(|angle| Point::new(x + circumradius * angle.cos(), y + circumradius * angle.sin()))
            .collect()
    }

    fn queue_scan_events(&mut self, is_kept: bool) {
        self.scan_events.clear();
        if !self.faults.is_active(Fault::LostPose) {
            self.scan_events.push_back(RobotEvent::Scan);
            self.scan_events.extend(is_kept.then_some(RobotEvent::ScanKept(self.get_scan().stamp)));
        }
    }

    fn to_map_pose(&self, pose: Pose) -> Pose {
        let world = &self.environment.world;
        let yaw = Pose::default().get_yaw_error(pose.yaw + world.info.origin.yaw);
        world.to_map_frame(pose.point()).with_yaw(yaw)
    }
}

/// Ground truth, for metrics and rendering.
impl Robot {
    /// Returns the robot's settings.
    pub fn get_settings(&self) -> &Settings {
        &self.settings
    }

    /// Returns the time since the start, in seconds.
    pub fn get_time(&self) -> f64 {
        self.step_count as f64 * STEP_S
    }

    /// Returns the ground-truth pose.
    pub fn get_pose(&self) -> Pose {
        self.to_map_pose(self.action_server.navigator.base.pose)
    }

    /// Returns the distance driven, in metres.
    pub fn get_distance_driven(&self) -> f64 {
        self.action_server.navigator.base.distance_driven
    }

    /// Returns the navigator's active goal.
    pub fn get_active_goal(&self) -> Option<(GoalId, Pose)> {
        self.action_server.get_active_goal()
    }

    /// Whether a goal is active, or a request or response is in flight.
    pub fn is_busy(&self) -> bool {
        self.action_server.is_busy()
    }

    /// Returns the remaining part of the navigator's path.
    pub fn get_remaining_path(&self) -> Vec<Point> {
        self.action_server
            .navigator
            .get_remaining_path()
            .iter()
            .map(|&point| self.environment.world.to_map_frame(point))
            .collect()
    }

    /// Returns the number of accepted goals.
    pub fn get_goal_count(&self) -> usize {
        self.action_server.accepted_goal_count
    }

    /// Returns the number of goals that were outside the costmap or had no path.
    pub fn get_failed_goal_count(&self) -> usize {
        self.action_server.navigator.failed_goal_count
    }

    /// Whether `fault` is currently active.
    pub fn is_fault_active(&self, fault: Fault) -> bool {
        self.faults.is_active(fault)
    }

    /// Returns the cell centers of every current [`Obstacle`].
    pub fn iter_obstacle_cells(&self) -> impl Iterator<Item = Point> + '_ {
        let Environment { world, obstacles, .. } = &self.environment;
        let cells = obstacles.iter().flat_map(|(_, rect)| rect.iter_cells(world.info.width));
        cells.map(|cell| world.to_map_frame(world.get_center(cell)))
    }

    /// Returns the center of the current obstacle of [`Fault::DepartingObstacles`].
    pub fn get_departing_obstacle(&self) -> Option<Point> {
        let (rect, world) = (self.passage_blockers[1].get_blocked_rect()?, &self.environment.world);
        let cell = (rect.bottom + rect.top) / 2 * world.info.width + (rect.left + rect.right) / 2;
        Some(world.to_map_frame(world.get_center(cell)))
    }

    /// Returns the traversable floor area, in square metres.
    pub fn get_floor_area(&self) -> f64 {
        self.environment.world.get_floor_area()
    }

    /// Returns the mapped percentage of the traversable floor.
    pub fn get_coverage(&self) -> f64 {
        self.environment.world.get_coverage()
    }

    /// Returns the mapped percentage of the floor that this lidar and SLAM model can mark as free.
    pub fn compute_mappable_coverage(&self) -> f64 {
        self.environment.world.compute_mappable_coverage()
    }

    /// Returns the area of the largest connected unmapped floor region, in square metres.
    pub fn find_largest_unmapped_area(&self) -> f64 {
        self.environment.world.find_largest_unmapped_area()
    }

    /// Returns the center of each traversable floor cell, and whether the cell is mapped.
    pub fn iter_floor_cells(&self) -> impl Iterator<Item = (Point, bool)> + '_ {
        let world = &self.environment.world;
        let cells = (0..world.flags.len()).filter(|&cell| world.has_flag(cell, flag::FLOOR));
        cells.map(|cell| {
            (world.to_map_frame(world.get_center(cell)), world.has_flag(cell, flag::MAPPED))
        })
    }
}

/// The interaction with the other robots of a team, which have the same floor plan.
impl Robot {
    pub(crate) fn get_body(&self) -> Body {
        Body {
            position: self.action_server.navigator.base.pose.point(),
            radius: self.settings.radius,
        }
    }

    pub(crate) fn set_other_robots(&mut self, bodies: &[Body]) {
        self.other_robots.set_bodies(&mut self.environment, bodies);
    }

    pub(crate) fn take_newly_mapped_cells(&mut self) -> Vec<usize> {
        self.environment.world.newly_mapped_cells.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Counts cells that a teammate has mapped towards coverage.
    pub(crate) fn add_team_coverage(&mut self, cells: &[usize]) {
        for &cell in cells {
            self.environment.world.mark_mapped(cell);
        }
    }
}

/// Fault injection for tests.
impl Robot {
    /// Activates or deactivates a fault.
    pub fn set_fault(&mut self, fault: Fault, is_active: bool) {
        self.faults.set_active(fault, is_active);
    }

    /// Adds or removes an obstacle that covers a rectangle in the map frame.
    pub fn set_obstacle(&mut self, obstacle: Obstacle, [x0, y0, x1, y1]: Rect, is_present: bool) {
        let to_grid_point =
            |x, y| self.environment.world.to_grid_frame(Pose::new(x, y, 0.0)).point();
        let rect = self.environment.to_cell_rect([to_grid_point(x0, y0), to_grid_point(x1, y1)]);
        self.environment.set_obstacle(obstacle, rect, is_present);
    }

    /// Stops the robot and terminates the active goal with `outcome`, regardless of the robot's
    /// pose.
    pub fn end_goal(&mut self, outcome: GoalOutcome) {
        self.action_server.end_goal(outcome, &mut self.faults);
    }

    /// Applies `edit` to the current map and to every later one.
    pub fn edit_maps(&mut self, edit: impl FnMut(&mut MapFile) + Send + 'static) {
        self.map_publisher.edit = Some(Box::new(edit));
        self.map_publisher.build_map(&mut self.environment, &mut self.faults);
    }

    /// Rotates the building and the robot about the map frame's origin, as a loop closure does.
    pub fn rotate_map(&mut self, angle: f64) {
        let (Pose { x, y, yaw }, (sin, cos)) =
            (self.environment.world.info.origin, angle.sin_cos());
        self.environment.world.info.origin =
            Pose::new(cos * x - sin * y, sin * x + cos * y, yaw + angle);
    }
}
