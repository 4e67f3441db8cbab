//! `frontier sim`: one mission in a simulated building.

mod operator;
mod recorder;

use crate::options::{parse_pose, validate_output_path, CommonArgs};
use crate::output::{
    create_progress_bar, escape_control_characters, format_duration, print_image_paths,
    print_stderr, print_stdout,
};
use crate::record::Record;
use crate::robot_args::RobotArgs;
use crate::world::World;
use crate::Result;
use frontier_explorer::{Command, Params, Pose, Severity};
use frontier_sim::{InFile, MapFile, Member, Report, Settings, StoredCheckpoint, Team};
use operator::{parse_service_call, Operator, ServiceCall};
use recorder::Recorder;
use std::path::{Path, PathBuf};

/// Explore a floor plan with a simulated robot
#[derive(clap::Args)]
pub(crate) struct SimArgs {
    /// A floor plan in map_server's format [default: the built-in building]
    #[arg(value_name = "WORLD.yaml")]
    world: Option<PathBuf>,
    /// The start pose [default: the first in starts.csv, or the center of the floor]
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = parse_pose, allow_hyphen_values = true)]
    start: Option<Pose>,
    /// The mask of Nav2's KeepoutFilter
    #[arg(long, value_name = "MASK.yaml")]
    keepout: Option<PathBuf>,
    /// Call start, pause or return_home at a simulated time; separate several with commas
    #[arg(long, value_name = "SECONDS:SERVICE", value_parser = parse_service_call, value_delimiter = ',')]
    call: Vec<ServiceCall>,
    /// Show the explorer's log
    #[arg(long)]
    log: bool,
    #[command(flatten)]
    robot: RobotArgs,
    #[command(flatten)]
    common: CommonArgs,
}

impl SimArgs {
    pub(crate) fn run(self) -> Result {
        let (params, settings) = self.robot.build_configuration(&self.common)?;
        let world = match &self.world {
            Some(path) => World::load_file(path, self.start, settings.radius)?,
            None => World::create_built_in(),
        };
        let keepout = self.keepout.as_deref().map(MapFile::load).transpose()?;
        let mut inputs = world.sources.clone();
        inputs.extend(keepout.iter().flat_map(|mask| mask.sources.clone()));
        let image_paths =
            self.common.resolve_image_paths("frontier-sim", &["gif", "png"], &inputs)?;
        self.validate_save_paths(&params, inputs)?;

        let start = self.start.unwrap_or(world.starts[0]);
        let reports_home_distance = params.return_home || !self.call.is_empty();
        let member = Member { start, settings: Settings { keepout, ..settings }, params };
        let mut team = self.robot.create_team(&world.plan, member)?;
        let should_record = !image_paths.is_empty();
        let mut recorder = should_record
            .then(|| Recorder::new(&image_paths, &world, start.point()))
            .transpose()?;
        self.run_mission(&mut team, &mut recorder)?;

        let record = Record::new(&world.name, start, &team);
        recorder.map(|recorder| recorder.finish(&team)).transpose()?;
        print_stdout(if self.common.json {
            record.to_json()
        } else {
            format_summary(&record, reports_home_distance)
        })?;
        print_image_paths(&image_paths);
        match record.save_error.as_str() {
            "" => Ok(()),
            cause => Err(format!("the map was not saved: {cause}").into()),
        }
    }

    fn validate_save_paths(&self, params: &Params, mut inputs: Vec<PathBuf>) -> Result {
        if params.save_map.is_empty() {
            return Ok(());
        }
        inputs.extend(self.common.params.clone());
        let map_paths = MapFile::get_paths(Path::new(&params.save_map));
        for path in map_paths.into_iter().chain(StoredCheckpoint::get_paths(&params.save_map)) {
            validate_output_path(&path, &inputs)?;
            // `save_map` in a robot's parameter file may name the map of a real building.
            if path.exists() && !self.common.has_assignment("save_map") {
                Err("exists; to overwrite it or choose another path, pass --set save_map=PATH")
                    .in_file(&path)?
            }
        }
        Ok(())
    }

    fn run_mission(&self, team: &mut Team, recorder: &mut Option<Recorder>) -> Result {
        let progress_bar = create_progress_bar(100, "{pos}% mapped, {msg}");
        let create_operator = |_| (Operator::new(self.call.clone()), 0);
        let mut operators = Vec::from_iter(team.get_simulations().iter().map(create_operator));
        loop {
            for (index, (operator, handled_count)) in operators.iter_mut().enumerate() {
                let commands = team.get_simulations()[index].get_commands();
                for (time, command) in &commands[std::mem::replace(handled_count, commands.len())..]
                {
                    operator.handle_command(command);
                    if let (Command::Log(severity, line), true) = (command, self.log) {
                        let name = if self.robot.has_team() {
                            format!("robot{}: ", index + 1)
                        } else {
                            String::new()
                        };
                        let prefix = if *severity == Severity::Warning { "warning: " } else { "" };
                        let line = escape_control_characters(line);
                        progress_bar.suspend(|| {
                            print_stderr(format!("{time:7.1} s  {name}{prefix}{line}"))
                        });
                    }
                }
            }
            if team.has_ended() {
                progress_bar.finish_and_clear();
                return Ok(());
            }
            recorder.as_mut().map(|recorder| recorder.record_frame(team)).transpose()?;
            for (index, (operator, _)) in operators.iter_mut().enumerate() {
                operator.send_due_requests(team.get_simulation_mut(index))?;
            }
            team.step();
            progress_bar.set_position(team.get_simulations()[0].get_robot().get_coverage() as u64);
            progress_bar.set_message(format!(
                "{:.0} m, {}",
                team.get_distance_driven(),
                format_duration(team.get_time())
            ));
        }
    }
}

fn format_summary(record: &Record, reports_home_distance: bool) -> String {
    let Report { coverage, floor_m2, largest_unseen_m2, metres, seconds, goals, .. } =
        record.report;
    let mut lines = vec![
        match record.report.detail.as_str() {
            "" => format!("{}: {}", record.world, record.format_termination()),
            detail => format!("{}: {} ({detail})", record.world, record.format_termination()),
        },
        format!(
            "  mapped  {coverage}% of {floor_m2:.0} m²; the largest unmapped region is {largest_unseen_m2} m²"
        ),
        format!("  driven  {metres:.1} m in {}", format_duration(seconds)),
        format!("  goals   {goals}, of which {} had no path", record.report.failed_goals),
    ];
    if let Some((metres, seconds)) = record.report.m99.zip(record.report.s99) {
        lines[2] +=
            &format!("; 99% was mapped after {metres:.1} m, at {}", format_duration(seconds));
    }
    if record.report.mappable_coverage > coverage {
        lines[1] += &format!("; {}% of the mappable floor", record.report.mappable_coverage);
    }
    if record.robots > 1 {
        let traffic = record.bytes_per_second / 1e3;
        lines.push(format!(
            "  team    {} robots, which each sent at most {traffic:.1} kB/s",
            record.robots
        ));
    }
    if reports_home_distance {
        lines.push(format!("  home    {:.2} m away", record.report.metres_from_home));
    }
    if !record.saved_map.is_empty() {
        lines.push(format!("  saved   {}.yaml", record.saved_map));
        lines.push(format!("  report  {}.report.html", record.saved_map));
    }
    lines.iter().map(|line| escape_control_characters(line)).collect::<Vec<_>>().join("\n")
}
