//! Borrowed laser scans and their validation.

use super::Error;
use crate::geometry::Pose;
use std::f64::consts::TAU;

/// The maximum number of beams in a scan.
pub const MAX_SCAN_BEAMS: usize = 1 << 15;

/// A borrowed `sensor_msgs/LaserScan`, with the transforms at its stamp.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scan<'a> {
    /// Seconds.
    pub stamp: f64,
    /// The pose of `base_frame` in `map_frame`.
    pub robot_pose: Pose,
    /// The pose of the sensor in `base_frame`; the yaw is that of its x axis.
    pub mount: Pose,
    /// The sensor's z axis points down, so its angles run clockwise.
    pub is_inverted: bool,
    /// The angle of the first beam, in radians.
    pub angle_min: f64,
    /// The angle between beams, in radians. It may be negative.
    pub angle_increment: f64,
    /// A range up to this value, in metres, is not a return.
    pub range_min: f64,
    /// A range from this value on, in metres, is not a return.
    pub range_max: f64,
    /// Metres. Infinity and NaN are not returns.
    pub ranges: &'a [f32],
}

impl Scan<'_> {
    /// The yaw of the beam at a fractional `index`, in `base_frame`.
    pub(crate) fn get_beam_yaw(&self, index: f64) -> f64 {
        let angle = self.angle_min + index * self.angle_increment;
        self.mount.yaw + if self.is_inverted { -angle } else { angle }
    }

    /// The field of view in radians.
    pub(crate) fn get_fov(&self) -> f64 {
        self.angle_increment.abs() * self.ranges.len() as f64
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let Self { angle_min, angle_increment, range_min, range_max, .. } = *self;
        let beam_count = self.ranges.len();
        let problem = if !(2..=MAX_SCAN_BEAMS).contains(&beam_count) {
            format!("`ranges` has {beam_count} values, not from 2 to {MAX_SCAN_BEAMS}")
        } else if !(-2.0 * TAU..=2.0 * TAU).contains(&angle_min) {
            format!("`angle_min` is {angle_min}, not an angle in radians")
        } else if !(1e-3..=1.05 * TAU).contains(&(self.get_fov() - angle_increment.abs())) {
            format!("`angle_increment` is {angle_increment} rad for {beam_count} beams")
        } else if !(0.0..range_max).contains(&range_min) {
            format!("`range_min` is {range_min} and `range_max` is {range_max}")
        } else if !self.robot_pose.is_plausible() || !self.mount.is_plausible() {
            "its transform is not finite".into()
        } else {
            return Ok(());
        };
        Err(Error::Scan(problem))
    }
}
