//! The radio link between the robots of a team.

use fastrand::Rng;
use std::ops::Range;
use std::sync::Arc;

/// The faults of the link.
#[derive(Clone, Debug, PartialEq)]
pub struct LinkSettings {
    /// The mean delay of a message, in seconds. Each delay is between 0 and twice this.
    pub delay: f64,
    /// The probability that one receiver misses a message.
    pub loss: f64,
    /// The times at which the robots with an even index and those with an odd one cannot communicate.
    pub splits: Vec<Range<f64>>,
}

impl Default for LinkSettings {
    fn default() -> Self {
        Self { delay: 0.1, loss: 0.0, splits: Vec::new() }
    }
}

pub(super) struct Delivery {
    time: f64,
    pub(super) receiver: usize,
    pub(super) bytes: Arc<[u8]>,
}

pub(super) struct Link {
    settings: LinkSettings,
    rng: Rng,
    pending: Vec<Delivery>,
    /// The bytes that each robot has sent.
    pub(super) sent_bytes: Vec<usize>,
}

impl Link {
    pub(super) fn new(settings: LinkSettings, robot_count: usize, seed: u64) -> Self {
        Self {
            settings,
            rng: Rng::with_seed(seed),
            pending: Vec::new(),
            sent_bytes: vec![0; robot_count],
        }
    }

    /// As on a ROS topic, the sender is among the receivers.
    pub(super) fn broadcast_message(&mut self, sender: usize, bytes: Arc<[u8]>, now: f64) {
        let LinkSettings { delay, loss, splits } = &self.settings;
        let is_split = splits.iter().any(|split| split.contains(&now));
        self.sent_bytes[sender] += bytes.len();
        for receiver in (0..self.sent_bytes.len()).filter(|r| !is_split || r % 2 == sender % 2) {
            let time = now + 2.0 * delay * self.rng.f64();
            self.pending.extend((self.rng.f64() >= *loss).then(|| Delivery {
                time,
                receiver,
                bytes: bytes.clone(),
            }));
        }
    }

    pub(super) fn take_due_messages(&mut self, now: f64) -> Vec<Delivery> {
        self.pending.sort_by(|a, b| a.time.total_cmp(&b.time));
        self.pending
            .drain(..self.pending.partition_point(|delivery| delivery.time <= now))
            .collect()
    }
}
