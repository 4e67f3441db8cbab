//! What the robot knows of one teammate: its latest report, its map, and whether to trust that.

use super::alignment::ReferenceMap;
use super::message::Message;
use crate::api::{Activity, Log, Teammate};
use crate::geometry::{Point, Pose};
use crate::map::{BlockMap, Cell, Plane};
use crate::robot::MotionTimer;
use std::collections::BTreeSet;

/// A teammate that is silent for this long is not live. Its map stays.
const SILENCE_TIMEOUT_S: f64 = 6.0;
/// The distance that a robot drives while several of its messages are lost.
const MAX_UNREPORTED_TRAVEL_M: f64 = 1.0;
/// A claim expires once its owner has not moved for this long.
const CLAIM_TIMEOUT_S: f64 = 30.0;
/// Nobody waits for a teammate whose map has not grown for this long.
const NO_GROWTH_TIMEOUT_S: f64 = 600.0;
/// About 330 m square at 5 cm, in 21 MB.
const MAX_BLOCKS: usize = 10_240;
/// A teammate's cells are ignored beyond this many cells from the robot's first map.
const MAX_DISTANCE_CELLS: i32 = 8192;
/// Bounds the cost of resampling a block.
const MAX_RESOLUTION_RATIO: f64 = 16.0;
/// A map is trusted once this much wall matches, and rejected once this much conflicts.
const MIN_MATCHING_LENGTH_M: f64 = 6.0;
const MIN_CONFLICTING_LENGTH_M: f64 = 3.0;
/// The limits of the conflict ratio: to become trusted, and to stay trusted.
const MAX_INITIAL_CONFLICT_RATIO: f64 = 0.06;
const MAX_CONFLICT_RATIO: f64 = 0.1;
/// Above this ratio the map is aligned again, at most once per period.
const MAX_ALIGNED_CONFLICT_RATIO: f64 = 0.01;
const ALIGNMENT_PERIOD_S: f64 = 10.0;
/// Smaller changes of the nominal pose are the jitter of a transform.
const MIN_POSE_CHANGE_M: f64 = 0.025;
const MIN_POSE_CHANGE_RAD: f64 = 0.001;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Trust {
    /// The maps do not overlap enough for a comparison.
    #[default]
    Unverified,
    Trusted,
    /// The maps disagree.
    Rejected,
}

#[derive(Default)]
pub(super) struct Peer {
    /// The latest message, without its blocks.
    message: Message,
    message_time: f64,
    motion: MotionTimer,
    /// The highest count of free cells in `map`, and when it was reached.
    peak_cell_count: u32,
    growth_time: f64,
    /// On the teammate's lattice, and on the robot's.
    map: BlockMap,
    resampled_map: BlockMap,
    /// The blocks of `map` that `resampled_map` does not include yet.
    changed_blocks: BTreeSet<Cell>,
    /// The pose of the teammate's lattice in the map frame: by `team_origin`, and after alignment.
    nominal_pose: Pose,
    aligned_pose: Pose,
    alignment_deadline: f64,
    trust: Trust,
}

impl Peer {
    pub(super) fn get_name(&self) -> &str {
        &self.message.name
    }

    pub(super) fn is_live(&self, now: f64) -> bool {
        self.message.sequence > 0 && now < self.message_time + SILENCE_TIMEOUT_S
    }

    pub(super) fn is_rejected(&self) -> bool {
        self.trust == Trust::Rejected
    }

    /// The map on the robot's lattice.
    pub(super) fn get_map(&self) -> &BlockMap {
        &self.resampled_map
    }

    /// Discs that cover the body of a trusted teammate that is silent, in case it has stopped. Its
    /// map lacks the end of its trail, and it may have followed its route since its last message.
    pub(super) fn locate_silent_body(&self, team_origin: Pose, now: f64) -> Vec<(Point, f64)> {
        let report = &self.message.report;
        let is_silent = self.trust == Trust::Trusted && !self.is_live(now);
        let Some(last) = report.pose.filter(|_| is_silent).map(Pose::point) else {
            return Vec::new();
        };
        let ahead =
            report.route.iter().take_while(|point| point.distance(last) <= MAX_UNREPORTED_TRAVEL_M);
        let frame = self.get_frame(team_origin);
        [&last]
            .into_iter()
            .chain(ahead)
            .map(|&point| (frame.transform_point(point), report.radius))
            .collect()
    }

    /// The pose of the teammate's map frame in the robot's.
    fn get_frame(&self, team_origin: Pose) -> Pose {
        let correction = self.aligned_pose.compose(self.nominal_pose.invert());
        correction.compose(team_origin.invert()).compose(self.message.team_origin)
    }

    /// The map on the robot's lattice, if it agrees with the robot's own.
    pub(super) fn get_trusted_map(&self) -> Option<&BlockMap> {
        (self.trust == Trust::Trusted).then_some(&self.resampled_map)
    }

    /// Stores a validated message, unless a newer one has overtaken it. The error is a problem.
    pub(super) fn store_message(&mut self, mut message: Message, now: f64) -> Result<(), String> {
        if message.sequence <= self.message.sequence {
            return Ok(());
        }
        let blocks = std::mem::take(&mut message.blocks);
        let lattice = BlockMap::new(message.lattice_origin, message.resolution);
        if self.message.sequence == 0 || (!blocks.is_empty() && lattice.lattice != self.map.lattice)
        {
            *self = Self { map: lattice, growth_time: now, ..Self::default() };
        }
        if let Some(pose) = message.report.pose {
            self.motion.record_position(pose.point(), now);
        }
        (self.message, self.message_time) = (message, now);
        for (index, block) in blocks.iter().map(|block| block.decode_block()) {
            match self.map.blocks.get(&index) {
                Some(old) if *old == block => continue,
                None if self.map.blocks.len() == MAX_BLOCKS => {
                    return Err(format!(
                        "the map of `{}` has more than {MAX_BLOCKS} blocks",
                        self.get_name()
                    ));
                }
                _ => self.map.blocks.insert(index, block),
            };
            self.changed_blocks.insert(index);
        }
        Ok(())
    }

    /// Brings the resampled map and the trust up to date. `own` has the robot's lattice, and
    /// `team_origin` is the robot's. Returns whether the result of `get_trusted_map` has changed.
    pub(super) fn update_map(
        &mut self,
        (own, reference): (&BlockMap, &ReferenceMap),
        team_origin: Pose,
        now: f64,
        log: &mut dyn Log,
    ) -> bool {
        let ratio = self.map.lattice.resolution / own.lattice.resolution;
        if self.map.blocks.is_empty() {
            return false;
        } else if !(1.0 / MAX_RESOLUTION_RATIO..=MAX_RESOLUTION_RATIO).contains(&ratio) {
            let name = self.get_name();
            log.log_warning(format!("The map of `{name}` is not used: the resolutions differ by more than {MAX_RESOLUTION_RATIO} times"));
            return std::mem::take(&mut self.trust) == Trust::Trusted;
        }
        let nominal =
            team_origin.invert().compose(self.message.team_origin).compose(self.map.lattice.origin);
        let has_moved = nominal.point().distance(self.nominal_pose.point()) > MIN_POSE_CHANGE_M
            || nominal.get_yaw_error(self.nominal_pose.yaw).abs() > MIN_POSE_CHANGE_RAD;
        if has_moved || self.resampled_map.lattice != own.lattice {
            (self.nominal_pose, self.alignment_deadline) = (nominal, now);
            self.set_aligned_pose(nominal, own);
        }
        let mut has_changed = self.resample_map(now);
        let mut overlap = reference.measure_overlap(&self.resampled_map);
        let is_failing =
            self.trust == Trust::Trusted && overlap.get_conflict_ratio() > MAX_CONFLICT_RATIO;
        if is_failing
            || (overlap.get_conflict_ratio() > MAX_ALIGNED_CONFLICT_RATIO
                && now >= self.alignment_deadline)
        {
            self.alignment_deadline = now + ALIGNMENT_PERIOD_S;
            let pose = reference.align_map(&self.map, self.nominal_pose, self.aligned_pose);
            if pose != self.aligned_pose {
                self.set_aligned_pose(pose, own);
                has_changed = self.resample_map(now);
                overlap = reference.measure_overlap(&self.resampled_map);
            }
        }
        let (old_trust, ratio) = (self.trust, overlap.get_conflict_ratio());
        let max_ratio = if old_trust == Trust::Trusted {
            MAX_CONFLICT_RATIO
        } else {
            MAX_INITIAL_CONFLICT_RATIO
        };
        self.trust = match old_trust {
            _ if ratio <= max_ratio && overlap.matching_length >= MIN_MATCHING_LENGTH_M => {
                Trust::Trusted
            }
            _ if ratio > MAX_CONFLICT_RATIO
                && overlap.conflicting_length >= MIN_CONFLICTING_LENGTH_M =>
            {
                Trust::Rejected
            }
            Trust::Rejected => Trust::Rejected,
            _ => Trust::Unverified,
        };
        match self.trust {
            trust if trust == old_trust => return has_changed && trust == Trust::Trusted,
            Trust::Trusted => log.log_info(format!("The map of `{}` matches, and counts as mapped", self.get_name())),
            Trust::Rejected => log.log_warning(format!(
                "The map of `{}` is not used: {:.0}% of the shared walls disagree; check `team_origin`",
                self.get_name(),
                100.0 * ratio
            )),
            Trust::Unverified => {}
        }
        [old_trust, self.trust].contains(&Trust::Trusted)
    }

    /// The teammate in the map frame, if it is live and its frame is not known to be wrong.
    pub(super) fn build_view(&self, team_origin: Pose, own_id: u64, now: f64) -> Option<Teammate> {
        let (report, stationary_time) =
            (&self.message.report, self.motion.get_stationary_time(now));
        let frame = self.get_frame(team_origin);
        let to_map_frame = |&point: &Point| frame.transform_point(point);
        let activity = match report.activity {
            Activity::Exploring if now > self.growth_time + NO_GROWTH_TIMEOUT_S => {
                Activity::Available
            }
            activity => activity,
        };
        let has_claim = activity == Activity::Exploring && stationary_time < CLAIM_TIMEOUT_S;
        Some(Teammate {
            name: self.message.name.clone(),
            pose: frame.compose(report.pose.filter(|_| self.is_live(now) && !self.is_rejected())?),
            radius: report.radius,
            activity,
            target: report.target.as_ref().filter(|_| has_claim).map(to_map_frame),
            route_length: report.route_length,
            route: report.route.iter().map(to_map_frame).collect(),
            stationary_time,
            has_priority: self.message.instance_id < own_id,
            is_map_complete: report.is_map_complete && self.get_trusted_map().is_some(),
        })
    }

    fn set_aligned_pose(&mut self, pose: Pose, own: &BlockMap) {
        (self.aligned_pose, self.resampled_map) = (pose, own.create_empty());
        self.changed_blocks.extend(self.map.blocks.keys());
    }

    /// Returns whether any block had changed.
    fn resample_map(&mut self, now: f64) -> bool {
        let changed = std::mem::take(&mut self.changed_blocks);
        let is_near = |cell: Cell| cell.x.abs().max(cell.y.abs()) <= MAX_DISTANCE_CELLS;
        self.resampled_map.resample_from((&self.map, self.aligned_pose), &changed, is_near);
        let rows = self.map.blocks.values().flat_map(|block| block[Plane::Free as usize]);
        let cell_count = rows.map(u64::count_ones).sum();
        if cell_count > self.peak_cell_count {
            (self.peak_cell_count, self.growth_time) = (cell_count, now);
        }
        !changed.is_empty()
    }
}
