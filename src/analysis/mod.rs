//! The reachable space, routes and frontiers of one map for one robot.

mod coverage;
mod frontiers;
mod goal_placement;
mod graph;
mod route_start;
mod routes;
mod shadows;
#[cfg(test)]
mod tests;
mod tile;
mod unreachable_space;
mod viewpoints;

pub(crate) use frontiers::Frontier;
pub(crate) use goal_placement::GoalConstraints;
pub(crate) use graph::{NodeId, ShortestPathTree};
pub(crate) use viewpoints::Viewpoint;

use crate::geometry::{Point, Polygon};
use crate::map::{BitGrid, GridGeometry, MapStore, PackedGrid};
use crate::robot::SensorModel;
use graph::Graph;
use std::sync::Arc;

/// A smaller component of traversable space is noise.
const MIN_TRAVERSABLE_AREA_M2: f64 = 0.25;
/// A dead end inside the boundary counts as an entry if it reaches this area or this fraction.
const MIN_BOUNDARY_ENTRY_M2: f64 = 5.0;
const MIN_BOUNDARY_ENTRY_RATIO: f64 = 0.1;

/// The inputs of an analysis other than the grids and the robot's position.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AnalysisConfig {
    pub(crate) radius: f64,
    pub(crate) min_frontier_size: usize,
    pub(crate) sensor: SensorModel,
    pub(crate) has_scans: bool,
    pub(crate) skips_shadows: bool,
    pub(crate) boundary: Option<Arc<Polygon>>,
}

/// Obstacles that are inferred from navigation outcomes and are missing in the map.
#[derive(Default)]
pub(crate) struct InferredObstacles {
    /// Where an unmapped obstacle stopped the robot, newest first.
    pub(crate) blocked_positions: Vec<Point>,
    /// Frontiers that persisted after an observation. slam_toolbox crops a straight outer wall that
    /// lies along the edge of its grid, so the edge at such a frontier is a wall.
    pub(crate) persistent_frontiers: Vec<Point>,
}

pub(crate) struct MapAnalysis {
    config: AnalysisConfig,
    geometry: GridGeometry,
    /// Where the robot's centre may be: clear of obstacles and keep-out zones, known or not.
    configuration_space: BitGrid,
    /// The free part of the configuration space that is connected to the robot.
    reachable: BitGrid,
    /// The cells inside the boundary, once the robot can enter it.
    boundary_mask: Option<BitGrid>,
    graph: Graph,
    /// Rooted at the robot.
    tree: ShortestPathTree,
    frontiers: Vec<Frontier>,
    unmappable_area: f64,
    unmappable_tiles: BitGrid,
}

impl MapAnalysis {
    pub(crate) fn new(
        maps: &MapStore,
        map: &PackedGrid,
        config: AnalysisConfig,
        robot_position: Point,
        inferred: &InferredObstacles,
    ) -> Self {
        let geometry = map.geometry;
        let radius = config.radius / geometry.get_resolution();
        let mut obstacles = map.occupied.clone();
        route_start::clear_footprint(&mut obstacles, geometry, robot_position, config.radius);
        if let Some(zones) = maps.rasterize_keepout(map) {
            obstacles = obstacles.or(&zones);
        }
        let edges = inferred.persistent_frontiers.iter().filter_map(|&p| map.find_open_edge(p));
        // Scans show a cropped wall directly.
        let edges = edges.filter(|_| !config.has_scans);
        edges.flatten().for_each(|cell| obstacles.set(cell, true));
        let mut configuration_space = obstacles.dilate(radius).invert();
        if let Some(trail) = maps.get_observations().get_trail() {
            route_start::reopen_trail(&mut configuration_space, trail, &obstacles, radius);
        }
        // Reuses the allocation. The only occupied cells in the configuration space are the cleared.
        let free = obstacles.combine_words(&map.free, |_, free| free).or(&map.occupied);
        let mut blocked = routes::mark_blocked_cells(map, &inferred.blocked_positions);
        if let Some(team) = maps.get_team_layer() {
            blocked = team.robot_cells.dilate(radius).or(&blocked);
        }
        // Scans observe space beyond the bounds of the map, where Nav2 accepts no goal.
        let free = free.and(&geometry.create_extent_mask());
        let mut analysis = Self {
            config,
            geometry,
            graph: Graph::new(&free.and(&configuration_space), &blocked),
            reachable: configuration_space.create_empty(),
            configuration_space,
            boundary_mask: None,
            tree: ShortestPathTree::default(),
            frontiers: Vec::new(),
            unmappable_area: 0.0,
            unmappable_tiles: BitGrid::default(),
        };
        analysis.find_reachable_space(map, robot_position, &blocked);
        analysis.detect_frontiers(map, maps);
        analysis
    }

    pub(crate) fn get_config(&self) -> &AnalysisConfig {
        &self.config
    }

    pub(crate) fn get_geometry(&self) -> GridGeometry {
        self.geometry
    }

    /// The frontiers of the reachable space.
    pub(crate) fn get_frontiers(&self) -> &[Frontier] {
        &self.frontiers
    }

    /// Adds a viewpoint that faces `focus` as a frontier without cells, if it is reachable.
    pub(crate) fn add_viewpoint(&mut self, position: Point, focus: Point) {
        if self.find_frontier_node(position).is_some() {
            let view_yaw = Some(position.get_bearing(focus));
            self.frontiers.push(Frontier { view_yaw, ..Frontier::new(Vec::new(), position, None) });
        }
    }

    pub(crate) fn is_reachable(&self, point: Point) -> bool {
        self.reachable.get(self.geometry.to_cell(point))
    }

    pub(crate) fn has_reachable_space(&self) -> bool {
        self.geometry.cells_to_area(self.reachable.count_cells()) >= MIN_TRAVERSABLE_AREA_M2
    }

    /// The boundary, while no known route leads into it.
    pub(crate) fn get_unentered_boundary(&self) -> Option<&Polygon> {
        self.config.boundary.as_deref().filter(|_| self.boundary_mask.is_none())
    }

    /// Whether `point` lies outside a boundary that the robot can enter.
    pub(crate) fn is_outside_boundary(&self, point: Point) -> bool {
        self.boundary_mask.as_ref().is_some_and(|mask| !mask.get(self.geometry.to_cell(point)))
    }

    fn detect_frontiers(&mut self, map: &PackedGrid, maps: &MapStore) {
        self.frontiers = self.apply_boundary(map).unwrap_or_else(|| {
            self.find_frontiers(map, &self.reachable, &self.configuration_space)
        });
        self.measure_regions(map);
        let merged = maps.get_observations().get_merged_map();
        if let Some(merged) = merged {
            self.add_unmapped_patches(merged);
        }
        let mapped_area = match &self.boundary_mask {
            _ if !self.config.skips_shadows => 0.0,
            Some(mask) => self.geometry.cells_to_area(mask.clone().and(&map.free).count_cells()),
            None if merged.is_some() => self.geometry.cells_to_area(map.free.count_cells()),
            None => maps.get_statistics().free_area,
        };
        self.classify_shadows(mapped_area);
    }

    /// Sets the boundary mask and returns the frontiers inside it, if the robot can enter it.
    fn apply_boundary(&mut self, map: &PackedGrid) -> Option<Vec<Frontier>> {
        let (boundary, mut mask) = (self.config.boundary.clone()?, self.reachable.create_empty());
        self.geometry.fill_polygon(&mut mask, boundary.get_vertices());
        let area = self.geometry.cells_to_area(mask.clone().and(&self.reachable).count_cells());
        self.boundary_mask = Some(mask);
        let frontiers = self.find_frontiers(map, &self.reachable, &self.configuration_space);
        let is_dead_end = frontiers.iter().all(|frontier| frontier.region.is_some());
        let min_area =
            MIN_BOUNDARY_ENTRY_M2.min(MIN_BOUNDARY_ENTRY_RATIO * boundary.compute_area());
        if area > 0.0 && (!is_dead_end || area >= min_area) {
            return Some(frontiers);
        }
        self.boundary_mask = None;
        None
    }

    fn find_frontiers(&self, map: &PackedGrid, free: &BitGrid, space: &BitGrid) -> Vec<Frontier> {
        let bounded = self.boundary_mask.as_ref().map(|mask| mask.clone().and(space));
        frontiers::find_frontiers(map, free, bounded.as_ref().unwrap_or(space), &self.config)
    }

    fn get_radius_in_cells(&self) -> f64 {
        self.config.radius / self.geometry.get_resolution()
    }
}
