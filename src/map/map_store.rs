//! The latest valid grid of each layer.

use super::{
    BitGrid, BlockMap, ObservationLayer, PackedGrid, Plane, TeamLayer, TeammateMaps, Thresholds,
};
use crate::api::{Error, Grid, Layer, Patch};
use crate::geometry::{Point, Pose};

/// A cost of 99 is within the robot's inscribed radius of an obstacle.
const COSTMAP_THRESHOLDS: Thresholds = Thresholds { max_free: 98, min_occupied: 99 };
const KEEPOUT_THRESHOLDS: Thresholds = Thresholds { max_free: 99, min_occupied: 100 };
/// A map with fewer inflated cells next to obstacles is not taken for a costmap.
const MIN_INFLATED_CELLS: usize = 16;

/// Figures that are derived from the received maps.
#[derive(Clone, Copy, Default)]
pub(crate) struct MapStatistics {
    /// Incremented by each change of the map or the keep-out mask.
    pub(crate) revision: u64,
    /// Incremented by each map and patch, changed or not.
    pub(crate) message_count: u64,
    pub(crate) free_area: f64,
    /// The map has only values near 50, as Cartographer's has before the robot moves.
    pub(crate) is_low_confidence: bool,
    /// The map's obstacles are inflated, as in a costmap of Nav2.
    pub(crate) is_inflated: bool,
    /// Whether any map so far had an unknown cell.
    pub(crate) had_unknown_cell: bool,
}

/// The last keep-out message.
#[derive(Default)]
enum KeepoutSource {
    #[default]
    MapFrame,
    /// With the mask's origin in that frame.
    OtherFrame(String, Pose),
    Invalid(Error),
}

#[derive(Default)]
pub(crate) struct MapStore {
    /// Indexed by [`Layer`].
    grids: [Option<PackedGrid>; 3],
    statistics: MapStatistics,
    /// The costmap is the first message of its subscription, and may be of any age.
    is_costmap_latched: bool,
    keepout_source: KeepoutSource,
    /// The pose of the mask's frame in the map frame.
    keepout_transform: Option<Pose>,
    observations: ObservationLayer,
    teammate_maps: Option<TeammateMaps>,
    team_layer: Option<TeamLayer>,
}

impl MapStore {
    pub(crate) fn get_grid(&self, layer: Layer) -> Option<&PackedGrid> {
        self.grids[layer as usize].as_ref()
    }

    /// What counts as mapped: the SLAM map, joined with the maps of the trusted teammates.
    pub(crate) fn get_map(&self) -> Option<&PackedGrid> {
        self.team_layer.as_ref().map(|team| &team.union).or(self.get_grid(Layer::Map))
    }

    /// `None` without a trusted teammate.
    pub(crate) fn get_team_layer(&self) -> Option<&TeamLayer> {
        self.team_layer.as_ref()
    }

    pub(crate) fn set_teammate_maps(&mut self, maps: Option<TeammateMaps>) {
        self.teammate_maps = maps;
        self.update_team_layer();
        self.statistics.revision += 1;
    }

    /// Adds to `blocks` what this robot has mapped and observed itself, and the space that it swept:
    /// within `radius` of `trail`. Call it only while the observation layer is up to date.
    pub(crate) fn export_own_map(
        &self,
        blocks: &mut BlockMap,
        trail: impl Iterator<Item = Point>,
        radius: f64,
    ) -> Option<()> {
        let map = self.team_layer.as_ref().map(|team| &team.own).or(self.get_grid(Layer::Map))?;
        let (offset, resolution) =
            (blocks.find_offset(map.geometry)?, map.geometry.get_resolution());
        let merged = self.observations.merge_into(map);
        let merged = merged.as_ref().unwrap_or(map);
        let mut centres = map.free.create_empty();
        trail.for_each(|position| centres.set(map.geometry.to_cell(position), true));
        // The distance from obstacles protects them from a teammate's alignment error.
        let swept = centres
            .dilate(radius / resolution)
            .and(&map.free)
            .and_not(&merged.occupied.dilate(1.5));
        blocks.insert_grid(Plane::Free, &map.free, offset);
        blocks.insert_grid(Plane::Occupied, &merged.occupied, offset);
        blocks.insert_grid(Plane::Observed, &merged.free.clone().and_not(&map.free), offset);
        blocks.insert_grid(Plane::Swept, &swept, offset);
        Some(())
    }

    pub(crate) fn get_observations(&self) -> &ObservationLayer {
        &self.observations
    }

    /// Applies `update` to the observation layer once a map exists, and brings it up to date.
    pub(crate) fn update_observations(
        &mut self,
        now: f64,
        update: impl FnOnce(&mut ObservationLayer, &PackedGrid),
    ) {
        let team = self.team_layer.as_ref();
        if let Some(map) = team.map(|team| &team.union).or(self.grids[Layer::Map as usize].as_ref())
        {
            update(&mut self.observations, map);
            let observed = team.map(|team| &team.observed);
            self.observations.update_merged_map(map, observed, self.statistics, now);
        }
    }

    pub(crate) fn get_statistics(&self) -> MapStatistics {
        self.statistics
    }

    /// Replaces the grid of `layer`. `thresholds` apply to the SLAM map only.
    pub(crate) fn store_grid(
        &mut self,
        layer: Layer,
        grid: &Grid,
        map_frame: &str,
        thresholds: Thresholds,
    ) -> Result<(), Error> {
        let frame = grid.frame.trim_start_matches('/');
        let is_other_frame = !frame.is_empty() && frame != map_frame.trim_start_matches('/');
        if layer == Layer::Keepout {
            self.keepout_source = match grid.validate() {
                Err(error) => KeepoutSource::Invalid(error),
                Ok(()) if is_other_frame => {
                    KeepoutSource::OtherFrame(frame.into(), grid.info.origin)
                }
                Ok(()) => KeepoutSource::MapFrame,
            };
        }
        grid.validate()?;
        if is_other_frame && layer != Layer::Keepout {
            let problem = format!("its frame is `{frame}`, but `map_frame` is `{map_frame}`");
            return Err(Error::Grid(problem));
        }
        let packed = Some(PackedGrid::new(grid, select_thresholds(layer, thresholds)));
        if layer == Layer::Costmap {
            self.is_costmap_latched = self.get_grid(layer).is_none();
        }
        let has_changed = self.grids[layer as usize] != packed;
        self.grids[layer as usize] = packed;
        if layer == Layer::Map {
            self.statistics.is_low_confidence = is_low_confidence(grid.cells);
            self.statistics.is_inflated = is_inflated(grid);
        }
        self.update_statistics(layer, has_changed);
        self.set_keepout_transform(self.keepout_transform);
        Ok(())
    }

    /// Moves a mask that is in another frame to its pose in the map frame.
    pub(crate) fn set_keepout_transform(&mut self, transform: Option<Pose>) {
        self.keepout_transform = transform.filter(|pose| pose.is_plausible());
        if let (KeepoutSource::OtherFrame(_, origin), Some(transform), Some(mask)) =
            (&self.keepout_source, self.keepout_transform, &mut self.grids[Layer::Keepout as usize])
        {
            let origin = transform.compose(*origin);
            let has_changed = std::mem::replace(&mut mask.geometry.0.origin, origin) != origin;
            self.update_statistics(Layer::Keepout, has_changed);
        }
    }

    /// Why the last keep-out mask cannot be applied.
    pub(crate) fn find_keepout_error(&self) -> Option<String> {
        match &self.keepout_source {
            KeepoutSource::Invalid(error) => Some(error.to_string()),
            KeepoutSource::OtherFrame(frame, _) if self.keepout_transform.is_none() => {
                Some(format!("no transform from its frame `{frame}` to `map_frame`"))
            }
            _ => None,
        }
    }

    pub(crate) fn apply_patch(
        &mut self,
        layer: Layer,
        patch: &Patch,
        thresholds: Thresholds,
    ) -> Result<(), Error> {
        // A patch can arrive before the first grid, which then includes it.
        let Some(grid) = &mut self.grids[layer as usize] else { return Ok(()) };
        patch.validate(&grid.geometry.0)?;
        // A publisher of patches does not update its latched grid, whose obstacles may be gone.
        if layer == Layer::Costmap && std::mem::take(&mut self.is_costmap_latched) {
            grid.occupied = grid.occupied.create_empty();
        }
        let has_changed = grid.apply_patch(patch, select_thresholds(layer, thresholds));
        self.statistics.is_low_confidence &= layer != Layer::Map || is_low_confidence(patch.cells);
        self.update_statistics(layer, has_changed);
        Ok(())
    }

    /// Call when the subscription ends: the costmap misses all further patches.
    pub(crate) fn discard_costmap(&mut self) {
        self.grids[Layer::Costmap as usize] = None;
    }

    /// Whether the grid of `layer` exists and is occupied at `point`.
    pub(crate) fn is_occupied(&self, layer: Layer, point: Point) -> bool {
        self.get_grid(layer).is_some_and(|grid| grid.is_occupied(point))
    }

    /// The cells of `map` that a keep-out zone overlaps.
    pub(crate) fn rasterize_keepout(&self, map: &PackedGrid) -> Option<BitGrid> {
        let mask = self.get_grid(Layer::Keepout)?;
        let mut zones = map.free.create_empty();
        // Just under half a map cell, so that a zone thinner than a cell is not lost.
        let padding = 0.499 * map.geometry.get_resolution() / mask.geometry.get_resolution();
        for (first, end) in mask.occupied.find_runs() {
            let (left, right) = (f64::from(first.x) - padding, f64::from(end) + padding);
            let (bottom, top) = (f64::from(first.y) - padding, f64::from(first.y + 1) + padding);
            let corners = [(left, bottom), (right, bottom), (right, top), (left, top)];
            map.geometry.fill_polygon(&mut zones, &corners.map(|xy| mask.geometry.to_point(xy)));
        }
        Some(zones)
    }

    /// The centres of the mask cells on the outline of the keep-out zones.
    pub(crate) fn find_keepout_outline(&self) -> Vec<Point> {
        let mask = self.get_grid(Layer::Keepout).filter(|_| self.find_keepout_error().is_none());
        let Some(mask) = mask else { return Vec::new() };
        let outside = mask.occupied.get_adjacent_cells().and_not(&mask.occupied);
        let outline = outside.get_adjacent_cells().and(&mask.occupied);
        outline.iter_cells().map(|cell| mask.geometry.get_centre(cell)).collect()
    }

    fn update_statistics(&mut self, layer: Layer, has_changed: bool) {
        let statistics = &mut self.statistics;
        statistics.revision += u64::from(has_changed && layer != Layer::Costmap);
        statistics.message_count += u64::from(layer == Layer::Map);
        if let (Layer::Map, true, Some(map)) = (layer, has_changed, &self.grids[layer as usize]) {
            let (free_count, info) = (map.free.count_cells(), map.geometry.0);
            statistics.had_unknown_cell = statistics.had_unknown_cell
                || free_count + map.occupied.count_cells() < info.width * info.height;
            self.update_team_layer();
        }
    }

    fn update_team_layer(&mut self) {
        let inputs = self.get_grid(Layer::Map).zip(self.teammate_maps.as_ref());
        self.team_layer = inputs.and_then(|(map, teammates)| TeamLayer::new(map, teammates));
        let get_free_area = |map: &PackedGrid| map.geometry.cells_to_area(map.free.count_cells());
        self.statistics.free_area = self.get_map().map_or(0.0, get_free_area);
    }
}

fn select_thresholds(layer: Layer, map_thresholds: Thresholds) -> Thresholds {
    match layer {
        Layer::Map => map_thresholds,
        Layer::Costmap => COSTMAP_THRESHOLDS,
        Layer::Keepout => KEEPOUT_THRESHOLDS,
    }
}

fn is_low_confidence(cells: &[i8]) -> bool {
    let is_certain = |value: i8| (0..45).contains(&value) | (value > 55);
    // A whole chunk without an early exit compiles to vector code.
    !cells.chunks(1024).any(|chunk| chunk.iter().fold(false, |any, &value| any | is_certain(value)))
}

/// Whether every known cell next to a lethal one has the cost of inflation. A SLAM map has free
/// cells there.
fn is_inflated(grid: &Grid) -> bool {
    // A coarse cell is wider than the inscribed radius, within which the cost is 99.
    let min_cost = if grid.info.resolution <= 0.1 { 99 } else { 51 };
    let rows = grid.cells.chunks(grid.info.width).filter(|row| row.contains(&100));
    let mut costs = rows.flat_map(|row| row.windows(2)).filter_map(|pair| match *pair {
        [100, cost @ 0..=99] | [cost @ 0..=99, 100] => Some(cost),
        _ => None,
    });
    let count = costs.try_fold(0, |count, cost| (cost >= min_cost).then_some(count + 1));
    count.is_some_and(|count| count >= MIN_INFLATED_CELLS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::GridInfo;

    fn store(maps: &mut MapStore, layer: Layer, frame: &str, cells: &[i8]) -> Result<(), Error> {
        let info = GridInfo { width: 3, height: 1, resolution: 1.0, ..GridInfo::default() };
        maps.store_grid(layer, &Grid { frame, info, cells }, "map", Thresholds::for_graded_map(20))
    }

    #[test]
    fn increments_the_revision_only_when_the_map_changes() {
        let mut maps = MapStore::default();
        for cells in [[0, -1, 100], [0, -1, 100], [0, 0, 100]] {
            store(&mut maps, Layer::Map, "map", &cells).unwrap();
        }
        store(&mut maps, Layer::Costmap, "map", &[0, 99, 100]).unwrap();
        let MapStatistics { revision, message_count, free_area, .. } = maps.get_statistics();
        assert_eq!((revision, message_count, free_area), (2, 3, 2.0));
        assert!(maps.is_occupied(Layer::Costmap, Point::new(1.5, 0.5)));
    }

    #[test]
    fn keeps_the_previous_map_when_a_grid_is_rejected() {
        let mut maps = MapStore::default();
        store(&mut maps, Layer::Map, "/map", &[0, 0, 100]).unwrap();
        assert!(store(&mut maps, Layer::Map, "odom", &[0, 0, 0]).is_err());
        assert!(store(&mut maps, Layer::Map, "map", &[0, 0]).is_err());
        assert!(maps.is_occupied(Layer::Map, Point::new(2.5, 0.5)));
    }
}
