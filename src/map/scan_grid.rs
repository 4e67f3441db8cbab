//! Accumulates the rays of scans on a grid that follows the bounds of the SLAM map.

use super::scan_rays::{Ray, ScanRays};
use super::{BitGrid, Cell, GridGeometry, PackedGrid};
use crate::api::GridInfo;
use crate::geometry::{Point, Pose};

/// A ray contradicts an earlier return only if it continues this far beyond it.
const MIN_CONTRADICTION_M: f64 = 0.5;
const RANGE_NOISE_M: f64 = 0.025;
/// A return within this distance of a mapped obstacle belongs to it.
pub(super) const WALL_TOLERANCE_M: f64 = 0.075;
/// A cell is predicted to be mapped at these ray counts. slam_toolbox needs three rays; the second
/// value covers cells where its lattice, which is offset by a fraction of a cell, counted fewer.
const PREDICTION_COUNTS: [u8; 2] = [3, 7];
/// A block of 64 x 64 cells is misaligned if SLAM has free space under this many of its returns,
/// both in number and as a fraction.
const MIN_MISALIGNED_CELLS: u32 = 12;
const MIN_MISALIGNED_RATIO: f64 = 0.3;

/// A cell that is both free and occupied has contradictory evidence, and counts as unknown.
pub(super) struct ScanGrid {
    /// The size of the SLAM map, with an origin within half a cell of it. The lattice itself never
    /// moves, so the sub-cell shifts of successive maps do not accumulate.
    geometry: GridGeometry,
    free: BitGrid,
    occupied: BitGrid,
    /// The bit planes of a saturating count of the rays that SLAM traced through each unknown cell.
    ray_counts: [BitGrid; 3],
    /// The cells that the robot's centre has passed.
    trail: BitGrid,
}

impl ScanGrid {
    pub(super) fn new(map: &PackedGrid) -> Self {
        let empty = || map.free.create_empty();
        let ray_counts = [empty(), empty(), empty()];
        Self {
            geometry: map.geometry,
            free: empty(),
            occupied: empty(),
            ray_counts,
            trail: empty(),
        }
    }

    /// Adopts the bounds of `map`, and returns the offset by which cell coordinates changed. `None`
    /// if the lattices are incompatible.
    pub(super) fn follow_bounds(&mut self, map: &PackedGrid) -> Option<(i32, i32)> {
        let (old, new) = (self.geometry.0, map.geometry.0);
        let (x, y) = old.to_cells(new.origin.point());
        let is_compatible = old.resolution == new.resolution && old.origin.yaw == new.origin.yaw;
        (is_compatible && x.hypot(y) < 1e6).then_some(())?;
        let origin = old.to_world(x.round(), y.round()).with_yaw(old.origin.yaw);
        self.geometry = GridGeometry(GridInfo { origin, ..new });
        let offset = (-x.round() as i32, -y.round() as i32);
        for grid in self.iter_grids() {
            *grid = grid.translate(offset, map.free.create_empty());
        }
        Some(offset)
    }

    /// Anchors the grid to `map`: discards each block whose returns lie in SLAM's free space, as
    /// they do after a loop closure, and every other return that SLAM has as free.
    pub(super) fn discard_misaligned_cells(&mut self, map: &PackedGrid) {
        let returns = self.occupied.clone().and_not(&self.free);
        let misplaced = returns.clone().and(&map.free).and_not(&map.occupied.dilate(2.0));
        for block in misplaced.iter_blocks() {
            let count = misplaced.count_block_cells(block);
            let min_count = MIN_MISALIGNED_RATIO * f64::from(returns.count_block_cells(block));
            if count >= MIN_MISALIGNED_CELLS && f64::from(count) >= min_count {
                self.iter_grids().for_each(|grid| grid.clear_block(block));
            }
        }
        self.occupied = std::mem::take(&mut self.occupied).and_not(&misplaced);
    }

    /// Adds a scan, and returns the number of cells unknown to SLAM that it observed first.
    pub(super) fn add_scan(
        &mut self,
        scan: &ScanRays,
        robot: Pose,
        radius: f64,
        map: &PackedGrid,
    ) -> usize {
        let (geometry, origin) = (self.geometry, scan.locate_origin(robot));
        let to_cells = |length: f64| length / geometry.get_resolution();
        let (min_range, margin) = (to_cells(scan.min_range), to_cells(MIN_CONTRADICTION_M));
        let tracer = Tracer::new(geometry, origin);
        let mut new_count = 0;
        for ray in &scan.rays {
            let length = to_cells(ray.length.into());
            let mut previous = tracer.get_cell(ray, 0.0);
            for (cell, distance) in tracer.iter_cells(ray, &self.free) {
                let is_occupied = self.occupied.get(cell);
                // Includes a side cell, or the ray could pass between the cells of a diagonal wall.
                let side = Cell::new(std::mem::replace(&mut previous, cell).x, cell.y);
                let is_wall = |cell| map.occupied.get(cell) || self.occupied.get(cell);
                let is_blocked = !ray.has_return && (is_wall(cell) || is_wall(side));
                let may_contradict = distance > min_range && distance + margin < length;
                if (!is_occupied || may_contradict) && self.free.insert(cell) {
                    new_count += usize::from(!map.free.get(cell));
                }
                if is_blocked {
                    break;
                }
            }
        }
        let mut previous = Cell::default();
        for ray in scan.rays.iter().filter(|ray| ray.has_return) {
            // Slightly behind the surface, so that range noise does not narrow a door.
            let end = tracer.get_cell(ray, to_cells(f64::from(ray.length) + RANGE_NOISE_M));
            let start = std::mem::replace(&mut previous, end);
            for cell in if ray.is_connected { start } else { end }.iter_line(end) {
                self.free.set(cell, false);
                new_count += usize::from(self.occupied.insert(cell) && !map.is_known(cell));
            }
        }
        // The space under the robot is free, whether or not the sensor can see it.
        let centre = geometry.to_cell(robot.point());
        let square = centre.iter_square(geometry.length_to_cells(radius), 1);
        for cell in square.filter(|cell| cell.distance(centre) <= to_cells(radius) - 1.0) {
            self.free.set(cell, true);
            self.occupied.set(cell, false);
        }
        new_count
    }

    /// Counts the rays of a scan that SLAM added, and returns the cells that this will map.
    pub(super) fn predict_mapped_cells(
        &mut self,
        scan: &ScanRays,
        robot: Pose,
        map: &PackedGrid,
    ) -> Vec<Cell> {
        let (tracer, mut cells) =
            (Tracer::new(self.geometry, scan.locate_origin(robot)), Vec::new());
        for ray in scan.rays.iter().filter(|ray| ray.has_return) {
            for (cell, _) in tracer.iter_cells(ray, &map.free).filter(|c| !map.is_known(c.0)) {
                let bits = self.ray_counts.iter().enumerate();
                let count =
                    1 + bits.map(|(bit, plane)| u8::from(plane.get(cell)) << bit).sum::<u8>();
                if count < 1 << self.ray_counts.len() {
                    let planes = self.ray_counts.iter_mut().enumerate();
                    planes.for_each(|(bit, plane)| plane.set(cell, count >> bit & 1 == 1));
                    cells.extend(PREDICTION_COUNTS.contains(&count).then_some(cell));
                }
            }
        }
        cells
    }

    pub(super) fn extend_trail(&mut self, from: Point, to: Point) {
        let line = self.geometry.to_cell(from).iter_line(self.geometry.to_cell(to));
        line.for_each(|cell| self.trail.set(cell, true));
    }

    pub(super) fn get_trail(&self) -> &BitGrid {
        &self.trail
    }

    /// The returns that later rays have passed through.
    pub(super) fn find_vacated_cells(&self) -> BitGrid {
        self.occupied.clone().and(&self.free)
    }

    fn iter_grids(&mut self) -> impl Iterator<Item = &mut BitGrid> {
        self.ray_counts.iter_mut().chain([&mut self.free, &mut self.occupied, &mut self.trail])
    }

    /// `map` with its unknown cells filled in.
    pub(super) fn merge_into(&self, map: &PackedGrid) -> PackedGrid {
        let fill = |cells: &BitGrid, opposite: &BitGrid| {
            cells.clone().and_not(opposite).and_not(&map.free).and_not(&map.occupied)
        };
        // A second copy of a mapped wall would only narrow its doors.
        let occupied = fill(&self.occupied, &self.free)
            .and_not(&map.occupied.dilate(WALL_TOLERANCE_M / map.geometry.get_resolution()));
        let free = fill(&self.free, &self.occupied);
        let (free, occupied) = (free.or(&map.free), occupied.or(&map.occupied));
        PackedGrid { geometry: map.geometry, free, occupied }
    }
}

/// Steps along rays from one origin, in cell coordinates.
struct Tracer {
    origin: (f64, f64),
    sin_cos: (f64, f64),
    resolution: f64,
}

impl Tracer {
    fn new(geometry: GridGeometry, origin: Pose) -> Self {
        let sin_cos = (origin.yaw - geometry.0.origin.yaw).sin_cos();
        Self {
            origin: geometry.to_coordinates(origin.point()),
            sin_cos,
            resolution: geometry.0.resolution,
        }
    }

    fn get_direction(&self, ray: &Ray) -> (f64, f64) {
        let ((sin, cos), [x, y]) = (self.sin_cos, ray.direction.map(f64::from));
        (cos * x - sin * y, sin * x + cos * y)
    }

    fn get_cell(&self, ray: &Ray, distance: f64) -> Cell {
        let ((x, y), (dx, dy)) = (self.origin, self.get_direction(ray));
        let to_index = |value: f64| value.floor().clamp(-1e6, 1e6) as i32;
        Cell::new(to_index(x + distance * dx), to_index(y + distance * dy))
    }

    /// The 8-connected cells of `ray` before its end and within `grid`, each with its distance.
    fn iter_cells(&self, ray: &Ray, grid: &BitGrid) -> impl Iterator<Item = (Cell, f64)> {
        let ((x, y), (dx, dy)) = (self.origin, self.get_direction(ray));
        let step = 1.0 / dx.abs().max(dy.abs());
        let (width, height) = (grid.get_width() as f64, grid.get_height() as f64);
        let count = (f64::from(ray.length) / self.resolution / step) as u32;
        (0..count).map_while(move |index| {
            let distance = f64::from(index) * step;
            let (x, y) = (x + distance * dx, y + distance * dy);
            let is_inside = (0.0..width).contains(&x) && (0.0..height).contains(&y);
            is_inside.then_some((Cell::new(x as i32, y as i32), distance))
        })
    }
}
