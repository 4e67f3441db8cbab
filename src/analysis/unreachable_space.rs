//! Finds the unmapped space that the robot cannot reach, and what separates it from the robot.

use super::{tile, Frontier, Graph, MapAnalysis, ShortestPathTree};
use crate::geometry::Point;
use crate::map::{compute_centroid, BitGrid, Cell, MapStore, PackedGrid};

/// A smaller area that the robot cannot reach is not reported.
const MIN_UNREACHABLE_AREA_M2: f64 = 0.5;
/// A smaller area without any opening in the map was mapped through a slit.
const MIN_SEALED_AREA_M2: f64 = 4.0;
/// A person passes a gap of this width. Space behind a narrower one is not part of the building.
const MIN_PERSON_GAP_M: f64 = 0.3;
/// An isolated obstacle between these sizes may be a person or a cart that has left since.
const MIN_MOVABLE_OBSTACLE_M: f64 = 0.25;
const MAX_MOVABLE_OBSTACLE_M: f64 = 0.9;
/// The space behind such an obstacle must be at least this deep.
const MIN_ROOM_DEPTH_M: f64 = 1.2;
/// Sparse beams leave unknown holes up to this width in a wall.
const MAX_WALL_HOLE_M: f64 = 0.15;

impl MapAnalysis {
    /// The frontiers of free space that a person could reach and the robot cannot.
    pub(crate) fn find_unreachable_frontiers(&self, map: &PackedGrid) -> Vec<Frontier> {
        let mut frontiers = self.find_disconnected_frontiers(map, MIN_UNREACHABLE_AREA_M2);
        if !frontiers.is_empty() {
            let width = (MIN_PERSON_GAP_M / self.geometry.get_resolution() - 0.01).ceil();
            let obstacles = map.occupied.dilate_by_diameter(width as usize);
            let find_route = self.search_routes(map, &obstacles, MIN_PERSON_GAP_M / 2.0);
            let find_ray_path = self.search_routes(
                map,
                &map.occupied.get_adjacent_cells().and_not(&map.free).or(&map.occupied),
                0.0,
            );
            // No ray reaches a sealed room, so an obstacle has closed its door since it was mapped.
            let sealed = self.find_disconnected_frontiers(map, MIN_SEALED_AREA_M2);
            let is_sealed = |position| {
                sealed.iter().any(|f| f.position == position) && find_ray_path(position).is_none()
            };
            frontiers.retain(|f| find_route(f.position).is_some() || is_sealed(f.position));
        }
        frontiers
    }

    /// The unexplored positions that only small isolated obstacles, or vacated ones, separate from the
    /// robot, each with the route that it would have without them.
    pub(crate) fn find_obstructed_routes(
        &self,
        maps: &MapStore,
        map: &PackedGrid,
    ) -> Vec<(Point, Vec<Point>)> {
        let frontiers = self.find_disconnected_frontiers(map, 0.0);
        // A door that was closed may bound the map, so that the room behind it has no frontier.
        let exterior = self.geometry.create_extent_mask().invert().and(&map.free);
        if frontiers.is_empty() && exterior.count_cells() == 0 {
            return Vec::new();
        }
        let mut fixed = maps.rasterize_keepout(map).unwrap_or_else(|| map.free.create_empty());
        let resolution = self.geometry.get_resolution();
        let hole_radius = MAX_WALL_HOLE_M / 2.0 / resolution;
        let vacated = maps.get_observations().find_vacated_cells();
        let occupied = vacated
            .iter()
            .fold(map.occupied.clone(), |cells, v| cells.and_not(&v.dilate(hole_radius)));
        let mut remaining = occupied.dilate(hole_radius).and_not(&map.free);
        for seed in occupied.iter_cells() {
            let cells = remaining.take_component(seed);
            let size =
                cells.iter().map(|c| c.distance(seed) * resolution).fold(resolution, f64::max);
            if !(MIN_MOVABLE_OBSTACLE_M..=MAX_MOVABLE_OBSTACLE_M).contains(&size) {
                cells.into_iter().filter(|&c| occupied.get(c)).for_each(|c| fixed.set(c, true));
            }
        }
        let obstacles = fixed.dilate(self.get_radius_in_cells());
        let find_route = self.search_routes(map, &obstacles, MAX_MOVABLE_OBSTACLE_M / 2.0);
        // Clutter differs from a person in a door: it is deeper, and has no room behind it.
        // The rays that mapped that room must have passed the obstacle.
        let free = map.occupied.clone().and_not(&occupied).or(&map.free);
        let cleared = PackedGrid { geometry: map.geometry, free, occupied };
        let find_ray_path = self.search_routes(&cleared, &cleared.occupied, 0.0);
        let is_seen_past = |obstacle: Point, position| {
            let path = find_ray_path(position).unwrap_or_default();
            let mut beyond = path.into_iter().filter(|&point| !self.is_reachable(point));
            beyond.any(|point| point.distance(obstacle) <= MAX_MOVABLE_OBSTACLE_M)
        };
        let is_blocked = |p: &&Point| !self.configuration_space.get(self.geometry.to_cell(**p));
        let is_doorway = |route: &[Point], end: Point, min_depth: f64| {
            let first = route.iter().find(|&&point| !self.is_reachable(point));
            first.zip(route.iter().rfind(is_blocked).or(first)).is_some_and(|(first, last)| {
                first.distance(*last) <= MAX_MOVABLE_OBSTACLE_M
                    && last.distance(end) >= min_depth
                    && is_seen_past(*first, end)
            })
        };
        let interior_routes = frontiers.iter().filter_map(|&Frontier { position, .. }| {
            let route = find_route(position)?;
            is_doorway(&route, position, MIN_ROOM_DEPTH_M).then_some((position, route))
        });
        let removed = map.occupied.clone().and_not(&cleared.occupied);
        let is_at_removed_obstacle = |point: &Point| {
            let radius = self.geometry.length_to_cells(MAX_MOVABLE_OBSTACLE_M / 2.0);
            let mut nearby = self.geometry.to_cell(*point).iter_square(radius, 1);
            !self.is_reachable(*point) && nearby.any(|cell| removed.get(cell))
        };
        let exits = self.find_exits(&exterior, &obstacles).into_iter();
        let exit_routes = exits.filter_map(|[inside, outside]| {
            let route = find_route(inside).filter(|r| r.iter().any(is_at_removed_obstacle))?;
            is_doorway(&route, inside, 0.0).then_some((outside, route))
        });
        interior_routes.chain(exit_routes).collect()
    }

    /// The gaps in `obstacles` that lead from unreachable cells to the `exterior`, the free cells
    /// beyond the bounds of the map. Each is a position inside the bounds and one outside.
    fn find_exits(&self, exterior: &BitGrid, obstacles: &BitGrid) -> Vec<[Point; 2]> {
        let radius = self.geometry.length_to_cells(MAX_WALL_HOLE_M).max(2);
        let border = exterior.dilate(radius.into()).and(&self.geometry.create_extent_mask());
        let gaps = border.and_not(obstacles).and_not(&self.reachable);
        let mut remaining = gaps.clone();
        let find_exit = |seed| {
            let cells = remaining.take_component(seed);
            let (x, y) = compute_centroid(&cells);
            let centre = Cell::new(x as i32, y as i32);
            let inside = cells.into_iter().min_by_key(|cell| cell.squared_distance(centre))?;
            let nearby = inside.iter_square(2 * radius, 1).filter(|&cell| exterior.get(cell));
            let outside = nearby.max_by_key(|cell| cell.squared_distance(inside))?;
            Some([inside, outside].map(|cell| self.geometry.get_centre(cell)))
        };
        gaps.iter_cells().filter_map(find_exit).collect()
    }

    /// The occupied cell of `newer_map` that is nearest to `point`, within `radius`, among those that
    /// were reachable in this analysis, and whether those are too few for a person.
    pub(crate) fn find_new_obstacle(
        &self,
        newer_map: &PackedGrid,
        point: Point,
        radius: f64,
    ) -> Option<(Point, bool)> {
        let PackedGrid { geometry, occupied, .. } = newer_map;
        let centre = geometry.to_cell(point);
        let cells = centre.iter_square(geometry.length_to_cells(radius), 1);
        // A wall that was not yet mapped borders the reachable space; a new obstacle lies inside it.
        let was_inside = |cell: Cell| {
            let is_reachable = |step| self.is_reachable(geometry.get_centre(cell.offset(step)));
            [[(2, 0), (-2, 0)], [(0, 2), (0, -2)]]
                .iter()
                .any(|p| p.iter().copied().all(is_reachable))
        };
        let obstacles: Vec<_> =
            cells.filter(|&cell| occupied.get(cell) && was_inside(cell)).collect();
        let size = obstacles.len() as f64 * geometry.get_resolution();
        let nearest = obstacles.into_iter().min_by_key(|cell| cell.squared_distance(centre))?;
        Some((geometry.get_centre(nearest), size < MIN_MOVABLE_OBSTACLE_M))
    }

    /// An unmapped position next to a mapped area that the robot cannot reach, however narrow the gap
    /// to it, and whether or not its unknown space is enclosed.
    pub(crate) fn find_blocked_room(&self, map: &PackedGrid) -> Option<Point> {
        let space = self.configuration_space.clone().and_not(&self.reachable);
        let [free, unknown] = [space.clone().and(&map.free), space.and_not(&map.free)];
        let min_cells = self.geometry.area_to_cells(MIN_UNREACHABLE_AREA_M2);
        let keep_large = |mut cells: BitGrid, seeds: &BitGrid| {
            let components =
                Vec::from_iter(seeds.iter_cells().map(|seed| cells.take_component(seed)));
            components.into_iter().filter(|cells| cells.len() >= min_cells).flatten()
        };
        let mut rooms = free.create_empty();
        keep_large(free.clone(), &free).for_each(|cell| rooms.set(cell, true));
        let unknown = unknown.and(&self.geometry.create_extent_mask());
        let entries = rooms.get_adjacent_cells().and(&unknown);
        keep_large(unknown, &entries).next().map(|cell| self.geometry.get_centre(cell))
    }

    /// The frontiers between unbounded unknown space and `min_area` of unreachable free space.
    fn find_disconnected_frontiers(&self, map: &PackedGrid, min_area: f64) -> Vec<Frontier> {
        // Excludes the reachable space, to which every isolated free cell in noise would connect.
        let space = self.configuration_space.clone().and_not(&self.reachable);
        let free = space.clone().and(&map.free);
        let mut frontiers = self.find_frontiers(map, &free, &space);
        // Distant beams are several fine cells apart.
        let free = free.get_gap_cells().and(&space).or(&free);
        let min_cells = self.geometry.area_to_cells(min_area);
        let is_large = |cell| tile::find_region(|t| free.get_tile(t), cell, min_cells).is_none();
        frontiers.retain(|frontier| {
            let mut nearby = self.geometry.to_cell(frontier.position).iter_square(2, 1);
            frontier.region.is_none() && nearby.find(|&cell| free.get(cell)).is_some_and(is_large)
        });
        frontiers
    }

    /// Returns a function that finds the route from the robot to a position. Routes may leave the
    /// reachable space, outside `obstacles` and within `max_offset` of a free cell.
    fn search_routes(
        &self,
        map: &PackedGrid,
        obstacles: &BitGrid,
        max_offset: f64,
    ) -> impl Fn(Point) -> Option<Vec<Point>> {
        let geometry = self.geometry;
        let radius = geometry.length_to_cells(max_offset);
        let space = map.free.dilate(radius.into()).and_not(obstacles).or(&self.reachable);
        let space = space.and(&geometry.create_extent_mask());
        let (graph, mut tree) =
            (Graph::new(&space, &BitGrid::default()), ShortestPathTree::default());
        let root = self.tree.get_root().and_then(|n| graph.find_node(self.graph.get_cell(n)));
        root.into_iter().for_each(|root| graph.compute_tree(&[(root, 0.0)], usize::MAX, &mut tree));
        move |position| {
            let find_node = |c: Cell| graph.find_node(c).filter(|&n| tree.get_cost(n).is_some());
            let node = geometry.to_cell(position).iter_square(1, 1).find_map(find_node)?;
            let nodes = tree.get_path(node).into_iter();
            Some(nodes.map(|node| geometry.get_centre(graph.get_cell(node))).collect())
        }
    }
}
