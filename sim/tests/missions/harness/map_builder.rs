//! Builds occupancy grids from rectangles given in metres.

use super::{is_inside, Point, Pose, Rect};
use frontier_explorer::{Grid, GridInfo};
use frontier_sim::MapFile;

pub(crate) const UNKNOWN: i8 = -1;
pub(crate) const FREE: i8 = 0;
pub(crate) const OCCUPIED: i8 = 100;
const RESOLUTION_M: f64 = 0.05;

#[derive(Clone)]
pub(crate) struct MapBuilder {
    pub(crate) info: GridInfo,
    pub(crate) cells: Vec<i8>,
}

impl MapBuilder {
    /// Creates a grid of unknown cells that covers the given area.
    pub(crate) fn new([left, bottom, right, top]: Rect) -> Self {
        let [width, height] =
            [right - left, top - bottom].map(|length_m| (length_m / RESOLUTION_M).round() as usize);
        let origin = Pose::new(left, bottom, 0.0);
        let info = GridInfo { width, height, resolution: RESOLUTION_M, origin };
        Self { info, cells: vec![UNKNOWN; width * height] }
    }

    /// Marks `area` free and surrounds it with an occupied border of 0.1 m.
    pub(crate) fn with_room(self, area @ [left, bottom, right, top]: Rect) -> Self {
        self.with_area([left - 0.1, bottom - 0.1, right + 0.1, top + 0.1], OCCUPIED)
            .with_area(area, FREE)
    }

    pub(crate) fn with_area(mut self, area: Rect, value: i8) -> Self {
        self.fill_area(area, value);
        self
    }

    pub(crate) fn fill_area(&mut self, area: Rect, value: i8) {
        self.update_cells(
            |position, old_value| if is_inside(area, position) { value } else { old_value },
        );
    }

    /// Sets each cell to `compute_value(centre, old_value)`.
    pub(crate) fn update_cells(&mut self, mut compute_value: impl FnMut(Point, i8) -> i8) {
        for index in 0..self.cells.len() {
            self.cells[index] = compute_value(self.get_cell_centre(index), self.cells[index]);
        }
    }

    /// Resamples the map on a grid that covers `area`.
    pub(crate) fn crop_to(&self, area: Rect) -> Self {
        let mut cropped = Self::new(area);
        cropped.update_cells(|position, _| self.get_value_at(position));
        cropped
    }

    pub(crate) fn get_value_at(&self, position: Point) -> i8 {
        let GridInfo { width, height, .. } = self.info;
        let (column, row) = self.info.to_cells(position);
        if (0.0..width as f64).contains(&column) && (0.0..height as f64).contains(&row) {
            return self.cells[row as usize * width + column as usize];
        }
        UNKNOWN
    }

    /// Returns whether `position` is free and has clearance for the default `robot_radius`.
    pub(crate) fn has_clearance_at(&self, position: Point) -> bool {
        let mut occupied_indices =
            (0..self.cells.len()).filter(|&index| self.cells[index] == OCCUPIED);
        self.get_value_at(position) == FREE
            && occupied_indices.all(|index| self.get_cell_centre(index).distance(position) > 0.22)
    }

    pub(crate) fn as_grid(&self) -> Grid<'_> {
        Grid { frame: "map", info: self.info, cells: &self.cells }
    }

    pub(crate) fn into_map_file(self) -> MapFile {
        MapFile { info: self.info, cells: self.cells, sources: Default::default() }
    }

    fn get_cell_centre(&self, index: usize) -> Point {
        let width = self.info.width;
        self.info.to_world((index % width) as f64 + 0.5, (index / width) as f64 + 0.5)
    }
}
