//! The built-in building.

use crate::{Building, FloorPlan, Rect};
use frontier_explorer::Pose;

const ROOMS: [Rect; 9] = [
    [0.2, 0.2, 5.2, 7.0],      // lobby
    [0.2, 7.15, 5.2, 12.4],    // meeting room
    [5.35, 3.6, 14.0, 9.2],    // the corridor, a loop around the core
    [5.35, 9.35, 9.6, 12.4],   // north-west office
    [9.75, 9.35, 14.0, 12.4],  // north-east office
    [5.35, 0.2, 11.0, 3.45],   // kitchen
    [11.15, 0.2, 14.0, 3.45],  // store
    [14.15, 0.2, 19.8, 7.6],   // workshop
    [14.15, 7.75, 19.8, 12.4], // library
];
const CORE: Rect = [7.05, 5.2, 12.3, 7.6];
const PRINT_ROOM: Rect = [9.0, 5.35, 12.15, 7.45];
const DOORS: [Rect; 11] = [
    [5.2, 3.8, 5.35, 5.6],
    [5.2, 7.8, 5.35, 9.0],
    [7.9, 9.2, 9.1, 9.35],
    [10.3, 9.2, 11.5, 9.35],
    [8.6, 3.45, 10.2, 3.6],
    [5.2, 1.0, 5.35, 2.2],
    [12.4, 3.45, 13.6, 3.6],
    [14.0, 4.2, 14.15, 5.8],
    [14.0, 7.9, 14.15, 9.1],
    [17.9, 7.6, 19.1, 7.75],
    [9.4, 7.45, 10.6, 7.6],
];
/// Sofas, counters, shelves and machines.
const CABINETS: [Rect; 15] = [
    [0.2, 4.2, 1.0, 6.4],
    [1.6, 6.3, 3.8, 7.0],
    [0.2, 8.6, 0.6, 11.0],
    [5.35, 10.4, 5.8, 12.4],
    [13.55, 9.35, 14.0, 11.0],
    [7.0, 0.2, 11.0, 0.8],
    [10.4, 0.8, 11.0, 2.4],
    [11.15, 0.2, 11.6, 2.6],
    [11.6, 0.2, 14.0, 0.65],
    [11.5, 5.35, 12.15, 6.5],
    [16.0, 2.2, 18.0, 3.1],
    [19.1, 0.2, 19.8, 4.4],
    [14.15, 0.2, 15.2, 1.0],
    [15.7, 10.2, 16.1, 12.4],
    [17.7, 10.2, 18.1, 12.4],
];
const TABLES: [Rect; 5] = [
    [1.9, 4.5, 2.9, 5.1],
    [2.2, 8.9, 3.2, 10.9],
    [7.2, 11.6, 8.8, 12.35],
    [10.4, 11.6, 12.0, 12.35],
    [15.0, 6.75, 16.8, 7.55],
];
const CHAIRS: [(f64, f64); 6] =
    [(2.05, 9.5), (2.05, 10.3), (3.35, 9.5), (3.35, 10.3), (8.0, 11.5), (11.2, 11.5)];
/// Plants, pillars and the base of a round table, as x, y and radius.
const CIRCULAR_OBSTACLES: [[f64; 3]; 5] =
    [[0.7, 0.7, 0.3], [4.7, 11.9, 0.25], [7.3, 2.2, 0.2], [17.0, 5.0, 0.2], [19.35, 11.95, 0.25]];

impl Building {
    /// Creates a design studio of 20 by 12.6 m: nine furnished rooms on a corridor loop.
    pub fn create_built_in() -> Self {
        let mut plan = FloorPlan::new_solid(20.0, 12.6);
        ROOMS
            .into_iter()
            .fold(&mut plan, FloorPlan::clear_rect)
            .fill_rect(CORE)
            .clear_rect(PRINT_ROOM);
        DOORS.into_iter().fold(&mut plan, FloorPlan::clear_rect);
        CABINETS.into_iter().fold(&mut plan, FloorPlan::fill_rect);
        TABLES.into_iter().fold(&mut plan, FloorPlan::add_table);
        CHAIRS.into_iter().fold(&mut plan, |plan, (x, y)| plan.add_chair(x, y));
        CIRCULAR_OBSTACLES
            .into_iter()
            .fold(&mut plan, |plan, [x, y, radius]| plan.add_circle(x, y, radius));
        Self { plan, start: Pose::new(2.5, 2.5, 0.0) }
    }
}
