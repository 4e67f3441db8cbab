//! Ground-truth floor plans and their generators.

mod buildings;
mod floor_plan;
pub(crate) mod grid_mask;
pub(crate) mod random;

pub use buildings::{Building, Layout};
pub(crate) use floor_plan::CLEARANCE_MARGIN_M;
pub use floor_plan::{FloorPlan, Rect};
