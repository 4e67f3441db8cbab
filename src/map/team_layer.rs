//! The union of the robot's SLAM map and the maps of its teammates.

use super::block_map::join_bounds;
use super::grid_geometry::MARGIN_CELLS;
use super::scan_grid::WALL_TOLERANCE_M;
use super::{BitGrid, BlockMap, GridGeometry, PackedGrid, Plane};
use crate::api::GridInfo;
use crate::geometry::Point;

/// What the trusted teammates contribute, on a lattice that is compatible with the SLAM map's.
pub(crate) struct TeammateMaps {
    pub(crate) union: BlockMap,
    /// The position and the radius of each teammate that will not move aside.
    pub(crate) stopped_robots: Vec<(Point, f64)>,
    /// The discs in which an obstacle may be a teammate that has lost power.
    pub(crate) silent_robots: Vec<(Point, f64)>,
}

/// All grids have the geometry of `union`, whose cells coincide with those of the SLAM map.
pub(crate) struct TeamLayer {
    /// The SLAM map alone.
    pub(super) own: PackedGrid,
    /// The SLAM map with its unknown cells filled in from the teammates' maps, and without robots.
    pub(super) union: PackedGrid,
    /// The cells that only teammates' scans show as free.
    pub(super) observed: BitGrid,
    /// The teammates that Nav2 takes for obstacles: stopped ones, and outlines in the SLAM map.
    pub(crate) robot_cells: BitGrid,
}

impl TeamLayer {
    /// `None` if the lattices are incompatible.
    pub(super) fn new(map: &PackedGrid, teammates: &TeammateMaps) -> Option<Self> {
        let (blocks, info, margin) = (&teammates.union, map.geometry.0, MARGIN_CELLS as i32);
        let own_first = blocks.find_offset(map.geometry)?.offset((margin, margin));
        let own_bounds = [own_first, own_first.offset((info.width as i32, info.height as i32))];
        let [first, end] = blocks.find_free_bounds().into_iter().fold(own_bounds, join_bounds);
        let shift = (own_first.x - first.x, own_first.y - first.y);
        let origin = info.to_world((-shift.0).into(), (-shift.1).into()).with_yaw(info.origin.yaw);
        let [width, height] = [end.x - first.x, end.y - first.y].map(|length| length as usize);
        let geometry = GridGeometry(GridInfo { width, height, origin, ..info });

        let create_grid = || BitGrid::new(width + 2 * MARGIN_CELLS, height + 2 * MARGIN_CELLS);
        let [free, occupied] =
            [&map.free, &map.occupied].map(|g| g.translate(shift, create_grid()));
        let own = PackedGrid { geometry, free, occupied };
        let draw =
            |plane| blocks.draw_plane(plane, create_grid(), first.offset((-margin, -margin)));
        let add_discs = |mut grid: BitGrid, discs: &[(Point, f64)]| {
            let cells =
                discs.iter().flat_map(|&(centre, radius)| geometry.iter_disc(centre, radius));
            cells.for_each(|cell| grid.set(cell, true));
            grid
        };
        let stopped = add_discs(create_grid(), &teammates.stopped_robots);
        // Otherwise the room behind a robot in a door would not count as unmapped.
        let bodies = add_discs(stopped.clone(), &teammates.silent_robots)
            .and(&geometry.create_extent_mask());
        let swept = draw(Plane::Swept).or(&bodies);
        // A second copy of a mapped wall would only narrow its doors.
        let own_walls = own.occupied.dilate(WALL_TOLERANCE_M / info.resolution);
        let occupied = draw(Plane::Occupied).and_not(&own.free).and_not(&own_walls);
        let occupied = occupied.or(&own.occupied).and_not(&swept);
        let free = draw(Plane::Free).or(&own.free).or(&own.occupied).or(&bodies).and_not(&occupied);
        let observed = draw(Plane::Observed).and_not(&occupied);

        let robot_cells = swept.and(&own.occupied).or(&stopped);
        Some(Self { own, union: PackedGrid { geometry, free, occupied }, observed, robot_cells })
    }

    pub(crate) fn is_mapped_only_by_teammates(&self, position: Point) -> bool {
        let cell = self.union.geometry.to_cell(position);
        (self.union.free.get(cell) || self.observed.get(cell)) && !self.own.free.get(cell)
    }

    /// Whether a robot of `radius` at `position` overlaps one of the `robot_cells`.
    pub(crate) fn is_obstructed(&self, position: Point, radius: f64) -> bool {
        self.union.geometry.iter_disc(position, radius).any(|cell| self.robot_cells.get(cell))
    }
}
