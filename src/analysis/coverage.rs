//! Finds the floor that scans have observed and that SLAM has not mapped.

use super::shadows::MAX_SHADOW_AREA_M2;
use super::tile::{self, Region};
use super::{Frontier, MapAnalysis};
use crate::geometry::Point;
use crate::map::{compute_centroid, iter_set_bits, BitGrid, Cell, MergedMap};
use std::cmp::Reverse;

/// Unmapped cells within this distance and in line of sight form one patch: one pass maps them all.
const MAX_PATCH_RADIUS_M: f64 = 1.2;
/// SLAM maps a cell only along a ray that passes it and then has a return. This much of the range
/// is reserved for the part of the ray before the cell.
const MIN_STANDOFF_M: f64 = 0.4;
/// On a smaller map, the limit on the total of all shadows also bounds each connected region.
const MIN_LARGE_MAP_M2: f64 = 300.0;

impl MapAnalysis {
    /// Adds a frontier for each patch, and measures the floor that is too far from any obstacle.
    pub(super) fn add_unmapped_patches(&mut self, merged: &MergedMap) {
        let (geometry, map) = (self.geometry, &merged.grid);
        let floor = self.reachable.dilate(self.get_radius_in_cells()).and(&merged.unmapped);
        let floor = self.boundary_mask.iter().fold(floor, BitGrid::and);
        let to_tiles = |length: f64| length / geometry.get_resolution() / 8.0;
        let max_depth = to_tiles(self.config.sensor.range - MIN_STANDOFF_M);
        let near_obstacle = map.occupied.reduce_to_tiles().dilate(max_depth);
        let mut remaining = floor.reduce_to_tiles();
        let count_cells = |tile| floor.get_tile(tile).count_ones() as usize;
        let unmappable = remaining.clone().and_not(&near_obstacle);
        self.unmappable_area =
            geometry.cells_to_area(unmappable.iter_cells().map(count_cells).sum());
        self.unmappable_tiles = unmappable;
        remaining = remaining.and(&near_obstacle);

        let get_centre = |tile| tile::find_central_cell(tile, floor.get_tile(tile));
        let mut seeds: Vec<_> = remaining.iter_cells().collect();
        seeds.sort_by_cached_key(|&tile| Reverse(count_cells(tile)));
        let radius = to_tiles(MAX_PATCH_RADIUS_M);
        let is_large_map = geometry.cells_to_area(map.free.count_cells()) > MIN_LARGE_MAP_M2;
        for seed in seeds {
            if !remaining.get(seed) {
                continue;
            }
            let origin = get_centre(seed);
            let is_member = |&tile: &Cell| {
                remaining.get(tile)
                    && tile.distance(seed) <= radius
                    && !origin.iter_line(get_centre(tile)).any(|cell| map.occupied.get(cell))
            };
            let members = seed.iter_square(radius as i32, 1).filter(is_member);
            let tiles: Vec<_> = members.map(|tile| (tile, floor.get_tile(tile))).collect();
            tiles.iter().for_each(|&(tile, _)| remaining.set(tile, false));
            let to_cells = |&(tile, mask): &(Cell, u64)| {
                iter_set_bits(mask)
                    .map(move |bit| Cell::new(tile.x * 8 + bit % 8, tile.y * 8 + bit / 8))
            };
            let cells: Vec<_> = tiles.iter().flat_map(to_cells).collect();
            let (x, y) = compute_centroid(&cells);
            let centre = cells
                .iter()
                .min_by_key(|cell| cell.squared_distance(Cell::new(x as i32, y as i32)));
            let centre = *centre.unwrap_or(&origin);
            let position = geometry.get_centre(centre);
            // Adjacent patches must not add up to a region that is larger than a shadow.
            let get_tile = |tile| if near_obstacle.get(tile) { floor.get_tile(tile) } else { 0 };
            let max_cells = geometry.area_to_cells(MAX_SHADOW_AREA_M2);
            let is_part_of_large =
                is_large_map && tile::find_region(get_tile, centre, max_cells).is_none();
            let cell_count =
                if is_part_of_large { cells.len().max(max_cells + 1) } else { cells.len() };
            let region = Region { cell_count: cells.len(), tiles };
            self.frontiers.push(Frontier {
                is_observed: true,
                area: geometry.cells_to_area(cell_count),
                ..Frontier::new(cells, position, Some(region))
            });
        }
    }

    /// The centroid of each connected part of the floor that no ray with a return can cross.
    pub(crate) fn find_unmappable_regions(&self) -> Vec<Point> {
        let mut remaining = self.unmappable_tiles.clone();
        let regions = self.unmappable_tiles.iter_cells().map(|seed| remaining.take_component(seed));
        let centroids = regions.filter(|tiles| !tiles.is_empty()).map(|t| compute_centroid(&t));
        centroids.map(|(x, y)| self.geometry.to_point((8.0 * x, 8.0 * y))).collect()
    }

    /// The observed floor, in square metres, that no ray with a return can cross.
    pub(crate) fn get_unmappable_area(&self) -> f64 {
        self.unmappable_area
    }
}
