//! Draws the map, the trail and the unmapped regions as SVG, in units of map cells.

use super::MissionReport;
use crate::geometry::Point;
use crate::map::{BitGrid, Cell, PackedGrid};

/// A larger map is drawn with coarser cells, which bounds the size of the report.
const MAX_SIDE_CELLS: usize = 1200;
const MARKER_RADIUS_RATIO: f64 = 0.013;
const LEGEND: &str = "Blue: the trail. H: home. Purple: the boundary. Grey: unknown.";

pub(super) fn draw_picture(report: &MissionReport, map: &PackedGrid) -> String {
    let (width, height) = (map.free.get_width(), map.free.get_height());
    let (scale, radius) = (
        width.max(height).div_ceil(MAX_SIDE_CELLS),
        MARKER_RADIUS_RATIO * width.max(height) as f64,
    );
    // The y axis of SVG points down.
    let project = |point: Point| {
        let (x, y) = map.geometry.to_coordinates(point);
        format!("{x:.1} {:.1}", height as f64 - y)
    };
    let draw_line = |color: &str, data: String| {
        let style = format!("stroke-width=\"{:.2}\" stroke-linejoin=\"round\"", radius / 4.0);
        format!("<path fill=\"none\" stroke=\"{color}\" {style} d=\"{data}\"/>\n")
    };
    let draw_marker = |position: Point, color: &str, label: &str| {
        let (position, radius) =
            (project(position), if label.is_empty() { radius / 3.0 } else { radius });
        format!(
            "<g transform=\"translate({position})\"><circle r=\"{radius:.2}\" fill=\"{color}\"/>\
             <text dy=\".35em\" font-size=\"{:.2}\">{label}</text></g>\n",
            1.2 * radius
        )
    };
    let to_path_data = |points: &mut dyn Iterator<Item = (Point, bool)>| {
        let commands = points.enumerate().map(|(index, (point, is_connected))| {
            String::from(if is_connected && index > 0 { "L" } else { "M" }) + &project(point)
        });
        commands.collect::<String>()
    };

    let mut svg = format!(
        "<svg viewBox=\"0 0 {width} {height}\" role=\"img\" text-anchor=\"middle\" fill=\"#fff\">\n\
         <g transform=\"translate(0 {height}) scale({scale} -{scale})\">\n{}{}</g>\n",
        draw_cells(&map.free, scale, "#fff"),
        draw_cells(&map.occupied, scale, "#222"),
    );
    let boundary = &report.overview.boundary;
    let mut outline = boundary.iter().chain(boundary.first()).map(|&vertex| (vertex, true));
    svg += &draw_line("#8e44ad", to_path_data(&mut outline));
    svg += &draw_line("#1f6fd0", to_path_data(&mut report.trail.iter_points()));
    svg.extend(report.regions.iter().map(|region| draw_marker(region.position, "#e08a00", "")));
    svg.extend(report.overview.home.map(|home| draw_marker(home.point(), "#1c8a43", "H")));
    for (number, region) in report.iter_numbered_regions() {
        svg += &draw_marker(region.position, "#c62828", &number.to_string());
    }
    let [width, height] = [map.geometry.0.width, map.geometry.0.height]
        .map(|length| length as f64 * map.geometry.get_resolution());
    svg + &format!("</svg>\n<p>The map spans {width:.1} m by {height:.1} m. {LEGEND}</p>\n")
}

/// One rectangle for each run of squares of `scale` cells that have a set cell.
fn draw_cells(cells: &BitGrid, scale: usize, color: &str) -> String {
    let mut squares = BitGrid::new(cells.get_width() / scale + 1, cells.get_height() / scale + 1);
    for Cell { x, y } in cells.iter_cells() {
        squares.set(Cell::new(x / scale as i32, y / scale as i32), true);
    }
    let mut path = format!("<path fill=\"{color}\" d=\"");
    for (Cell { x, y }, end) in squares.find_runs() {
        path += &format!("M{x} {y}H{end}v1H{x}z");
    }
    path + "\"/>\n"
}
