//! The exchange of poses, claims and maps with the other robots of a team. There is no leader and no
//! request: each robot broadcasts its own state, and decides from what it has received.

mod alignment;
mod allocation;
mod map_sender;
mod message;
mod peer;
mod team;

pub(crate) use allocation::{allocate_frontiers, is_claimed, is_complete_for_teammate};
pub(crate) use message::RobotReport;
pub(crate) use team::Team;
