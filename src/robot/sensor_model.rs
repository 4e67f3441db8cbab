//! The range and field of view of the mapping sensor.

use crate::api::Scan;
use crate::params::Params;
use std::f64::consts::TAU;

/// A sensor with a smaller field of view must face what it maps.
const MIN_OMNIDIRECTIONAL_FOV_DEG: f64 = 270.0;
const MAX_ANGLE_JITTER_RAD: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SensorModel {
    pub(crate) min_range: f64,
    pub(crate) range: f64,
    /// In radians.
    pub(crate) fov: f64,
    /// The centre of the field of view in `base_frame`.
    pub(crate) yaw: f64,
}

impl Default for SensorModel {
    fn default() -> Self {
        Self { min_range: 0.0, range: 8.0, fov: TAU, yaw: 0.0 }
    }
}

impl SensorModel {
    /// Ignores the jitter of a driver's angles, since each change causes a new map analysis.
    pub(super) fn update_from_scan(&mut self, scan: &Scan) {
        let yaw = scan.get_beam_yaw((scan.ranges.len() - 1) as f64 / 2.0);
        let range = scan.range_max.clamp(0.5, 200.0);
        let fov = scan.get_fov();
        // A full circle has no centre.
        let yaw = if fov > TAU - MAX_ANGLE_JITTER_RAD { 0.0 } else { yaw };
        let is_same = |old: f64, new: f64| (old - new).cos() > MAX_ANGLE_JITTER_RAD.cos();
        if (self.fov - fov).abs() > MAX_ANGLE_JITTER_RAD || !is_same(self.yaw, yaw) {
            (self.fov, self.yaw) = (fov, yaw);
        }
        (self.min_range, self.range) = (scan.range_min, range);
    }

    /// Applies `sensor_range` and `sensor_fov` where they are not 0.
    pub(super) fn apply_params(self, params: &Params) -> Self {
        let select = |param: f64, measured: f64| if param > 0.0 { param } else { measured };
        let range = select(params.sensor_range, self.range);
        Self { range, fov: select(params.sensor_fov.to_radians(), self.fov), ..self }
    }

    pub(crate) fn is_directional(&self) -> bool {
        self.fov.to_degrees() < MIN_OMNIDIRECTIONAL_FOV_DEG
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ignores_jitter_in_the_angles_of_scans() {
        let mut sensor = SensorModel::default();
        let models = [(-0.75, 150), (-0.74, 152), (0.25, 150)].map(|(angle_min, beam_count)| {
            let ranges = &vec![1.0; beam_count];
            let scan = Scan {
                angle_min,
                angle_increment: 0.01,
                range_max: 5.0,
                ranges,
                ..Scan::default()
            };
            sensor.update_from_scan(&scan);
            sensor
        });
        assert_eq!(models[0], models[1]);
        assert!(models[0].is_directional() && (models[2].yaw - 1.0).abs() < 0.02, "{models:?}");
    }
}
