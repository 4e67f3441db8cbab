//! The built-in floor plan and the random floor plan generator.

mod built_in;
mod furniture;
mod rooms;

use crate::world::random::sample_uniform;
use crate::{FloorPlan, Rect, Settings};
use clap::ValueEnum;
use fastrand::Rng;
use frontier_explorer::Pose;
use std::f64::consts::PI;

/// The limits on the area of a generated building.
const MIN_AREA_M2: f64 = 30.0;
const MAX_AREA_M2: f64 = 20_000.0;
const WALL_THICKNESS_M: f64 = 0.15;
/// The probability that a building's walls are not aligned with the grid.
const ROTATION_PROBABILITY: f64 = 0.3;

/// A floor plan with a start pose.
#[derive(Clone, Debug, PartialEq)]
pub struct Building {
    /// The walls and the furniture.
    pub plan: FloorPlan,
    /// A pose with clearance from obstacles.
    pub start: Pose,
}

/// A kind of building.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Layout {
    /// Rooms along corridors, which form loops in a large building.
    Office,
    /// Rooms that connect directly to each other.
    Home,
    /// A hall with rows of racks, and a few rooms along one side.
    Warehouse,
    /// A wide hall with pillars, oblique partitions and round stands, and rooms along one side.
    Gallery,
    /// Large rooms that are crowded with tables, chairs and boxes.
    Workshop,
    /// Narrow passages with dead ends and a few loops.
    Maze,
}

impl Building {
    /// Generates a furnished building of about `area` square metres, clamped to 30 to 20,000.
    pub fn generate(layout: Layout, area: f64, seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let area = area.clamp(MIN_AREA_M2, MAX_AREA_M2);
        let width = (area * sample_uniform(rng, 1.0..2.2)).sqrt();
        let height = area / width;
        let mut plan =
            FloorPlan::new_solid(width + 2.0 * WALL_THICKNESS_M, height + 2.0 * WALL_THICKNESS_M);
        let spaces = rooms::partition_building(
            layout,
            [
                WALL_THICKNESS_M,
                WALL_THICKNESS_M,
                width + WALL_THICKNESS_M,
                height + WALL_THICKNESS_M,
            ],
            rng,
        );
        let doors = rooms::place_doors(&spaces, rng);
        let floors = spaces.iter().map(|space| space.area);
        floors.chain(doors.iter().copied()).fold(&mut plan, FloorPlan::clear_rect);
        for space in &spaces {
            furniture::place_furniture(&mut plan, space, &doors, rng);
        }
        if rng.f64() < ROTATION_PROBABILITY {
            plan = plan.rotate(sample_uniform(rng, 0.0..PI));
        }
        let starts = plan.select_start_poses(Settings::default().radius, 6);
        let start =
            rng.choice(starts).expect("the clearance around each door provides a start pose");
        Self { plan, start: start.point().with_yaw(sample_uniform(rng, -PI..PI)) }
    }

    /// Like [`generate`](Self::generate); consecutive seeds cycle through the layouts.
    pub fn generate_any_layout(area: f64, seed: u64) -> Self {
        let layouts = Layout::value_variants();
        Self::generate(layouts[(seed % layouts.len() as u64) as usize], area, seed)
    }
}

/// Returns the length of a rectangle along x (axis 0) or y (axis 1).
fn get_length(area: Rect, axis: usize) -> f64 {
    area[axis + 2] - area[axis]
}

fn get_long_axis(area: Rect) -> usize {
    usize::from(get_length(area, 1) > get_length(area, 0))
}

/// Returns the rectangle with its interval on `axis` replaced.
fn with_interval(mut area: Rect, axis: usize, from: f64, to: f64) -> Rect {
    (area[axis], area[axis + 2]) = (from, to);
    area
}

fn expand([left, bottom, right, top]: Rect, margin: f64) -> Rect {
    [left - margin, bottom - margin, right + margin, top + margin]
}

/// Returns the intersection. For disjoint rectangles, a negative length is their separation.
fn intersect(a: Rect, b: Rect) -> Rect {
    [a[0].max(b[0]), a[1].max(b[1]), a[2].min(b[2]), a[3].min(b[3])]
}
