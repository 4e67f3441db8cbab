//! A grid of one bit per cell, processed 64 cells at a time.

/// A column and a row. It may lie outside the grid, where every bit reads as clear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Cell {
    pub(crate) y: i32,
    pub(crate) x: i32,
}

/// The offsets of the 8-neighbourhood; the first four are the 4-neighbourhood.
pub(crate) const NEIGHBOUR_OFFSETS: [(i32, i32); 8] =
    [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)];

impl Cell {
    pub(crate) const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    pub(crate) const fn offset(self, (dx, dy): (i32, i32)) -> Self {
        Self::new(self.x + dx, self.y + dy)
    }

    /// The cells within a Chebyshev distance of `radius`, sampled at every `step`.
    pub(crate) fn iter_square(self, radius: i32, step: usize) -> impl Iterator<Item = Self> {
        let span = move || (-radius..=radius).step_by(step);
        span().flat_map(move |dy| span().map(move |dx| self.offset((dx, dy))))
    }

    pub(crate) fn squared_distance(self, other: Self) -> i64 {
        i64::from(other.x - self.x).pow(2) + i64::from(other.y - self.y).pow(2)
    }

    pub(crate) fn distance(self, other: Self) -> f64 {
        (self.squared_distance(other) as f64).sqrt()
    }

    /// The line to `end`. It is 4-connected, so it cannot pass through a diagonal wall.
    pub(crate) fn iter_line(self, end: Self) -> impl Iterator<Item = Self> {
        let (dx, dy) = (i64::from(end.x - self.x), i64::from(end.y - self.y));
        std::iter::successors(Some(self), move |&cell| {
            let (done_x, done_y) =
                (i64::from(cell.x - self.x).abs(), i64::from(cell.y - self.y).abs());
            let is_x_step = (2 * done_x + 1) * dy.abs() < (2 * done_y + 1) * dx.abs();
            let step = if is_x_step { (dx.signum() as i32, 0) } else { (0, dy.signum() as i32) };
            (cell != end).then(|| cell.offset(step))
        })
    }
}

/// Row-major words; the size is a multiple of the 8 x 8 tile.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct BitGrid {
    stride: usize,
    rows: usize,
    words: Vec<u64>,
}

impl BitGrid {
    /// An empty grid of at least this size.
    pub(crate) fn new(columns: usize, rows: usize) -> Self {
        let (stride, rows) = (columns.div_ceil(64), rows.next_multiple_of(8));
        Self { stride, rows, words: vec![0; stride * rows] }
    }

    pub(crate) fn create_empty(&self) -> Self {
        Self::new(self.get_width(), self.rows)
    }

    pub(crate) fn get_width(&self) -> usize {
        self.stride * 64
    }

    pub(crate) fn get_height(&self) -> usize {
        self.rows
    }

    pub(crate) fn get_row_mut(&mut self, y: usize) -> &mut [u64] {
        &mut self.words[y * self.stride..][..self.stride]
    }

    fn get_word_index(&self, cell: Cell) -> Option<usize> {
        let (x, y) = (cell.x as usize, cell.y as usize);
        (x < self.get_width() && y < self.rows).then(|| y * self.stride + x / 64)
    }

    pub(crate) fn get(&self, cell: Cell) -> bool {
        self.get_word_index(cell).is_some_and(|index| self.words[index] >> (cell.x & 63) & 1 == 1)
    }

    pub(crate) fn set(&mut self, cell: Cell, value: bool) {
        if let Some(index) = self.get_word_index(cell) {
            let (word, bit) = (&mut self.words[index], cell.x & 63);
            *word = *word & !(1 << bit) | u64::from(value) << bit;
        }
    }

    /// Sets a cell, and returns whether it was clear.
    pub(super) fn insert(&mut self, cell: Cell) -> bool {
        let Some(index) = self.get_word_index(cell) else { return false };
        let (word, mask) = (self.words[index], 1 << (cell.x & 63));
        self.words[index] = word | mask;
        word & mask == 0
    }

    /// The 64 cells of a row from `first` on.
    pub(super) fn get_row_bits(&self, first: Cell) -> u64 {
        let read = |cell| self.get_word_index(cell).map_or(0, |i| u128::from(self.words[i]));
        ((read(first.offset((64, 0))) << 64 | read(first)) >> (first.x & 63)) as u64
    }

    /// Sets the cells of `bits` in a row from `first` on.
    pub(super) fn insert_row_bits(&mut self, first: Cell, bits: u64) {
        let shifted = u128::from(bits) << (first.x & 63);
        for (cell, word) in [(first, shifted), (first.offset((64, 0)), shifted >> 64)] {
            if let Some(index) = self.get_word_index(cell) {
                self.words[index] |= word as u64;
            }
        }
    }

    /// Copies the cells into the empty grid `target`, moved by `(dx, dy)`.
    pub(super) fn translate(&self, (dx, dy): (i32, i32), mut target: Self) -> Self {
        for y in 0..target.rows {
            for (x, word) in (0..).step_by(64).zip(target.get_row_mut(y)) {
                *word = self.get_row_bits(Cell::new(x - dx, y as i32 - dy));
            }
        }
        target
    }

    /// The index of the first word of each block of 64 x 64 cells.
    pub(super) fn iter_blocks(&self) -> impl Iterator<Item = usize> {
        let stride = self.stride;
        (0..self.words.len()).step_by(64 * stride).flat_map(move |first| first..first + stride)
    }

    pub(super) fn count_block_cells(&self, block: usize) -> u32 {
        self.words[block..].iter().step_by(self.stride).take(64).map(|word| word.count_ones()).sum()
    }

    pub(super) fn clear_block(&mut self, block: usize) {
        self.words[block..].iter_mut().step_by(self.stride).take(64).for_each(|word| *word = 0);
    }

    /// One cell for each tile, set if any cell of the tile is.
    pub(crate) fn reduce_to_tiles(&self) -> Self {
        let mut tiles = Self::new(self.stride * 8, self.rows / 8);
        for (y, rows) in (0..).zip(self.words.chunks(8 * self.stride)) {
            for x in 0..self.stride {
                let word = rows[x..].iter().step_by(self.stride).fold(0, |all, word| all | word);
                for (offset, _) in (0..).zip(word.to_le_bytes()).filter(|&(_, byte)| byte != 0) {
                    tiles.set(Cell::new(x as i32 * 8 + offset, y), true);
                }
            }
        }
        tiles
    }

    /// Sets the columns `start..end` of a row.
    pub(crate) fn fill_row(&mut self, y: usize, start: usize, end: usize) {
        let (mut x, end) = (start, end.min(self.get_width()));
        while x < end {
            let length = (64 - x % 64).min(end - x);
            self.get_row_mut(y)[x / 64] |= u64::MAX >> (64 - length) << (x % 64);
            x += length;
        }
    }

    pub(crate) fn count_cells(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The set cells, in row-major order.
    pub(crate) fn iter_cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.words.iter().enumerate().filter(|(_, &word)| word != 0).flat_map(|(index, &word)| {
            let (x, y) = ((index % self.stride * 64) as i32, (index / self.stride) as i32);
            iter_set_bits(word).map(move |bit| Cell::new(x + bit, y))
        })
    }

    /// Each run of set cells in a row: its first cell, and the column after its last.
    pub(crate) fn find_runs(&self) -> Vec<(Cell, i32)> {
        let firsts = self.apply_stencil(|[left, ..]| !left[0]).and(self);
        let lasts = self.apply_stencil(|[_, right, ..]| !right[0]).and(self);
        firsts
            .iter_cells()
            .zip(lasts.iter_cells())
            .map(|(first, last)| (first, last.x + 1))
            .collect()
    }

    /// Combines each word with the same word of `other`, which has the same size.
    pub(crate) fn combine_words(mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        for (word, &other) in self.words.iter_mut().zip(&other.words) {
            *word = combine(*word, other);
        }
        self
    }

    pub(crate) fn invert(mut self) -> Self {
        self.words.iter_mut().for_each(|word| *word = !*word);
        self
    }

    pub(crate) fn and(self, other: &Self) -> Self {
        self.combine_words(other, |a, b| a & b)
    }

    pub(crate) fn or(self, other: &Self) -> Self {
        self.combine_words(other, |a, b| a | b)
    }

    pub(crate) fn and_not(self, other: &Self) -> Self {
        self.combine_words(other, |a, b| a & !b)
    }

    /// Builds each word from the words one and two cells to its left, right, bottom and top.
    /// The two outermost rows stay clear, and the ends of a row wrap to the adjacent rows:
    /// both lie in the margin of a packed grid.
    fn apply_stencil(&self, rule: impl Fn([[u64; 2]; 4]) -> u64) -> Self {
        let (mut result, stride) = (self.create_empty(), self.stride);
        let length = self.words.len().saturating_sub(4 * stride);
        let from = |start: usize| &self.words[start..][..length];
        let (before, centre, after) =
            (from(2 * stride - 1), from(2 * stride), from(2 * stride + 1));
        let (below, above) = ([from(stride), from(0)], [from(3 * stride), from(4 * stride)]);
        for (i, word) in result.words[2 * stride..][..length].iter_mut().enumerate() {
            *word = rule([
                [centre[i] << 1 | before[i] >> 63, centre[i] << 2 | before[i] >> 62],
                [centre[i] >> 1 | after[i] << 63, centre[i] >> 2 | after[i] << 62],
                [below[0][i], below[1][i]],
                [above[0][i], above[1][i]],
            ]);
        }
        result
    }

    /// The cells that share a side with a set cell.
    pub(crate) fn get_adjacent_cells(&self) -> Self {
        self.apply_stencil(|[left, right, below, above]| left[0] | right[0] | below[0] | above[0])
    }

    /// The cells that lie between two set cells at most three apart, along a row or a column.
    pub(crate) fn get_gap_cells(&self) -> Self {
        let gap = |a: [u64; 2], b: [u64; 2]| a[0] & (b[0] | b[1]) | a[1] & b[0];
        self.apply_stencil(|[left, right, below, above]| gap(left, right) | gap(below, above))
    }

    /// The cells whose centre is at most `radius` cells from that of a set cell.
    pub(crate) fn dilate(&self, radius: f64) -> Self {
        let mut result = self.create_empty();
        let radius = radius.min((self.get_width() + self.rows) as f64) + 1e-6;
        let half_width = |dy: usize| (radius * radius - (dy * dy) as f64).sqrt() as usize;
        let half_widths: Vec<_> = (0..=(radius as usize).min(self.rows)).map(half_width).collect();
        let (mut dilated, mut next) = (vec![0; self.stride + 2], vec![0; self.stride + 2]);
        for (y, row) in self.words.chunks(self.stride).enumerate() {
            if row.iter().all(|&word| word == 0) {
                continue;
            }
            dilated[1..=self.stride].copy_from_slice(row);
            let mut dilated_by = 0;
            for (dy, &half_width) in half_widths.iter().enumerate().rev() {
                for _ in dilated_by..half_width {
                    for (word, w) in next[1..].iter_mut().zip(dilated.windows(3)) {
                        *word = w[1] | w[1] << 1 | w[1] >> 1 | w[0] >> 63 | w[2] << 63;
                    }
                    std::mem::swap(&mut dilated, &mut next);
                }
                dilated_by = half_width;
                for y in [y.wrapping_sub(dy), y + dy].into_iter().filter(|&y| y < self.rows) {
                    result
                        .get_row_mut(y)
                        .iter_mut()
                        .zip(&dilated[1..])
                        .for_each(|(word, w)| *word |= w);
                }
            }
        }
        result
    }

    /// Dilates by a disc that is `diameter` cells wide, which closes exactly the narrower gaps.
    pub(crate) fn dilate_by_diameter(&self, diameter: usize) -> Self {
        let dilated = self.dilate((diameter.saturating_sub(1) / 2) as f64);
        if diameter % 2 == 1 {
            return dilated;
        }
        let widened = dilated.apply_stencil(|[left, ..]| left[0]).or(&dilated);
        widened.apply_stencil(|[_, _, below, _]| below[0]).or(&widened)
    }

    pub(crate) fn has_tile(&self, tile: Cell) -> bool {
        self.get_word_index(Cell::new(tile.x * 8, tile.y * 8)).is_some()
    }

    /// The tile at this column and row of tiles, one byte per row.
    pub(crate) fn get_tile(&self, tile: Cell) -> u64 {
        let Some(first) = self.get_word_index(Cell::new(tile.x * 8, tile.y * 8)) else { return 0 };
        let byte = |row: usize| (self.words[first + row * self.stride] >> (tile.x % 8 * 8)) as u8;
        u64::from_le_bytes(std::array::from_fn(byte))
    }

    /// Sets the cells of `mask` in a tile.
    pub(crate) fn fill_tile(&mut self, tile: Cell, mask: u64) {
        let Some(first) = self.get_word_index(Cell::new(tile.x * 8, tile.y * 8)) else { return };
        for (row, byte) in mask.to_le_bytes().into_iter().enumerate() {
            self.words[first + row * self.stride] |= u64::from(byte) << (tile.x % 8 * 8);
        }
    }

    /// Clears the 8-connected component that contains `seed`, and returns its cells.
    pub(crate) fn take_component(&mut self, seed: Cell) -> Vec<Cell> {
        let mut component = Vec::new();
        let mut take = |cell: Cell, component: &mut Vec<Cell>| {
            if self.get(cell) {
                self.set(cell, false);
                component.push(cell);
            }
        };
        take(seed, &mut component);
        let mut next = 0;
        while let Some(&cell) = component.get(next) {
            NEIGHBOUR_OFFSETS.into_iter().for_each(|step| take(cell.offset(step), &mut component));
            next += 1;
        }
        component
    }
}

/// The indexes of a word's set bits.
pub(crate) fn iter_set_bits(mut word: u64) -> impl Iterator<Item = i32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as i32);
        word &= word.wrapping_sub(1);
        bit
    })
}
