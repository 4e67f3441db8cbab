//! Furniture cross-sections at the height of a low lidar.

use super::rooms::{Space, SpaceKind};
use super::{expand, get_length, get_long_axis, intersect, with_interval, WALL_THICKNESS_M};
use crate::world::random::sample_uniform;
use crate::{FloorPlan, Rect};
use fastrand::Rng;
use frontier_explorer::Point;
use std::f64::consts::PI;

const LEG_SIDE_M: f64 = 0.05;
const CHAIR_SIDE_M: f64 = 0.4;
const PILLAR_DIAMETER_M: f64 = 0.5;
/// The clearance around each door and each piece of furniture.
const FURNITURE_CLEARANCE_M: f64 = 0.75;

impl FloorPlan {
    /// Adds a table, desk or bench: one leg in each corner of the rectangle.
    pub(super) fn add_table(&mut self, [left, bottom, right, top]: Rect) -> &mut Self {
        for (x, y) in [
            (left, bottom),
            (right - LEG_SIDE_M, bottom),
            (left, top - LEG_SIDE_M),
            (right - LEG_SIDE_M, top - LEG_SIDE_M),
        ] {
            self.fill_rect([x, y, x + LEG_SIDE_M, y + LEG_SIDE_M]);
        }
        self
    }

    /// Adds a chair centered at (`x`, `y`).
    pub(super) fn add_chair(&mut self, x: f64, y: f64) -> &mut Self {
        self.add_table([
            x - CHAIR_SIDE_M / 2.0,
            y - CHAIR_SIDE_M / 2.0,
            x + CHAIR_SIDE_M / 2.0,
            y + CHAIR_SIDE_M / 2.0,
        ])
    }
}

/// Places random furniture in a space, with clearance around its doors.
pub(super) fn place_furniture(plan: &mut FloorPlan, space: &Space, doors: &[Rect], rng: &mut Rng) {
    let room = space.area;
    let mut reserved: Vec<_> = doors.iter().copied().filter(|&door| is_near(door, room)).collect();
    let attempts_per_m2 = match space.kind {
        SpaceKind::Corridor | SpaceKind::Passage => return,
        SpaceKind::Storage => {
            reserved.extend(
                generate_racks(room, rng).into_iter().inspect(|&rack| _ = plan.fill_rect(rack)),
            );
            0.1
        }
        SpaceKind::Exhibition => return place_exhibits(plan, room, rng),
        SpaceKind::Workshop => sample_uniform(rng, 1.0..4.0),
        SpaceKind::Room => sample_uniform(rng, 0.0..0.7),
    };
    for _ in 0..(attempts_per_m2 * get_length(room, 0) * get_length(room, 1)) as usize {
        let (shape, axis) = (rng.u8(..6), rng.usize(..2));
        let size = match shape {
            0..=2 => [sample_uniform(rng, 0.6..2.0), sample_uniform(rng, 0.35..0.9)],
            3 => [sample_uniform(rng, 0.9..1.8), sample_uniform(rng, 0.6..0.9)],
            4 => [CHAIR_SIDE_M; 2],
            _ => [sample_uniform(rng, 0.15..0.5); 2],
        };
        let mut footprint = room;
        for (axis, length, is_at_wall) in [(axis, size[0], false), (1 - axis, size[1], shape <= 2)]
        {
            let is_at_wall = is_at_wall && (space.kind != SpaceKind::Workshop || rng.bool());
            let fraction = if is_at_wall { rng.f64().round() } else { rng.f64() };
            let from = room[axis] + fraction * (get_length(room, axis) - length).max(0.0);
            footprint = with_interval(
                footprint,
                axis,
                from,
                from + length.min(get_length(room, axis) - FURNITURE_CLEARANCE_M),
            );
        }
        if reserved.iter().any(|&other| is_near(other, footprint)) {
            continue;
        }
        reserved.push(footprint);
        let [left, bottom, right, top] = footprint;
        match shape {
            0..=2 => plan.fill_rect(footprint),
            3 if rng.bool() => plan.add_table(footprint).add_chair((left + right) / 2.0, top),
            3 | 4 => plan.add_table(footprint),
            _ => plan.add_circle((left + right) / 2.0, (bottom + top) / 2.0, size[0] / 2.0),
        };
    }
}

/// Places a grid of pillars, with an oblique partition or a round stand in most bays.
fn place_exhibits(plan: &mut FloorPlan, hall: Rect, rng: &mut Rng) {
    let max_bay_size = sample_uniform(rng, 4.5..8.0);
    let bay_counts = [0, 1].map(|axis| (get_length(hall, axis) / max_bay_size).ceil());
    let [bay_width, bay_height] = [0, 1].map(|axis| get_length(hall, axis) / bay_counts[axis]);
    let max_half_length =
        bay_width.min(bay_height) / 2.0 - FURNITURE_CLEARANCE_M - WALL_THICKNESS_M;
    for (column, row) in (0..bay_counts[0] as u32)
        .flat_map(|column| (0..bay_counts[1] as u32).map(move |row| (column, row)))
    {
        let (left, bottom) =
            (hall[0] + f64::from(column) * bay_width, hall[1] + f64::from(row) * bay_height);
        if column > 0 && row > 0 {
            plan.add_circle(left, bottom, PILLAR_DIAMETER_M / 2.0);
        }
        let (x, y) = (left + bay_width / 2.0, bottom + bay_height / 2.0);
        let (size, (sin, cos)) = (
            max_half_length * sample_uniform(rng, 0.5..1.0),
            sample_uniform(rng, 0.0..PI).sin_cos(),
        );
        let [from, to] = [-size, size].map(|offset| Point::new(x + offset * cos, y + offset * sin));
        match rng.u8(..5) {
            0..=2 => _ = plan.add_wall_segment(from, to, WALL_THICKNESS_M),
            3 => _ = plan.add_circle(x, y, size / 2.0),
            _ => {}
        }
    }
}

fn is_near(a: Rect, b: Rect) -> bool {
    let intersection = intersect(a, b);
    get_length(intersection, 0).min(get_length(intersection, 1)) > -FURNITURE_CLEARANCE_M
}

/// Returns rows of racks with aisles between and around them.
fn generate_racks(hall: Rect, rng: &mut Rng) -> Vec<Rect> {
    let (aisle, depth) = (sample_uniform(rng, 1.1..2.8), sample_uniform(rng, 0.6..1.4));
    let (floor, length) = (expand(hall, -aisle), sample_uniform(rng, 3.0..12.0));
    let rack_axis = if rng.f64() < 0.7 { get_long_axis(hall) } else { 1 - get_long_axis(hall) };
    let get_intervals = |axis: usize, size: f64| {
        let count = ((get_length(floor, axis) + aisle) / (size + aisle)).round();
        let pitch = (get_length(floor, axis) + aisle) / count;
        (0..count as usize)
            .map(move |index| floor[axis] + index as f64 * pitch)
            .map(move |start| (start, start + pitch - aisle))
    };
    let rows = get_intervals(1 - rack_axis, depth)
        .map(|(from, to)| with_interval(floor, 1 - rack_axis, from, to));
    let split_row = |row| {
        get_intervals(rack_axis, length)
            .map(move |(from, to)| with_interval(row, rack_axis, from, to))
    };
    rows.flat_map(split_row).filter(|_| rng.f64() < 0.9).collect()
}
