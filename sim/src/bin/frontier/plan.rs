//! `frontier plan`: one decision on a saved map.

use crate::options::{parse_pose, CommonArgs};
use crate::output::{
    escape_control_characters, format_table, get_map_name, print_image_paths, print_stdout,
    round_to_3_decimals,
};
use crate::render::{Canvas, Scene, SceneLayout, Track};
use crate::world::get_cell_value;
use crate::Result;
use frontier_explorer::{
    Command, Condition, Event, Explorer, FrontierView, Grid, Layer, Overview, Params, Point, Pose,
    Reason, Senses, Status,
};
use frontier_sim::MapFile;
use serde_json::json;
use std::path::PathBuf;
use std::time::Instant;

/// The number of frontiers that the table lists and the image labels.
const MAX_LISTED_ROWS: usize = 15;
/// The maximum number of times that the map is sent again, at 1 s intervals.
const MAX_CONFIRMATIONS: u32 = 30;

/// Show what the explorer would do on a saved map, and why
#[derive(clap::Args)]
pub(crate) struct PlanArgs {
    /// A map in map_server's format
    #[arg(value_name = "MAP.yaml")]
    map: PathBuf,
    /// The robot's pose, in metres and radians
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = parse_pose, allow_hyphen_values = true)]
    pose: Pose,
    /// The mask of Nav2's KeepoutFilter
    #[arg(long, value_name = "MASK.yaml")]
    keepout: Option<PathBuf>,
    #[command(flatten)]
    common: CommonArgs,
}

struct Decision {
    goal: Option<Pose>,
    status: Status,
    overview: Overview,
    log: Vec<String>,
    milliseconds: f64,
}

impl PlanArgs {
    pub(crate) fn run(self) -> Result {
        let params = self.common.resolve_params(Params::default())?;
        let map = MapFile::load(&self.map)?;
        let keepout = self.keepout.as_deref().map(MapFile::load).transpose()?;
        let inputs: Vec<_> =
            keepout.iter().chain([&map]).flat_map(|file| file.sources.clone()).collect();
        let image_paths = self.common.resolve_image_paths("frontier-plan", &["png"], &inputs)?;
        validate_pose(map.as_grid(), self.pose.point())?;

        let decision = compute_decision(
            params,
            map.as_grid(),
            keepout.as_ref().map(MapFile::as_grid),
            self.pose,
        )?;
        for path in &image_paths {
            decision
                .render_image(&get_map_name(&self.map), map.as_grid(), self.pose)
                .save_png(path)?;
        }
        print_stdout(if self.common.json { decision.to_json() } else { decision.to_text() })?;
        print_image_paths(&image_paths);
        Ok(())
    }
}

fn validate_pose(map: Grid, robot: Point) -> Result<(), String> {
    let min_corner = map.info.origin.point();
    let max_corner = map.info.to_world(map.info.width as f64, map.info.height as f64);
    match get_cell_value(map, robot) {
        None => Err(format!(
            "the pose {robot} is outside the map, which extends from {min_corner} to {max_corner}"
        )),
        Some(100) => Err(format!("the pose {robot} is inside a wall")),
        Some(_) => Ok(()),
    }
}

/// Activates an explorer at `pose` and returns its first decision.
fn compute_decision(
    params: Params,
    map: Grid,
    keepout: Option<Grid>,
    pose: Pose,
) -> Result<Decision> {
    let params = Params {
        explore_on_activate: true,
        suggest_only: false,
        time_limit: 0.0,
        return_home: false,
        save_map: String::new(),
        ..params
    };
    let mut explorer = Explorer::new(params)?;
    let senses = Senses { pose: Some(pose), navigator_ready: true, ..Senses::default() };
    explorer.handle(senses, Event::Activate)?;
    // Discards the output about waiting for a map.
    while explorer.poll().is_some() {}

    let start_time = Instant::now();
    if let Some(mask) = keepout {
        explorer.handle(senses, Event::Grid(Layer::Keepout, mask))?;
    }
    explorer.handle(senses, Event::Grid(Layer::Map, map))?;
    explorer.handle(senses, Event::Tick)?;
    let milliseconds = start_time.elapsed().as_secs_f64() * 1e3;

    // The explorer requires a further map message before it reports `complete`.
    for second in 1..=MAX_CONFIRMATIONS {
        if explorer.status().reason == Reason::Confirming {
            let senses = Senses { now: second.into(), ..senses };
            explorer.handle(senses, Event::Grid(Layer::Map, map))?;
            explorer.handle(senses, Event::Tick)?;
        }
    }

    let (mut goal, mut log) = (None, Vec::new());
    while let Some(command) = explorer.poll() {
        match command {
            Command::SendGoal(_, pose) => goal = Some(pose),
            Command::Log(_, line) => log.push(line),
            _ => {}
        }
    }
    let (status, mut overview) = (explorer.status().clone(), explorer.build_overview());
    overview.home = overview.home.filter(|&home| home != pose);
    Ok(Decision { goal, status, overview, log, milliseconds })
}

impl Decision {
    fn to_json(&self) -> String {
        let to_json = |frontier: &FrontierView| {
            json!({
                "x": frontier.centre.x,
                "y": frontier.centre.y,
                "size": frontier.cells.len(),
                "condition": frontier.condition.as_str(),
                "distance": frontier.distance.map(round_to_3_decimals),
            })
        };
        let route =
            self.overview.route.iter().map(|point| [point.x, point.y].map(round_to_3_decimals));
        let record = json!({
            "goal": self.goal.map(|Pose { x, y, yaw }| json!({"x": x, "y": y, "yaw": yaw})),
            "frontiers": self.overview.frontiers.iter().map(to_json).collect::<Vec<_>>(),
            "route": route.collect::<Vec<_>>(),
            "reason": self.status.reason.as_str(),
            "detail": self.status.detail,
            "mapped_area": round_to_3_decimals(self.status.mapped_area),
            "plan_ms": round_to_3_decimals(self.milliseconds),
        });
        record.to_string()
    }

    fn to_text(&self) -> String {
        let frontiers = &self.overview.frontiers;
        let format_row = |(index, frontier): (usize, &FrontierView)| {
            vec![
                (index + 1).to_string(),
                frontier.condition.to_string(),
                format!("{:.2}", frontier.centre.x),
                format!("{:.2}", frontier.centre.y),
                frontier.cells.len().to_string(),
                frontier.distance.map_or("-".into(), |metres| format!("{metres:.1}")),
            ]
        };
        let rows: Vec<_> =
            frontiers.iter().take(MAX_LISTED_ROWS).enumerate().map(format_row).collect();
        let mut lines = vec![self.format_statistics()];
        if !rows.is_empty() {
            let header = ["#", "condition", "x", "y", "cells", "metres away"];
            lines.push(format!("\n{}", format_table(&header, 2, &rows)));
        }
        if frontiers.len() > MAX_LISTED_ROWS {
            lines.push(format!("and {} more; --json lists all", frontiers.len() - MAX_LISTED_ROWS));
        }
        lines.push(String::new());
        lines.extend(
            self.log.iter().map(|line| format!("Log:  {}", escape_control_characters(line))),
        );
        lines.push(match self.goal {
            Some(goal) => format!("Goal: {}, yaw {:.2}", goal.point(), goal.yaw),
            None => format!("Goal: none ({}: {})", self.status.reason, self.status.detail),
        });
        lines.push(format!("Decided in {:.1} ms.", self.milliseconds));
        lines.join("\n")
    }

    fn format_statistics(&self) -> String {
        let format_count = |condition: &Condition| {
            let count = self
                .overview
                .frontiers
                .iter()
                .filter(|frontier| frontier.condition == *condition)
                .count();
            (count > 0).then(|| format!("{count} {condition}"))
        };
        let counts: Vec<_> = Condition::ALL.iter().filter_map(format_count).collect();
        let counts = if counts.is_empty() { "none".into() } else { counts.join(", ") };
        format!("{:.0} m² mapped; frontiers: {counts}", self.status.mapped_area)
    }

    fn render_image(&self, title: &str, map: Grid, robot: Pose) -> Canvas {
        SceneLayout::new(title, map, robot.point()).draw(&Scene {
            map: Some(map),
            overview: &self.overview,
            robots: &[Track { pose: robot, trail: Vec::new() }],
            field_of_view: &[],
            obstacles: &[],
            state: &self.goal.map_or("no goal".into(), |goal| format!("goal {}", goal.point())),
            statistics: &self.format_statistics(),
            active_faults: "",
            progress: 0.0,
            labeled_frontier_count: MAX_LISTED_ROWS,
        })
    }
}
