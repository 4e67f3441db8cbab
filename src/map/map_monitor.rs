//! The record of map growth, shrinkage, silence and validity.

use super::map_store::MapStatistics;

/// A smaller increase of the free area is noise.
const MIN_MAP_GROWTH_M2: f64 = 0.02;
/// A larger loss of free area is probably a transient SLAM fault.
const MAX_AREA_LOSS_RATIO: f64 = 0.1;
/// A loss of more than this area that lasts this long is accepted as permanent.
const MIN_MAP_SHRINK_M2: f64 = 2.0;
const MAP_SHRINK_TIMEOUT_S: f64 = 150.0;

#[derive(Default)]
pub(crate) struct MapMonitor {
    map: MapStatistics,
    silence_duration: f64,
    /// The free area at the last growth or permanent loss.
    peak_area: f64,
    growth_count: u64,
    shrink_duration: f64,
    /// Why the last map message was not usable.
    delivery_error: Option<String>,
}

impl MapMonitor {
    /// Advances by `interval` seconds of mission time.
    pub(crate) fn update_from_map(&mut self, map: MapStatistics, interval: f64) {
        let is_new = std::mem::replace(&mut self.map, map).message_count != map.message_count;
        self.silence_duration = if is_new { 0.0 } else { self.silence_duration + interval };
        let is_smaller = self.has_shrunk() || map.free_area < self.peak_area - MIN_MAP_SHRINK_M2;
        self.shrink_duration = if is_smaller { self.shrink_duration + interval } else { 0.0 };
        if map.free_area > self.peak_area + MIN_MAP_GROWTH_M2 {
            (self.peak_area, self.growth_count) = (map.free_area, self.growth_count + 1);
        } else if self.shrink_duration >= MAP_SHRINK_TIMEOUT_S && !map.is_low_confidence {
            (self.peak_area, self.shrink_duration) = (map.free_area, 0.0);
        }
    }

    /// Makes the current map the reference for growth and shrinkage.
    pub(crate) fn reset_peak_area(&mut self) {
        (self.peak_area, self.silence_duration) = (0.0, 0.0);
    }

    /// Incremented whenever the free area exceeds its previous peak.
    pub(crate) fn get_growth_count(&self) -> u64 {
        self.growth_count
    }

    /// The time since the last map message.
    pub(crate) fn get_silence_duration(&self) -> f64 {
        self.silence_duration
    }

    pub(crate) fn has_shrunk(&self) -> bool {
        self.map.free_area < self.peak_area * (1.0 - MAX_AREA_LOSS_RATIO)
    }

    /// Whether the map has low confidence because SLAM has just started, not because it was cleared.
    pub(crate) fn is_initializing(&self) -> bool {
        self.map.is_low_confidence && self.map.free_area >= self.peak_area / 2.0
    }

    /// Why the content of the map does not allow exploration.
    pub(crate) fn find_defect(&self) -> Option<&'static str> {
        Some(if self.map.is_low_confidence {
            "the map has no cell that is clearly free or occupied: check that SLAM receives scans"
        } else if self.map.free_area == 0.0 {
            "the map has no free cell: check that SLAM clears free space, and `free_threshold`"
        } else if !self.map.had_unknown_cell {
            "the map has no unknown cell: check that it comes from SLAM, not from a file"
        } else {
            return None;
        })
    }

    pub(crate) fn set_delivery_error(&mut self, error: String) {
        self.delivery_error = Some(error);
    }

    pub(crate) fn get_delivery_error(&self) -> Option<&str> {
        self.delivery_error.as_deref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn update(monitor: &mut MapMonitor, free_area: f64, interval: f64) {
        let map = MapStatistics { free_area, message_count: 1, ..MapStatistics::default() };
        monitor.update_from_map(map, interval);
    }

    #[test]
    fn counts_growth_but_not_noise() {
        let mut monitor = MapMonitor::default();
        for free_area in [10.0, 10.01, 9.5, 10.0, 11.0] {
            update(&mut monitor, free_area, 1.0);
        }
        assert_eq!((monitor.get_growth_count(), monitor.get_silence_duration()), (2, 4.0));
    }

    #[test]
    fn accepts_a_smaller_map_after_the_shrink_timeout() {
        let mut monitor = MapMonitor::default();
        let has_shrunk = [(10.0, 1.0), (5.0, 1.0), (5.0, 150.0), (5.0, 1.0)].map(|(area, step)| {
            update(&mut monitor, area, step);
            monitor.has_shrunk()
        });
        assert_eq!(has_shrunk, [false, true, false, false]);
    }

    #[test]
    fn counts_growth_after_a_lasting_shrink_of_any_ratio() {
        for shrunk_area in [500.0, 950.0] {
            let mut monitor = MapMonitor::default();
            for (area, interval) in [(1000.0, 1.0), (shrunk_area, 1.0), (shrunk_area, 150.0)] {
                update(&mut monitor, area, interval);
            }
            update(&mut monitor, shrunk_area + 1.0, 1.0);
            assert_eq!(monitor.get_growth_count(), 2);
        }
    }
}
