//! Plots coverage against distance, with one panel per world and one color per strategy.

use super::canvas::{Canvas, Font, PixelPosition};
use super::color::{self, Color};
use frontier_explorer::Strategy;

const PANEL_WIDTH_PX: usize = 300;
const PANEL_HEIGHT_PX: usize = 200;
const MAX_COLUMNS: usize = 4;
const HEADER_HEIGHT_PX: usize = 52;
/// Keeps the plot legible; the table and the JSON output contain every world.
const MAX_PANELS: usize = 24;

/// The coverage curve of one mission.
pub(crate) struct Curve<'a> {
    pub(crate) world: &'a str,
    pub(crate) strategy: Strategy,
    /// Pairs of distance in metres and coverage in percent.
    pub(crate) points: &'a [[f64; 2]],
}

/// Draws the plot. The curves of each world must be consecutive.
pub(crate) fn plot_coverage(curves: &[Curve]) -> Canvas {
    let mut worlds: Vec<_> = curves.iter().map(|curve| curve.world).collect();
    worlds.dedup();
    let panel_count = worlds.len().clamp(1, MAX_PANELS);
    let column_count = panel_count.div_ceil(panel_count.div_ceil(MAX_COLUMNS));
    // With fewer columns, the panels widen to fill the image.
    let size = (
        PANEL_WIDTH_PX * MAX_COLUMNS / column_count,
        PANEL_HEIGHT_PX * (MAX_COLUMNS / column_count).min(2),
    );
    let mut canvas = Canvas::new(
        PANEL_WIDTH_PX * MAX_COLUMNS + 16,
        HEADER_HEIGHT_PX + size.1 * panel_count.div_ceil(column_count),
    );

    let mut title = String::from("Coverage (%) against distance (m)");
    if worlds.len() > panel_count {
        title += &format!(", the first {panel_count} of {} worlds", worlds.len());
    }
    let mut x = canvas.draw_text((20.0, 16.0), &title, Font::TITLE, color::TEXT) + 30.0;
    for &strategy in Strategy::ALL
        .iter()
        .filter(|&&strategy| curves.iter().any(|curve| curve.strategy == strategy))
    {
        canvas.stroke_polyline([(x, 26.0), (x + 18.0, 26.0)], 3.0, get_strategy_color(strategy));
        x = canvas.draw_text(
            (x + 26.0, 16.0),
            strategy.as_str(),
            Font::BODY,
            color::SECONDARY_TEXT,
        ) + 24.0;
    }
    for (index, world) in worlds.into_iter().take(panel_count).enumerate() {
        let corner =
            (index % column_count * size.0, HEADER_HEIGHT_PX + index / column_count * size.1);
        let world_curves: Vec<_> = curves.iter().filter(|curve| curve.world == world).collect();
        let to_pixel = |(x, y): (usize, usize)| (x as f32, y as f32);
        draw_panel(&mut canvas, to_pixel(corner), to_pixel(size), &world_curves);
    }
    canvas
}

fn draw_panel(canvas: &mut Canvas, corner: PixelPosition, size: PixelPosition, curves: &[&Curve]) {
    let (left, top) = (corner.0 + 46.0, corner.1 + 26.0);
    let (width, height) = (size.0 - 58.0, size.1 - 56.0);
    let ends = curves.iter().filter_map(|curve| curve.points.last());
    let max_distance = ends.map(|&[metres, _]| metres).fold(1.0, f64::max);
    let to_pixel = |&[metres, percent]: &[f64; 2]| {
        (
            left + width * (metres / max_distance) as f32,
            top + height * (1.0 - percent / 100.0) as f32,
        )
    };

    let name = format!("{:.34}", curves[0].world);
    canvas.draw_text((left, corner.1 + 4.0), &name, Font::SMALL, color::TEXT);
    for percent in [0.0, 25.0, 50.0, 75.0, 100.0] {
        let (y, label) = (to_pixel(&[0.0, percent]).1.round(), format!("{percent:3}"));
        canvas.fill_rect((left, y), (width, 1.0), color::FLOOR);
        canvas.draw_text((left - 28.0, y - 8.0), &label, Font::SMALL, color::SECONDARY_TEXT);
    }
    let step = round_up_tick_step(max_distance / 5.0);
    for metres in (0..=(max_distance / step) as usize).map(|tick| tick as f64 * step) {
        let (x, label) = (to_pixel(&[metres, 0.0]).0.round(), (metres as f32).to_string());
        canvas.fill_rect((x, top + height), (1.0, 4.0), color::FLOOR);
        let corner = (x - Font::SMALL.measure_width(&label) / 2.0, top + height + 5.0);
        canvas.draw_text(corner, &label, Font::SMALL, color::SECONDARY_TEXT);
    }
    for curve in curves.iter().rev() {
        canvas.stroke_polyline(
            curve.points.iter().map(to_pixel),
            2.0,
            get_strategy_color(curve.strategy),
        );
        if let Some(end) = curve.points.last() {
            canvas.fill_circle(to_pixel(end), 3.0, get_strategy_color(curve.strategy));
        }
    }
}

fn get_strategy_color(strategy: Strategy) -> Color {
    match strategy {
        Strategy::Tour => color::OPEN,
        Strategy::Nearest => color::COOLING,
        Strategy::Classic => color::BOUNDARY,
    }
}

/// Returns the smallest value of 1, 2 or 5 times a power of ten that is at least `min_step`.
pub(super) fn round_up_tick_step(min_step: f64) -> f64 {
    let power = 10f64.powf(min_step.log10().floor());
    [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&step| step >= min_step)
        .unwrap_or(10.0 * power)
}
