//! Cell rectangles, and morphological operations on row-major boolean masks.

use std::ops::Range;

/// A rectangle of cells; `right` and `top` are exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CellRect {
    pub(crate) left: usize,
    pub(crate) bottom: usize,
    pub(crate) right: usize,
    pub(crate) top: usize,
}

impl CellRect {
    /// The empty rectangle, which is the identity of [`union`](Self::union).
    pub(crate) const EMPTY: Self = Self { left: usize::MAX, bottom: usize::MAX, right: 0, top: 0 };

    pub(crate) fn from_size(width: usize, height: usize) -> Self {
        Self { left: 0, bottom: 0, right: width, top: height }
    }

    pub(crate) fn from_cell(index: usize, width: usize) -> Self {
        let (left, bottom) = (index % width, index / width);
        Self { left, bottom, right: left + 1, top: bottom + 1 }
    }

    pub(crate) fn get_width(self) -> usize {
        self.right.saturating_sub(self.left)
    }

    pub(crate) fn get_height(self) -> usize {
        self.top.saturating_sub(self.bottom)
    }

    pub(crate) fn contains(self, column: usize, row: usize) -> bool {
        (self.left..self.right).contains(&column) && (self.bottom..self.top).contains(&row)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            bottom: self.bottom.min(other.bottom),
            right: self.right.max(other.right),
            top: self.top.max(other.top),
        }
    }

    pub(crate) fn intersect(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            bottom: self.bottom.max(other.bottom),
            right: self.right.min(other.right),
            top: self.top.min(other.top),
        }
    }

    pub(crate) fn expand(self, margin: usize) -> Self {
        Self {
            left: self.left.saturating_sub(margin),
            bottom: self.bottom.saturating_sub(margin),
            right: self.right + margin,
            top: self.top + margin,
        }
    }

    /// Returns the index range of each row in a grid with `width` columns.
    pub(crate) fn iter_rows(self, width: usize) -> impl Iterator<Item = Range<usize>> {
        let top = if self.get_width() == 0 { 0 } else { self.top };
        (self.bottom..top).map(move |row| row * width + self.left..row * width + self.right)
    }

    pub(crate) fn iter_cells(self, width: usize) -> impl Iterator<Item = usize> {
        self.iter_rows(width).flatten()
    }
}

/// Returns the 4-neighbors of `cell` in a grid of `cell_count` cells.
fn get_neighbors(cell: usize, width: usize, cell_count: usize) -> impl Iterator<Item = usize> {
    let column = cell % width;
    let left = if column > 0 { cell - 1 } else { cell_count };
    let right = if column + 1 < width { cell + 1 } else { cell_count };
    [left, right, cell.wrapping_sub(width), cell + width]
        .into_iter()
        .filter(move |&neighbor| neighbor < cell_count)
}

/// Sets every cell whose center is within `radius` cells of a set cell.
pub(crate) fn dilate(mask: &[bool], width: usize, radius: f64) -> Vec<bool> {
    // The vertical distance from each cell to the nearest set cell of its column.
    let mut distances: Vec<_> =
        mask.iter().map(|&is_set| if is_set { 0 } else { u16::MAX }).collect();
    for cell in width..mask.len() {
        distances[cell] = distances[cell].min(distances[cell - width].saturating_add(1));
    }
    for cell in (width..mask.len()).rev() {
        distances[cell - width] = distances[cell - width].min(distances[cell].saturating_add(1));
    }
    // By vertical distance, the number of cells that a disc covers from its column to one side.
    let cover_counts: Vec<_> = (0..=(radius as usize).min(usize::from(u16::MAX) - 1))
        .map(|distance| (radius.powi(2) - (distance * distance) as f64).sqrt() as usize + 1)
        .collect();
    let mut dilated = vec![false; mask.len()];
    for (row, distances) in dilated.chunks_mut(width).zip(distances.chunks(width)) {
        let mut cover_cell = |remaining_count: usize, column: usize| {
            let own_count =
                cover_counts.get(usize::from(distances[column])).map_or(0, |&count| count);
            let cover_count = remaining_count.max(own_count);
            row[column] |= cover_count > 0;
            cover_count.saturating_sub(1)
        };
        (0..width).fold(0, &mut cover_cell);
        (0..width).rev().fold(0, &mut cover_cell);
    }
    dilated
}

/// Clears the 4-connected component that contains `seed`, and returns its cells in breadth-first
/// order.
pub(crate) fn extract_component(mask: &mut [bool], width: usize, seed: usize) -> Vec<usize> {
    let mut component = Vec::from_iter(std::mem::take(&mut mask[seed]).then_some(seed));
    let mut visited_count = 0;
    while let Some(&cell) = component.get(visited_count) {
        visited_count += 1;
        let neighborhood = get_neighbors(cell, width, mask.len());
        component.extend(neighborhood.filter(|&neighbor| std::mem::take(&mut mask[neighbor])));
    }
    component
}

/// Returns the cells of the largest 4-connected component.
pub(crate) fn find_largest_component(mut mask: Vec<bool>, width: usize) -> Vec<usize> {
    let mut largest = Vec::new();
    for seed in 0..mask.len() {
        if mask[seed] {
            let component = extract_component(&mut mask, width, seed);
            largest = std::cmp::max_by_key(component, largest, Vec::len);
        }
    }
    largest
}

#[cfg(test)]
mod tests {
    use super::*;
    use fastrand::Rng;

    fn generate_random_mask(rng: &mut Rng) -> (Vec<bool>, usize) {
        let (width, height, density) = (rng.usize(1..30), rng.usize(1..30), rng.f64().powi(2));
        ((0..width * height).map(|_| rng.f64() < density).collect(), width)
    }

    fn get_cell_distance(a: usize, b: usize, width: usize) -> f64 {
        ((a % width).abs_diff(b % width) as f64).hypot((a / width).abs_diff(b / width) as f64)
    }

    #[test]
    fn dilation_sets_cells_within_radius() {
        for rng in &mut Vec::from_iter((0..100).map(Rng::with_seed)) {
            let ((mask, width), radius) = (generate_random_mask(rng), 7.0 * rng.f64());
            let iter_cells = || 0..mask.len();
            let is_near =
                |a| iter_cells().any(|b| mask[b] && get_cell_distance(a, b, width) <= radius);
            assert_eq!(dilate(&mask, width, radius), Vec::from_iter(iter_cells().map(is_near)));
        }
    }

    #[test]
    fn components_are_4_connected_without_row_wraparound() {
        let mask = ["##.#", "#.##", "#.#.", ".#.#"].concat().bytes().map(|c| c == b'#').collect();
        assert_eq!(find_largest_component(mask, 4).len(), 4);
    }
}
