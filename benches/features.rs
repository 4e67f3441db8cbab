//! Benchmarks scans, checkpoints and teams through the library's public API: `cargo bench`.

// Only its maps and its adapter are used here.
#[allow(dead_code)]
#[path = "../tests/baseline/mod.rs"]
mod baseline;
mod settings;

use baseline::library_adapter::{create_senses, run_decision};
use baseline::{generate_room_grid, Map};
use criterion::{BenchmarkId, SamplingMode};
use frontier_explorer::{Command, Event, Explorer, Params, Point, SaveOutcome, Scan, Senses};
use std::f64::consts::TAU;

const GRID_SIDES_CELLS: [usize; 3] = [800, 2530, 8000];
const START: Point = Point::new(1.5, 2.5);
const RANGE_M: f64 = 12.0;
const TURN_RATE_RAD_S: f64 = 0.5;
/// The mission time that one iteration covers.
const DURATION_S: u32 = 10;

fn main() {
    let mut criterion = settings::create_criterion();
    let mut group = criterion.benchmark_group("features");
    group.sampling_mode(SamplingMode::Flat);
    for side_cells in GRID_SIDES_CELLS {
        let map = generate_room_grid(side_cells, 0.5, 0.0);
        let mut run_benchmark = |name: &str, routine: &mut dyn FnMut()| {
            let id = BenchmarkId::new(name, side_cells);
            group.bench_function(id, |bencher| bencher.iter(&mut *routine));
        };
        for (beam_count, rate_hz) in [(360, 10), (720, 10), (3600, 40)] {
            let name = format!("10 s of {beam_count} beams at {rate_hz} Hz");
            run_benchmark(&name, &mut create_scan_routine(&map, beam_count, rate_hz));
        }
        run_benchmark("checkpoint and report", &mut create_checkpoint_routine(&map));
        for robot_count in [2, 8] {
            let name = format!("10 s of {robot_count} robots");
            run_benchmark(&name, &mut create_team_routine(&map, robot_count));
        }
    }
}

fn create_explorer(map: &Map, params: Params) -> Explorer {
    run_decision(Params { suggest_only: true, ..params }, map.as_grid(), START).0
}

fn create_senses_at(now: f64) -> Senses {
    Senses { now, pose_stamp: now, ..create_senses(START) }
}

fn cast_ray(map: &Map, yaw: f64) -> f32 {
    let step = map.info.resolution / 2.0;
    let mut ranges = (1..(RANGE_M / step) as u32).map(|index| step * f64::from(index));
    let is_hit = |&range: &f64| {
        map.cells[map
            .get_cell_index(Point::new(START.x + range * yaw.cos(), START.y + range * yaw.sin()))]
            > 50
    };
    ranges.find(is_hit).map_or(f32::INFINITY, |range| range as f32)
}

/// The scans of a robot that turns in place, with the analyses that they trigger.
fn create_scan_routine(map: &Map, beam_count: u32, rate_hz: u32) -> impl FnMut() {
    let angle_increment = TAU / f64::from(beam_count);
    let ranges =
        Vec::from_iter((0..beam_count).map(|n| cast_ray(map, angle_increment * f64::from(n))));
    let (mut explorer, mut now) = (create_explorer(map, Params::default()), 0.0);
    move || {
        for _ in 0..DURATION_S * rate_hz {
            now += 1.0 / f64::from(rate_hz);
            let yaw = (TURN_RATE_RAD_S * now) % TAU;
            let robot_pose = START.with_yaw(yaw);
            let scan = Scan {
                stamp: now,
                robot_pose,
                angle_min: -yaw,
                angle_increment,
                range_max: RANGE_M,
                ranges: &ranges,
                ..Scan::default()
            };
            let senses = Senses { pose: Some(robot_pose), ..create_senses_at(now) };
            explorer.handle(senses, Event::Scan(scan)).unwrap();
            while explorer.poll().is_some() {}
        }
    }
}

fn create_checkpoint_routine(map: &Map) -> impl FnMut() {
    let mut explorer = create_explorer(map, Params { save_map: "map".into(), ..Params::default() });
    move || {
        explorer.handle(create_senses(START), Event::Save).unwrap();
        let mut has_report = false;
        while let Some(command) = explorer.poll() {
            has_report |= matches!(command, Command::SaveMission { .. });
            if let Command::Save { id, .. } = command {
                let event = Event::Saved(id, SaveOutcome::Saved);
                explorer.handle(create_senses(START), event).unwrap();
            }
        }
        assert!(has_report);
    }
}

/// The work of all robots, each of which sends its whole map to the others.
fn create_team_routine(map: &Map, robot_count: u64) -> impl FnMut() {
    let create_member = |instance_id| {
        let params = Params { team_name: "team".into(), ..Params::default() };
        let mut explorer = create_explorer(map, params);
        let event = Event::JoinTeam { robot_name: &format!("robot{instance_id}"), instance_id };
        explorer.handle(create_senses(START), event).unwrap();
        explorer
    };
    let (mut team, mut now) = (Vec::from_iter((1..=robot_count).map(create_member)), 0.0);
    move || {
        for _ in 0..2 * DURATION_S {
            now += 0.5;
            let mut messages = Vec::new();
            for explorer in &mut team {
                explorer.handle(create_senses_at(now), Event::Tick).unwrap();
                while let Some(command) = explorer.poll() {
                    if let Command::SendTeamMessage(bytes) = command {
                        messages.push(bytes);
                    }
                }
            }
            for explorer in &mut team {
                for bytes in &messages {
                    explorer.handle(create_senses_at(now), Event::TeamMessage(bytes)).unwrap();
                }
            }
        }
        assert_eq!(team[0].status().teammates as u64, robot_count - 1);
    }
}
