//! Unoptimized standard algorithms: the oracle for the tests and the baseline for the benchmarks.

pub(crate) mod library_adapter;

use frontier_explorer::{Grid, GridInfo, Point};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

const OFFSETS_4_CONNECTED: [(isize, isize); 4] = [(1, 0), (-1, 0), (0, 1), (0, -1)];
const OFFSETS_8_CONNECTED: [(isize, isize); 8] =
    [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)];
/// The cost of a straight and of a diagonal step.
const STEP_COSTS: [u32; 2] = [100, 141];

pub(crate) struct Map {
    pub(crate) info: GridInfo,
    pub(crate) cells: Vec<i8>,
}

impl Map {
    pub(crate) fn as_grid(&self) -> Grid<'_> {
        Grid { frame: "", info: self.info, cells: &self.cells }
    }

    pub(crate) fn get_cell_centre(&self, cell: usize) -> Point {
        let (column, row) = (cell % self.info.width, cell / self.info.width);
        self.info.to_world(column as f64 + 0.5, row as f64 + 0.5)
    }

    pub(crate) fn get_cell_index(&self, point: Point) -> usize {
        let (column, row) = self.info.to_cells(point);
        row as usize * self.info.width + column as usize
    }

    pub(crate) fn is_free(&self, cell: usize) -> bool {
        (0..=20).contains(&self.cells[cell])
    }

    pub(crate) fn get_adjacent_free_cells(&self, cell: usize) -> impl Iterator<Item = usize> + '_ {
        self.get_neighbours(cell, &OFFSETS_4_CONNECTED)
            .map(|(neighbour, _)| neighbour)
            .filter(|&neighbour| self.is_free(neighbour))
    }

    /// Yields the cells visited by a breadth-first search from `start` that expands only free
    /// cells, as in wavefront frontier detection.
    pub(crate) fn traverse_wavefront(&self, start: usize) -> impl Iterator<Item = usize> + '_ {
        let (mut visited, mut queue) = (vec![false; self.cells.len()], VecDeque::from([start]));
        visited[start] = true;
        std::iter::from_fn(move || {
            let cell = queue.pop_front()?;
            if self.is_free(cell) {
                let adjacent_cells =
                    self.get_neighbours(cell, &OFFSETS_4_CONNECTED).map(|(neighbour, _)| neighbour);
                queue.extend(
                    adjacent_cells
                        .filter(|&neighbour| !std::mem::replace(&mut visited[neighbour], true)),
                );
            }
            Some(cell)
        })
    }

    /// Returns the 8-connected components of frontier cells (unknown cells adjacent to a free cell)
    /// that contain any of `cells`.
    pub(crate) fn find_frontiers(&self, cells: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
        let is_frontier = |cell: usize| {
            self.cells[cell] < 0 && self.get_adjacent_free_cells(cell).next().is_some()
        };
        let (mut visited, mut components) = (vec![false; self.cells.len()], Vec::new());
        for seed_cell in cells {
            if visited[seed_cell] || !is_frontier(seed_cell) {
                continue;
            }
            visited[seed_cell] = true;
            let (mut queue, mut component) = (VecDeque::from([seed_cell]), Vec::new());
            while let Some(cell) = queue.pop_front() {
                component.push(cell);
                for (neighbour, _) in self.get_neighbours(cell, &OFFSETS_8_CONNECTED) {
                    if !visited[neighbour] && is_frontier(neighbour) {
                        visited[neighbour] = true;
                        queue.push_back(neighbour);
                    }
                }
            }
            components.push(component);
        }
        components
    }

    /// Returns a mask of the free cells that are more than `radius` metres from every occupied
    /// cell.
    pub(crate) fn compute_passable_mask(&self, radius: f64) -> Vec<bool> {
        let radius = radius / self.info.resolution;
        let span = -(radius as isize)..=radius as isize;
        let square = span.clone().flat_map(|dy| span.clone().map(move |dx| (dx, dy)));
        let disc: Vec<_> =
            square.filter(|&(dx, dy)| (dx as f64).hypot(dy as f64) <= radius).collect();
        let mut passable: Vec<_> = (0..self.cells.len()).map(|cell| self.is_free(cell)).collect();
        for cell in (0..self.cells.len()).filter(|&cell| self.cells[cell] > 50) {
            self.get_neighbours(cell, &disc).for_each(|(neighbour, _)| passable[neighbour] = false);
        }
        passable
    }

    /// Returns the route length in metres from `start` to the nearest cell that satisfies
    /// `is_goal`, by Dijkstra's algorithm over the `passable` cells.
    pub(crate) fn find_shortest_distance(
        &self,
        passable: &[bool],
        start: usize,
        is_goal: impl Fn(usize) -> bool,
    ) -> Option<f64> {
        let mut costs = vec![u32::MAX; self.cells.len()];
        let mut queue = BinaryHeap::from([Reverse((0, start))]);
        costs[start] = 0;
        while let Some(Reverse((cost, cell))) = queue.pop() {
            if cost > costs[cell] {
                continue;
            }
            if is_goal(cell) {
                return Some(f64::from(cost) / f64::from(STEP_COSTS[0]) * self.info.resolution);
            }
            for (neighbour, is_diagonal) in self.get_neighbours(cell, &OFFSETS_8_CONNECTED) {
                let total_cost = cost + STEP_COSTS[usize::from(is_diagonal)];
                if passable[neighbour] && total_cost < costs[neighbour] {
                    costs[neighbour] = total_cost;
                    queue.push(Reverse((total_cost, neighbour)));
                }
            }
        }
        None
    }

    /// Yields the in-bounds cells at `offsets` from `cell`, each with whether its offset is
    /// diagonal.
    fn get_neighbours<'a>(
        &self,
        cell: usize,
        offsets: &'a [(isize, isize)],
    ) -> impl Iterator<Item = (usize, bool)> + 'a {
        let GridInfo { width, height, .. } = self.info;
        let (column, row) = (cell % width, cell / width);
        offsets.iter().filter_map(move |&(dx, dy)| {
            let (x, y) = (column.wrapping_add_signed(dx), row.wrapping_add_signed(dy));
            (x < width && y < height).then(|| (y * width + x, dx != 0 && dy != 0))
        })
    }
}

/// Generates a square grid of 5 m rooms with a door in each wall. `explored_ratio` of the columns
/// are known, and `noise_ratio` of their free cells are replaced by unknown cells.
pub(crate) fn generate_room_grid(side_cells: usize, explored_ratio: f64, noise_ratio: f64) -> Map {
    let mut rng = fastrand::Rng::with_seed(side_cells as u64);
    let mut generate_cell_value = |x: usize, y: usize| {
        let is_door = |coordinate: usize| (40..60).contains(&(coordinate % 100));
        let is_outer = x == 0 || y == 0 || x == side_cells - 1 || y == side_cells - 1;
        if x as f64 >= explored_ratio * side_cells as f64 - 30.0 {
            -1
        } else if is_outer || (x % 100 < 2 && !is_door(y)) || (y % 100 < 2 && !is_door(x)) {
            100
        } else {
            -i8::from(noise_ratio > 0.0 && rng.f64() < noise_ratio)
        }
    };
    let cells = (0..side_cells * side_cells)
        .map(|cell| generate_cell_value(cell % side_cells, cell / side_cells))
        .collect();
    Map {
        info: GridInfo {
            width: side_cells,
            height: side_cells,
            resolution: 0.05,
            ..GridInfo::default()
        },
        cells,
    }
}
