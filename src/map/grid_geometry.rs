//! Conversions between map-frame metres and the cells of a packed grid.

use super::{BitGrid, Cell};
use crate::api::GridInfo;
use crate::geometry::{iter_edges, Point};

/// Unknown cells around a grid. SLAM crops its grid to the observed area, so the edge can be a frontier.
pub(super) const MARGIN_CELLS: usize = 8;

/// The size and pose of a grid. Cell coordinates include the margin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct GridGeometry(pub(crate) GridInfo);

impl GridGeometry {
    pub(crate) fn get_resolution(&self) -> f64 {
        self.0.resolution
    }

    pub(crate) fn cells_to_area(&self, cell_count: usize) -> f64 {
        cell_count as f64 * self.0.resolution * self.0.resolution
    }

    /// At least 1, and capped so that an extremely fine grid has a bounded cost.
    pub(crate) fn length_to_cells(&self, length: f64) -> i32 {
        (length / self.0.resolution).round().clamp(1.0, 200.0) as i32
    }

    /// Capped so that an extremely fine grid has a bounded cost.
    pub(crate) fn area_to_cells(&self, area: f64) -> usize {
        (area / self.cells_to_area(1)).min(10_000.0) as usize
    }

    pub(crate) fn to_cell(self, point: Point) -> Cell {
        let (x, y) = self.to_coordinates(point);
        // The limit is outside every grid, and small enough that offsets cannot overflow.
        let to_index = |value: f64| value.floor().clamp(-1e6, 1e6) as i32;
        Cell::new(to_index(x), to_index(y))
    }

    pub(crate) fn get_centre(&self, cell: Cell) -> Point {
        self.to_point((f64::from(cell.x) + 0.5, f64::from(cell.y) + 0.5))
    }

    /// The cells whose centre is within `radius` of `position`.
    pub(crate) fn iter_disc(self, position: Point, radius: f64) -> impl Iterator<Item = Cell> {
        let square = self.to_cell(position).iter_square(self.length_to_cells(radius), 1);
        square.filter(move |&cell| self.get_centre(cell).distance(position) <= radius)
    }

    /// The column and row of `cell` in the received grid; `None` in the margin.
    pub(crate) fn to_grid_index(self, cell: Cell) -> Option<(usize, usize)> {
        let [x, y] = [cell.x, cell.y].map(|index| (index - MARGIN_CELLS as i32) as usize);
        (x < self.0.width && y < self.0.height).then_some((x, y))
    }

    /// The number of cells between `cell` and the nearest edge of the grid.
    pub(crate) fn get_edge_distance(&self, cell: Cell) -> f64 {
        let distance =
            |(x, y): (usize, usize)| x.min(y).min(self.0.width - 1 - x).min(self.0.height - 1 - y);
        self.to_grid_index(cell).map_or(0, distance) as f64
    }

    /// Whether NavFn accepts a goal at `cell`. It rounds the last row and column to outside the grid.
    pub(crate) fn is_plannable(&self, cell: Cell) -> bool {
        self.to_grid_index(cell).is_some() && self.to_grid_index(cell.offset((1, 1))).is_some()
    }

    /// The map-frame point at fractional cell coordinates.
    pub(crate) fn to_point(self, (x, y): (f64, f64)) -> Point {
        self.0.to_world(x - MARGIN_CELLS as f64, y - MARGIN_CELLS as f64)
    }

    pub(crate) fn to_coordinates(self, point: Point) -> (f64, f64) {
        let (x, y) = self.0.to_cells(point);
        (x + MARGIN_CELLS as f64, y + MARGIN_CELLS as f64)
    }

    /// The cells of the received grid, without the margin.
    pub(crate) fn create_extent_mask(&self) -> BitGrid {
        let [right, top] = [self.0.width, self.0.height].map(|length| length + MARGIN_CELLS);
        let mut mask = BitGrid::new(right + MARGIN_CELLS, top + MARGIN_CELLS);
        (MARGIN_CELLS..top).for_each(|y| mask.fill_row(y, MARGIN_CELLS, right));
        mask
    }

    /// Sets the cells whose centre lies in a polygon.
    pub(crate) fn fill_polygon(&self, grid: &mut BitGrid, vertices: &[Point]) {
        let coordinates = vertices.iter().map(|&vertex| self.to_coordinates(vertex));
        let vertices: Vec<_> = coordinates.map(|(x, y)| Point::new(x, y)).collect();
        let next_centre = |value: f64| (value - 0.5).ceil() as usize;
        let mut crossings = Vec::new();
        for (a, b) in iter_edges(&vertices) {
            let end = next_centre(a.y.max(b.y)).min(grid.get_height());
            crossings.extend((next_centre(a.y.min(b.y))..end).map(|y| {
                (y, next_centre(a.x + (y as f64 + 0.5 - a.y) / (b.y - a.y) * (b.x - a.x)))
            }));
        }
        crossings.sort_unstable();
        for pair in crossings.chunks_exact(2) {
            grid.fill_row(pair[0].0, pair[0].1, pair[1].1);
        }
    }
}

/// The mean of the cell centres, in fractional cell coordinates.
pub(crate) fn compute_centroid(cells: &[Cell]) -> (f64, f64) {
    let mean = |axis: fn(&Cell) -> i32| {
        cells.iter().map(|cell| f64::from(axis(cell)) + 0.5).sum::<f64>() / cells.len() as f64
    };
    (mean(|cell| cell.x), mean(|cell| cell.y))
}
