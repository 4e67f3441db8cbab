//! Benchmarks the library's public API against the baseline algorithms: `cargo bench`.

#[path = "../tests/baseline/mod.rs"]
mod baseline;
mod settings;

use baseline::library_adapter::{create_senses, run_decision};
use baseline::{generate_room_grid, Map};
use criterion::{BenchmarkId, Criterion, SamplingMode};
use frontier_explorer::{Event, Params, Strategy};

const GRID_SIDES_CELLS: [usize; 4] = [200, 800, 2530, 8000];
/// The name, `explored_ratio` and `noise_ratio` of each map type.
const MAP_TYPES: [(&str, f64, f64); 3] =
    [("half", 0.5, 0.0), ("speckled", 0.5, 0.02), ("mostly", 0.95, 0.0)];
const ROBOT_RADIUS_M: f64 = 0.22;

fn main() {
    let mut criterion = settings::create_criterion();
    for (map_type, explored_ratio, noise_ratio) in MAP_TYPES {
        for side_cells in GRID_SIDES_CELLS {
            benchmark_map(
                &mut criterion,
                map_type,
                &generate_room_grid(side_cells, explored_ratio, noise_ratio),
            );
        }
    }
}

fn benchmark_map(criterion: &mut Criterion, map_type: &str, map: &Map) {
    let mut group = criterion.benchmark_group(map_type);
    group.sampling_mode(SamplingMode::Flat);
    let mut run_benchmark = |name: &str, routine: &mut dyn FnMut()| {
        group.bench_function(BenchmarkId::new(name, map.info.width), |bencher| {
            bencher.iter(&mut *routine)
        });
    };
    let start = map.get_cell_index(frontier_explorer::Point::new(1.5, 2.5));
    let start_position = map.get_cell_centre(start);
    let create_params = |strategy| Params { strategy, ..Params::default() };

    // `classic` detects the same frontiers as the baseline, and also scores them.
    run_benchmark("detection, baseline", &mut || {
        assert!(!map.find_frontiers(map.traverse_wavefront(start)).is_empty())
    });
    let get_all_cells = || 0..map.cells.len();
    run_benchmark("detection, plain scan", &mut || {
        assert!(!map.find_frontiers(get_all_cells()).is_empty())
    });
    run_benchmark("detection", &mut || {
        assert!(run_decision(create_params(Strategy::Classic), map.as_grid(), start_position)
            .1
            .is_some())
    });

    // Shortest paths to all reachable cells, excluding map preprocessing.
    let passable = map.compute_passable_mask(ROBOT_RADIUS_M);
    run_benchmark("routing, baseline", &mut || {
        assert!(map.find_shortest_distance(&passable, start, |_| false).is_none())
    });
    let params = Params { suggest_only: true, ..create_params(Strategy::Nearest) };
    let (mut explorer, mut robot_position) =
        (run_decision(params, map.as_grid(), start_position).0, start_position);
    run_benchmark("routing", &mut || {
        robot_position.y = if robot_position == start_position {
            start_position.y + 0.5
        } else {
            start_position.y
        };
        explorer.handle(create_senses(robot_position), Event::Tick).unwrap();
        while explorer.poll().is_some() {}
    });

    run_benchmark("decision, baseline", &mut || {
        let mut is_goal = vec![false; map.cells.len()];
        // Frontiers of fewer than 10 cells are noise.
        let frontiers =
            map.find_frontiers(get_all_cells()).into_iter().filter(|cells| cells.len() >= 10);
        frontiers
            .flatten()
            .flat_map(|cell| map.get_adjacent_free_cells(cell))
            .for_each(|cell| is_goal[cell] = true);
        assert!(map
            .find_shortest_distance(&map.compute_passable_mask(ROBOT_RADIUS_M), start, |cell| {
                is_goal[cell]
            })
            .is_some());
    });
    run_benchmark("decision", &mut || {
        assert!(run_decision(Params::default(), map.as_grid(), start_position).1.is_some())
    });
}
