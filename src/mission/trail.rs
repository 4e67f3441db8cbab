//! Where the robot has driven in this mission, in bounded memory.

use crate::geometry::Point;
use serde::{Deserialize, Serialize};

const MIN_SPACING_M: f64 = 0.2;
const MAX_POINTS: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Trail {
    /// The x and y of each position, and whether the robot drove there from the previous one.
    points: Vec<(f64, f64, bool)>,
    /// How often every second point was dropped. Each time doubles the spacing.
    decimation_count: u8,
    #[serde(skip)]
    is_continuous: bool,
}

impl Trail {
    /// `None` ends the current segment.
    pub(super) fn record_position(&mut self, position: Option<Point>) {
        let was_continuous = std::mem::replace(&mut self.is_continuous, position.is_some());
        let Some(position) = position.map(Point::round_to_millimetres) else { return };
        let spacing = MIN_SPACING_M * 2f64.powi(self.decimation_count.into());
        let offset = self.points.last().map(|&(x, y, _)| position.distance(Point::new(x, y)));
        if offset.is_some_and(|offset| offset < spacing) {
            return;
        }
        if self.points.len() == MAX_POINTS {
            let merge = |pair: &[(f64, f64, bool)]| (pair[1].0, pair[1].1, pair[0].2 && pair[1].2);
            self.points = self.points.chunks_exact(2).map(merge).collect();
            self.decimation_count = self.decimation_count.saturating_add(1);
        }
        self.points.push((position.x, position.y, was_continuous));
    }

    /// Each position, and whether it is connected to the previous one.
    pub(super) fn iter_points(&self) -> impl Iterator<Item = (Point, bool)> + '_ {
        self.points.iter().map(|&(x, y, is_connected)| (Point::new(x, y), is_connected))
    }

    pub(super) fn is_valid(&self) -> bool {
        self.points.len() <= MAX_POINTS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_the_extent_and_the_gap_of_a_long_trail() {
        let mut trail = Trail::default();
        for step in 0..=40_000 {
            let is_in_gap = (1000..1100).contains(&step);
            trail.record_position((!is_in_gap).then(|| Point::new(f64::from(step) * 0.125, 0.0)));
        }
        let points: Vec<_> = trail.iter_points().collect();
        assert!(trail.is_valid() && points.last().unwrap().0.x > 4998.0);
        let starts = points.iter().filter(|(_, is_connected)| !is_connected);
        assert_eq!(Vec::from_iter(starts.map(|(p, _)| (p.x / 10.0) as i32)), [0, 13]);
    }
}
