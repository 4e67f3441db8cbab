//! The functions on a checkpoint's content that its writer needs. Any thread may call them.

use super::panic_guard::catch_panic;
use crate::Checkpoint;

pub(super) fn get_max_mission_bytes() -> usize {
    Checkpoint::MAX_BYTES
}

pub(super) fn update_checksum(checksum: u32, bytes: &[u8]) -> u32 {
    Checkpoint::update_checksum(checksum, bytes)
}

pub(super) fn add_pose_graph(mission: &str, checksums: &[u32; 2]) -> Result<String, String> {
    catch_panic(|| Checkpoint::add_pose_graph(mission, *checksums))?
}

pub(super) fn refers_to_pose_graph(mission: &[u8]) -> Result<bool, String> {
    catch_panic(|| Checkpoint::refers_to_pose_graph(mission))
}
