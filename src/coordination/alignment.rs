//! Compares a teammate's map with the robot's own where they overlap, and corrects a small error in
//! `team_origin`.

use crate::geometry::{Point, Pose};
use crate::map::{BitGrid, BlockMap, Cell, PackedGrid, Plane};

/// An obstacle within this distance of one in the other map is the same.
const MATCH_TOLERANCE_M: f64 = 0.15;
/// The cost of an obstacle in the robot's free space rises at each of these distances from a wall.
const COST_DISTANCES_M: [f64; 4] = [0.0, 0.075, MATCH_TOLERANCE_M, 0.3];
const SEARCH_STEPS_M: [f64; 3] = [0.2, 0.1, 0.05];
const MAX_MOVES_PER_STEP: usize = 6;
const MAX_SAMPLES: usize = 1000;
/// A move must reduce the cost by this fraction and by this much, or it would follow noise.
const MIN_COST_REDUCTION_RATIO: f64 = 0.05;
const MIN_COST_REDUCTION: f64 = 8.0;
/// A larger correction could match a different room of a regular building.
const MAX_CORRECTION_M: f64 = 0.5;
const MAX_CORRECTION_RAD: f64 = 0.1;

/// The lengths of wall, in metres, on which two maps agree and disagree.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Overlap {
    pub(super) matching_length: f64,
    pub(super) conflicting_length: f64,
}

impl Overlap {
    pub(super) fn get_conflict_ratio(self) -> f64 {
        self.conflicting_length
            / (self.matching_length + self.conflicting_length).max(f64::MIN_POSITIVE)
    }
}

/// The robot's own map, prepared for comparisons.
pub(super) struct ReferenceMap<'a> {
    map: &'a PackedGrid,
    /// The lattice cell at the map's first cell.
    offset: Cell,
    near_obstacles: BitGrid,
    /// The trails of all robots, where any map may have the outline of one.
    swept: BitGrid,
}

impl<'a> ReferenceMap<'a> {
    /// `blocks` is the exported copy of `map`, and `others` are the teammates' maps on its lattice.
    pub(super) fn new<'b>(
        map: &'a PackedGrid,
        blocks: &'b BlockMap,
        others: impl Iterator<Item = &'b BlockMap>,
    ) -> Option<Self> {
        let offset = blocks.find_offset(map.geometry)?;
        let add_trail = |grid, blocks: &BlockMap| blocks.draw_plane(Plane::Swept, grid, offset);
        let swept = others.chain([blocks]).fold(map.free.create_empty(), add_trail);
        Some(Self {
            map,
            offset,
            near_obstacles: dilate_by(map, &map.occupied, MATCH_TOLERANCE_M),
            swept,
        })
    }

    /// Compares with a map on the same lattice. A conflict is an obstacle in the other's free space.
    pub(super) fn measure_overlap(&self, other: &BlockMap) -> Overlap {
        let map = self.map;
        let draw = |plane| other.draw_plane(plane, map.free.create_empty(), self.offset);
        let [theirs, ours] =
            [draw(Plane::Occupied), map.occupied.clone()].map(|cells| cells.and_not(&self.swept));
        let near_theirs = dilate_by(map, &theirs, MATCH_TOLERANCE_M);
        let conflicts = draw(Plane::Free).and(&ours).and_not(&near_theirs);
        let conflicts = theirs.clone().and(&map.free).and_not(&self.near_obstacles).or(&conflicts);
        let matches = near_theirs.and(&ours).or(&theirs.and(&self.near_obstacles));
        let [matching_length, conflicting_length] = [matches, conflicts]
            .map(|cells| cells.count_cells() as f64 * map.geometry.get_resolution());
        Overlap { matching_length, conflicting_length }
    }

    /// The pose of `other`'s lattice, near `nominal`, with the fewest obstacles in the robot's free
    /// space. Rewarding matches instead would pull the two faces of a wall together.
    pub(super) fn align_map(&self, other: &BlockMap, nominal: Pose, current: Pose) -> Pose {
        let map = self.map;
        let zones = COST_DISTANCES_M
            .map(|m| dilate_by(map, &map.occupied, m).invert().and(&map.free).and_not(&self.swept));
        let locate =
            |pose: Pose, sample: &Point| map.geometry.to_cell(pose.transform_point(*sample));
        let overlap = dilate_by(map, &map.free, MAX_CORRECTION_M);
        let samples =
            Vec::from_iter(other.iter_obstacles().filter(|p| overlap.get(locate(current, p))));
        let samples =
            Vec::from_iter(samples.iter().copied().step_by(samples.len() / MAX_SAMPLES + 1));
        let compute_mean = |get: &dyn Fn(&Point) -> f64| {
            samples.iter().map(get).sum::<f64>() / samples.len().max(1) as f64
        };
        let centre = Point::new(compute_mean(&|p| p.x), compute_mean(&|p| p.y));
        let spread = compute_mean(&|p| p.distance(centre)).max(1.0);
        let compute_cost = |pose: Pose| {
            let cells = samples.iter().map(|sample| locate(pose, sample));
            cells.map(|cell| zones.iter().filter(|zone| zone.get(cell)).count()).sum::<usize>()
                as f64
        };
        let is_allowed = |pose: &Pose| {
            pose.transform_point(centre).distance(nominal.transform_point(centre))
                <= MAX_CORRECTION_M
                && pose.get_yaw_error(nominal.yaw).abs() <= MAX_CORRECTION_RAD
        };
        let (mut best, mut best_cost, pivot) =
            (current, compute_cost(current), centre.with_yaw(0.0));
        for step in SEARCH_STEPS_M {
            let moves = [step, -step].map(|m| {
                [Pose::new(m, 0.0, 0.0), Pose::new(0.0, m, 0.0), Pose::new(0.0, 0.0, m / spread)]
            });
            for _ in 0..MAX_MOVES_PER_STEP {
                let poses = moves
                    .iter()
                    .flatten()
                    .map(|&m| best.compose(pivot).compose(m).compose(pivot.invert()));
                let candidates = poses
                    .chain([nominal])
                    .filter(is_allowed)
                    .map(|pose| (pose, compute_cost(pose)));
                let max_cost =
                    best_cost - MIN_COST_REDUCTION.max(MIN_COST_REDUCTION_RATIO * best_cost);
                let Some(next) =
                    candidates.filter(|c| c.1 <= max_cost).min_by(|a, b| a.1.total_cmp(&b.1))
                else {
                    break;
                };
                (best, best_cost) = next;
            }
        }
        best
    }
}

/// Rounds up to one cell, unless `distance` is 0.
fn dilate_by(map: &PackedGrid, cells: &BitGrid, distance: f64) -> BitGrid {
    cells.dilate((distance / map.geometry.get_resolution()).max(distance.ceil()))
}
