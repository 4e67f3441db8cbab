//! Identifies unmapped regions that are too small to explore, such as those behind table legs.

use super::{tile, Frontier, MapAnalysis};
use crate::map::PackedGrid;
use std::collections::BTreeMap;

/// Unknown cells within this distance count towards a region. A distant or partly occluded corner
/// of a SLAM map consists of many small regions, not one large one.
const NEIGHBOURHOOD_RADIUS_M: f64 = 0.8;
pub(super) const MAX_SHADOW_AREA_M2: f64 = 0.8;
/// The maximum total area of all shadows, relative to the mapped area. Without scans all
/// round, more floor is unmapped than the frontiers account for.
const MAX_SHADOW_RATIO: f64 = 0.007;
const MAX_ESTIMATED_SHADOW_RATIO: f64 = 0.005;
/// Raises that limit while a large frontier is open, since the route to it clears some shadows.
const PROVISIONAL_LIMIT_FACTOR: f64 = 6.0;
/// The cost of a visit in addition to its route.
const VISIT_COST_M: f64 = 8.0;
/// A region up to this area is SLAM noise.
const MAX_NOISE_AREA_M2: f64 = 0.08;

impl Frontier {
    /// Whether it can be left out as a shadow.
    pub(crate) fn is_small(&self) -> bool {
        self.area <= MAX_SHADOW_AREA_M2
    }

    /// Whether the unknown space behind it is too large to measure.
    pub(crate) fn is_unbounded(&self) -> bool {
        self.region.is_none()
    }
}

impl MapAnalysis {
    /// Sets the area of the frontiers with an enclosed region, and removes those of noise.
    pub(super) fn measure_regions(&mut self, map: &PackedGrid) {
        let (geometry, radius) = (self.geometry, self.get_radius_in_cells());
        let mut regions = self.frontiers.iter().filter_map(|f| f.region.as_ref()).peekable();
        if regions.peek().is_none() {
            return;
        }
        // A region is in configuration space; the robot's footprint covers more.
        let (mut centres, mut frontier_counts) =
            (self.reachable.clone(), BTreeMap::<_, f64>::new());
        for region in regions {
            region.tiles.iter().for_each(|&(tile, mask)| centres.fill_tile(tile, mask));
            *frontier_counts.entry(region.tiles[0]).or_default() += 1.0;
        }
        let unknown = centres.dilate(radius).and_not(&map.free).and_not(&map.free.get_gap_cells());
        self.frontiers.retain_mut(|frontier| {
            let Some(region) = &frontier.region else { return true };
            let centre = tile::locate_cell(geometry.to_cell(frontier.position)).0;
            let tiles = centre.iter_square(geometry.length_to_cells(NEIGHBOURHOOD_RADIUS_M) / 8, 1);
            let count: usize = tiles.map(|tile| unknown.get_tile(tile).count_ones() as usize).sum();
            let area = geometry.cells_to_area(count.max(region.cell_count));
            // The frontiers of a small region share its area.
            let is_shared = area <= MAX_SHADOW_AREA_M2;
            frontier.area = area / if is_shared { frontier_counts[&region.tiles[0]] } else { 1.0 };
            area > MAX_NOISE_AREA_M2
        });
    }

    /// Marks as shadows the small frontiers with the least area for their route, up to a total that
    /// is insignificant against `mapped_area`.
    pub(super) fn classify_shadows(&mut self, mapped_area: f64) {
        let has_scans = self.config.has_scans;
        let get_value = |frontier: &Frontier| {
            let cost = self.find_frontier_node(frontier.position).and_then(|n| self.get_cost(n));
            frontier.area / (VISIT_COST_M + cost.unwrap_or(0.0))
        };
        let small = self.frontiers.iter().enumerate().filter(|(_, f)| f.is_small());
        let mut values: Vec<_> = small.map(|(index, f)| (index, get_value(f))).collect();
        values.sort_by(|a, b| b.1.total_cmp(&a.1));
        let is_measured = has_scans && !self.config.sensor.is_directional();
        let limit =
            mapped_area * if is_measured { MAX_SHADOW_RATIO } else { MAX_ESTIMATED_SHADOW_RATIO };
        let mut total: f64 = values.iter().map(|&(index, _)| self.frontiers[index].area).sum();
        for (index, _) in values {
            let frontier = &mut self.frontiers[index];
            let is_noise = frontier.is_observed && frontier.area <= MAX_NOISE_AREA_M2;
            frontier.is_shadow = is_noise || total <= limit;
            frontier.is_deferrable = has_scans && total <= PROVISIONAL_LIMIT_FACTOR * limit;
            total -= if frontier.is_shadow { 0.0 } else { frontier.area };
        }
    }
}
