//! Decides where a Nav2 robot goes next to map a building.
//!
//! [`Explorer`] is a state machine without I/O or clock. Pass it each [`Event`] with the
//! current [`Senses`], then poll and execute its [`Command`]s.
//!
//! ```
//! use frontier_explorer::*;
//!
//! // A corridor of 10 m by 2 m, of which the first 6 m are known.
//! let info = GridInfo { width: 100, height: 20, resolution: 0.1, origin: Pose::default() };
//! let value = |(column, row)| match (column, row) {
//!     (60.., _) => -1,
//!     (0, _) | (_, 0 | 19) => 100,
//!     _ => 0,
//! };
//! let cells: Vec<i8> = (0..2000).map(|cell| value((cell % 100, cell / 100))).collect();
//! let map = Grid { frame: "map", info, cells: &cells };
//!
//! let pose = Some(Pose::new(1.0, 1.0, 0.0));
//! let senses = Senses { pose, navigator_ready: true, ..Senses::default() };
//! let mut explorer = Explorer::new(Params::default())?;
//! explorer.handle(senses, Event::Activate)?;
//! explorer.handle(senses, Event::Grid(Layer::Map, map))?;
//!
//! let mut goals = Vec::new();
//! while let Some(command) = explorer.poll() {
//!     if let Command::SendGoal(_, goal) = command {
//!         goals.push(goal);
//!     }
//! }
//! assert!(goals[0].point().distance(Point::new(6.0, 1.0)) < 0.3);
//! assert_eq!(explorer.status().state, State::Exploring);
//! # Ok::<(), Error>(())
//! ```

mod analysis;
mod api;
#[cfg(feature = "bridge")]
mod bridge;
mod context;
mod coordination;
mod exploration;
mod geometry;
mod map;
mod mission;
mod navigation;
mod params;
mod robot;
mod strategy;
#[cfg(test)]
mod test_support;

pub use api::{command::*, error::*, event::*, grid::*, scan::*, status::*, team::*};
pub use geometry::{Point, Pose};
pub use mission::{Checkpoint, Explorer};
pub use params::{ParamSpec, Params, Strategy, Value, MAX_BOUNDARY_POINTS};
