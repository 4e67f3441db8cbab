//! Selects the blocks of the robot's own map for each message.
//!
//! Nothing is acknowledged. A block is sent when it changes, and then again at growing intervals,
//! which repairs losses and lets a late joiner catch up.

use super::message::{EncodedBlock, MAX_MESSAGE_BLOCKS};
use crate::api::Layer;
use crate::geometry::Point;
use crate::map::{Block, BlockMap, Cell, MapStore, EMPTY_BLOCK};
use std::collections::{BTreeMap, BTreeSet};

const MIN_RESEND_INTERVAL_S: f64 = 1.0;
const MAX_RESEND_INTERVAL_S: f64 = 60.0;
/// SLAM changes a few cells of most blocks in each map. Such a block waits for this long, and one
/// with more changes precedes all others.
const MINOR_CHANGE_DELAY_S: f64 = 4.0;
const MAX_MINOR_CHANGE_CELLS: u32 = 64;
const TRAIL_SPACING_M: f64 = 0.1;
/// The body extends this far beyond the inscribed radius.
const BODY_MARGIN_M: f64 = 0.1;

struct Schedule {
    due_time: f64,
    interval: f64,
}

#[derive(Default)]
pub(super) struct MapSender {
    map: BlockMap,
    schedules: BTreeMap<Cell, Schedule>,
    /// The visited positions, in multiples of `TRAIL_SPACING_M`.
    trail: BTreeSet<[i64; 2]>,
    /// The revisions of the map and the observations in `map`.
    revision: (u64, u64),
}

impl MapSender {
    pub(super) fn get_map(&self) -> &BlockMap {
        &self.map
    }

    pub(super) fn record_position(&mut self, position: Point) {
        self.trail.insert([position.x, position.y].map(|m| (m / TRAIL_SPACING_M).round() as i64));
    }

    /// Takes the current map from `maps`, and schedules the blocks that have changed.
    pub(super) fn update_from_map(&mut self, maps: &MapStore, radius: f64, now: f64) {
        let revision = (maps.get_statistics().revision, maps.get_observations().get_revision());
        let Some(slam_map) = maps.get_grid(Layer::Map).filter(|_| revision != self.revision) else {
            return;
        };
        if self.map.find_offset(slam_map.geometry).is_none() {
            let info = slam_map.geometry.0;
            (self.map, self.schedules) =
                (BlockMap::new(info.origin, info.resolution), BTreeMap::new());
        }
        let mut map = self.map.create_empty();
        let trail = self.trail.iter().map(|index| index.map(|i| i as f64 * TRAIL_SPACING_M));
        maps.export_own_map(&mut map, trail.map(|[x, y]| Point::new(x, y)), radius + BODY_MARGIN_M);
        for index in BTreeSet::from_iter(map.blocks.keys().chain(self.map.blocks.keys())) {
            let [old, new] = [&self.map, &map].map(|map| get_block(map, index).iter().flatten());
            let due_time = match old.zip(new).map(|(old, new)| (old ^ new).count_ones()).sum() {
                0 => continue,
                1..=MAX_MINOR_CHANGE_CELLS => now + MINOR_CHANGE_DELAY_S,
                _ => now - MAX_RESEND_INTERVAL_S,
            };
            let due_time = self.schedules.get(index).map_or(due_time, |s| s.due_time.min(due_time));
            self.schedules.insert(*index, Schedule { due_time, interval: MIN_RESEND_INTERVAL_S });
        }
        (self.map, self.revision) = (map, revision);
    }

    /// Schedules all blocks, for a teammate that has just appeared.
    pub(super) fn resend_map(&mut self, now: f64) {
        for schedule in self.schedules.values_mut() {
            *schedule =
                Schedule { due_time: schedule.due_time.min(now), interval: MIN_RESEND_INTERVAL_S };
        }
    }

    /// Returns the blocks that are due, most overdue first, and schedules their repetition.
    pub(super) fn take_due_blocks(&mut self, now: f64) -> Vec<EncodedBlock> {
        let mut due = Vec::from_iter(self.schedules.iter_mut().filter(|(_, s)| s.due_time <= now));
        due.sort_by(|a, b| a.1.due_time.total_cmp(&b.1.due_time));
        let encode_block = |(index, schedule): (&Cell, &mut Schedule)| {
            let interval = (2.0 * schedule.interval).min(MAX_RESEND_INTERVAL_S);
            *schedule = Schedule { due_time: now + schedule.interval, interval };
            EncodedBlock::new(*index, get_block(&self.map, index))
        };
        due.into_iter().take(MAX_MESSAGE_BLOCKS).map(encode_block).collect()
    }
}

fn get_block<'a>(map: &'a BlockMap, index: &Cell) -> &'a Block {
    map.blocks.get(index).map_or(&EMPTY_BLOCK, |block| block)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::Fixture;

    #[test]
    fn repeats_a_block_at_growing_intervals_until_a_teammate_appears() {
        let (mut fixture, mut sender) = (Fixture::corridor(), MapSender::default());
        sender.update_from_map(fixture.advance(0.0).maps, 0.22, 0.0);
        let is_sent = |&now: &u8| !sender.take_due_blocks(now.into()).is_empty();
        assert_eq!(Vec::from_iter((0..200).filter(is_sent)), [0, 1, 3, 7, 15, 31, 63, 123, 183]);
        sender.resend_map(200.0);
        assert_eq!(sender.take_due_blocks(200.0).len(), 1);
    }
}
