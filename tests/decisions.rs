//! Compares single decisions of the library with the baseline algorithms on seeded random grids.

mod baseline;

use baseline::library_adapter::{create_senses, run_decision};
use baseline::{generate_room_grid, Map};
use fastrand::Rng;
use frontier_explorer::{
    Command, Condition, Event, Explorer, GridInfo, Layer, Params, Point, Pose, Strategy,
};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

fn create_classic_params() -> Params {
    Params { strategy: Strategy::Classic, ..Params::default() }
}

/// Generates a grid with a random size and origin, filled with rectangles of the given `values`.
fn generate_random_map(rng: &mut Rng, values: &[i8]) -> Map {
    let (width, height) = (rng.usize(20..150), rng.usize(20..150));
    let origin = Pose::new(rng.f64() * 20.0 - 10.0, rng.f64() * 20.0 - 10.0, rng.f64() * 6.0);
    let mut cells = vec![0; width * height];
    for _ in 0..rng.usize(3..40) {
        let (left, bottom, value) =
            (rng.usize(..width), rng.usize(..height), *rng.choice(values).unwrap());
        let (right, top) =
            ((left + rng.usize(1..40)).min(width), (bottom + rng.usize(1..40)).min(height));
        (bottom..top).for_each(|row| cells[row * width..][left..right].fill(value));
    }
    Map { info: GridInfo { width, height, resolution: 0.05, origin }, cells }
}

#[test]
fn reproduces_documented_classic_example() {
    let mut cells = vec![100; 25];
    cells[5..15].copy_from_slice(&[100, 0, 0, -1, 100, 100, 0, 0, -1, 100]);
    let map = Map {
        info: GridInfo { width: 5, height: 5, resolution: 1.0, ..GridInfo::default() },
        cells,
    };
    let mut explorer =
        Explorer::new(Params { min_frontier_size: 2, ..create_classic_params() }).unwrap();
    for event in [Event::Activate, Event::Grid(Layer::Map, map.as_grid()), Event::Tick] {
        explorer.handle(create_senses(Point::new(1.5, 1.5)), event).unwrap();
    }
    let commands: Vec<_> = std::iter::from_fn(|| explorer.poll()).collect();
    assert!(commands.contains(&Command::SendGoal(1, Pose::new(2.5, 2.0, 0.0))), "{commands:?}");
    let expected_log_line = "Goal 1: (2.50, 2.00), frontier 3:2, size 2, distance 1.12, score 0.88";
    assert!(
        commands
            .iter()
            .any(|command| matches!(command, Command::Log(_, text) if text == expected_log_line)),
        "{commands:?}"
    );
}

#[test]
fn selects_same_classic_goal_as_baseline() {
    let mut goal_count = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let map = generate_random_map(rng, &[-1, -1, -128, 0, 20, 21, 50, 100, 127]);
        let robot_position = map.get_cell_centre(rng.usize(..map.cells.len()));
        let max_distance_m = [0.0, 3.0][rng.usize(..2)];
        let params = Params {
            min_frontier_size: rng.usize(1..20),
            max_goal_distance: max_distance_m,
            ..create_classic_params()
        };

        let mut best: Option<(f64, Point)> = None;
        for cells in map
            .find_frontiers(0..map.cells.len())
            .iter()
            .filter(|cells| cells.len() >= params.min_frontier_size)
        {
            let free_cells: std::collections::BTreeSet<_> =
                cells.iter().flat_map(|&cell| map.get_adjacent_free_cells(cell)).collect();
            let compute_mean = |get_coordinate: fn(Point) -> f64| {
                free_cells
                    .iter()
                    .map(|&cell| get_coordinate(map.get_cell_centre(cell)))
                    .sum::<f64>()
                    / free_cells.len() as f64
            };
            let goal = Point::new(compute_mean(|point| point.x), compute_mean(|point| point.y));
            let (distance, size) = (robot_position.distance(goal), cells.len() as f64);
            let is_allowed = distance >= params.min_goal_distance
                && (max_distance_m == 0.0 || distance <= max_distance_m);
            if is_allowed && best.map_or(true, |(score, _)| size - distance > score) {
                best = Some((size - distance, goal));
            }
        }
        match (run_decision(params, map.as_grid(), robot_position).1, best) {
            (Some(actual), Some((_, expected))) if actual.point().distance(expected) < 1e-9 => {
                goal_count += 1
            }
            (None, None) => {}
            mismatch => panic!("seed {seed}: {mismatch:?}"),
        }
    }
    assert!(goal_count > 200, "only {goal_count} grids had a goal");
}

#[test]
fn detects_same_classic_frontiers_as_wavefront_baseline() {
    let (map, robot_position) = (generate_room_grid(400, 0.5, 0.0), Point::new(2.5, 2.5));
    let actual = run_decision(create_classic_params(), map.as_grid(), robot_position)
        .0
        .build_overview()
        .frontiers;
    let expected = map.find_frontiers(map.traverse_wavefront(map.get_cell_index(robot_position)));
    assert!(!expected.is_empty());
    assert_eq!(actual.len(), expected.len());
    assert_eq!(
        actual.iter().map(|frontier| frontier.cells.len()).sum::<usize>(),
        expected.concat().len()
    );
}

#[test]
fn places_reachable_goals_and_finds_near_shortest_routes() {
    let mut length_ratios = Vec::new();
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (map, radius) = (generate_random_map(rng, &[-1, 0, 100]), 0.06 + rng.f64() * 0.3);
        let passable = map.compute_passable_mask(radius);
        let start = rng.usize(..map.cells.len());
        let params = Params { robot_radius: radius, ..Params::default() };
        let (explorer, goal) = run_decision(params, map.as_grid(), map.get_cell_centre(start));
        // Skip starts in a small enclosed region, from which the library routes through the
        // adjacent unknown cells.
        let is_far = |cell| map.get_cell_centre(cell).distance(map.get_cell_centre(start)) > 2.0;
        let is_start_in_open_space =
            passable[start] && map.find_shortest_distance(&passable, start, is_far).is_some();
        let Some(goal) = goal.filter(|_| is_start_in_open_space) else { continue };
        let goal = map.get_cell_index(goal.point());
        assert!(
            map.find_shortest_distance(&passable, start, |cell| cell == goal).is_some(),
            "seed {seed}"
        );

        for frontier in explorer
            .build_overview()
            .frontiers
            .iter()
            .filter(|frontier| frontier.condition == Condition::Open)
        {
            let is_at_frontier = |cell| map.get_cell_centre(cell).distance(frontier.centre) < 0.15;
            let (actual, expected) = (
                frontier.distance.unwrap(),
                map.find_shortest_distance(&passable, start, is_at_frontier).unwrap(),
            );
            // Routes connect the centres of 0.4 m tiles, hence the tolerance.
            assert!(
                actual > expected * 0.9 - 0.6 && actual < expected * 1.2 + 0.9,
                "seed {seed}: route length {actual} m, baseline {expected} m"
            );
            length_ratios.extend((expected > 3.0).then_some(actual / expected));
        }
    }
    let mean_ratio = length_ratios.iter().sum::<f64>() / length_ratios.len() as f64;
    assert!(
        length_ratios.len() > 200 && mean_ratio < 1.06,
        "{} routes, mean length ratio {mean_ratio}",
        length_ratios.len()
    );
}

thread_local! {
    /// The current and the peak number of bytes allocated by this thread.
    static ALLOCATED_BYTES: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: every call is forwarded unchanged to the system allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (current, peak) = ALLOCATED_BYTES.get();
        let current = current + layout.size() as isize;
        ALLOCATED_BYTES.set((current, peak.max(current)));
        System.alloc(layout)
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        let (current, peak) = ALLOCATED_BYTES.get();
        ALLOCATED_BYTES.set((current - layout.size() as isize, peak));
        System.dealloc(pointer, layout);
    }
}

#[test]
fn allocates_at_most_three_bytes_per_cell() {
    for (side_cells, explored_ratio, noise_ratio) in
        [(1000, 0.5, 0.0), (1000, 0.95, 0.05), (3200, 0.95, 0.05)]
    {
        let (mut map, robot_position) =
            (generate_room_grid(side_cells, explored_ratio, noise_ratio), Point::new(2.5, 2.5));
        ALLOCATED_BYTES.set((0, 0));
        let (mut explorer, goal) = run_decision(Params::default(), map.as_grid(), robot_position);
        assert!(goal.is_some());
        // Send a second map: the first stays allocated while the second is processed.
        map.cells[side_cells * 10 + 10] = 100;
        explorer.handle(create_senses(robot_position), Event::GoalAccepted(1, [1; 16])).unwrap();
        explorer
            .handle(create_senses(robot_position), Event::Grid(Layer::Map, map.as_grid()))
            .unwrap();
        let [current, peak] = <[isize; 2]>::from(ALLOCATED_BYTES.get())
            .map(|bytes| bytes as f64 / (side_cells * side_cells) as f64);
        println!("{side_cells} x {side_cells}: {current:.2} bytes per cell, peak {peak:.2}");
        assert!(peak <= 3.0, "peak allocation is {peak:.2} bytes per cell");
    }
}
