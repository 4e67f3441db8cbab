//! Seeded maps and buildings at every supported cell size.

use crate::harness::*;
use fastrand::Rng;
use frontier_explorer::GridInfo;
use frontier_sim::{Building, FloorPlan};

const CELL_SIZES_M: [f64; 5] = [0.02, 0.05, 0.1, 0.15, 0.25];
const SEEDS_PER_CELL_SIZE: u64 = 2;

/// One cell size and one seed.
pub(crate) struct Generator {
    pub(crate) resolution: f64,
    pub(crate) rng: Rng,
    has_scans: bool,
}

/// Yields each combination, and prints it so that a failure names its input.
pub(crate) fn iter_generators() -> impl Iterator<Item = Generator> {
    let resolutions = (0..SEEDS_PER_CELL_SIZE).flat_map(|_| CELL_SIZES_M);
    resolutions.zip(0..).map(|(resolution, seed)| {
        println!("resolution {resolution} m, seed {seed}");
        Generator { resolution, rng: Rng::with_seed(seed), has_scans: seed % 2 == 0 }
    })
}

impl Generator {
    /// Each cell size has seeds with and without scans.
    pub(crate) fn create_params(&self) -> Params {
        let defaults = Params::default();
        Params {
            scan_topic: if self.has_scans { defaults.scan_topic.clone() } else { String::new() },
            ..defaults
        }
    }

    pub(crate) fn sample_uniform(&mut self, min: f64, max: f64) -> f64 {
        min + (max - min) * self.rng.f64()
    }

    /// A uniform sample, rounded to a whole number of cells.
    pub(crate) fn sample_length(&mut self, min: f64, max: f64) -> f64 {
        (self.sample_uniform(min, max) / self.resolution).round() * self.resolution
    }

    /// The shortest whole number of cells that is at least `length` long.
    pub(crate) fn round_up(&self, length: f64) -> f64 {
        (length / self.resolution - 1e-6).ceil() * self.resolution
    }

    /// A grid from the origin to (`width`, `height`) in which every cell has `value`.
    pub(crate) fn create_map(&self, width: f64, height: f64, value: i8) -> MapBuilder {
        let resolution = self.resolution;
        let [width, height] = [width, height].map(|side| (side / resolution).round() as usize);
        let info = GridInfo { width, height, resolution, origin: Pose::default() };
        MapBuilder { info, cells: vec![value; width * height] }
    }

    pub(crate) fn create_building(&self, free_areas: &[Rect], start: Pose) -> Building {
        let get_extent = |edge: usize| free_areas.iter().map(|a| a[edge]).fold(0.0, f64::max) + 0.5;
        let map = self.create_map(get_extent(2), get_extent(3), OCCUPIED);
        let map = free_areas.iter().fold(map, |map, &area| map.with_area(area, FREE));
        Building { plan: FloorPlan::from_grid(map.as_grid()), start }
    }

    /// Two rooms from west to east, with the start pose in the first, and the gap between them.
    pub(crate) fn create_two_rooms(&mut self, gap_width: f64) -> (Building, Rect) {
        let (wall_x, top) = (self.sample_length(4.0, 5.5), self.sample_length(5.0, 6.0));
        let (far_x, gap_y) = (wall_x + self.round_up(0.1), self.sample_length(2.0, 3.0));
        let gap = [wall_x, gap_y, far_x, gap_y + gap_width];
        let start = Pose::new(self.sample_uniform(1.3, 2.3), gap_y + gap_width / 2.0, 0.0);
        let free_areas = [[0.5, 0.5, wall_x, top], gap, [far_x, 0.5, far_x + 4.0, top]];
        (self.create_building(&free_areas, start), gap)
    }
}
