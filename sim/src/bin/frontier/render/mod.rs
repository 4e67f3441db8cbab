//! Renders maps with the explorer's state, and coverage plots.

mod animation;
mod canvas;
mod color;
mod plot;
mod scene;
mod view;

pub(crate) use animation::Animation;
pub(crate) use canvas::Canvas;
pub(crate) use plot::{plot_coverage, Curve};
pub(crate) use scene::{Scene, SceneLayout, Track};
