//! The differential-drive base, behind Nav2's velocity smoother.

use super::world_grid::{flag, Flags, WorldGrid};
use super::STEP_S;
use frontier_explorer::{Point, Pose};

/// The velocity smoother's stock `max_accel`.
const MAX_ACCELERATION_M_S2: f64 = 2.5;
const MAX_ANGULAR_ACCELERATION_RAD_S2: f64 = 3.2;
/// The radius of the physical body relative to Nav2's `robot_radius`, which includes a margin.
pub(super) const BODY_RADIUS_RATIO: f64 = 0.77;
/// The angles from the direction of travel at which the body is checked for contact.
const CONTACT_ANGLES_RAD: [f64; 9] = [-1.2, -0.9, -0.6, -0.3, 0.0, 0.3, 0.6, 0.9, 1.2];

/// A linear velocity in m/s and an angular velocity in rad/s.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Twist {
    pub(super) linear: f64,
    pub(super) angular: f64,
}

impl Twist {
    /// Returns the pose after `duration` seconds at this velocity.
    pub(super) fn integrate(self, pose: Pose, duration: f64) -> Pose {
        let (distance, rotation) = (self.linear * duration, self.angular * duration);
        let (sin, cos) = (pose.yaw + rotation / 2.0).sin_cos();
        Pose::new(pose.x + distance * cos, pose.y + distance * sin, pose.yaw + rotation)
    }
}

pub(super) struct Base {
    /// The ground-truth pose in the grid frame.
    pub(super) pose: Pose,
    pub(super) distance_driven: f64,
    /// Whether velocity commands fail to translate the robot.
    pub(super) is_stalled: bool,
    radius: f64,
    velocity: Twist,
}

impl Base {
    pub(super) fn new(pose: Pose, radius: f64) -> Self {
        Self { pose, distance_driven: 0.0, is_stalled: false, radius, velocity: Twist::default() }
    }

    pub(super) fn get_velocity(&self) -> Twist {
        self.velocity
    }

    /// Stops immediately; the real braking distance is at most 5 cm.
    pub(super) fn stop(&mut self) {
        self.velocity = Twist::default();
    }

    /// Executes `command` for one step within the acceleration limits. On contact it only rotates.
    pub(super) fn drive(&mut self, world: &WorldGrid, command: Twist) {
        let limit_change = |current: f64, target: f64, acceleration: f64| {
            target.clamp(current - acceleration * STEP_S, current + acceleration * STEP_S)
        };
        let Twist { linear, angular } = self.velocity;
        self.velocity = Twist {
            linear: limit_change(linear, command.linear, MAX_ACCELERATION_M_S2),
            angular: limit_change(angular, command.angular, MAX_ANGULAR_ACCELERATION_RAD_S2),
        };
        let next = self.velocity.integrate(self.pose, STEP_S);
        self.pose.yaw = next.yaw;
        let body = (BODY_RADIUS_RATIO * self.radius, flag::OPAQUE);
        if self.is_in_contact(world, next.point(), body) || !self.try_translate(world, next.point())
        {
            self.velocity.linear = 0.0;
        }
    }

    /// Moves the center to `position` unless it is blocked or the base is stalled. Returns whether
    /// it moved.
    pub(super) fn try_translate(&mut self, world: &WorldGrid, position: Point) -> bool {
        let is_free = |cell| !world.has_flag(cell, flag::OPAQUE | flag::COLLISION);
        let can_move = !self.is_stalled && world.find_cell(position).is_some_and(is_free);
        if can_move {
            self.distance_driven += self.pose.point().distance(position);
            self.pose = position.with_yaw(self.pose.yaw);
        }
        can_move
    }

    /// Whether `command` moves the footprint into an obstacle of Nav2's local costmap within
    /// `duration` seconds. That costmap has no static layer, and so none of the SLAM map's noise.
    pub(super) fn predicts_local_collision(
        &self,
        world: &WorldGrid,
        command: Twist,
        duration: f64,
    ) -> bool {
        let footprint = (self.radius, flag::OPAQUE | flag::COSTMAP_ONLY | flag::KEEPOUT);
        let step_count = (command.linear.abs() * duration / world.info.resolution).ceil();
        (1..=step_count as u32).any(|step| {
            let pose = command.integrate(self.pose, duration * f64::from(step) / step_count);
            self.is_in_contact(world, pose.point(), footprint)
        })
    }

    /// Whether the leading edge of a disc of `radius` at `position` touches a cell with `flags`.
    fn is_in_contact(
        &self,
        world: &WorldGrid,
        position: Point,
        (radius, flags): (f64, Flags),
    ) -> bool {
        let bearing = self.pose.point().get_bearing(position);
        CONTACT_ANGLES_RAD.iter().any(|angle| {
            let (sin, cos) = (bearing + angle).sin_cos();
            let point = Point::new(position.x + radius * cos, position.y + radius * sin);
            world.find_cell(point).map_or(true, |cell| world.has_flag(cell, flags))
        })
    }
}
