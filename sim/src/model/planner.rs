//! A* with NavFn's costs.

use super::costmap::{Costmap, FREE_STEP_COST, UNKNOWN_STEP_COST};
use super::world_grid::WorldGrid;
use crate::world::grid_mask::CellRect;

/// NavFn's `tolerance`: the maximum distance from a blocked goal to the end of the path.
const GOAL_TOLERANCE_M: f64 = 0.5;
/// The column offset, row offset and length in 1/128 cells of each move.
const MOVES: [(isize, isize, u32); 8] = [
    (1, 0, 128),
    (-1, 0, 128),
    (0, 1, 128),
    (0, -1, 128),
    (1, 1, 181),
    (-1, 1, 181),
    (1, -1, 181),
    (-1, -1, 181),
];
/// Exceeds the increase of the estimated total cost in one step, so a circular bucket queue stays
/// sorted.
const BUCKET_COUNT: usize = (2 * (UNKNOWN_STEP_COST + FREE_STEP_COST) as usize).next_power_of_two();

/// A cell's search state: its cost, the move that reached it, and whether it is settled. The cost
/// bits are inverted, so that zeroed memory represents an infinite cost.
#[derive(Clone, Copy, Default, PartialEq)]
struct Label(u32);

impl Label {
    const SETTLED: u32 = 8;

    fn new(cost: u32, move_index: usize) -> Self {
        Self(!cost << 4 | move_index as u32)
    }

    fn get_cost(self) -> u32 {
        !self.0 >> 4
    }

    fn get_move_index(self) -> usize {
        self.0 as usize % MOVES.len()
    }

    fn is_settled(self) -> bool {
        self.0 & Self::SETTLED != 0
    }
}

/// A grid planner that reuses its buffers between searches.
pub(super) struct Planner {
    labels: Vec<Label>,
    labeled_cells: Vec<usize>,
    /// Buckets of (column, row), indexed by estimated total cost.
    queue: Vec<Vec<(u16, u16)>>,
}

impl Planner {
    pub(super) fn new(world: &WorldGrid) -> Self {
        let labels = vec![Label::default(); world.flags.len()];
        Self { labels, labeled_cells: Vec::new(), queue: vec![Vec::new(); BUCKET_COUNT] }
    }

    /// Returns the cells of the minimum-cost path inside `bounds` to the goal, or to the nearest
    /// reachable cell within the tolerance.
    pub(super) fn plan_path(
        &mut self,
        world: &WorldGrid,
        costmap: &Costmap,
        bounds: CellRect,
        [start, goal]: [usize; 2],
    ) -> Option<Vec<usize>> {
        let width = world.info.width;
        self.labeled_cells.drain(..).for_each(|cell| self.labels[cell] = Label::default());
        self.queue.iter_mut().for_each(Vec::clear);
        let mut cell = self.search_end_cell(world, costmap, bounds, [start, goal])?;
        let mut path = vec![cell];
        while cell != start {
            let (column_offset, row_offset, _) = MOVES[self.labels[cell].get_move_index()];
            cell = cell.wrapping_add_signed(-(row_offset * width as isize + column_offset));
            path.push(cell);
        }
        path.reverse();
        Some(path)
    }

    /// Runs A* and returns the last cell of the path.
    fn search_end_cell(
        &mut self,
        world: &WorldGrid,
        costmap: &Costmap,
        bounds: CellRect,
        [start, goal]: [usize; 2],
    ) -> Option<usize> {
        let width = world.info.width;
        let (goal_column, goal_row) = (goal % width, goal / width);
        let get_squared_goal_distance = |column: usize, row: usize| {
            column.abs_diff(goal_column).pow(2) + row.abs_diff(goal_row).pow(2)
        };
        // The heuristic: the octile distance at the cost of free space.
        let estimate_cost = |column: usize, row: usize| {
            let (column_distance, row_distance) =
                (column.abs_diff(goal_column), row.abs_diff(goal_row));
            FREE_STEP_COST as usize * column_distance.max(row_distance)
                + 21 * column_distance.min(row_distance)
        };
        let tolerance = (GOAL_TOLERANCE_M / world.info.resolution) as usize;
        let neighborhood =
            CellRect::from_cell(goal, width).expand(tolerance).intersect(bounds).iter_cells(width);
        let traversable = neighborhood.filter(|&cell| costmap.is_traversable(cell));
        let distances =
            traversable.map(|cell| get_squared_goal_distance(cell % width, cell / width));
        let min_distance = distances.min().filter(|&distance| distance <= tolerance.pow(2))?;

        let (mut best_cell, mut best_distance) = (None, tolerance.pow(2) + 1);
        let (mut bucket, mut queue_length) = (estimate_cost(start % width, start / width), 1);
        self.labels[start] = Label::new(0, 0);
        self.labeled_cells.push(start);
        self.queue[bucket % BUCKET_COUNT].push(((start % width) as u16, (start / width) as u16));
        while queue_length > 0 && best_distance > min_distance {
            let Some((column, row)) = self.queue[bucket % BUCKET_COUNT].pop() else {
                bucket += 1;
                continue;
            };
            queue_length -= 1;
            let (column, row) = (usize::from(column), usize::from(row));
            let cell = row * width + column;
            let label = self.labels[cell];
            if label.is_settled() {
                continue;
            }
            self.labels[cell].0 |= Label::SETTLED;
            if get_squared_goal_distance(column, row) < best_distance {
                (best_cell, best_distance) = (Some(cell), get_squared_goal_distance(column, row));
            }
            for (move_index, &(column_offset, row_offset, length)) in MOVES.iter().enumerate() {
                let (column, row) = (
                    column.wrapping_add_signed(column_offset),
                    row.wrapping_add_signed(row_offset),
                );
                let next = row * width + column;
                let previous_label = self.labels[next];
                if previous_label.is_settled() || !bounds.contains(column, row) {
                    continue;
                }
                let Some(step_cost) = costmap.get_step_cost(world, cell, next) else { continue };
                let cost = label.get_cost() + (step_cost * length + 64) / 128;
                if cost < previous_label.get_cost() {
                    if previous_label == Label::default() {
                        self.labeled_cells.push(next);
                    }
                    self.labels[next] = Label::new(cost, move_index);
                    let total_cost = cost as usize + estimate_cost(column, row);
                    self.queue[total_cost % BUCKET_COUNT].push((column as u16, row as u16));
                    queue_length += 1;
                }
            }
        }
        best_cell
    }
}
