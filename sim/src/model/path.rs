//! A global path and the robot's progress along it.

use super::environment::PlanningGrid;
use super::world_grid::flag;
use super::TIME_EPSILON_S;
use frontier_explorer::{Point, Pose};

/// Nav2 replans every second. To save time, a collision-free path through known space is reused
/// until it reaches this age or the robot deviates from it by this distance.
const MAX_PATH_AGE_S: f64 = 10.0;
const MAX_DEVIATION_M: f64 = 0.1;
/// The length of path ahead in which the point nearest to the robot is searched.
const SEARCH_LENGTH_M: f64 = 1.5;

pub(super) struct Path {
    pub(super) goal: Pose,
    /// Whether the robot has been within the position tolerance of the end since the last replan.
    pub(super) is_end_reached: bool,
    cells: Vec<usize>,
    points: Vec<Point>,
    /// The arc length from the first point to each point.
    arc_lengths: Vec<f64>,
    /// The arc length that the robot has passed.
    progress: f64,
    plan_time: f64,
    revision: u64,
    crosses_unknown: bool,
}

impl Path {
    pub(super) fn new(
        grid: PlanningGrid,
        from: Point,
        cells: Vec<usize>,
        goal: Pose,
        now: f64,
    ) -> Self {
        let PlanningGrid { world, revision, .. } = grid;
        let centers: Vec<_> = cells.iter().map(|&cell| world.get_center(cell)).collect();
        let last = centers.len() - 1;
        let smoothed = (1..last).map(|index| {
            let neighbors =
                (0..5).map(|offset| centers[(index + offset).saturating_sub(2).min(last)]);
            neighbors.fold(Point::default(), |sum, point| {
                Point::new(sum.x + point.x / 5.0, sum.y + point.y / 5.0)
            })
        });
        let points: Vec<_> = [from].into_iter().chain(smoothed).chain([centers[last]]).collect();
        let mut arc_lengths = vec![0.0];
        for (index, pair) in points.windows(2).enumerate() {
            arc_lengths.push(arc_lengths[index] + pair[0].distance(pair[1]));
        }
        let crosses_unknown = cells.iter().any(|&cell| world.has_flag(cell, flag::COSTMAP_UNKNOWN));
        Self {
            goal,
            is_end_reached: false,
            cells,
            points,
            arc_lengths,
            progress: 0.0,
            plan_time: now,
            revision,
            crosses_unknown,
        }
    }

    /// Whether the path is still valid for `goal`, so that no replan is needed.
    pub(super) fn is_valid_for(
        &self,
        grid: PlanningGrid,
        position: Point,
        goal: Pose,
        now: f64,
    ) -> bool {
        let is_recent =
            now < self.plan_time + MAX_PATH_AGE_S - TIME_EPSILON_S && !self.crosses_unknown;
        let is_collision_free = || self.cells.iter().all(|&cell| grid.costmap.is_traversable(cell));
        self.goal == goal
            && position.distance(self.get_lookahead_point(0.0)) <= MAX_DEVIATION_M
            && (self.revision == grid.revision || is_recent && is_collision_free())
    }

    pub(super) fn get_remaining_length(&self) -> f64 {
        self.arc_lengths[self.arc_lengths.len() - 1] - self.progress
    }

    pub(super) fn get_remaining_points(&self) -> &[Point] {
        &self.points[self.find_next_index(self.progress)..]
    }

    pub(super) fn get_end(&self) -> Point {
        self.points[self.points.len() - 1]
    }

    pub(super) fn advance(&mut self, distance: f64) {
        self.progress += distance;
    }

    /// Advances the progress to the path point that is nearest to `position`.
    pub(super) fn update_progress(&mut self, position: Point) {
        let first = self.find_next_index(self.progress) - 1;
        let indexes = first..self.find_next_index(self.progress + SEARCH_LENGTH_M);
        let get_distance = |index: &usize| self.points[*index].distance(position);
        let nearest = indexes.min_by(|a, b| get_distance(a).total_cmp(&get_distance(b)));
        self.progress = self.arc_lengths[nearest.unwrap_or(first)];
    }

    fn find_next_index(&self, distance: f64) -> usize {
        self.arc_lengths.partition_point(|&length| length <= distance)
    }

    pub(super) fn get_lookahead_point(&self, distance: f64) -> Point {
        let distance = self.progress + distance;
        let next = self.find_next_index(distance);
        let from = self.points[next - 1];
        let Some(to) = self.points.get(next) else { return from };
        let fraction = (distance - self.arc_lengths[next - 1])
            / (self.arc_lengths[next] - self.arc_lengths[next - 1]);
        Point::new(from.x + fraction * (to.x - from.x), from.y + fraction * (to.y - from.y))
    }
}
