//! Nav2's global costmap: each cell's distance to the nearest known obstacle, and its cost.

use super::world_grid::{flag, WorldGrid, OCCUPIED, UNKNOWN};
use crate::world::grid_mask::CellRect;

/// Nav2's stock `inflation_radius` minus its stock `robot_radius`.
const INFLATION_WIDTH_M: f64 = 0.48;
/// Nav2's `cost_scaling_factor`.
const COST_SCALING_FACTOR: f64 = 3.0;
/// NavFn's cost of a step through free space.
pub(super) const FREE_STEP_COST: u32 = 50;
/// NavFn's cost of a step through unknown space.
pub(super) const UNKNOWN_STEP_COST: u32 = 253;
const INSCRIBED_VALUE: i8 = 99;

/// A squared distance in cells.
pub(super) type Clearance = u16;

pub(super) struct Costmap {
    clearance: Vec<Clearance>,
    /// The maximum clearance at which the robot touches the obstacle.
    inscribed_clearance: Clearance,
    /// The inflation radius in cells.
    inflation_cells: usize,
    /// The clearances in the square of that radius around an obstacle.
    kernel: Vec<Clearance>,
    /// The planner's step cost, indexed by clearance.
    step_costs: Vec<u8>,
    /// The published value, indexed by clearance.
    values: Vec<i8>,
    /// The raw cost from 0 to 252, indexed by clearance.
    inflation_costs: Vec<u8>,
    resolution: f64,
}

impl Costmap {
    pub(super) fn new(world: &WorldGrid, radius: f64) -> Self {
        let resolution = world.info.resolution;
        let inflation_cells =
            (((radius + INFLATION_WIDTH_M) / resolution) as usize + 1).min(u8::MAX.into());
        let max_clearance = inflation_cells * inflation_cells;
        let iter_squared_offsets =
            || (0..=2 * inflation_cells).map(|index| index.abs_diff(inflation_cells).pow(2));
        let kernel = iter_squared_offsets().flat_map(|a| {
            iter_squared_offsets().map(move |b| (a + b).min(max_clearance) as Clearance)
        });
        let iter_body_distances =
            || (0..=max_clearance).map(|squared| (squared as f64).sqrt() * resolution - radius);
        let get_inflation_cost = |body_distance: f64| match body_distance < INFLATION_WIDTH_M {
            true => 252.0 * (-COST_SCALING_FACTOR * body_distance.max(0.0)).exp(),
            false => 0.0,
        };
        let to_value = |body_distance| match get_inflation_cost(body_distance) {
            _ if body_distance <= -radius => OCCUPIED,
            _ if body_distance <= 0.0 => INSCRIBED_VALUE,
            cost if cost > 0.0 => 1 + (97.0 * cost / 252.0) as i8,
            _ => 0,
        };
        let to_step_cost = |body_distance| {
            (f64::from(FREE_STEP_COST) + 0.8 * get_inflation_cost(body_distance)).round() as u8
        };
        Self {
            clearance: vec![max_clearance as Clearance; world.flags.len()],
            inscribed_clearance: (iter_body_distances()
                .filter(|&body_distance| body_distance <= 0.0)
                .count()
                .min(max_clearance)
                - 1) as Clearance,
            inflation_cells,
            kernel: kernel.collect(),
            step_costs: iter_body_distances().map(to_step_cost).collect(),
            values: iter_body_distances().map(to_value).collect(),
            inflation_costs: iter_body_distances()
                .map(|distance| get_inflation_cost(distance) as u8)
                .collect(),
            resolution,
        }
    }

    pub(super) fn get_inflation_cells(&self) -> usize {
        self.inflation_cells
    }

    /// Inflates a new obstacle.
    pub(super) fn add_obstacle(&mut self, world: &WorldGrid, cell: usize) {
        let (width, kernel_width) = (world.info.width, 2 * self.inflation_cells + 1);
        let neighborhood = CellRect::from_cell(cell, width)
            .expand(self.inflation_cells)
            .intersect(world.get_extent());
        let column = neighborhood.left + self.inflation_cells - cell % width;
        let row = neighborhood.bottom + self.inflation_cells - cell / width;
        for (cells, kernel) in
            neighborhood.iter_rows(width).zip(self.kernel.chunks(kernel_width).skip(row))
        {
            let pairs = self.clearance[cells].iter_mut().zip(&kernel[column..]);
            pairs.for_each(|(clearance, &kernel_value)| *clearance = kernel_value.min(*clearance));
        }
    }

    /// Recomputes every cell that an obstacle in `dirty_rect` can affect.
    pub(super) fn rebuild(&mut self, world: &WorldGrid, dirty_rect: CellRect) {
        let max_clearance = (self.inflation_cells * self.inflation_cells) as Clearance;
        let affected = dirty_rect.expand(self.inflation_cells).intersect(world.get_extent());
        // As in Nav2, a keep-out zone is lethal but not inflated.
        for cell in affected.iter_cells(world.info.width) {
            self.clearance[cell] =
                if world.has_flag(cell, flag::KEEPOUT) { 0 } else { max_clearance };
        }
        for cell in affected
            .expand(self.inflation_cells)
            .intersect(world.get_extent())
            .iter_cells(world.info.width)
        {
            if world.is_lethal(cell) {
                self.add_obstacle(world, cell);
            }
        }
    }

    pub(super) fn get_clearance(&self, cell: usize) -> Clearance {
        self.clearance[cell]
    }

    /// Returns the distance in metres to the nearest obstacle, at most the inflation radius.
    pub(super) fn get_obstacle_distance(&self, cell: usize) -> f64 {
        f64::from(self.clearance[cell]).sqrt() * self.resolution
    }

    pub(super) fn get_inflation_cost(&self, clearance: Clearance) -> u8 {
        self.inflation_costs[usize::from(clearance)]
    }

    /// Returns the lowest clearance that is not a collision for a robot at `robot_cell`. A robot that
    /// already touches an obstacle may keep its distance.
    pub(super) fn get_min_safe_clearance(&self, robot_cell: usize) -> Clearance {
        self.clearance[robot_cell].min(self.inscribed_clearance + 1)
    }

    /// Whether a robot centered on `cell` is clear of all known obstacles.
    pub(super) fn is_traversable(&self, cell: usize) -> bool {
        self.clearance[cell] > self.inscribed_clearance
    }

    /// Returns the cost of an axis-aligned step. A robot that touches an obstacle may only move
    /// away from it.
    pub(super) fn get_step_cost(&self, world: &WorldGrid, from: usize, to: usize) -> Option<u32> {
        let clearance = self.clearance[to];
        (clearance > self.inscribed_clearance.min(self.clearance[from])).then(|| {
            match world.has_flag(to, flag::COSTMAP_UNKNOWN) {
                true => UNKNOWN_STEP_COST,
                false => self.step_costs[usize::from(clearance)].into(),
            }
        })
    }

    /// Returns the value that Nav2 publishes for `cell`.
    pub(super) fn get_value(&self, world: &WorldGrid, cell: usize) -> i8 {
        let value = self.values[usize::from(self.clearance[cell])];
        if value < INSCRIBED_VALUE && world.has_flag(cell, flag::COSTMAP_UNKNOWN) {
            return UNKNOWN;
        }
        value
    }
}
