//! Building and map fixtures shared by several tests.

use super::{MapBuilder, Pose, Rect, UNKNOWN};
use frontier_sim::{Building, FloorPlan};

/// Creates a building whose free space is `free_areas` minus `obstacles`.
pub(crate) fn create_building(free_areas: &[Rect], obstacles: &[Rect], start: Pose) -> Building {
    let get_extent = |edge_index: usize| {
        free_areas.iter().map(|area| area[edge_index]).fold(0.0, f64::max) + 0.2
    };
    let mut plan = FloorPlan::new_solid(get_extent(2), get_extent(3));
    free_areas.iter().copied().fold(&mut plan, FloorPlan::clear_rect);
    obstacles.iter().copied().fold(&mut plan, FloorPlan::fill_rect);
    Building { plan, start }
}

pub(crate) const CORRIDOR: Rect = [0.2, 4.4, 15.0, 6.0];

/// Rooms 0 to 2 lie south of the corridor from west to east, and 3 to 5 north of it.
pub(crate) fn get_room_area(index: usize) -> Rect {
    let (left, bottom) = (0.2 + 5.0 * (index % 3) as f64, [0.2, 6.2][index / 3]);
    [left, bottom, left + 4.8, bottom + 4.0]
}

pub(crate) fn get_door_area(room_index: usize) -> Rect {
    let (left, bottom) = (get_room_area(room_index)[0] + 0.6, [4.2, 6.0][room_index / 3]);
    [left, bottom, left + 1.0, bottom + 0.2]
}

/// Creates six rooms along a corridor, with the start pose at its west end. A partition in each
/// room occludes part of it from the door, so the robot must enter.
pub(crate) fn create_six_rooms() -> Building {
    let free_areas =
        (0..6).flat_map(|index| [get_room_area(index), get_door_area(index)]).chain([CORRIDOR]);
    let partitions = (0..6).map(|index| {
        let [left, bottom, _, top] = get_room_area(index);
        let (min_y, max_y) = if index < 3 { (top - 2.6, top) } else { (bottom, bottom + 2.6) };
        [left + 2.4, min_y, left + 2.6, max_y]
    });
    create_building(
        &Vec::from_iter(free_areas),
        &Vec::from_iter(partitions),
        Pose::new(1.0, 5.2, 0.0),
    )
}

pub(crate) const FAR_ROOM: Rect = [5.2, 0.2, 10.0, 6.0];

/// Creates two rooms whose shared wall has `gaps`, each given as `(min_y, max_y)`. The robot starts
/// in the west room, from which [`FAR_ROOM`] is partly occluded.
pub(crate) fn create_two_rooms(gaps: &[(f64, f64)]) -> Building {
    let gaps = gaps.iter().map(|&(min_y, max_y)| [5.0, min_y, 5.2, max_y]);
    let free_areas = Vec::from_iter(gaps.chain([[0.2, 0.2, 5.0, 6.0], FAR_ROOM]));
    create_building(&free_areas, &[[7.5, 1.5, 7.7, 4.7]], Pose::new(2.0, 2.0, 0.0))
}

/// Creates the map of a corridor along the x axis that is known from `west_x` to `east_x` and has a
/// frontier at each end.
pub(crate) fn create_corridor_map(west_x: f64, east_x: f64) -> MapBuilder {
    let extent = [west_x - 4.0, -4.0, east_x + 4.0, 4.0];
    let map = MapBuilder::new(extent).with_room([west_x - 4.0, -0.8, east_x + 4.0, 0.8]);
    map.with_area([west_x - 4.0, -4.0, west_x, 4.0], UNKNOWN)
        .with_area([east_x, -4.0, east_x + 4.0, 4.0], UNKNOWN)
}

/// At the origin, facing east.
pub(crate) const ORIGIN: Pose = Pose::new(0.0, 0.0, 0.0);

/// Creates a corridor map in which, from [`ORIGIN`], the east frontier ranks first and the west
/// frontier second.
pub(crate) fn create_two_frontier_map() -> MapBuilder {
    create_corridor_map(-14.0, 10.0)
}
