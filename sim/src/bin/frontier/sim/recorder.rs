//! Records a simulated mission as images and animations.

use crate::options::has_extension;
use crate::output::format_duration;
use crate::render::{Animation, Canvas, Scene, SceneLayout, Track};
use crate::world::{get_cell_value, World};
use crate::Result;
use frontier_explorer::{Grid, Point, Reason, TeamMap};
use frontier_sim::{Fault, InFile, Robot, Settings, Simulation, Team, STEP_S};
use std::path::PathBuf;

/// The approximate number of frames in an animation.
const TARGET_FRAME_COUNT: f64 = 130.0;
/// The estimated mapping time per square metre.
const SECONDS_PER_M2: f64 = 0.6;
/// The display time of a frame, and of the last frame, in centiseconds.
const FRAME_DELAY_CS: u16 = 9;
const LAST_FRAME_DELAY_CS: u16 = 300;
/// The number of rays that approximate the outline of the lidar's field of view.
const OUTLINE_RAY_COUNT: u32 = 480;

pub(super) struct Recorder<'a> {
    paths: &'a [PathBuf],
    layout: SceneLayout,
    animation: Option<Animation>,
    next_frame_time: f64,
}

impl<'a> Recorder<'a> {
    pub(super) fn new(paths: &'a [PathBuf], world: &World, start: Point) -> Result<Self> {
        let cells = world.to_cells();
        let plan = Grid { frame: "", info: world.plan.get_info(), cells: &cells };
        let layout = SceneLayout::new(&world.name, plan, start);
        let is_animated = paths.iter().any(|path| has_extension(path, "gif"));
        let animation = is_animated.then(|| Animation::new(layout.get_size())).transpose()?;
        Ok(Self { paths, layout, animation, next_frame_time: 0.0 })
    }

    /// Records a frame if one is due.
    pub(super) fn record_frame(&mut self, team: &Team) -> Result {
        let simulation = &team.get_simulations()[0];
        let (now, area) =
            (simulation.get_robot().get_time(), simulation.get_robot().get_floor_area());
        let limit =
            Some(simulation.get_explorer().get_params().time_limit).filter(|&limit| limit > 0.0);
        let estimated_duration = limit.unwrap_or(f64::INFINITY).min(area * SECONDS_PER_M2);
        if let Some(animation) = self.animation.as_mut().filter(|_| now >= self.next_frame_time) {
            animation.add(&render_frame(&self.layout, team), FRAME_DELAY_CS)?;
            // Beyond the estimate the frame interval grows with time, which limits the file size.
            self.next_frame_time =
                now + now.max(estimated_duration) / TARGET_FRAME_COUNT - STEP_S / 2.0;
        }
        Ok(())
    }

    /// Records the last frame and writes the files.
    pub(super) fn finish(self, team: &Team) -> Result {
        let last_frame = render_frame(&self.layout, team);
        let mut gif = Vec::new();
        if let Some(mut animation) = self.animation {
            animation.add(&last_frame, LAST_FRAME_DELAY_CS)?;
            gif = animation.finish()?;
        }
        for path in self.paths {
            match has_extension(path, "gif") {
                true => std::fs::write(path, &gif).in_file(path)?,
                false => last_frame.save_png(path)?,
            }
        }
        Ok(())
    }
}

/// Draws what the first robot knows, and the trails of all.
fn render_frame(layout: &SceneLayout, team: &Team) -> Canvas {
    let (simulation, teammates) =
        team.get_simulations().split_first().expect("a team has a member");
    let (robot, status) = (simulation.get_robot(), simulation.get_explorer().status());
    let team_map = teammates.first().and_then(|_| simulation.get_explorer().build_team_map());
    let to_track = |simulation: &Simulation| Track {
        pose: simulation.get_robot().get_pose(),
        trail: simulation.get_trajectory().iter().map(|pose| pose.point()).collect(),
    };
    let faults = robot.get_settings().faults.iter().filter(|&&fault| robot.is_fault_active(fault));
    layout.draw(&Scene {
        map: Some(team_map.as_ref().map_or(robot.get_map(), TeamMap::as_grid)),
        overview: &simulation.get_explorer().build_overview(),
        robots: &Vec::from_iter(team.get_simulations().iter().map(to_track)),
        field_of_view: &trace_field_of_view(robot),
        obstacles: &robot.iter_obstacle_cells().collect::<Vec<_>>(),
        state: &match status.reason {
            Reason::None => status.state.to_string(),
            reason => format!("{}: {reason}", status.state),
        },
        statistics: &format!(
            "{}   {:5.1}% mapped   {:.0} m driven",
            format_duration(robot.get_time()),
            (robot.get_coverage() * 10.0).floor() / 10.0,
            team.get_distance_driven()
        ),
        active_faults: &faults.map(Fault::to_string).collect::<Vec<_>>().join(" "),
        progress: robot.get_coverage() / 100.0,
        labeled_frontier_count: 0,
    })
}

/// Returns the outline of the mapped free space in the lidar's field of view.
fn trace_field_of_view(robot: &Robot) -> Vec<Point> {
    let (map, pose, &Settings { range, fov, .. }) =
        (robot.get_map(), robot.get_pose(), robot.get_settings());
    let step_length = map.info.resolution / 2.0;
    let find_ray_end = |ray: u32| {
        let angle = fov.to_radians() * (f64::from(ray) / f64::from(OUTLINE_RAY_COUNT) - 0.5);
        let (sin, cos) = (pose.yaw + angle).sin_cos();
        let distances =
            (1..=(range / step_length) as u32).map(|step| f64::from(step) * step_length);
        let points =
            distances.map(|distance| Point::new(pose.x + distance * cos, pose.y + distance * sin));
        let is_free = |&point: &Point| matches!(get_cell_value(map, point), Some(0..=49));
        points.take_while(is_free).last().unwrap_or(pose.point())
    };
    (0..=OUTLINE_RAY_COUNT).map(find_ray_end).chain([pose.point()]).collect()
}
