//! The SLAM models: which scans are kept, and how they become map cells.

mod ray_counts;
mod scan_filter;

use super::environment::Environment;
use super::lidar::Lidar;
use super::world_grid::{flag, WorldGrid, FREE, OCCUPIED};
use crate::{Settings, Slam};
use frontier_explorer::Pose;
use ray_counts::RayCounts;
use scan_filter::ScanFilter;

pub(super) enum SlamModel {
    /// Copies the ground truth of every observed cell into the map immediately.
    Ideal { min_range: f64 },
    /// Counts the rays of the kept scans, and classifies the cells when a map is due.
    Toolbox { filter: ScanFilter, counts: RayCounts },
}

impl SlamModel {
    pub(super) fn new(world: &WorldGrid, settings: &Settings) -> Self {
        match settings.slam {
            Slam::Ideal => Self::Ideal { min_range: settings.min_range },
            Slam::Toolbox => {
                Self::Toolbox { filter: ScanFilter::default(), counts: RayCounts::new(world) }
            }
        }
    }

    /// Takes a scan from `pose` and passes it to SLAM and the costmap. Returns whether SLAM kept it.
    pub(super) fn process_scan(
        &mut self,
        environment: &mut Environment,
        lidar: &mut Lidar,
        pose: Pose,
    ) -> bool {
        match self {
            Self::Ideal { min_range } => {
                lidar.scan(&environment.world, pose, flag::OUTDATED);
                copy_ground_truth(environment, lidar, pose, *min_range);
                true
            }
            Self::Toolbox { filter, counts } => {
                lidar.scan(&environment.world, pose, flag::COSTMAP_UNKNOWN);
                environment.update_obstacle_layer(lidar, pose);
                let is_kept = filter.accept_step(pose);
                if is_kept {
                    counts.add_scan(&environment.world, lidar, pose);
                }
                is_kept
            }
        }
    }

    /// Updates the map with the scans that were kept since the previous call.
    pub(super) fn update_map(&mut self, environment: &mut Environment) {
        if let Self::Toolbox { counts, .. } = self {
            let changes = counts.take_changes(&environment.world);
            environment.set_map_cells(&changes);
            environment.world.bounds = counts.get_bounds();
        }
    }
}

fn copy_ground_truth(environment: &mut Environment, lidar: &Lidar, pose: Pose, min_range: f64) {
    let world = &mut environment.world;
    let mut changes = Vec::new();
    for &cell in &lidar.observed_cells {
        if world.has_flag(cell, flag::OUTDATED)
            && world.get_center(cell).distance(pose.point()) >= min_range
        {
            world.flags[cell] &= !flag::OUTDATED;
            changes.push((cell, if world.has_flag(cell, flag::OPAQUE) { OCCUPIED } else { FREE }));
        }
    }
    let changed_rect = environment.set_map_cells(&changes);
    environment.world.bounds = environment.world.bounds.union(changed_rect);
    environment.resize_costmap();
}
