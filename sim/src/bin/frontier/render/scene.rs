//! Renders one frame: the map, the robot, the explorer's frontiers and route, and a legend.

use super::canvas::{Canvas, Font, PixelPosition};
use super::color::{self, Color};
use super::view::{find_known_outline, BoundingBox, View};
use frontier_explorer::{Condition, Grid, Overview, Point, Pose};

const WIDTH_PX: usize = 880;
const MARGIN_PX: usize = 20;
const HEADER_HEIGHT_PX: usize = 84;
const FOOTER_HEIGHT_PX: usize = 44;
/// Within these limits, the map area has the aspect ratio of the building.
const MIN_MAP_HEIGHT_PX: f64 = 240.0;
const MAX_MAP_HEIGHT_PX: f64 = 760.0;

/// A robot and the positions that it has passed.
pub(crate) struct Track {
    pub(crate) pose: Pose,
    pub(crate) trail: Vec<Point>,
}

/// The content that varies between frames.
pub(crate) struct Scene<'a> {
    pub(crate) map: Option<Grid<'a>>,
    pub(crate) overview: &'a Overview,
    /// At least one.
    pub(crate) robots: &'a [Track],
    /// The outline of the sensor's field of view.
    pub(crate) field_of_view: &'a [Point],
    /// The cells of obstacles that are in no map.
    pub(crate) obstacles: &'a [Point],
    /// The text at the top right.
    pub(crate) state: &'a str,
    /// The line under the title.
    pub(crate) statistics: &'a str,
    /// The names of the active faults, shown at the end of that line.
    pub(crate) active_faults: &'a str,
    /// The fill fraction of the progress bar, from 0 to 1.
    pub(crate) progress: f64,
    /// The number of frontiers that are labeled with their rank.
    pub(crate) labeled_frontier_count: usize,
}

/// The content that is constant: the view, the title and the dimmed floor plan.
pub(crate) struct SceneLayout {
    view: View,
    background: Canvas,
}

impl SceneLayout {
    /// Creates a layout that contains the robot and the known cells of `plan`.
    pub(crate) fn new(title: &str, plan: Grid, robot: Point) -> Self {
        let extent = BoundingBox::from_points(robot, find_known_outline(plan));
        let (width, height) = extent.get_size();
        let map_height = (WIDTH_PX - 2 * MARGIN_PX) as f64 * height / width;
        let bottom =
            HEADER_HEIGHT_PX + map_height.clamp(MIN_MAP_HEIGHT_PX, MAX_MAP_HEIGHT_PX) as usize;
        let view = View::fit(extent, MARGIN_PX..WIDTH_PX - MARGIN_PX, HEADER_HEIGHT_PX..bottom);
        let mut background = Canvas::new(WIDTH_PX, bottom + FOOTER_HEIGHT_PX);
        view.draw(&mut background, plan, color::UNMAPPED_FLOOR, color::UNKNOWN);
        background.draw_text(
            (MARGIN_PX as f32, 14.0),
            &format!("{title:.56}"),
            Font::TITLE,
            color::TEXT,
        );
        Self { view, background }
    }

    pub(crate) fn get_size(&self) -> (usize, usize) {
        self.background.get_size()
    }

    pub(crate) fn draw(&self, scene: &Scene) -> Canvas {
        let mut canvas = self.background.clone();
        if let Some(map) = scene.map {
            self.view.draw(&mut canvas, map, color::FLOOR, color::WALL);
        }
        canvas.fill_aliased_polygon(self.to_pixels(scene.field_of_view), color::VISIBLE_FLOOR);
        self.draw_regions(&mut canvas, scene);
        self.draw_navigation(&mut canvas, scene);
        self.draw_ranks(&mut canvas, scene);
        draw_header(&mut canvas, scene);
        self.draw_legend(&mut canvas, scene);
        canvas
    }

    fn draw_regions(&self, canvas: &mut Canvas, scene: &Scene) {
        let overview = scene.overview;
        let side = self.view.to_pixel_length(overview.resolution).max(2.0).ceil();
        let mut draw_cells = |cells: &[Point], color| {
            for (x, y) in self.to_pixels(cells) {
                canvas.fill_rect((x - side / 2.0, y - side / 2.0), (side, side), color);
            }
        };
        draw_cells(scene.obstacles, color::HOME);
        draw_cells(&overview.keepout, color::FORBIDDEN);
        for frontier in overview.frontiers.iter().rev() {
            draw_cells(&frontier.cells, color::get_condition_color(frontier.condition));
        }
        let closed_boundary =
            self.to_pixels(&overview.boundary).chain(self.to_pixels(&overview.boundary).take(1));
        canvas.stroke_polyline(closed_boundary, 2.0, color::BOUNDARY);
    }

    fn draw_navigation(&self, canvas: &mut Canvas, scene: &Scene) {
        for (robot, &color) in scene.robots.iter().zip(color::TRAILS.iter().cycle()) {
            canvas.stroke_polyline(self.to_pixels(&robot.trail), 1.6, color);
        }
        canvas.stroke_polyline(self.to_pixels(&scene.overview.route), 2.4, color::ROUTE);
        if let Some(home) = scene.overview.home {
            draw_home(canvas, self.view.to_pixel(home.point()));
        }
        if let Some(goal) = scene.overview.target {
            draw_goal(canvas, self.view.to_pixel(goal.point()));
        }
        scene.robots.iter().for_each(|robot| self.draw_robot(canvas, robot.pose));
    }

    fn draw_robot(&self, canvas: &mut Canvas, pose: Pose) {
        let (x, y) = self.view.to_pixel(pose.point());
        let get_arrow_vertex = |angle: f64, radius: f32| {
            let (sin, cos) = (pose.yaw + angle).sin_cos();
            (x + radius * cos as f32, y - radius * sin as f32)
        };
        canvas.fill_circle((x, y), 9.5, color::UNKNOWN);
        canvas.fill_circle((x, y), 8.0, color::TEXT);
        let arrow = [
            get_arrow_vertex(0.0, 6.5),
            get_arrow_vertex(2.4, 6.0),
            get_arrow_vertex(0.0, -2.0),
            get_arrow_vertex(-2.4, 6.0),
        ];
        canvas.fill_polygon(arrow, color::UNKNOWN);
    }

    fn draw_ranks(&self, canvas: &mut Canvas, scene: &Scene) {
        let frontiers = scene.overview.frontiers.iter().take(scene.labeled_frontier_count);
        for (index, frontier) in frontiers.enumerate().rev() {
            // Offset from the frontier, so that the label covers neither it nor the goal.
            let (x, y) = self.view.to_pixel(frontier.centre);
            let (label_center, rank) = ((x + 13.0, y - 13.0), (index + 1).to_string());
            let color = color::get_condition_color(frontier.condition);
            canvas.stroke_polyline([(x, y), label_center], 1.2, color);
            canvas.fill_circle(label_center, 10.0, color::UNKNOWN);
            canvas.stroke_circle(label_center, 10.0, 1.2, color);
            let corner = (
                label_center.0 - Font::SMALL.measure_width(&rank) / 2.0 + 0.5,
                label_center.1 - 7.0,
            );
            canvas.draw_text(corner, &rank, Font::SMALL, color::TEXT);
        }
    }

    fn draw_legend(&self, canvas: &mut Canvas, scene: &Scene) {
        let top = canvas.get_size().1 - FOOTER_HEIGHT_PX;
        canvas.fill_rect(
            (0.0, top as f32 + 8.0),
            (WIDTH_PX as f32, FOOTER_HEIGHT_PX as f32),
            color::UNKNOWN,
        );
        let y = (top + FOOTER_HEIGHT_PX / 2 + 2) as f32;
        let mut x = MARGIN_PX as f32;
        let mut draw_entry = |name: &str, draw: &dyn Fn(&mut Canvas, PixelPosition)| {
            draw(canvas, (x + 6.0, y));
            x = canvas.draw_text((x + 18.0, y - 8.0), name, Font::SMALL, color::SECONDARY_TEXT)
                + 11.0;
        };
        let create_line_symbol = |color: Color| {
            move |canvas: &mut Canvas, (x, y): PixelPosition| {
                canvas.stroke_polyline([(x - 5.0, y), (x + 5.0, y)], 3.0, color);
            }
        };
        for &condition in Condition::ALL {
            draw_entry(
                condition.as_str(),
                &create_line_symbol(color::get_condition_color(condition)),
            );
        }
        draw_entry("goal", &draw_goal);
        draw_entry("route", &create_line_symbol(color::ROUTE));
        let Overview { boundary, keepout, home, .. } = scene.overview;
        let lines = [
            ("trail", &scene.robots[0].trail[..], color::TRAIL),
            ("obstacle", scene.obstacles, color::HOME),
            ("boundary", boundary, color::BOUNDARY),
            ("keep-out", keepout, color::FORBIDDEN),
        ];
        for (name, _, color) in lines.iter().filter(|(_, points, _)| !points.is_empty()) {
            draw_entry(name, &create_line_symbol(*color));
        }
        if home.is_some() {
            draw_entry("home", &draw_home);
        }

        let right = (WIDTH_PX - MARGIN_PX) as f32;
        let metres =
            super::plot::round_up_tick_step(f64::from(24.0 / self.view.to_pixel_length(1.0)));
        let left = right - self.view.to_pixel_length(metres);
        let label = format!("{metres} m");
        let corner = (left - Font::SMALL.measure_width(&label) - 6.0, y - 8.0);
        if corner.0 >= x {
            canvas.draw_text(corner, &label, Font::SMALL, color::SECONDARY_TEXT);
            let scale_bar = [(left, y - 3.0), (left, y), (right, y), (right, y - 3.0)];
            canvas.stroke_polyline(scale_bar, 1.2, color::SECONDARY_TEXT);
        }
    }

    fn to_pixels<'a>(&'a self, points: &'a [Point]) -> impl Iterator<Item = PixelPosition> + 'a {
        points.iter().map(|&point| self.view.to_pixel(point))
    }
}

fn draw_header(canvas: &mut Canvas, scene: &Scene) {
    let (left, width) = (MARGIN_PX as f32, (WIDTH_PX - 2 * MARGIN_PX) as f32);
    let corner = (left + width - Font::TITLE.measure_width(scene.state), 14.0);
    canvas.draw_text(corner, scene.state, Font::TITLE, color::OPEN);
    canvas.draw_text((left, 38.0), scene.statistics, Font::BODY, color::SECONDARY_TEXT);
    let active_faults = format!("{:.60}", scene.active_faults);
    let corner = (left + width - Font::SMALL.measure_width(&active_faults), 41.0);
    canvas.draw_text(corner, &active_faults, Font::SMALL, color::COOLING);
    canvas.fill_rect((left, 66.0), (width, 3.0), color::FLOOR);
    canvas.fill_rect((left, 66.0), (width * scene.progress as f32, 3.0), color::OPEN);
}

fn draw_goal(canvas: &mut Canvas, pixel: PixelPosition) {
    canvas.fill_circle(pixel, 7.0, color::UNKNOWN);
    canvas.stroke_circle(pixel, 6.0, 2.0, color::ROUTE);
    canvas.fill_circle(pixel, 2.4, color::ROUTE);
}

fn draw_home(canvas: &mut Canvas, (x, y): PixelPosition) {
    let outline = [(0, -7), (7, 0), (5, 0), (5, 6), (-5, 6), (-5, 0), (-7, 0)];
    canvas.fill_polygon(outline.map(|(dx, dy)| (x + dx as f32, y + dy as f32)), color::HOME);
}
