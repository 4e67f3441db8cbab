//! The other robots of a team, and the map that they share.

use super::{Grid, GridInfo};
use crate::geometry::{Point, Pose};
use serde::{Deserialize, Serialize};

/// The maximum size of a team message, compressed and decompressed.
pub const MAX_TEAM_MESSAGE_BYTES: usize = 1 << 16;
/// The maximum number of other robots in a team.
pub const MAX_TEAMMATES: usize = 31;

/// What a robot of a team is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    /// It drives to frontiers, or will after a cooldown.
    Exploring,
    /// It has a mission and no frontier, and moves aside for others.
    Available,
    /// It drives home.
    Returning,
    /// It does not move: it is idle, paused or finished, or lacks an input.
    #[default]
    Stopped,
}

/// A live robot of the same team. Positions are in this robot's map frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Teammate {
    /// The name that it joined with.
    pub name: String,
    /// Its latest pose.
    pub pose: Pose,
    /// Its inscribed radius, in metres.
    pub radius: f64,
    /// What it is doing.
    pub activity: Activity,
    /// The frontier that it claims.
    pub target: Option<Point>,
    /// The length of its route, in metres.
    pub route_length: f64,
    /// The next few metres of that route.
    pub route: Vec<Point>,
    /// How long it has not moved, in seconds.
    pub stationary_time: f64,
    /// Whether it wins a tie against this robot.
    pub has_priority: bool,
    /// Whether it finds nothing left to map, in a map that this robot trusts.
    pub is_map_complete: bool,
}

/// The union of the team's maps, in this robot's map frame.
#[derive(Clone, Debug, PartialEq)]
pub struct TeamMap {
    /// Size, resolution and origin.
    pub info: GridInfo,
    /// Row-major from the origin: 0 free, 100 occupied, -1 unknown.
    pub cells: Vec<i8>,
}

impl TeamMap {
    /// Borrows the map as a grid in `map_frame`.
    pub fn as_grid(&self) -> Grid<'_> {
        Grid { frame: "", info: self.info, cells: &self.cells }
    }
}
