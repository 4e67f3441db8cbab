//! Tiles of 8 x 8 cells, each stored in one word: one byte per row, one bit per column.

use crate::map::{iter_set_bits, Cell, NEIGHBOUR_OFFSETS};

const LEFT_COLUMN: u64 = 0x0101_0101_0101_0101;
const RIGHT_COLUMN: u64 = LEFT_COLUMN << 7;

/// The tile that contains a cell, and the cell's bit in it.
pub(super) fn locate_cell(cell: Cell) -> (Cell, u64) {
    (Cell::new(cell.x >> 3, cell.y >> 3), 1 << ((cell.y & 7) * 8 + (cell.x & 7)))
}

/// The 4 x 4 quarter of a tile that contains the cell with this `bit`.
pub(super) fn get_quadrant(bit: u64) -> u64 {
    0x0f0f_0f0f << (bit.trailing_zeros() & (32 + 4))
}

/// The cells adjacent to `mask` in the tile at offset `step`; (0, 0) is the same tile.
#[inline]
pub(super) fn get_adjacent_mask(mask: u64, step: (i32, i32)) -> u64 {
    let row_mask = match step.0 {
        0 => mask | (mask & !RIGHT_COLUMN) << 1 | (mask & !LEFT_COLUMN) >> 1,
        1 => (mask & RIGHT_COLUMN) >> 7,
        _ => (mask & LEFT_COLUMN) << 7,
    };
    match step.1 {
        0 => row_mask | row_mask << 8 | row_mask >> 8,
        1 => row_mask >> 56,
        _ => row_mask << 56,
    }
}

/// The cells of `open` that are connected to `seeds` within the tile.
pub(super) fn flood_fill(seeds: u64, open: u64) -> u64 {
    if open == u64::MAX {
        return open;
    }
    let mut filled = seeds & open;
    loop {
        let expanded = get_adjacent_mask(filled, (0, 0)) & open;
        if expanded == filled {
            return filled;
        }
        filled = expanded;
    }
}

/// The cell of `mask` that is nearest to its centroid.
pub(super) fn find_central_cell(tile: Cell, mask: u64) -> Cell {
    let mut bit = 4 * 8 + 4;
    if mask != u64::MAX {
        let (count, x, y) =
            iter_set_bits(mask).fold((0, 0, 0), |(n, x, y), b| (n + 1, x + b % 8, y + b / 8));
        let offset = |b: &i32| (b % 8 * count - x).pow(2) + (b / 8 * count - y).pow(2);
        bit = iter_set_bits(mask).min_by_key(offset).unwrap_or(bit);
    }
    Cell::new(tile.x * 8 + bit % 8, tile.y * 8 + bit / 8)
}

/// A connected region of limited size.
pub(super) struct Region {
    pub(super) cell_count: usize,
    /// Sorted, so that the first entry identifies the region regardless of the seed.
    pub(super) tiles: Vec<(Cell, u64)>,
}

/// The 8-connected region around `seed` of the cells that `open` returns for each tile. `None` if it
/// has more than `limit` cells.
pub(super) fn find_region(open: impl Fn(Cell) -> u64, seed: Cell, limit: usize) -> Option<Region> {
    let (mut pending, mut filled) = (vec![locate_cell(seed)], Vec::<(Cell, u64)>::new());
    let mut cell_count = 0;
    while let Some((tile, seeds)) = pending.pop() {
        let visited =
            filled.iter().filter(|(other, _)| *other == tile).fold(0, |all, (_, m)| all | m);
        let mut remaining = open(tile) & !visited;
        while seeds & remaining != 0 {
            let mask = flood_fill(1 << (seeds & remaining).trailing_zeros(), remaining);
            remaining &= !mask;
            cell_count += mask.count_ones() as usize;
            if cell_count > limit {
                return None;
            }
            filled.push((tile, mask));
            let neighbours = NEIGHBOUR_OFFSETS
                .into_iter()
                .map(|step| (tile.offset(step), get_adjacent_mask(mask, step)));
            pending.extend(neighbours.filter(|&(_, seeds)| seeds != 0));
        }
    }
    filled.sort_unstable();
    Some(Region { cell_count, tiles: filled })
}
