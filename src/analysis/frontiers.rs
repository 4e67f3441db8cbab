//! Detects where the robot could enter unknown space, and measures the region behind each entry.

use super::tile::{self, Region};
use super::AnalysisConfig;
use crate::geometry::Point;
use crate::map::{compute_centroid, BitGrid, Cell, PackedGrid};

/// For `min_frontier_size`, a coarser cell counts as several cells of this size.
const MAX_COUNTED_CELL_M: f64 = 0.05;
/// A longer frontier is split, since one observation may not clear it.
const MAX_FRONTIER_LENGTH_M: f64 = 2.0;
/// A gap in a wall can be a door only if it leaves the robot this clearance on each side. Noise in
/// the map could close a narrower one behind the robot.
const DOOR_CLEARANCE_M: f64 = 0.05;
/// Limits that clearance relative to the radius: a small robot is used in small passages.
const MAX_DOOR_CLEARANCE_RATIO: f64 = 0.25;
/// A larger unknown region counts as unbounded.
const MAX_UNKNOWN_REGION_M2: f64 = 4.0;

/// A segment of the boundary between reachable and unknown space.
pub(crate) struct Frontier {
    pub(crate) cells: Vec<Cell>,
    /// The representative position.
    pub(crate) position: Point,
    /// The unknown region behind it is too small to explore.
    pub(crate) is_shadow: bool,
    /// It is small, and the routes to the large frontiers may clear it.
    pub(crate) is_deferrable: bool,
    /// It is a patch of floor that scans have observed and SLAM has not mapped.
    pub(crate) is_observed: bool,
    /// The direction to observe, if that is not the direction of the unknown space.
    pub(crate) view_yaw: Option<f64>,
    /// The floor that observing it is expected to add, in square metres.
    pub(super) area: f64,
    /// The unknown region behind it, if that is enclosed.
    pub(super) region: Option<Region>,
}

impl Frontier {
    #[cfg(test)]
    pub(crate) fn with_area(position: Point, area: f64) -> Self {
        let frontier = Self { area, ..Self::new(Vec::new(), position, None) };
        Self { is_deferrable: frontier.is_small(), ..frontier }
    }

    pub(super) fn new(cells: Vec<Cell>, position: Point, region: Option<Region>) -> Self {
        Self {
            cells,
            position,
            is_shadow: false,
            is_deferrable: false,
            is_observed: false,
            area: f64::INFINITY,
            view_yaw: None,
            region,
        }
    }
}

/// The frontiers of `free`, a subset of the free cells of the configuration space `space`.
pub(super) fn find_frontiers(
    map: &PackedGrid,
    free: &BitGrid,
    space: &BitGrid,
    config: &AnalysisConfig,
) -> Vec<Frontier> {
    let geometry = map.geometry;
    let (mut frontier_cells, entries, unexplored) = classify_cells(map, free, space);
    let clearance = DOOR_CLEARANCE_M.min(MAX_DOOR_CLEARANCE_RATIO * config.radius);
    let clearance = if config.skips_shadows { clearance } else { 0.0 };
    let eroded = space.clone().invert().dilate(clearance / geometry.get_resolution()).invert();

    let max_length = MAX_FRONTIER_LENGTH_M.min(config.sensor.range / 2.0);
    let max_length = geometry.length_to_cells(max_length).max(4);
    let max_region_cells = geometry.area_to_cells(MAX_UNKNOWN_REGION_M2);
    let build_frontier = |cells: Vec<Cell>| {
        let mut seeds: Vec<_> = cells.iter().copied().filter(|&cell| entries.get(cell)).collect();
        let (x, y) = compute_centroid(&seeds);
        seeds.sort_by_key(|cell| cell.squared_distance(Cell::new(x as i32, y as i32)));
        // The door clearance applies neither to observed space, which lies beyond the bounds of the
        // map, nor inside a passage that is already narrower.
        let is_door_uncertain = !seeds.iter().any(|&cell| map.free.get(cell));
        let mut nearby = seeds.first()?.iter_square(geometry.length_to_cells(0.3), 1);
        let allowed = if is_door_uncertain && nearby.any(|c| free.get(c) && eroded.get(c)) {
            &eroded
        } else {
            space
        };
        seeds.retain(|&cell| allowed.get(cell));
        let get_unknown_tile = |tile| match allowed.has_tile(tile) {
            true => unexplored.get_tile(tile) & allowed.get_tile(tile),
            false => u64::MAX,
        };
        let (seed, region) = find_largest_region(&seeds, get_unknown_tile, max_region_cells)?;
        Some(Frontier::new(cells, geometry.get_centre(seed), region))
    };

    let cell_weight = (geometry.get_resolution() / MAX_COUNTED_CELL_M).max(1.0);
    let mut frontiers = Vec::new();
    for seed in entries.iter_cells() {
        let cells = frontier_cells.take_component(seed);
        let size = (cells.len() as f64 * cell_weight).round() as usize;
        let mut pending = Vec::from_iter((size >= config.min_frontier_size).then_some(cells));
        while let Some(mut cells) = pending.pop() {
            match split_cells(&mut cells, max_length) {
                Some(half) => pending.extend([cells, half]),
                None => frontiers.extend(build_frontier(cells)),
            }
        }
    }
    frontiers
}

/// Returns the frontier cells, those of them that lie in `space`, and the unexplored part of `space`.
fn classify_cells(
    map: &PackedGrid,
    free: &BitGrid,
    space: &BitGrid,
) -> (BitGrid, BitGrid, BitGrid) {
    // The space that scans show beyond the bounds of the map is still to be explored.
    let mapped = map.geometry.create_extent_mask().and(&map.free);
    let connected = space.clone().and_not(free).combine_words(&mapped, |other, free| free & !other);
    let keep_unknown = |cells: BitGrid| cells.and_not(&mapped).and_not(&map.occupied);
    // Gaps between beams count as observed, unless they separate `free` from other free space.
    let beam_gaps = keep_unknown(connected.get_gap_cells());
    // A frontier's size includes its ends, where the robot does not fit.
    let frontier_cells = keep_unknown(connected.get_adjacent_cells()).and_not(&beam_gaps);
    drop(connected);
    let observed = beam_gaps.and(&free.get_adjacent_cells()).and(space).or(free);
    let entries = observed.get_adjacent_cells().and(space).and_not(&observed);
    (frontier_cells.or(&entries), entries, observed.invert().and(space))
}

/// Removes and returns half of `cells` if their extent exceeds `max_length`.
fn split_cells(cells: &mut Vec<Cell>, max_length: i32) -> Option<Vec<Cell>> {
    let axes: [fn(&Cell) -> i32; 2] = [|cell| cell.x, |cell| cell.y];
    let get_extent = |axis: fn(&Cell) -> i32| {
        let (min, max) = (cells.iter().map(axis).min()?, cells.iter().map(axis).max()?);
        Some((max - min, min, axis))
    };
    let (extent, min, axis) = axes.into_iter().filter_map(get_extent).max_by_key(|e| e.0)?;
    (extent > max_length).then(|| {
        let (lower, upper) = cells.iter().partition(|cell| axis(cell) <= min + extent / 2);
        *cells = lower;
        upper
    })
}

/// The first of `seeds` with the largest region, and that region if it has at most `max_cells`.
fn find_largest_region(
    seeds: &[Cell],
    get_tile: impl Fn(Cell) -> u64,
    max_cells: usize,
) -> Option<(Cell, Option<Region>)> {
    let mut best: Option<(Cell, Region)> = None;
    for (index, &seed) in seeds.iter().enumerate() {
        if seeds[..index].iter().any(|earlier| earlier.distance(seed) < 1.5) {
            continue;
        }
        let Some(region) = tile::find_region(&get_tile, seed, max_cells) else {
            return Some((seed, None));
        };
        if best.as_ref().map_or(true, |(_, best)| region.cell_count > best.cell_count) {
            best = Some((seed, region));
        }
    }
    best.map(|(seed, region)| (seed, Some(region)))
}
