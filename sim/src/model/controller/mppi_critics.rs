//! The cost function of MPPI: Nav2's stock critics, with their weights and activation distances.

use super::mppi::{Batch, BatchState, BATCH_SIZE, HORIZON_STEPS};
use crate::model::environment::PlanningGrid;
use crate::model::path::Path;
use crate::model::STEP_S;
use frontier_explorer::{Point, Pose};
use std::f32::consts::{PI, TAU};

const OBSTACLE_WEIGHT: f32 = 3.81 / 254.0;
const GOAL_WEIGHT: f32 = 5.0;
const GOAL_ANGLE_WEIGHT: f32 = 3.0;
const PATH_ALIGN_WEIGHT: f32 = 14.0;
const PATH_FOLLOW_WEIGHT: f32 = 5.0;
const PATH_ANGLE_WEIGHT: f32 = 2.0;
const REVERSE_WEIGHT: f32 = 5.0;
const COLLISION_COST: f32 = 1e4;

/// Within this Euclidean distance of the goal, the goal critic replaces the path follow critic.
const GOAL_CRITIC_DISTANCE_M: f32 = 1.4;
/// Within this distance of the goal, inflation has no cost.
const NEAR_GOAL_DISTANCE_M: f32 = 1.0;
/// Within this distance of the goal, the goal angle critic replaces the remaining path critics.
const GOAL_ANGLE_DISTANCE_M: f32 = 0.5;
/// The path align critic applies once a trajectory reaches this far along the path.
const MIN_ALIGN_LENGTH_M: f32 = 0.5;
/// The path angle critic applies above this bearing error to the target point.
const MAX_BEARING_ERROR_RAD: f32 = 1.0;
/// The distance from the furthest reached path point to the target point. It is Nav2's 0.125 m plus
/// the greater spread of its larger batch.
const TARGET_OFFSET_M: f32 = 0.2;

/// The local path is limited by `prune_distance` and by the local costmap.
const MAX_PATH_LENGTH_M: f32 = 1.7;
const LOCAL_COSTMAP_HALF_WIDTH_M: f32 = 1.5;
const PATH_SPACING_M: f32 = 0.05;

/// The inputs of the critics for one step. Positions are relative to the robot.
pub(super) struct Critics<'a> {
    grid: PlanningGrid<'a>,
    pose: Pose,
    robot_cell: usize,
    /// Points of the path at intervals of `PATH_SPACING_M`.
    local_path: Vec<[f32; 2]>,
    goal: [f32; 2],
    goal_yaw_error: f32,
}

impl<'a> Critics<'a> {
    pub(super) fn new(grid: PlanningGrid<'a>, path: &Path, pose: Pose) -> Option<Self> {
        let to_local = |point: Point| [(point.x - pose.x) as f32, (point.y - pose.y) as f32];
        let length = MAX_PATH_LENGTH_M.min(path.get_remaining_length() as f32);
        let local_path: Vec<_> = (0..=to_path_index(length))
            .map(|index| to_local(path.get_lookahead_point((index as f32 * PATH_SPACING_M).into())))
            .take_while(|[x, y]| x.abs().max(y.abs()) < LOCAL_COSTMAP_HALF_WIDTH_M)
            .collect();
        let robot_cell = grid.world.find_cell(pose.point()).filter(|_| !local_path.is_empty())?;
        let (goal, goal_yaw_error) =
            (to_local(path.get_end()), pose.get_yaw_error(path.goal.yaw) as f32);
        Some(Self { grid, pose, robot_cell, local_path, goal, goal_yaw_error })
    }

    /// Returns the cost of each trajectory, or `None` if all of them collide.
    pub(super) fn score_trajectories(&self, states: &[BatchState]) -> Option<Batch> {
        let goal_distance = get_distance([0.0; 2], self.goal);
        let mut costs = self.score_obstacles(states, goal_distance < NEAR_GOAL_DISTANCE_M);
        if costs.iter().all(|&cost| cost >= COLLISION_COST) {
            return None;
        }
        let last = &states[HORIZON_STEPS - 1];
        let furthest_index = self.find_furthest_reached_index(last);
        let target_index = furthest_index + to_path_index(TARGET_OFFSET_M);
        let target = self.local_path[target_index.min(self.local_path.len() - 1)];
        if goal_distance < GOAL_CRITIC_DISTANCE_M {
            add_mean_cost(&mut costs, GOAL_WEIGHT, states, |state, sample| {
                get_distance(get_position(state, sample), self.goal)
            });
        } else {
            add_mean_cost(
                &mut costs,
                PATH_FOLLOW_WEIGHT,
                &states[HORIZON_STEPS - 1..],
                |state, sample| get_distance(get_position(state, sample), target),
            );
        }
        if goal_distance < GOAL_ANGLE_DISTANCE_M {
            add_mean_cost(&mut costs, GOAL_ANGLE_WEIGHT, states, |state, sample| {
                get_angle_magnitude(self.goal_yaw_error - state.rotation[sample])
            });
            return Some(costs);
        }
        let horizon = HORIZON_STEPS as f32 * STEP_S as f32;
        add_mean_cost(&mut costs, REVERSE_WEIGHT * horizon, states, |state, sample| {
            (-state.linear[sample]).max(0.0)
        });
        self.add_path_angle_cost(&mut costs, last, target);
        if furthest_index >= to_path_index(MIN_ALIGN_LENGTH_M) {
            add_path_align_cost(&mut costs, states, &self.local_path[..furthest_index]);
        }
        Some(costs)
    }

    fn score_obstacles(&self, states: &[BatchState], is_near_goal: bool) -> Batch {
        let PlanningGrid { world, costmap, .. } = self.grid;
        let scale = 1.0 / world.info.resolution as f32;
        let (max_column, max_row) = (world.info.width as f32 - 1.0, world.info.height as f32 - 1.0);
        let weight = if is_near_goal { 0.0 } else { OBSTACLE_WEIGHT / HORIZON_STEPS as f32 };
        let min_clearance = costmap.get_min_safe_clearance(self.robot_cell);
        let mut costs = [0.0; BATCH_SIZE];
        for state in states {
            for (sample, cost) in costs.iter_mut().enumerate() {
                let column = ((self.pose.x as f32 + state.x[sample]) * scale).min(max_column);
                let row = ((self.pose.y as f32 + state.y[sample]) * scale).min(max_row);
                let cell = usize::from(row as u16) * world.info.width + usize::from(column as u16);
                let clearance = costmap.get_clearance(cell);
                *cost += match clearance < min_clearance {
                    true => COLLISION_COST,
                    false => weight * f32::from(costmap.get_inflation_cost(clearance)),
                };
            }
        }
        costs
    }

    /// Returns the greatest index of a path point that is nearest to the end of some trajectory.
    fn find_furthest_reached_index(&self, last: &BatchState) -> usize {
        let (mut min_distances, mut nearest_indexes) = ([f32::MAX; BATCH_SIZE], [0; BATCH_SIZE]);
        for (index, [x, y]) in (0u32..).zip(&self.local_path) {
            for sample in 0..BATCH_SIZE {
                let squared_distance = (last.x[sample] - x).powi(2) + (last.y[sample] - y).powi(2);
                let is_nearer = squared_distance < min_distances[sample];
                nearest_indexes[sample] = if is_nearer { index } else { nearest_indexes[sample] };
                min_distances[sample] =
                    if is_nearer { squared_distance } else { min_distances[sample] };
            }
        }
        nearest_indexes.into_iter().max().unwrap_or(0) as usize
    }

    /// Penalizes a final heading away from `target`, if the robot currently faces away from it.
    fn add_path_angle_cost(&self, costs: &mut Batch, last: &BatchState, target: [f32; 2]) {
        let yaw = Pose::default().get_yaw_error(self.pose.yaw) as f32;
        let get_bearing_error = |[x, y]: [f32; 2], rotation: f32| {
            get_angle_magnitude((target[1] - y).atan2(target[0] - x) - yaw - rotation)
        };
        if get_bearing_error([0.0; 2], 0.0) >= MAX_BEARING_ERROR_RAD {
            for (sample, cost) in costs.iter_mut().enumerate() {
                let error = get_bearing_error(get_position(last, sample), last.rotation[sample]);
                *cost += PATH_ANGLE_WEIGHT * error;
            }
        }
    }
}

/// Penalizes the mean distance between a trajectory and the path point at the same arc length.
fn add_path_align_cost(costs: &mut Batch, states: &[BatchState], path: &[[f32; 2]]) {
    let mut arc_lengths = [0.0; BATCH_SIZE];
    for state in states {
        for (sample, cost) in costs.iter_mut().enumerate() {
            arc_lengths[sample] += state.linear[sample].abs() * STEP_S as f32;
            let path_point = path[to_path_index(arc_lengths[sample]).min(path.len() - 1)];
            let distance = get_distance(get_position(state, sample), path_point);
            *cost += PATH_ALIGN_WEIGHT / HORIZON_STEPS as f32 * distance;
        }
    }
}

/// Adds `weight` times the mean of `get_cost` over `states` to the cost of each trajectory.
fn add_mean_cost(
    costs: &mut Batch,
    weight: f32,
    states: &[BatchState],
    get_cost: impl Fn(&BatchState, usize) -> f32,
) {
    for state in states {
        for (sample, cost) in costs.iter_mut().enumerate() {
            *cost += weight / states.len() as f32 * get_cost(state, sample);
        }
    }
}

fn to_path_index(arc_length: f32) -> usize {
    usize::from((arc_length * (1.0 / PATH_SPACING_M) + 0.5) as u8)
}

fn get_position(state: &BatchState, sample: usize) -> [f32; 2] {
    [state.x[sample], state.y[sample]]
}

fn get_distance(first: [f32; 2], second: [f32; 2]) -> f32 {
    ((first[0] - second[0]).powi(2) + (first[1] - second[1]).powi(2)).sqrt()
}

/// Returns the magnitude of an angle after wrapping it to the range from -π to π.
fn get_angle_magnitude(angle: f32) -> f32 {
    PI - (angle.abs() % TAU - PI).abs()
}
