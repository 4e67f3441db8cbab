//! What the scans have observed beyond the SLAM map, and what SLAM's next map will add.
//!
//! slam_toolbox keeps few scans, discards rays without a return and publishes every 5 s. Observed
//! space is good enough for routes and for ruling out doors; only what SLAM has counts as mapped.

use super::map_store::MapStatistics;
use super::scan_grid::ScanGrid;
use super::scan_rays::ScanRays;
use super::{BitGrid, Cell, PackedGrid};
use crate::api::Scan;
use crate::geometry::{Point, Pose};
use crate::params::tuning::MAP_LATENCY_S;
use std::collections::VecDeque;

/// A scan is skipped unless one of these has passed since the last one that was added.
const MIN_SCAN_DISTANCE_M: f64 = 0.1;
const MIN_SCAN_ROTATION_RAD: f64 = 0.15;
const MAX_SCAN_INTERVAL_S: f64 = 1.0;
/// Between two scans that are farther apart, the robot may not have driven straight.
const MAX_TRAIL_STEP_M: f64 = 0.4;
/// The number of recent scans among which SLAM's is looked up: 1.6 s at 40 Hz.
const MAX_RECENT_SCANS: usize = 64;
/// SLAM may read a filtered copy of the scan topic, so the stamps need not be equal.
const MAX_STAMP_OFFSET_S: f64 = 0.06;
/// The merged map is rebuilt for this much new area, at most once per period.
const MIN_MERGE_AREA_M2: f64 = 0.03;
const MIN_MERGE_PERIOD_S: f64 = 1.0;
/// Lengthens that period on large maps, which bounds the CPU load of the analysis.
const MAX_MERGED_CELLS_PER_S: f64 = 1e6;

/// The cells that a scan will add to SLAM's map.
struct Prediction {
    time: f64,
    map_revision: u64,
    cells: Vec<Cell>,
}

/// The SLAM map with its unknown cells filled in from scans.
pub(crate) struct MergedMap {
    pub(crate) grid: PackedGrid,
    /// The free cells that SLAM neither has nor will have.
    pub(crate) unmapped: BitGrid,
}

#[derive(Default)]
pub(crate) struct ObservationLayer {
    grid: Option<ScanGrid>,
    /// Newest first.
    recent_scans: VecDeque<ScanRays>,
    /// The pose and time of the last scan that was added.
    last_scan: Option<(Pose, f64)>,
    /// `None` until SLAM reports the scans that it adds.
    predictions: Option<Vec<Prediction>>,
    map: MapStatistics,
    merged: Option<MergedMap>,
    merge_time: f64,
    new_cell_count: usize,
    revision: u64,
    growth_count: u64,
}

impl ObservationLayer {
    /// `None` without scans.
    pub(crate) fn get_merged_map(&self) -> Option<&MergedMap> {
        self.merged.as_ref()
    }

    /// `map`, which has the geometry of the merged map, with its unknown cells filled in from scans.
    pub(super) fn merge_into(&self, map: &PackedGrid) -> Option<PackedGrid> {
        self.grid.as_ref().map(|grid| grid.merge_into(map))
    }

    /// The cells of the merged map that the robot's centre has passed.
    pub(crate) fn get_trail(&self) -> Option<&BitGrid> {
        self.grid.as_ref().map(ScanGrid::get_trail)
    }

    /// The cells of the merged map whose obstacle has left, according to the scans.
    pub(crate) fn find_vacated_cells(&self) -> Option<BitGrid> {
        self.grid.as_ref().map(ScanGrid::find_vacated_cells)
    }

    /// Incremented whenever the merged map changes.
    pub(crate) fn get_revision(&self) -> u64 {
        self.revision
    }

    /// Incremented whenever scans add a significant area to the merged map.
    pub(crate) fn get_growth_count(&self) -> u64 {
        self.growth_count
    }

    /// Whether the merged map includes SLAM's latest scan without waiting for its next map.
    pub(crate) fn is_predicting(&self) -> bool {
        self.predictions.is_some()
    }

    /// The number of cells that count as mapped although no map has confirmed them yet.
    pub(crate) fn count_predicted_cells(&self) -> usize {
        self.predictions.iter().flatten().map(|prediction| prediction.cells.len()).sum()
    }

    /// Whether the latest scan shows free space at and around `point`.
    pub(crate) fn is_seen_through(&self, point: Point) -> bool {
        self.recent_scans.front().is_some_and(|scan| scan.passes_through(point))
    }

    /// The length of the corridor along `yaw` that the latest scan shows as free, if it covers that.
    pub(crate) fn measure_corridor(&self, yaw: f64, half_width: f64) -> Option<f64> {
        self.recent_scans.front()?.measure_corridor(yaw, half_width)
    }

    /// Discards all observations, and keeps the counters.
    pub(crate) fn clear_observations(&mut self) {
        let (revision, growth_count) = (self.revision + 1, self.growth_count);
        *self = Self { revision, growth_count, map: self.map, ..Self::default() };
    }

    /// Adds a validated scan. `range` is the sensor's and `radius` the robot's.
    pub(crate) fn add_scan(
        &mut self,
        scan: &Scan,
        map: &PackedGrid,
        range: f64,
        radius: f64,
        now: f64,
    ) {
        let (rays, pose) = (ScanRays::new(scan, range, radius), scan.robot_pose);
        let is_redundant = self.last_scan.is_some_and(|(last, time)| {
            last.point().distance(pose.point()) < MIN_SCAN_DISTANCE_M
                && last.get_yaw_error(pose.yaw).abs() < MIN_SCAN_ROTATION_RAD
                && now < time + MAX_SCAN_INTERVAL_S
        });
        if !is_redundant {
            let grid = self.grid.get_or_insert_with(|| ScanGrid::new(map));
            self.new_cell_count += grid.add_scan(&rays, pose, radius, map);
            let last = self.last_scan.replace((pose, now)).map(|(last, _)| last.point());
            if let Some(last) = last.filter(|p| p.distance(pose.point()) < MAX_TRAIL_STEP_M) {
                grid.extend_trail(last, pose.point());
            }
        }
        self.recent_scans.truncate(MAX_RECENT_SCANS - 1);
        self.recent_scans.push_front(rays);
    }

    /// Records that SLAM added the scan with `stamp`, taken at the corrected `pose`.
    pub(crate) fn predict_map(&mut self, stamp: f64, pose: Pose, map: &PackedGrid, now: f64) {
        let get_offset = |scan: &ScanRays| (scan.stamp - stamp).abs();
        let scans = self.recent_scans.iter().filter(|scan| get_offset(scan) <= MAX_STAMP_OFFSET_S);
        let scan = scans.min_by(|a, b| get_offset(a).total_cmp(&get_offset(b)));
        let (Some(scan), Some(grid), true) = (scan, &mut self.grid, pose.is_plausible()) else {
            return;
        };
        let cells = grid.predict_mapped_cells(scan, pose, map);
        self.new_cell_count += cells.len();
        let predictions = self.predictions.get_or_insert_with(Vec::new);
        if !cells.is_empty() {
            predictions.push(Prediction { time: now, map_revision: self.map.revision, cells });
        }
    }

    /// Follows `map`, and rebuilds the merged map if that is due.
    pub(crate) fn update_merged_map(
        &mut self,
        map: &PackedGrid,
        team_observations: Option<&BitGrid>,
        statistics: MapStatistics,
        now: f64,
    ) {
        let previous = std::mem::replace(&mut self.map, statistics);
        let Some(grid) = &mut self.grid else { return };
        let mut is_outdated = self.merged.is_none() || previous.revision != statistics.revision;
        if previous.revision != statistics.revision {
            let Some(offset) = grid.follow_bounds(map) else {
                return self.clear_observations();
            };
            grid.discard_misaligned_cells(map);
            let cells = self.predictions.iter_mut().flatten().flat_map(|p| &mut p.cells);
            cells.for_each(|cell| *cell = cell.offset(offset));
        }
        if let (Some(predictions), true) =
            (&mut self.predictions, previous.message_count != statistics.message_count)
        {
            // An unchanged map confirms nothing, so a frozen SLAM leaves its predictions open.
            predictions.retain(|p| {
                let is_open = p.map_revision == statistics.revision || now < p.time + MAP_LATENCY_S;
                is_outdated |= !is_open;
                is_open
            });
        }
        let cell_count = (map.geometry.0.width * map.geometry.0.height) as f64;
        let period = MIN_MERGE_PERIOD_S.max(cell_count / MAX_MERGED_CELLS_PER_S);
        let has_grown = map.geometry.cells_to_area(self.new_cell_count) >= MIN_MERGE_AREA_M2;
        if !is_outdated && (!has_grown || now < self.merge_time + period) {
            return;
        }
        let mut grid = grid.merge_into(map);
        if let Some(observed) = team_observations {
            grid.free = observed.clone().and_not(&grid.occupied).or(&grid.free);
        }
        let mut unmapped = map.geometry.create_extent_mask().and(&grid.free).and_not(&map.free);
        let predicted = self.predictions.iter().flatten().flat_map(|prediction| &prediction.cells);
        predicted.for_each(|&cell| unmapped.set(cell, false));
        self.merged = Some(MergedMap { grid, unmapped });
        self.growth_count += u64::from(has_grown);
        (self.merge_time, self.new_cell_count) = (now, 0);
        self.revision += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{Grid, GridInfo};
    use crate::geometry::Point;
    use crate::map::Thresholds;
    use std::f64::consts::TAU;

    const BEAM_COUNT: usize = 720;
    const ROBOT: Pose = Pose::new(0.0, 0.0, 0.4);

    #[derive(Default)]
    struct Subject {
        layer: ObservationLayer,
        map: Option<PackedGrid>,
        statistics: MapStatistics,
        now: f64,
    }

    impl Subject {
        /// Publishes a map of 8 m x 8 m from (`corner`, `corner`).
        fn publish_map(&mut self, corner: f64, get_value: impl Fn(Point) -> i8) -> &mut Self {
            let origin = Pose::new(corner, corner, 0.0);
            let info = GridInfo { width: 160, height: 160, resolution: 0.05, origin };
            let centre = |n: usize| info.to_world((n % 160) as f64 + 0.5, (n / 160) as f64 + 0.5);
            let cells: Vec<_> = (0..160 * 160).map(|index| get_value(centre(index))).collect();
            let grid = Grid { frame: "", info, cells: &cells };
            self.map = Some(PackedGrid::new(&grid, Thresholds::for_graded_map(20)));
            self.statistics.revision += 1;
            self.statistics.message_count += 1;
            self.advance_time()
        }

        /// Scans a wall at x = `wall_x` with a range of 3.5 m.
        fn add_scan(&mut self, wall_x: f64, mount: Pose, is_inverted: bool) -> &mut Self {
            let (angle_increment, sensor) = (TAU / BEAM_COUNT as f64, ROBOT.compose(mount));
            let sign = if is_inverted { -1.0 } else { 1.0 };
            let get_range = |index: usize| {
                let yaw = sensor.yaw + sign * angle_increment * index as f64;
                let range = (wall_x - sensor.x) / yaw.cos();
                if (0.0..3.5).contains(&range) {
                    range as f32
                } else {
                    f32::INFINITY
                }
            };
            let ranges: Vec<_> = (0..BEAM_COUNT).map(get_range).collect();
            let scan = Scan {
                stamp: self.now,
                robot_pose: ROBOT,
                mount,
                is_inverted,
                angle_increment,
                range_max: 3.5,
                ranges: &ranges,
                ..Scan::default()
            };
            self.layer.add_scan(&scan, self.map.as_ref().unwrap(), 3.5, 0.22, self.now);
            self.advance_time()
        }

        fn advance_time(&mut self) -> &mut Self {
            self.now += 2.0;
            self.layer.update_merged_map(
                self.map.as_ref().unwrap(),
                None,
                self.statistics,
                self.now,
            );
            self
        }

        /// One character for each `x` on the x axis: `#` occupied, `.` mapped, `o` observed, `?` unknown.
        fn describe_cells(&self, xs: &[f64]) -> String {
            let MergedMap { grid, unmapped } = self.layer.get_merged_map().unwrap();
            let describe = |&x: &f64| match grid.geometry.to_cell(Point::new(x, 0.01)) {
                cell if cell.iter_square(1, 1).any(|cell| grid.occupied.get(cell)) => '#',
                cell if unmapped.get(cell) => 'o',
                cell if grid.free.get(cell) => '.',
                _ => '?',
            };
            xs.iter().map(describe).collect()
        }
    }

    fn create_subject() -> Subject {
        let mut subject = Subject::default();
        subject.publish_map(-4.0, |_| -1);
        subject
    }

    #[test]
    fn observes_the_same_space_with_any_mounting() {
        for mount in [Pose::default(), Pose::new(0.15, -0.1, 2.0)] {
            for is_inverted in [false, true] {
                let mut subject = create_subject();
                subject.add_scan(2.0, mount, is_inverted);
                assert_eq!(subject.describe_cells(&[-3.8, -2.5, 1.0, 2.0, 2.5]), "?oo#?");
            }
        }
    }

    #[test]
    fn clears_nothing_behind_a_surface_that_stops_returning() {
        let mut scanned = create_subject();
        scanned.add_scan(2.0, Pose::default(), false);
        let mut mapped = Subject::default();
        mapped.publish_map(-4.0, |p| if (2.0..2.05).contains(&p.x) { 100 } else { -1 });
        for subject in [&mut scanned, &mut mapped] {
            for _ in 0..3 {
                subject.add_scan(99.0, Pose::default(), false);
            }
            assert_eq!(subject.describe_cells(&[1.0, 2.5]), "o?");
        }
    }

    #[test]
    fn predicts_only_rays_with_a_return_until_a_map_confirms_them() {
        let mut subject = create_subject();
        let stamp = subject.now;
        subject.add_scan(2.0, Pose::default(), false);
        subject.layer.predict_map(stamp, ROBOT, subject.map.as_ref().unwrap(), subject.now);
        assert_eq!(subject.advance_time().describe_cells(&[-1.0, 1.0]), "o.");
        assert_eq!(subject.publish_map(-4.0, |_| -1).describe_cells(&[-1.0, 1.0]), "oo");
        assert_eq!(subject.layer.count_predicted_cells(), 0);
    }

    #[test]
    fn keeps_observations_in_place_while_the_map_origin_drifts() {
        let mut subject = create_subject();
        subject.add_scan(2.0, Pose::default(), false);
        for step in 1..=30 {
            subject.publish_map(-4.0 - 0.021 * f64::from(step), |_| -1);
        }
        assert_eq!(subject.describe_cells(&[1.8, 2.0, 2.2]), "o#?");
    }

    #[test]
    fn discards_a_wall_that_a_loop_closure_has_moved() {
        let mut subject = create_subject();
        subject.add_scan(2.0, Pose::default(), false);
        // SLAM's free space covers the old wall except near the x axis.
        subject.publish_map(-4.0, |p| if p.x < 2.5 && p.y.abs() > 0.3 { 0 } else { -1 });
        assert_eq!(subject.describe_cells(&[2.0]), "?");
    }
}
