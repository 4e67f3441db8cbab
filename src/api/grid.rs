//! Borrowed occupancy grids and their validation.

use super::Error;
use crate::geometry::{Point, Pose};

/// The maximum cell count of a grid: 16,384 x 16,384, or 820 m square at 5 cm.
pub const MAX_GRID_CELLS: usize = 1 << 28;
/// The maximum cell count along one side of a grid.
pub const MAX_GRID_SIDE: usize = 1 << 15;

/// The size, resolution and origin of a grid.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GridInfo {
    /// Columns.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// The side of a cell, in metres.
    pub resolution: f64,
    /// The outer corner of the first cell; rows run along its yaw.
    pub origin: Pose,
}

impl GridInfo {
    /// The map-frame point at a position in cells. Cell (0, 0) has its centre at (0.5, 0.5).
    pub fn to_world(&self, column: f64, row: f64) -> Point {
        let (sin, cos) = self.origin.yaw.sin_cos();
        let (x, y) = (column * self.resolution, row * self.resolution);
        Point::new(self.origin.x + cos * x - sin * y, self.origin.y + sin * x + cos * y)
    }

    /// The inverse of [`to_world`](Self::to_world): column and row, which may lie off the grid.
    pub fn to_cells(&self, point: Point) -> (f64, f64) {
        let (sin, cos) = self.origin.yaw.sin_cos();
        let (x, y) = (point.x - self.origin.x, point.y - self.origin.y);
        ((cos * x + sin * y) / self.resolution, (cos * y - sin * x) / self.resolution)
    }

    /// Rejects a grid that is empty, exceeds the size limits, or has an invalid geometry.
    pub fn validate(&self) -> Result<(), Error> {
        let Self { width, height, resolution, origin } = *self;
        let cause = if width == 0 || height == 0 {
            format!("it is empty ({width} x {height} cells)")
        } else if width.max(height) > MAX_GRID_SIDE || width * height > MAX_GRID_CELLS {
            format!(
                "{width} x {height} cells is past the limit of {MAX_GRID_SIDE} a side \
                 and {MAX_GRID_CELLS} in all"
            )
        } else if !(0.001..=100.0).contains(&resolution) {
            format!("its resolution is {resolution}, not from 0.001 to 100 m")
        } else if !origin.is_plausible() {
            format!("its origin is ({}, {}, {})", origin.x, origin.y, origin.yaw)
        } else {
            return Ok(());
        };
        Err(Error::Grid(cause))
    }
}

/// A borrowed `nav_msgs/OccupancyGrid`.
#[derive(Clone, Copy, Debug)]
pub struct Grid<'a> {
    /// The frame of the origin. Empty means `map_frame`.
    pub frame: &'a str,
    /// Size, resolution and origin.
    pub info: GridInfo,
    /// Row-major from the origin: 0 free to 100 occupied, negative unknown.
    pub cells: &'a [i8],
}

impl Grid<'_> {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        self.info.validate()?;
        validate_length(self.cells, self.info.width, self.info.height)
    }
}

/// A borrowed `map_msgs/OccupancyGridUpdate`: new values for a rectangle of the last grid.
#[derive(Clone, Copy, Debug)]
pub struct Patch<'a> {
    /// The rectangle's first column.
    pub column: i64,
    /// The rectangle's first row.
    pub row: i64,
    /// Columns.
    pub width: usize,
    /// Rows.
    pub height: usize,
    /// Row-major.
    pub cells: &'a [i8],
}

impl Patch<'_> {
    pub(crate) fn validate(&self, grid: &GridInfo) -> Result<(), Error> {
        let Self { column, row, width, height, cells } = *self;
        let fits = |start: i64, length: usize, limit: usize| {
            usize::try_from(start).is_ok_and(|start| start.saturating_add(length) <= limit)
        };
        if !fits(column, width, grid.width) || !fits(row, height, grid.height) {
            return Err(Error::Grid(format!(
                "a patch of {width} x {height} cells at {column}:{row} lies outside its {} x {}",
                grid.width, grid.height
            )));
        }
        validate_length(cells, width, height)
    }
}

fn validate_length(cells: &[i8], width: usize, height: usize) -> Result<(), Error> {
    if cells.len() == width * height {
        return Ok(());
    }
    let length = cells.len();
    Err(Error::Grid(format!("it has {length} values for {width} x {height} cells")))
}
