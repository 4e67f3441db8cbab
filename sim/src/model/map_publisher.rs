//! Publishes the map and the costmap periodically, cropped and with map faults applied.

use super::environment::{Environment, PlanningGrid};
use super::faults::FaultInjector;
use super::world_grid::{FREE, OCCUPIED, UNKNOWN};
use super::STEP_S;
use crate::world::grid_mask::CellRect;
use crate::world::random::sample_uniform;
use crate::{Fault, MapFile, RobotEvent, Settings};
use fastrand::Rng;
use frontier_explorer::GridInfo;

/// The global costmap's stock update and publication period.
const COSTMAP_PERIOD_S: f64 = 1.0;
/// The fraction of cells that [`Fault::NoisyMap`] sets to each value.
const NOISE_FRACTIONS: [(i8, f64); 3] = [(UNKNOWN, 5e-3), (FREE, 2e-3), (OCCUPIED, 1e-4)];
/// The faults that alter a map's content.
const CONTENT_FAULTS: [Fault; 4] =
    [Fault::ShiftingMap, Fault::NoisyMap, Fault::GradedMap, Fault::BlankMap];

pub(super) type MapEdit = Box<dyn FnMut(&mut MapFile) + Send>;

pub(super) struct MapPublisher {
    pub(super) map: CroppedGrid,
    pub(super) costmap: CroppedGrid,
    pub(super) edit: Option<MapEdit>,
    /// The costmap's values for the whole world; `None` if it is not published.
    costs: Option<Vec<i8>>,
    map_period: f64,
    is_costmap_pending: bool,
    /// The time at which the latest map reaches its subscriber.
    arrival_time: Option<f64>,
}

impl MapPublisher {
    /// Builds the first map at once.
    pub(super) fn new(
        environment: &mut Environment,
        settings: &Settings,
        faults: &mut FaultInjector,
    ) -> Self {
        let mut map_publisher = Self {
            map: CroppedGrid::new(),
            costmap: CroppedGrid::new(),
            edit: None,
            costs: settings.costmap.then(|| vec![UNKNOWN; environment.world.slam_map.len()]),
            map_period: settings.slam.get_profile().map_period,
            is_costmap_pending: false,
            arrival_time: Some(0.0),
        };
        map_publisher.publish_costmap(environment);
        map_publisher.build_map(environment, faults);
        map_publisher
    }

    pub(super) fn is_costmap_due(&self, step: u64) -> bool {
        is_period_due(step, COSTMAP_PERIOD_S)
    }

    pub(super) fn is_map_due(&self, step: u64) -> bool {
        is_period_due(step, self.map_period) && self.arrival_time.is_none()
    }

    /// Resizes the costmap to the latest map, and publishes it if that is enabled.
    pub(super) fn publish_costmap(&mut self, environment: &mut Environment) {
        environment.resize_costmap();
        let Some(costs) = &mut self.costs else { return };
        let dirty_rect = std::mem::replace(&mut environment.costmap_dirty_rect, CellRect::EMPTY);
        let PlanningGrid { world, costmap, bounds, .. } = environment.get_planning_grid();
        for row in dirty_rect.iter_rows(world.info.width) {
            let cells = costs[row.clone()].iter_mut().zip(row);
            cells.for_each(|(cost, cell)| *cost = costmap.get_value(world, cell));
        }
        self.costmap.update(costs, world.info, bounds, dirty_rect);
        self.is_costmap_pending = true;
    }

    pub(super) fn publish_map(
        &mut self,
        now: f64,
        environment: &mut Environment,
        faults: &mut FaultInjector,
    ) {
        if !faults.is_active(Fault::FrozenMap) {
            self.build_map(environment, faults);
        }
        self.arrival_time = Some(now + faults.sample_magnitude(Fault::LateMap, 2.0..10.0));
    }

    /// Returns the event of a grid that has arrived, the costmap first.
    pub(super) fn poll(&mut self, now: f64) -> Option<RobotEvent> {
        if std::mem::take(&mut self.is_costmap_pending) {
            return Some(RobotEvent::CostmapPublished);
        }
        self.arrival_time.filter(|&arrival_time| arrival_time <= now)?;
        self.arrival_time.take().map(|_| RobotEvent::MapPublished)
    }

    pub(super) fn build_map(&mut self, environment: &mut Environment, faults: &mut FaultInjector) {
        let dirty_rect = std::mem::replace(&mut environment.map_dirty_rect, CellRect::EMPTY);
        let (world, mut rect) = (&environment.world, environment.get_map_bounds());
        if faults.is_active(Fault::CroppedMap) {
            let CellRect { right, top, .. } = world.bounds;
            rect = CellRect { right: right - 1, top: top - 1, ..world.bounds };
        }
        if faults.is_active(Fault::ShiftingMap) {
            let [lower, upper] = [(); 2].map(|()| world.bounds.expand(faults.rng.usize(..12)));
            rect = CellRect { left: lower.left, bottom: lower.bottom, ..upper };
        }
        self.map.update(&world.slam_map, world.info, rect, dirty_rect);
        for fault in CONTENT_FAULTS {
            if faults.is_active(fault) {
                apply_map_fault(self.map.get_mut_invalidating(), fault, &mut faults.rng);
            }
        }
        if let Some(edit) = &mut self.edit {
            edit(self.map.get_mut_invalidating());
        }
    }
}

/// Publications are offset by half a period, so that they fall between the explorer's timer ticks.
fn is_period_due(step: u64, period: f64) -> bool {
    let period_steps = (period / STEP_S).round() as u64;
    step % period_steps == period_steps / 2
}

fn apply_map_fault(map: &mut MapFile, fault: Fault, rng: &mut Rng) {
    let MapFile { info, cells, .. } = map;
    match fault {
        Fault::ShiftingMap => {
            let corner =
                info.to_world(sample_uniform(rng, -0.5..0.5), sample_uniform(rng, -0.5..0.5));
            info.origin = corner.with_yaw(info.origin.yaw);
        }
        Fault::NoisyMap => {
            for (value, fraction) in NOISE_FRACTIONS {
                for _ in 0..(fraction * cells.len() as f64) as usize {
                    let cell = rng.usize(..cells.len());
                    cells[cell] = value;
                }
            }
        }
        Fault::GradedMap => cells.iter_mut().for_each(|cell| match *cell {
            FREE => *cell = rng.i8(5..50),
            OCCUPIED => *cell = rng.i8(60..96),
            _ => {}
        }),
        _ => cells.fill(UNKNOWN),
    }
}

/// A copy of a rectangle of the world grid, updated incrementally.
pub(super) struct CroppedGrid {
    pub(super) file: MapFile,
    /// The rectangle that `file` is an unmodified copy of.
    rect: CellRect,
}

impl CroppedGrid {
    fn new() -> Self {
        Self {
            file: MapFile {
                info: GridInfo::default(),
                cells: Vec::new(),
                sources: Default::default(),
            },
            rect: CellRect::EMPTY,
        }
    }

    fn update(
        &mut self,
        source: &[i8],
        source_info: GridInfo,
        rect: CellRect,
        dirty_rect: CellRect,
    ) {
        let stale = if rect == self.rect { dirty_rect.intersect(rect) } else { rect };
        let (width, height) = (rect.get_width(), rect.get_height());
        let corner = source_info.to_world(rect.left as f64, rect.bottom as f64);
        self.rect = rect;
        self.file.info = GridInfo {
            width,
            height,
            origin: corner.with_yaw(source_info.origin.yaw),
            ..source_info
        };
        self.file.cells.resize(width * height, UNKNOWN);
        for (row_offset, cells) in stale.iter_rows(source_info.width).enumerate() {
            let first_index =
                (stale.bottom + row_offset - rect.bottom) * width + stale.left - rect.left;
            self.file.cells[first_index..][..cells.len()].copy_from_slice(&source[cells]);
        }
    }

    /// Returns the copy for modification, and makes the next update a full copy.
    fn get_mut_invalidating(&mut self) -> &mut MapFile {
        self.rect = CellRect::EMPTY;
        &mut self.file
    }
}
