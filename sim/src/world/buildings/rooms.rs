//! Partitions a generated building into spaces and connects them with doors.

use super::{expand, get_length, get_long_axis, intersect, with_interval, WALL_THICKNESS_M};
use crate::world::random::sample_uniform;
use crate::{Layout, Rect};
use fastrand::Rng;
use std::ops::Range;

const MIN_ROOM_SIDE_M: f64 = 2.2;
const CORRIDOR_WIDTH_M: Range<f64> = 1.3..2.4;
const CORRIDOR_SPACING_M: Range<f64> = 8.0..13.0;
const DOOR_WIDTH_M: Range<f64> = 0.75..1.2;
/// The probability of a door between spaces that are already connected.
const EXTRA_DOOR_PROBABILITY: f64 = 0.12;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SpaceKind {
    Corridor,
    /// One cell of a maze.
    Passage,
    Storage,
    Exhibition,
    Workshop,
    Room,
}

#[derive(Clone, Copy)]
pub(super) struct Space {
    pub(super) area: Rect,
    pub(super) kind: SpaceKind,
}

/// Partitions `interior` into spaces that are separated by walls.
pub(super) fn partition_building(layout: Layout, interior: Rect, rng: &mut Rng) -> Vec<Space> {
    let mut spaces = Vec::new();
    match layout {
        Layout::Home => add_rooms(&mut spaces, interior, rng),
        Layout::Warehouse | Layout::Gallery => {
            let kind =
                if layout == Layout::Gallery { SpaceKind::Exhibition } else { SpaceKind::Storage };
            let [rooms, hall] = split_rect(
                interior,
                get_long_axis(interior),
                sample_uniform(rng, MIN_ROOM_SIDE_M..3.2),
            );
            spaces.push(Space { area: hall, kind });
            add_rooms(&mut spaces, rooms, rng);
        }
        Layout::Workshop => {
            spaces = create_tiles(interior, sample_uniform(rng, 7.0..12.0), SpaceKind::Workshop)
        }
        Layout::Maze => {
            spaces = create_tiles(interior, sample_uniform(rng, 1.5..2.6), SpaceKind::Passage)
        }
        Layout::Office => {
            let rows = create_strips(interior, 1, rng);
            for (column, is_vertical_corridor) in create_strips(interior, 0, rng) {
                for &(row, is_horizontal_corridor) in &rows {
                    let area = intersect(column, row);
                    // Some corridor segments become rooms, which creates dead ends.
                    match (is_vertical_corridor, is_horizontal_corridor) {
                        (false, false) => add_rooms(&mut spaces, area, rng),
                        (vertical, horizontal) if vertical != horizontal && rng.f64() < 0.25 => {
                            add_rooms(&mut spaces, area, rng)
                        }
                        _ => spaces.push(Space { area, kind: SpaceKind::Corridor }),
                    }
                }
            }
        }
    }
    spaces
}

/// Splits a rectangle with a wall at `offset` metres along `axis`.
fn split_rect(area: Rect, axis: usize, offset: f64) -> [Rect; 2] {
    let wall_start = area[axis] + offset;
    [
        with_interval(area, axis, area[axis], wall_start),
        with_interval(area, axis, wall_start + WALL_THICKNESS_M, area[axis + 2]),
    ]
}

/// Partitions `interior` into equal spaces with a pitch of at least `pitch` metres.
fn create_tiles(interior: Rect, pitch: f64, kind: SpaceKind) -> Vec<Space> {
    let split_evenly = |area: Rect, axis: usize| {
        let count = (get_length(area, axis) / pitch).floor().max(1.0);
        let pitch = (get_length(area, axis) + WALL_THICKNESS_M) / count;
        let starts = (0..count as usize).map(move |index| area[axis] + index as f64 * pitch);
        starts.map(move |start| with_interval(area, axis, start, start + pitch - WALL_THICKNESS_M))
    };
    split_evenly(interior, 0)
        .flat_map(|strip| split_evenly(strip, 1))
        .map(|area| Space { area, kind })
        .collect()
}

/// Splits `interior` into strips along `axis`. The flag marks a corridor.
fn create_strips(interior: Rect, axis: usize, rng: &mut Rng) -> Vec<(Rect, bool)> {
    let (mut strips, mut remainder) = (Vec::new(), interior);
    let mut depth = sample_uniform(rng, 2.6..4.8);
    while get_length(remainder, axis)
        > depth + CORRIDOR_WIDTH_M.end + 2.0 * WALL_THICKNESS_M + MIN_ROOM_SIDE_M
    {
        let [block, tail] = split_rect(remainder, axis, depth);
        let [corridor, tail] = split_rect(tail, axis, sample_uniform(rng, CORRIDOR_WIDTH_M));
        strips.extend([(block, false), (corridor, true)]);
        remainder = tail;
        depth = sample_uniform(rng, CORRIDOR_SPACING_M)
            .min(get_length(remainder, axis) - 6.0)
            .max(MIN_ROOM_SIDE_M);
    }
    strips.push((remainder, false));
    strips
}

fn add_rooms(spaces: &mut Vec<Space>, area: Rect, rng: &mut Rng) {
    let axis = get_long_axis(area);
    let length = get_length(area, axis);
    if length < sample_uniform(rng, 2.0 * MIN_ROOM_SIDE_M + WALL_THICKNESS_M..8.0) {
        return spaces.push(Space { area, kind: SpaceKind::Room });
    }
    for part in split_rect(
        area,
        axis,
        sample_uniform(rng, MIN_ROOM_SIDE_M..length - WALL_THICKNESS_M - MIN_ROOM_SIDE_M),
    ) {
        add_rooms(spaces, part, rng);
    }
}

/// Returns doors that connect all spaces: between corridors first, then from rooms to corridors,
/// then between rooms.
pub(super) fn place_doors(spaces: &[Space], rng: &mut Rng) -> Vec<Rect> {
    let mut shared_walls = Vec::new();
    for (first_index, first) in spaces.iter().enumerate() {
        for (second_index, second) in spaces[..first_index].iter().enumerate() {
            let wall = intersect(
                expand(first.area, WALL_THICKNESS_M),
                expand(second.area, WALL_THICKNESS_M),
            );
            let axis = get_long_axis(wall);
            let wall = with_interval(
                wall,
                axis,
                wall[axis] + WALL_THICKNESS_M,
                wall[axis + 2] - WALL_THICKNESS_M,
            );
            if get_length(wall, 1 - axis) > 0.0 && get_length(wall, axis) > DOOR_WIDTH_M.end {
                let kinds = [first.kind.min(second.kind), first.kind.max(second.kind)];
                shared_walls.push((kinds, [first_index, second_index], wall));
            }
        }
    }
    rng.shuffle(&mut shared_walls);
    shared_walls.sort_by_key(|&(kinds, ..)| kinds);

    let mut component_ids = Vec::from_iter(0..spaces.len());
    let mut doors = Vec::new();
    for ([_, kind], pair, wall) in shared_walls {
        let [kept_id, merged_id] = pair.map(|space| component_ids[space]);
        let has_door = kind == SpaceKind::Corridor
            || kept_id != merged_id
            || rng.f64() < EXTRA_DOOR_PROBABILITY;
        if has_door && kind <= SpaceKind::Passage {
            doors.push(wall);
        } else if has_door {
            let (axis, width) = (get_long_axis(wall), sample_uniform(rng, DOOR_WIDTH_M));
            let from = sample_uniform(rng, wall[axis]..wall[axis + 2] - width);
            doors.push(with_interval(wall, axis, from, from + width));
        }
        component_ids
            .iter_mut()
            .filter(|component_id| **component_id == merged_id)
            .for_each(|component_id| *component_id = kept_id);
    }
    // Each door is slightly deeper than the wall, so that rasterization leaves no wall cell in it.
    doors
        .into_iter()
        .map(|door| {
            let normal_axis = 1 - get_long_axis(door);
            with_interval(door, normal_axis, door[normal_axis] - 0.01, door[normal_axis + 2] + 0.01)
        })
        .collect()
}
