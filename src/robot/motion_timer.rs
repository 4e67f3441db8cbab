//! Measures how long a robot has stayed in one place.

use crate::geometry::Point;

/// Nav2's recoveries move a robot less than this.
const MIN_DISPLACEMENT_M: f64 = 0.4;

#[derive(Default)]
pub(crate) struct MotionTimer {
    /// Where and when the robot last moved.
    anchor: Option<(Point, f64)>,
}

impl MotionTimer {
    pub(crate) fn record_position(&mut self, position: Point, now: f64) {
        if self.anchor.map_or(true, |(anchor, _)| anchor.distance(position) >= MIN_DISPLACEMENT_M) {
            self.anchor = Some((position, now));
        }
    }

    pub(crate) fn get_stationary_time(&self, now: f64) -> f64 {
        self.anchor.map_or(0.0, |(_, time)| now - time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn restarts_only_after_a_significant_displacement() {
        let mut timer = MotionTimer::default();
        let times = [(0.0, 1.0), (0.3, 5.0), (0.5, 7.0)].map(|(x, now)| {
            timer.record_position(Point::new(x, 0.0), now);
            timer.get_stationary_time(now)
        });
        assert_eq!(times, [0.0, 4.0, 0.0]);
    }
}
