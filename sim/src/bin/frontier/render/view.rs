//! The transform from the map frame to pixels, and grid rendering.

use super::canvas::{Canvas, PixelPosition};
use super::color::{self, Color};
use frontier_explorer::{Grid, Point};
use std::ops::Range;

/// The weight of an occupied cell relative to a free one, which keeps thin walls visible in a large
/// map.
const WALL_WEIGHT: f32 = 3.0;
/// The maximum number of samples per pixel side: one per cell for maps up to 8,000 cells wide.
const MAX_SAMPLES_PER_SIDE: f64 = 12.0;
/// Sample positions are fixed-point, because float-to-index conversion is slow.
const FRACTION_BITS: u32 = 24;

/// An axis-aligned bounding box.
#[derive(Clone, Copy)]
pub(super) struct BoundingBox {
    min: Point,
    max: Point,
}

impl BoundingBox {
    pub(super) fn from_points(first: Point, others: impl IntoIterator<Item = Point>) -> Self {
        others.into_iter().fold(Self { min: first, max: first }, |Self { min, max }, point| Self {
            min: Point::new(min.x.min(point.x), min.y.min(point.y)),
            max: Point::new(max.x.max(point.x), max.y.max(point.y)),
        })
    }

    /// Returns the padded width and height.
    pub(super) fn get_size(self) -> (f64, f64) {
        const PADDING_M: f64 = 0.6;
        (self.max.x - self.min.x + PADDING_M, self.max.y - self.min.y + PADDING_M)
    }
}

/// Returns the corners of the first and last known cell of each row.
pub(super) fn find_known_outline(grid: Grid<'_>) -> impl Iterator<Item = Point> + '_ {
    let row_ends =
        grid.cells.chunks(grid.info.width).enumerate().filter_map(move |(row, cells)| {
            let first = cells.iter().position(|&cell| cell >= 0)?;
            let last = cells.iter().rposition(|&cell| cell >= 0)?;
            let corners = [(first, row), (first, row + 1), (last + 1, row), (last + 1, row + 1)];
            Some(corners.map(|(column, row)| grid.info.to_world(column as f64, row as f64)))
        });
    row_ends.flatten()
}

/// Maps a region of the map frame, with y up, to a rectangle of pixels.
pub(super) struct View {
    columns: Range<usize>,
    rows: Range<usize>,
    /// The map-frame position of pixel (0, 0).
    corner: Point,
    /// Pixels per metre.
    scale: f64,
}

impl View {
    /// Centers `extent` in the rectangle at the largest scale that fits.
    pub(super) fn fit(extent: BoundingBox, columns: Range<usize>, rows: Range<usize>) -> Self {
        let (width, height) = extent.get_size();
        let scale = (columns.len() as f64 / width).min(rows.len() as f64 / height);
        let get_center_offset =
            |pixels: &Range<usize>| (pixels.start + pixels.end) as f64 / 2.0 / scale;
        let corner = Point::new(
            (extent.min.x + extent.max.x) / 2.0 - get_center_offset(&columns),
            (extent.min.y + extent.max.y) / 2.0 + get_center_offset(&rows),
        );
        Self { columns, rows, corner, scale }
    }

    pub(super) fn to_pixel(&self, point: Point) -> PixelPosition {
        (
            self.to_pixel_length(point.x - self.corner.x),
            self.to_pixel_length(self.corner.y - point.y),
        )
    }

    pub(super) fn to_pixel_length(&self, metres: f64) -> f32 {
        (metres * self.scale) as f32
    }

    /// Draws the known cells, with colors from `floor` for free to `wall` for occupied.
    pub(super) fn draw(&self, canvas: &mut Canvas, grid: Grid, floor: Color, wall: Color) {
        let (width, height) = (grid.info.width as f64, grid.info.height as f64);
        let pixel_to_cell = |x: f64, y: f64| {
            let point = Point::new(self.corner.x + x / self.scale, self.corner.y - y / self.scale);
            grid.info.to_cells(point)
        };
        // The pixel-to-cell transform is affine, so three points determine it.
        let (origin, right, down) =
            (pixel_to_cell(0.0, 0.0), pixel_to_cell(1.0, 0.0), pixel_to_cell(0.0, 1.0));
        let transform_offset = |x: f64, y: f64| {
            let transform_axis = |origin, right, down| x * (right - origin) + y * (down - origin);
            (transform_axis(origin.0, right.0, down.0), transform_axis(origin.1, right.1, down.1))
        };
        let samples_per_side =
            (1.0 / (self.scale * grid.info.resolution)).ceil().clamp(2.0, MAX_SAMPLES_PER_SIDE);
        let iter_sample_offsets = || {
            (0..samples_per_side as usize).map(|sample| (sample as f64 + 0.5) / samples_per_side)
        };
        let samples: Vec<_> = iter_sample_offsets()
            .flat_map(|y| {
                iter_sample_offsets().map(move |x| to_fixed_point(transform_offset(x, y)))
            })
            .collect();
        let (origin, x_step, down) = (
            to_fixed_point(origin),
            to_fixed_point(transform_offset(1.0, 0.0)),
            to_fixed_point(transform_offset(0.0, 1.0)),
        );

        let corners = [(width, 0.0), (0.0, height), (width, height)];
        let corners = corners.map(|(column, row)| grid.info.to_world(column, row));
        let BoundingBox { min, max } = BoundingBox::from_points(grid.info.origin.point(), corners);
        let ((left, bottom), (right, top)) = (self.to_pixel(min), self.to_pixel(max));
        let clip_range = |limits: &Range<usize>, from: f32, to: f32| {
            limits.start.max(from as usize)..limits.end.min(to.ceil() as usize)
        };
        for y in clip_range(&self.rows, top, bottom) {
            for x in clip_range(&self.columns, left, right) {
                let transform_axis =
                    |origin, x_step, down| origin + x as i64 * x_step + y as i64 * down;
                let pixel = (
                    transform_axis(origin.0, x_step.0, down.0),
                    transform_axis(origin.1, x_step.1, down.1),
                );
                let (mut known_count, mut occupancy) = (0, 0);
                for sample in &samples {
                    // A negative index wraps to a large one, which fails the bounds check.
                    let [column, row] = [pixel.0 + sample.0, pixel.1 + sample.1]
                        .map(|coordinate| (coordinate >> FRACTION_BITS) as usize);
                    if column < grid.info.width && row < grid.info.height {
                        let cell = grid.cells[row * grid.info.width + column];
                        known_count += u32::from(cell >= 0);
                        occupancy += cell.clamp(0, 100) as u32;
                    }
                }
                if (known_count as usize, occupancy) == (samples.len(), 0) {
                    canvas.update_pixel(x, y, |_| floor);
                } else if known_count > 0 {
                    let (sample_count, occupied_count) =
                        (samples.len() as f32, occupancy as f32 / 100.0);
                    let wall_fraction = WALL_WEIGHT * occupied_count
                        / (sample_count + (WALL_WEIGHT - 1.0) * occupied_count);
                    canvas.update_pixel(x, y, |background| {
                        let background =
                            color::blend(background, floor, known_count as f32 / sample_count);
                        color::blend(background, wall, wall_fraction)
                    });
                }
            }
        }
    }
}

fn to_fixed_point((column, row): (f64, f64)) -> (i64, i64) {
    let one = f64::from(1 << FRACTION_BITS);
    ((column * one) as i64, (row * one) as i64)
}
