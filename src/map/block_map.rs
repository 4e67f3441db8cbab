//! A sparse map in blocks of 64 x 64 cells, the unit in which robots exchange their maps.
//!
//! Its lattice never moves, so a block keeps its index while the SLAM map grows and shifts.

use super::{iter_set_bits, BitGrid, Cell, GridGeometry};
use crate::api::GridInfo;
use crate::geometry::{Point, Pose};
use std::collections::{BTreeMap, BTreeSet};

const BLOCK_SIDE: i32 = 64;

/// One bit for each cell of a block.
#[derive(Clone, Copy)]
pub(crate) enum Plane {
    /// SLAM has mapped it as free.
    Free,
    /// SLAM or a scan has an obstacle there.
    Occupied,
    /// Only scans show it as free.
    Observed,
    /// The robot's body has passed over it, so any obstacle in another map was the robot itself.
    Swept,
}

/// The rows of each [`Plane`].
pub(crate) type Block = [[u64; BLOCK_SIDE as usize]; 4];
pub(crate) const EMPTY_BLOCK: Block = [[0; BLOCK_SIDE as usize]; 4];

#[derive(Clone, Default)]
pub(crate) struct BlockMap {
    /// The origin and the resolution; the size is unused.
    pub(crate) lattice: GridInfo,
    pub(crate) blocks: BTreeMap<Cell, Box<Block>>,
}

impl BlockMap {
    pub(crate) fn new(origin: Pose, resolution: f64) -> Self {
        Self {
            lattice: GridInfo { origin, resolution, width: 0, height: 0 },
            blocks: BTreeMap::new(),
        }
    }

    pub(crate) fn create_empty(&self) -> Self {
        Self::new(self.lattice.origin, self.lattice.resolution)
    }

    /// The lattice cell at the first cell of a packed grid; `None` if the lattices are incompatible.
    pub(crate) fn find_offset(&self, geometry: GridGeometry) -> Option<Cell> {
        let (lattice, grid) = (self.lattice, geometry.0);
        let (x, y) = lattice.to_cells(geometry.to_point((0.0, 0.0)));
        let is_compatible =
            lattice.resolution == grid.resolution && lattice.origin.yaw == grid.origin.yaw;
        (is_compatible && x.hypot(y) < 1e5).then(|| Cell::new(x.round() as i32, y.round() as i32))
    }

    /// Adds the cells of `grid`, whose first cell lies at `offset`, to a plane.
    pub(super) fn insert_grid(&mut self, plane: Plane, grid: &BitGrid, offset: Cell) {
        let end = offset.offset((grid.get_width() as i32, grid.get_height() as i32));
        for index in iter_indexes(offset, end) {
            let first = get_first_cell(index).offset((-offset.x, -offset.y));
            let rows = std::array::from_fn(|y| grid.get_row_bits(first.offset((0, y as i32))));
            if rows != EMPTY_BLOCK[0] {
                self.get_block_mut(index)[plane as usize] = rows;
            }
        }
    }

    /// Adds a plane to `grid`, whose first cell lies at `offset`.
    pub(crate) fn draw_plane(&self, plane: Plane, mut grid: BitGrid, offset: Cell) -> BitGrid {
        for (&index, block) in &self.blocks {
            let first = get_first_cell(index).offset((-offset.x, -offset.y));
            for (y, &bits) in (0..).zip(&block[plane as usize]).filter(|(_, &bits)| bits != 0) {
                grid.insert_row_bits(first.offset((0, y)), bits);
            }
        }
        grid
    }

    /// Adds the cells of a map on the same lattice.
    pub(crate) fn merge_from(&mut self, other: &Self) {
        for (&index, block) in &other.blocks {
            let words = self.get_block_mut(index).iter_mut().flatten();
            words.zip(block.iter().flatten()).for_each(|(word, other)| *word |= other);
        }
    }

    /// The lowest cell and the end of the box around the free cells.
    pub(super) fn find_free_bounds(&self) -> Option<[Cell; 2]> {
        let find_block_bounds = |(&index, block): (&Cell, &Block)| {
            let rows = &block[Plane::Free as usize];
            let bottom = rows.iter().position(|&bits| bits != 0)? as i32;
            let top = rows.iter().rposition(|&bits| bits != 0)? as i32 + 1;
            let columns = rows.iter().fold(0, |all, bits| all | bits);
            let (left, right) =
                (columns.trailing_zeros() as i32, BLOCK_SIDE - columns.leading_zeros() as i32);
            Some([(left, bottom), (right, top)].map(|step| get_first_cell(index).offset(step)))
        };
        self.blocks
            .iter()
            .filter_map(|(index, block)| find_block_bounds((index, block)))
            .reduce(join_bounds)
    }

    /// The centres of the occupied cells, in metres from the lattice's origin along its axes.
    pub(crate) fn iter_obstacles(&self) -> impl Iterator<Item = Point> + '_ {
        let to_metres = |index: i32| (f64::from(index) + 0.5) * self.lattice.resolution;
        let cells =
            self.blocks.iter().flat_map(|(&index, block)| iter_occupied_cells(index, block));
        cells.map(move |cell| Point::new(to_metres(cell.x), to_metres(cell.y)))
    }

    /// Recomputes the blocks that overlap the `changed` blocks of `source`, whose lattice has its
    /// origin at `pose`. Blocks for which `is_included` is false stay empty.
    pub(crate) fn resample_from(
        &mut self,
        (source, pose): (&Self, Pose),
        changed: &BTreeSet<Cell>,
        is_included: impl Fn(Cell) -> bool,
    ) {
        let source_lattice = GridInfo { origin: pose, ..source.lattice };
        let forward = CellTransform::new(source_lattice, self.lattice);
        let inverse = CellTransform::new(self.lattice, source_lattice);
        let indexes: BTreeSet<_> =
            changed.iter().flat_map(|&index| forward.iter_overlapped_blocks(index)).collect();
        for index in indexes.into_iter().filter(|&index| is_included(get_first_cell(index))) {
            let mut block = source.sample_block(index, &inverse);
            // Sampling alone would lose the walls that are thinner than a cell.
            let sources = inverse
                .iter_overlapped_blocks(index)
                .filter_map(|i| source.blocks.get_key_value(&i));
            for cell in sources.flat_map(|(&i, block)| iter_occupied_cells(i, block)) {
                let (target_index, (x, y)) = locate_cell(forward.apply_to_centre(cell));
                block[Plane::Occupied as usize][y] |= u64::from(target_index == index) << x;
            }
            match block == EMPTY_BLOCK {
                true => self.blocks.remove(&index),
                false => self.blocks.insert(index, Box::new(block)),
            };
        }
    }

    /// The block at `index` of another lattice, from the nearest cells of this one.
    fn sample_block(&self, index: Cell, transform: &CellTransform) -> Block {
        let (mut result, mut cached) = (EMPTY_BLOCK, None);
        for (y, x) in (0..BLOCK_SIDE).flat_map(|y| (0..BLOCK_SIDE).map(move |x| (y, x))) {
            let cell = transform.apply_to_centre(get_first_cell(index).offset((x, y)));
            let (source_index, (column, row)) = locate_cell(cell);
            cached = cached.filter(|&(index, _)| index == source_index);
            let (_, block) =
                *cached.get_or_insert_with(|| (source_index, self.blocks.get(&source_index)));
            for (rows, source_rows) in result.iter_mut().zip(block.map_or(&EMPTY_BLOCK, |b| b)) {
                rows[y as usize] |= (source_rows[row] >> column & 1) << x;
            }
        }
        result
    }

    fn get_block_mut(&mut self, index: Cell) -> &mut Block {
        self.blocks.entry(index).or_insert_with(|| Box::new(EMPTY_BLOCK))
    }
}

/// The affine map from the cells of one lattice to those of another.
struct CellTransform {
    origin: (f64, f64),
    /// The image of a step along the x axis.
    step: (f64, f64),
}

impl CellTransform {
    fn new(from: GridInfo, to: GridInfo) -> Self {
        let (sin, cos) = (from.origin.yaw - to.origin.yaw).sin_cos();
        let scale = from.resolution / to.resolution;
        Self { origin: to.to_cells(from.origin.point()), step: (scale * cos, scale * sin) }
    }

    fn apply(&self, x: f64, y: f64) -> Cell {
        /// Makes a cast round down, which is much faster than `floor` without SSE4.
        const BIAS: f64 = (1 << 24) as f64;
        let ((cos, sin), (x0, y0)) = (self.step, self.origin);
        let to_index = |value: f64| (value + BIAS).clamp(0.0, 2.0 * BIAS) as i32 - BIAS as i32;
        Cell::new(to_index(x0 + cos * x - sin * y), to_index(y0 + sin * x + cos * y))
    }

    fn apply_to_centre(&self, cell: Cell) -> Cell {
        self.apply(f64::from(cell.x) + 0.5, f64::from(cell.y) + 0.5)
    }

    fn iter_overlapped_blocks(&self, index: Cell) -> impl Iterator<Item = Cell> {
        let corners = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|step| {
            let corner = get_first_cell(index.offset(step));
            let cell = self.apply(corner.x.into(), corner.y.into());
            [cell, cell.offset((1, 1))]
        });
        let [first, end] = corners.into_iter().fold(corners[0], join_bounds);
        iter_indexes(first, end)
    }
}

/// The box around two boxes, each given by its lowest cell and its end.
pub(super) fn join_bounds([a, b]: [Cell; 2], [c, d]: [Cell; 2]) -> [Cell; 2] {
    [Cell::new(a.x.min(c.x), a.y.min(c.y)), Cell::new(b.x.max(d.x), b.y.max(d.y))]
}

fn get_first_cell(index: Cell) -> Cell {
    Cell::new(index.x * BLOCK_SIDE, index.y * BLOCK_SIDE)
}

/// The index of the block that holds `cell`, and the column and row in it.
fn locate_cell(Cell { x, y }: Cell) -> (Cell, (usize, usize)) {
    let index = Cell::new(x.div_euclid(BLOCK_SIDE), y.div_euclid(BLOCK_SIDE));
    (index, (x.rem_euclid(BLOCK_SIDE) as usize, y.rem_euclid(BLOCK_SIDE) as usize))
}

/// The indexes of the blocks that hold the cells from `first` up to `end`.
fn iter_indexes(first: Cell, end: Cell) -> impl Iterator<Item = Cell> {
    let (first, last) = (locate_cell(first).0, locate_cell(end.offset((-1, -1))).0);
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| Cell::new(x, y)))
}

fn iter_occupied_cells(index: Cell, block: &Block) -> impl Iterator<Item = Cell> + '_ {
    let rows = (0..).zip(&block[Plane::Occupied as usize]);
    rows.flat_map(move |(y, &bits)| {
        iter_set_bits(bits).map(move |x| get_first_cell(index).offset((x, y)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn generate_grid(rng: &mut fastrand::Rng) -> BitGrid {
        let mut grid = BitGrid::new(128, 96);
        (0..3000).for_each(|_| grid.set(Cell::new(rng.i32(0..128), rng.i32(0..96)), true));
        grid
    }

    #[test]
    fn draws_the_inserted_grid_at_any_offset() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let (grid, offset) =
                (generate_grid(&mut rng), Cell::new(rng.i32(-200..200), rng.i32(-200..200)));
            let mut map = BlockMap::default();
            map.insert_grid(Plane::Free, &grid, offset);
            assert_eq!(map.draw_plane(Plane::Free, grid.create_empty(), offset), grid);
            assert_eq!(map.find_free_bounds(), Some([offset, offset.offset((128, 96))]));
        }
    }

    #[test]
    fn resamples_as_a_lookup_of_each_cell_does_and_keeps_every_obstacle() {
        let mut rng = fastrand::Rng::with_seed(2);
        for resolution in [0.03, 0.05, 0.05, 0.1, 0.25] {
            let (grid, mut source) =
                (generate_grid(&mut rng), BlockMap::new(Pose::default(), 0.05));
            source.insert_grid(Plane::Free, &grid, Cell::default());
            source.insert_grid(Plane::Occupied, &grid, Cell::default());
            let pose = Pose::new(rng.f64() - 0.5, rng.f64() - 0.5, 7.0 * rng.f64());
            let mut target = BlockMap::new(Pose::new(-10.0, -10.0, 0.0), resolution);
            target
                .resample_from((&source, pose), &source.blocks.keys().copied().collect(), |_| true);

            let [free, occupied] = [Plane::Free, Plane::Occupied]
                .map(|plane| target.draw_plane(plane, BitGrid::new(700, 700), Cell::default()));
            let source_lattice = GridInfo { origin: pose, ..source.lattice };
            let convert = |cell: Cell, from: GridInfo, to: GridInfo| {
                let (x, y) =
                    to.to_cells(from.to_world(f64::from(cell.x) + 0.5, f64::from(cell.y) + 0.5));
                Cell::new(x.floor() as i32, y.floor() as i32)
            };
            for cell in Cell::new(350, 350).iter_square(349, 3) {
                assert_eq!(free.get(cell), grid.get(convert(cell, target.lattice, source_lattice)));
            }
            assert!(grid.iter_cells().all(|c| occupied.get(convert(
                c,
                source_lattice,
                target.lattice
            ))));
        }
    }
}
