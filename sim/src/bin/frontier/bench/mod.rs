//! `frontier bench`: runs many missions in parallel.

mod summary;

use crate::options::CommonArgs;
use crate::output::{create_progress_bar, print_image_paths, print_stdout};
use crate::record::Record;
use crate::render::{plot_coverage, Curve};
use crate::robot_args::RobotArgs;
use crate::world::{parse_area, World, DEFAULT_AREA_M2};
use crate::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use frontier_explorer::{Params, Pose, Strategy};
use frontier_sim::{Member, Settings, Team};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{mpsc, Mutex};
use std::thread;

/// The limit on the total area of generated buildings, which use 400 MB at this size.
const MAX_GENERATED_AREA_M2: f64 = 1e6;

/// Compare the strategies on every world and start in a directory
#[derive(clap::Args)]
pub(crate) struct BenchArgs {
    /// A directory of map files, with their start poses in starts.csv
    #[arg(required_unless_present = "generated")]
    dir: Option<PathBuf>,
    /// Use this many generated buildings instead of a directory
    #[arg(long, value_name = "N", conflicts_with = "dir")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    generated: Option<u64>,
    /// The size of each generated building, in square metres
    #[arg(long, value_name = "M2", conflicts_with = "dir", value_parser = parse_area)]
    #[arg(default_value_t = DEFAULT_AREA_M2)]
    area: f64,
    /// Only the worlds whose names contain one of these
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', visible_alias = "worlds")]
    world: Vec<String>,
    /// Only these starts of each world, counted from 0
    #[arg(long, value_name = "N,...", value_delimiter = ',', visible_alias = "starts")]
    start: Vec<usize>,
    /// Only these strategies
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', visible_alias = "strategies")]
    #[arg(value_parser = create_strategy_parser())]
    strategy: Vec<Strategy>,
    /// The number of parallel missions [default: one per core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    robot: RobotArgs,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(Clone, Copy)]
struct Mission<'a> {
    world: &'a World,
    /// The index into the world's start poses.
    start_index: usize,
    strategy: Strategy,
}

impl BenchArgs {
    pub(crate) fn run(self) -> Result {
        let (params, settings) = self.robot.build_configuration(&self.common)?;
        let params = Params { save_map: String::new(), suggest_only: false, ..params };
        let worlds = self.load_worlds(settings.radius)?;
        let inputs: Vec<_> = worlds.iter().flat_map(|world| world.sources.clone()).collect();
        let image_paths = self.common.resolve_image_paths("frontier-bench", &["png"], &inputs)?;
        let strategies = self.select_strategies(&params);
        let missions = self.list_missions(&worlds, &strategies)?;
        // Validates every start pose before the first mission runs.
        for mission in missions.iter().step_by(strategies.len()) {
            mission.create_team(&self.robot, &params, &settings)?;
        }

        let progress_bar = create_progress_bar(missions.len(), "{pos}/{len} missions, {elapsed}");
        let jobs = self.jobs.map_or_else(thread::available_parallelism, Ok)?.get();
        let run_mission = |mission: &Mission| {
            let record = mission.run_mission(&self.robot, &params, &settings);
            progress_bar.inc(1);
            record
        };
        let mut records = Vec::new();
        map_in_parallel(&missions, jobs, run_mission, |record| {
            let record = record?;
            if self.common.json {
                progress_bar.suspend(|| print_stdout(record.to_json()))?;
            }
            records.push(record);
            Ok(())
        })?;
        progress_bar.finish_and_clear();

        if !self.common.json {
            let starts: Vec<_> = missions.iter().map(|mission| mission.start_index).collect();
            print_stdout(summary::format_summary(&records, &starts, &strategies))?;
        }
        let curves: Vec<_> = records.iter().map(to_curve).collect();
        image_paths.iter().try_for_each(|path| plot_coverage(&curves).save_png(path))?;
        print_image_paths(&image_paths);
        Ok(())
    }

    fn load_worlds(&self, radius: f64) -> Result<Vec<World>> {
        let count = self.generated.unwrap_or(0);
        if count as f64 * self.area > MAX_GENERATED_AREA_M2 {
            Err(format!(
                "--generated: the total area exceeds the limit of {MAX_GENERATED_AREA_M2} m²"
            ))?
        }
        let is_selected = |name: &str| {
            self.world.is_empty() || self.world.iter().any(|pattern| name.contains(pattern))
        };
        let worlds = match &self.dir {
            Some(directory) => World::load_directory(directory, is_selected, radius)?,
            None => (0..count)
                .map(|seed| World::generate(self.area, seed))
                .filter(|world| is_selected(&world.name))
                .collect(),
        };
        match self
            .world
            .iter()
            .find(|&pattern| !worlds.iter().any(|world| world.name.contains(pattern)))
        {
            Some(pattern) => {
                Err(format!("--world: no world's name contains `{pattern:.60}`").into())
            }
            None => Ok(worlds),
        }
    }

    /// Returns the strategies that `--strategy` or the parameter selects, by default all.
    fn select_strategies(&self, params: &Params) -> Vec<Strategy> {
        let is_set_by_parameter =
            params.strategy != Strategy::default() || self.common.has_assignment("strategy");
        let is_selected = |strategy: &Strategy| match self.strategy.is_empty() {
            true if is_set_by_parameter => *strategy == params.strategy,
            true => *strategy != Strategy::Classic || !self.robot.has_team(),
            false => self.strategy.contains(strategy),
        };
        Strategy::ALL.iter().copied().filter(is_selected).collect()
    }

    /// Lists the missions ordered by world, then start, then strategy.
    fn list_missions<'a>(
        &self,
        worlds: &'a [World],
        strategies: &[Strategy],
    ) -> Result<Vec<Mission<'a>>> {
        let max_start_count = worlds.iter().map(|world| world.starts.len()).max().unwrap_or(0);
        if let Some(start) = self.start.iter().find(|&&start| start >= max_start_count) {
            Err(format!("--start: no world has a start {start}; indexes start at 0"))?
        }
        let mut missions = Vec::new();
        for world in worlds {
            for start in 0..world.starts.len() {
                if self.start.is_empty() || self.start.contains(&start) {
                    missions.extend(strategies.iter().map(|&strategy| Mission {
                        world,
                        start_index: start,
                        strategy,
                    }));
                }
            }
        }
        Ok(missions)
    }
}

impl Mission<'_> {
    fn get_start_pose(self) -> Pose {
        self.world.starts[self.start_index]
    }

    fn create_team(self, args: &RobotArgs, params: &Params, settings: &Settings) -> Result<Team> {
        let params = Params { strategy: self.strategy, ..params.clone() };
        let member = Member { start: self.get_start_pose(), settings: settings.clone(), params };
        let team = args.create_team(&self.world.plan, member);
        Ok(team.map_err(|cause| format!("{}: {cause}", self.world.name))?)
    }

    fn run_mission(self, args: &RobotArgs, params: &Params, settings: &Settings) -> Result<Record> {
        let mut team = self.create_team(args, params, settings)?;
        while !team.has_ended() {
            team.step();
        }
        Ok(Record::new(&self.world.name, self.get_start_pose(), &team))
    }
}

/// Applies `process` to the items on several threads, and passes each result to `consume` in item
/// order.
fn map_in_parallel<T: Sync, R: Send>(
    items: &[T],
    thread_count: usize,
    process: impl Fn(&T) -> R + Sync,
    consume: impl FnMut(R) -> Result,
) -> Result {
    let (senders, receivers): (Vec<_>, Vec<_>) = items.iter().map(|_| mpsc::channel()).unzip();
    let queue = Mutex::new(items.iter().zip(senders));
    let pop_item = || queue.lock().expect("no thread panics while it holds the lock").next();
    thread::scope(|scope| {
        for _ in 0..thread_count.min(items.len()) {
            // After `consume` fails, the receivers are dropped, so `send` fails and the thread
            // exits.
            scope.spawn(|| {
                std::iter::from_fn(pop_item)
                    .all(|(item, sender)| sender.send(process(item)).is_ok())
            });
        }
        receivers.into_iter().map_while(|receiver| receiver.recv().ok()).try_for_each(consume)
    })
}

fn to_curve(record: &Record) -> Curve<'_> {
    Curve { world: &record.world, strategy: record.strategy, points: &record.report.curve }
}

fn create_strategy_parser() -> impl TypedValueParser<Value = Strategy> {
    let find_strategy =
        |name: String| Strategy::ALL.iter().copied().find(|strategy| strategy.as_str() == name);
    PossibleValuesParser::new(Strategy::ALL.iter().map(|strategy| strategy.as_str()))
        .map(move |name| find_strategy(name).expect("clap has checked the name"))
}
