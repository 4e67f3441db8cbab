//! An occupancy grid packed into two bits per cell.

use super::grid_geometry::MARGIN_CELLS;
use super::{BitGrid, Cell, GridGeometry};
use crate::api::{Grid, GridInfo, Patch};
use crate::geometry::{Point, Pose};
use wide::{i8x16, CmpGt};

/// The value ranges of free and occupied cells. All other values are unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Thresholds {
    pub(super) max_free: u8,
    pub(super) min_occupied: u8,
}

impl Thresholds {
    /// Cartographer grades its cells around 50, which carries no more information than unknown.
    pub(crate) fn for_graded_map(free_threshold: u8) -> Self {
        Self { max_free: free_threshold.max(49), min_occupied: free_threshold.max(50) + 1 }
    }

    /// Every value above `max_free` is occupied.
    pub(crate) fn for_binary_map(max_free: u8) -> Self {
        Self { max_free, min_occupied: max_free + 1 }
    }

    /// The free and the occupied bits of up to 64 cells, 16 at a time with SSE2 or NEON.
    #[inline]
    fn classify_cells(self, cells: &[i8]) -> [u64; 2] {
        let mut padded = [-1; 64];
        let cells: &[i8; 64] = cells.try_into().unwrap_or_else(|_| {
            padded[..cells.len()].copy_from_slice(cells);
            &padded
        });
        let [mut free, mut occupied] = [0; 2];
        for (index, chunk) in cells.chunks_exact(16).enumerate() {
            let values = i8x16::new(chunk.try_into().expect("the chunks are exact"));
            let above = |limit: i8| values.cmp_gt(i8x16::splat(limit));
            let to_bits = |mask: i8x16| u64::from(mask.move_mask() as u16) << (16 * index);
            free |= to_bits(above(-1) ^ above(self.max_free as i8));
            occupied |= to_bits(above(self.min_occupied as i8 - 1));
        }
        [free, occupied]
    }
}

/// The free and the occupied cells of a grid.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PackedGrid {
    pub(crate) geometry: GridGeometry,
    pub(crate) free: BitGrid,
    pub(crate) occupied: BitGrid,
}

impl PackedGrid {
    /// Packs a validated grid.
    pub(super) fn new(grid: &Grid, thresholds: Thresholds) -> Self {
        let GridInfo { width, height, .. } = grid.info;
        let mut free = BitGrid::new(width + 2 * MARGIN_CELLS, height + 2 * MARGIN_CELLS);
        let mut occupied = free.create_empty();
        for (y, row) in (MARGIN_CELLS..).zip(grid.cells.chunks(width)) {
            let mut rows = [free.get_row_mut(y), occupied.get_row_mut(y)];
            for (x, cells) in row.chunks(64).enumerate() {
                for (words, bits) in rows.iter_mut().zip(thresholds.classify_cells(cells)) {
                    words[x] |= bits << MARGIN_CELLS;
                    if let Some(next) = words.get_mut(x + 1) {
                        *next = bits >> (64 - MARGIN_CELLS);
                    }
                }
            }
        }
        Self { geometry: GridGeometry(grid.info), free, occupied }
    }

    /// Applies a validated patch, and returns whether any cell changed.
    pub(super) fn apply_patch(&mut self, patch: &Patch, thresholds: Thresholds) -> bool {
        let corner = Cell::new(patch.column as i32, patch.row as i32);
        let mut has_changed = false;
        for (y, row) in (MARGIN_CELLS..).zip(patch.cells.chunks(patch.width.max(1))) {
            for (start, cells) in (MARGIN_CELLS..).step_by(64).zip(row.chunks(64)) {
                let layers = [&mut self.free, &mut self.occupied];
                for (layer, bits) in layers.into_iter().zip(thresholds.classify_cells(cells)) {
                    for x in 0..cells.len() {
                        let cell = corner.offset(((start + x) as i32, y as i32));
                        let is_set = bits >> x & 1 == 1;
                        has_changed |= layer.get(cell) != is_set;
                        layer.set(cell, is_set);
                    }
                }
            }
        }
        has_changed
    }

    /// The size, the pose and the values of the grid with one cell of its margin, where the outer
    /// walls of a team's map may lie.
    pub(crate) fn unpack_cells(&self) -> (GridInfo, Vec<i8>) {
        let grid = self.geometry.0;
        let origin = grid.to_world(-1.0, -1.0).with_yaw(grid.origin.yaw);
        let info = GridInfo { width: grid.width + 2, height: grid.height + 2, origin, ..grid };
        let mut cells = vec![-1; info.width * info.height];
        for (layer, value) in [(&self.free, 0), (&self.occupied, 100)] {
            for cell in layer.iter_cells() {
                let [x, y] =
                    [cell.x, cell.y].map(|index| (index + 1 - MARGIN_CELLS as i32) as usize);
                if x < info.width && y < info.height {
                    cells[y * info.width + x] = value;
                }
            }
        }
        (info, cells)
    }

    pub(crate) fn is_occupied(&self, point: Point) -> bool {
        self.occupied.get(self.geometry.to_cell(point))
    }

    pub(super) fn is_known(&self, cell: Cell) -> bool {
        self.free.get(cell) || self.occupied.get(cell)
    }

    /// The free distance ahead of `pose`, up to `range`, and whether it ends at an occupied cell.
    pub(crate) fn cast_ray(&self, pose: Pose, range: f64) -> (f64, bool) {
        let [start, end] =
            [pose.point(), pose.project_forward(range)].map(|p| self.geometry.to_cell(p));
        // A wall lies up to two cells behind the free space; gaps between beams are as narrow.
        let mut unknown_count = 0;
        let last = start.iter_line(end).find(|&cell| {
            unknown_count = if self.is_known(cell) { 0 } else { unknown_count + 1 };
            self.occupied.get(cell) || unknown_count > 3
        });
        last.map_or((range, false), |cell| {
            (cell.distance(start) * self.geometry.get_resolution(), self.occupied.get(cell))
        })
    }

    /// Whether no occupied cell lies on the line between two points. Linear in their distance.
    pub(crate) fn has_line_of_sight(&self, from: Point, to: Point) -> bool {
        let mut line = self.geometry.to_cell(from).iter_line(self.geometry.to_cell(to));
        !line.any(|cell| self.occupied.get(cell))
    }

    /// The margin cells along one edge of the grid, if free space touches that edge at `point`.
    pub(crate) fn find_open_edge(&self, point: Point) -> Option<impl Iterator<Item = Cell>> {
        let (cell, low) = (self.geometry.to_cell(point), MARGIN_CELLS as i32 - 1);
        let GridInfo { width, height, .. } = self.geometry.0;
        let [right, top] = [width, height].map(|length| (length + MARGIN_CELLS) as i32);
        let column = |x| (Cell::new(x, low), Cell::new(x, top), Cell::new(x, cell.y));
        let row = |y| (Cell::new(low, y), Cell::new(right, y), Cell::new(cell.x, y));
        let edges = [column(low), column(right), row(low), row(top)];
        let radius = self.geometry.length_to_cells(0.3);
        let mut edges = edges.into_iter().zip(super::NEIGHBOUR_OFFSETS);
        let ((first, last, _), _) = edges.find(|&((.., nearest), (dx, dy))| {
            let is_free = |n: i32| self.free.get(nearest.offset((dx + n * dy, dy + n * dx)));
            // The origin moves by a fraction of a cell between maps.
            nearest.distance(cell) <= 2.0 && (-radius..=radius).all(is_free)
        })?;
        Some(first.iter_line(last))
    }

    /// The unknown area in the square that extends `radius` from `point`.
    pub(crate) fn compute_unknown_area(&self, point: Point, radius: f64) -> f64 {
        let geometry = self.geometry;
        let square = geometry.to_cell(point).iter_square(geometry.length_to_cells(radius), 1);
        geometry.cells_to_area(square.filter(|&cell| !self.is_known(cell)).count())
    }
}
