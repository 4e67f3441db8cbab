//! Follows the bounds of Nav2's costmap, which lag behind those of the SLAM map. A goal outside them
//! is aborted, which stops the robot.

use crate::geometry::Point;
use crate::map::GridGeometry;

/// The costmap adopts the bounds of a grown map within this time.
pub(super) const COSTMAP_DELAY_S: f64 = 1.2;

#[derive(Default)]
pub(crate) struct CostmapBounds {
    latest: Option<GridGeometry>,
    /// The previous bounds, and the time until which the costmap may still have them.
    previous: Option<(GridGeometry, f64)>,
}

impl CostmapBounds {
    pub(super) fn update_from_map(&mut self, geometry: GridGeometry, now: f64) {
        self.previous = self.previous.filter(|&(_, deadline)| now < deadline);
        let replaced = self.latest.replace(geometry).filter(|&latest| latest != geometry);
        // An earlier deadline stays, so that frequent maps cannot delay a goal indefinitely.
        self.previous = self.previous.or(replaced.map(|latest| (latest, now + COSTMAP_DELAY_S)));
    }

    /// Whether the costmap may not yet include `point`.
    pub(crate) fn is_pending(&self, point: Point) -> bool {
        self.previous.is_some_and(|(geometry, _)| !geometry.is_plannable(geometry.to_cell(point)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::GridInfo;

    #[test]
    fn delays_only_the_area_that_the_map_has_just_gained() {
        let create_geometry = |width| {
            GridGeometry(GridInfo { width, height: 10, resolution: 1.0, ..GridInfo::default() })
        };
        let mut bounds = CostmapBounds::default();
        let pending = [(0.0, 10), (5.0, 20), (6.0, 21), (6.5, 21)].map(|(now, width)| {
            bounds.update_from_map(create_geometry(width), now);
            [5.0, 15.0].map(|x| bounds.is_pending(Point::new(x, 5.0)))
        });
        assert_eq!(pending, [[false, false], [false, true], [false, true], [false, false]]);
    }
}
