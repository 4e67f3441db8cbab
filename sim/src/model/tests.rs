//! Compares the optimized parts of the model with simple reference implementations.

use super::costmap::Costmap;
use super::environment::{Environment, PlanningGrid};
use super::lidar::Lidar;
use super::planner::Planner;
use super::slam::SlamModel;
use super::world_grid::{flag, WorldGrid, OCCUPIED, UNKNOWN};
use crate::world::grid_mask::CellRect;
use crate::{Building, Obstacle, Settings, Slam};
use fastrand::Rng;
use frontier_explorer::Pose;
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::f64::consts::TAU;

fn create_world(seed: u64) -> WorldGrid {
    let Building { plan, start } = Building::generate_any_layout(50.0, seed);
    WorldGrid::new(&plan, start, &Settings::default()).unwrap()
}

fn sample_cell(world: &WorldGrid, rng: &mut Rng, is_eligible: impl Fn(usize) -> bool) -> usize {
    rng.choice(Vec::from_iter((0..world.flags.len()).filter(|&cell| is_eligible(cell)))).unwrap()
}

fn sample_pose(world: &WorldGrid, rng: &mut Rng) -> Pose {
    let center =
        world.get_center(sample_cell(world, rng, |cell| world.has_flag(cell, flag::FLOOR)));
    Pose::new(center.x + 0.02 * rng.f64(), center.y + 0.02 * rng.f64(), TAU * rng.f64())
}

/// Creates a partly mapped building in which a door was closed and reopened.
fn create_environment(rng: &mut Rng) -> Environment {
    let settings = Settings { range: 3.0, ..Settings::default() };
    let (mut environment, mut lidar) =
        (Environment::new(create_world(rng.u64(..)), &settings), Lidar::new(&settings));
    let mut slam = SlamModel::new(&environment.world, &settings);
    let door =
        environment.to_cell_rect([(); 2].map(|()| sample_pose(&environment.world, rng).point()));
    for is_closed in [true, false, false] {
        let pose = sample_pose(&environment.world, rng);
        slam.process_scan(&mut environment, &mut lidar, pose);
        environment.set_obstacle(Obstacle::Door, door, is_closed);
    }
    environment
}

/// Returns the cells that a ray crosses up to the first wall, by sorting its grid line crossings.
fn trace_reference_ray(world: &WorldGrid, Pose { x, y, yaw }: Pose, range: f64) -> Vec<usize> {
    let resolution = world.info.resolution;
    let get_crossings = |start: f64, direction: f64| {
        let lines = 0..world.info.width.max(world.info.height);
        lines.map(move |line| (line as f64 * resolution - start) / direction)
    };
    let mut distances =
        Vec::from_iter(get_crossings(x, yaw.cos()).chain(get_crossings(y, yaw.sin())));
    distances.retain(|metres| (0.0..range).contains(metres));
    distances.extend([0.0, range]);
    distances.sort_by(f64::total_cmp);
    let midpoints = distances.windows(2).map(|pair| (pair[0] + pair[1]) / 2.0);
    let points = midpoints
        .map(|distance| Pose::new(x + distance * yaw.cos(), y + distance * yaw.sin(), 0.0).point());
    let mut cells = Vec::from_iter(points.map_while(|point| world.find_cell(point)));
    let wall = cells.iter().position(|&cell| world.has_flag(cell, flag::WALL));
    cells.truncate(wall.map_or(cells.len(), |index| index + 1));
    cells
}

#[test]
fn scan_observes_cells_crossed_by_rays() {
    for seed in 0..12 {
        let (world, rng) = (create_world(seed), &mut Rng::with_seed(seed));
        let slam = if rng.bool() { Slam::Ideal } else { Slam::Toolbox };
        let (pose, range) = (sample_pose(&world, rng), 1.0 + 5.0 * rng.f64());
        let yaws = (0..720).map(|index| pose.yaw + TAU * (f64::from(index) + 0.37) / 720.0);
        let beams = yaws.map(|yaw| trace_reference_ray(&world, Pose { yaw, ..pose }, range));
        let is_integrated = |cells: &Vec<usize>| {
            slam == Slam::Ideal || world.has_flag(cells[cells.len() - 1], flag::WALL)
        };
        let expected = BTreeSet::from_iter(beams.filter(is_integrated).flatten());

        let mut lidar = Lidar::new(&Settings { slam, range, ..Settings::default() });
        lidar.scan(&world, pose, flag::OUTDATED);
        let scanned = BTreeSet::from_iter(lidar.observed_cells);
        assert!(scanned == expected, "seed {seed}");
    }
}

#[test]
fn costmap_value_matches_nearest_obstacle_distance() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..4 {
        let environment = create_environment(rng);
        let PlanningGrid { world, costmap, .. } = environment.get_planning_grid();
        let iter_cells = || 0..world.slam_map.len();
        let obstacles =
            Vec::from_iter(iter_cells().filter(|&cell| world.slam_map[cell] == OCCUPIED));
        for cell in iter_cells().step_by(7) {
            let distances = obstacles
                .iter()
                .map(|&obstacle| world.get_center(obstacle).distance(world.get_center(cell)));
            let expected = match distances.fold(f64::INFINITY, f64::min) {
                distance if distance < 0.01 => 100,
                distance if distance <= 0.22 => 99,
                distance if distance > 0.699 || world.slam_map[cell] == UNKNOWN => {
                    world.slam_map[cell]
                }
                distance => 1 + (97.0 * (-3.0 * (distance - 0.22)).exp()) as i8,
            };
            assert_eq!(costmap.get_value(world, cell), expected);
        }
    }
}

fn get_step_cost(world: &WorldGrid, costmap: &Costmap, from: usize, to: usize) -> Option<u32> {
    let cells = world.get_center(from).distance(world.get_center(to)) / world.info.resolution;
    Some((f64::from(costmap.get_step_cost(world, from, to)?) * cells).round() as u32)
}

fn run_dijkstra(
    PlanningGrid { world, costmap, bounds, .. }: PlanningGrid,
    start: usize,
) -> Vec<Option<u32>> {
    let (mut costs, width) = (vec![None; world.flags.len()], world.info.width);
    let mut queue = BinaryHeap::from([Reverse((0, start))]);
    while let Some(Reverse((cost, cell))) = queue.pop() {
        if costs[cell].is_none() {
            costs[cell] = Some(cost);
            let neighborhood = CellRect::from_cell(cell, width).expand(1).intersect(bounds);
            let step =
                |next| Some(Reverse((cost + get_step_cost(world, costmap, cell, next)?, next)));
            queue.extend(neighborhood.iter_cells(width).filter_map(step));
        }
    }
    costs
}

#[test]
fn path_cost_matches_dijkstra() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..10 {
        let environment = create_environment(rng);
        let grid @ PlanningGrid { world, costmap, bounds, .. } = environment.get_planning_grid();
        let start = sample_cell(world, rng, |cell| {
            world.slam_map[cell] == 0 && costmap.is_traversable(cell)
        });
        let (costs, mut planner) = (run_dijkstra(grid, start), Planner::new(world));
        for _ in 0..10 {
            let goal = sample_cell(world, rng, |cell| costs[cell].is_some());
            let path = planner.plan_path(world, costmap, bounds, [start, goal]).unwrap();
            let steps = path.windows(2).map(|pair| get_step_cost(world, costmap, pair[0], pair[1]));
            let (cost, min_cost) = (steps.sum::<Option<u32>>().unwrap(), costs[goal].unwrap());
            assert_eq!([path[0], path[path.len() - 1]], [start, goal]);
            // The planner approximates the diagonal as 181/128, so a step cost can round
            // differently.
            assert!(cost <= min_cost + min_cost / 500, "path cost {cost}, minimum cost {min_cost}");
        }
    }
}

#[test]
fn incremental_costmap_matches_rebuilt_costmap_under_toolbox_slam() {
    let (rng, settings) =
        (&mut Rng::with_seed(1), Settings { slam: Slam::Toolbox, ..Settings::default() });
    let mut environment = Environment::new(create_world(1), &settings);
    let (mut lidar, mut slam) =
        (Lidar::new(&settings), SlamModel::new(&environment.world, &settings));
    for _ in 0..30 {
        let pose = sample_pose(&environment.world, rng);
        slam.process_scan(&mut environment, &mut lidar, pose);
        slam.update_map(&mut environment);
    }
    let PlanningGrid { world, costmap, .. } = environment.get_planning_grid();
    let mut expected = Costmap::new(world, settings.radius);
    expected.rebuild(world, world.get_extent());
    for cell in 0..world.flags.len() {
        assert_eq!(costmap.get_value(world, cell), expected.get_value(world, cell), "cell {cell}");
    }
}
