//! The grids that the explorer receives: the SLAM map, Nav2's costmap and the keep-out mask.

mod bit_grid;
mod block_map;
mod grid_geometry;
mod map_monitor;
mod map_store;
mod observation_layer;
mod packed_grid;
mod scan_grid;
mod scan_rays;
mod team_layer;
#[cfg(test)]
mod tests;

pub(crate) use bit_grid::{iter_set_bits, BitGrid, Cell, NEIGHBOUR_OFFSETS};
pub(crate) use block_map::{Block, BlockMap, Plane, EMPTY_BLOCK};
pub(crate) use grid_geometry::{compute_centroid, GridGeometry};
pub(crate) use map_monitor::MapMonitor;
pub(crate) use map_store::MapStore;
pub(crate) use observation_layer::{MergedMap, ObservationLayer};
pub(crate) use packed_grid::{PackedGrid, Thresholds};
pub(crate) use team_layer::{TeamLayer, TeammateMaps};
