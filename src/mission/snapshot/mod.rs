//! The state of a mission as plain data, from which another process resumes it.

mod checkpoint;
mod map_signature;
mod resumption;

pub use checkpoint::Checkpoint;
pub(super) use map_signature::MapSignature;
pub(super) use resumption::Resumption;

use super::state::StateSnapshot;
use super::trail::Trail;
use crate::exploration::FailureSnapshot;
use crate::geometry::Pose;
use serde::{Deserialize, Serialize};

/// The names of these fields, and of the fields in them, are the stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct MissionSnapshot {
    pub(super) state: StateSnapshot,
    pub(super) last_pose: Option<Pose>,
    pub(super) map: MapSignature,
    pub(super) failures: FailureSnapshot,
    pub(super) trail: Trail,
}
