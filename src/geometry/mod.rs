//! Points, poses and polygons in map-frame metres and radians.

mod polygon;

pub(crate) use polygon::{iter_edges, Polygon};
use serde::{Deserialize, Serialize};
use std::f64::consts::{PI, TAU};
use std::fmt;

/// A position in the map frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Metres.
    pub x: f64,
    /// Metres.
    pub y: f64,
}

impl Point {
    /// The point (`x`, `y`).
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The Euclidean distance to `other`.
    pub fn distance(self, other: Self) -> f64 {
        let (dx, dy) = (other.x - self.x, other.y - self.y);
        (dx * dx + dy * dy).sqrt()
    }

    /// The distance to the nearest point of the segment from `a` to `b`.
    pub(crate) fn distance_to_segment(self, a: Self, b: Self) -> f64 {
        let (dx, dy) = (b.x - a.x, b.y - a.y);
        let along = (self.x - a.x) * dx + (self.y - a.y) * dy;
        let fraction = (along / (dx * dx + dy * dy).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        self.distance(Self::new(a.x + fraction * dx, a.y + fraction * dy))
    }

    /// The yaw that faces `other`.
    pub fn get_bearing(self, other: Self) -> f64 {
        (other.y - self.y).atan2(other.x - self.x)
    }

    /// Shortens the text of a stored position.
    pub(crate) fn round_to_millimetres(self) -> Self {
        Self::new((self.x * 1e3).round() / 1e3, (self.y * 1e3).round() / 1e3)
    }

    /// A pose at this point.
    pub const fn with_yaw(self, yaw: f64) -> Pose {
        Pose::new(self.x, self.y, yaw)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({:.2}, {:.2})", self.x, self.y)
    }
}

/// A position and a yaw in the map frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    /// Metres.
    pub x: f64,
    /// Metres.
    pub y: f64,
    /// Radians, anticlockwise from the x axis.
    pub yaw: f64,
}

impl Pose {
    /// The pose (`x`, `y`, `yaw`).
    pub const fn new(x: f64, y: f64, yaw: f64) -> Self {
        Self { x, y, yaw }
    }

    /// The position without the yaw.
    pub const fn point(self) -> Point {
        Point::new(self.x, self.y)
    }

    /// The signed rotation from this pose to `yaw`, from -pi to pi.
    pub fn get_yaw_error(self, yaw: f64) -> f64 {
        (yaw - self.yaw + PI).rem_euclid(TAU) - PI
    }

    /// The point at `distance` along the yaw.
    pub(crate) fn project_forward(self, distance: f64) -> Point {
        Point::new(self.x + distance * self.yaw.cos(), self.y + distance * self.yaw.sin())
    }

    /// Transforms `local` from the frame of this pose to the frame in which this pose is given.
    pub(crate) fn compose(self, local: Self) -> Self {
        let (sin, cos) = self.yaw.sin_cos();
        let (x, y) = (cos * local.x - sin * local.y, sin * local.x + cos * local.y);
        Self::new(self.x + x, self.y + y, self.yaw + local.yaw)
    }

    /// The pose of the frame in which this pose is given, in the frame of this pose.
    pub(crate) fn invert(self) -> Self {
        Self::new(0.0, 0.0, -self.yaw).compose(Self::new(-self.x, -self.y, 0.0))
    }

    /// Transforms `local` as [`compose`](Self::compose) does.
    pub(crate) fn transform_point(self, local: Point) -> Point {
        self.compose(local.with_yaw(0.0)).point()
    }

    /// Whether every component is finite and below 1e8 in magnitude.
    pub(crate) fn is_plausible(self) -> bool {
        [self.x, self.y, self.yaw].iter().all(|value| value.abs() < 1e8)
    }
}
