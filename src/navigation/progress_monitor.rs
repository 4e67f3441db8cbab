//! Measures the time without progress, and records the robot's recent positions.

use super::{NavigationTask, TaskPurpose};
use crate::context::UpdateContext;
use crate::geometry::Point;
use std::collections::VecDeque;

/// Progress is reaching this distance from every position visited for the current target.
const MIN_PROGRESS_M: f64 = 0.5;
const MAX_VISITED_POSITIONS: usize = 256;
const MAX_HISTORY_POSITIONS: usize = 8;
const BACKTRACK_DISTANCE_M: f64 = 1.5;

#[derive(Default)]
pub(super) struct ProgressMonitor {
    target: Point,
    purpose: TaskPurpose,
    /// Newest first.
    visited: VecDeque<Point>,
    growth_count: u64,
    /// Time without progress: in this attempt, and in all consecutive attempts.
    attempt_stall_time: f64,
    total_stall_time: f64,
}

impl ProgressMonitor {
    pub(super) fn start_task(&mut self, task: &NavigationTask) {
        self.purpose = task.purpose;
        if self.target.distance(task.target) > 1.0 {
            self.target = task.target;
            self.visited.truncate(1);
        }
    }

    /// Advances the attempt's timer if `is_driving` and the total if `is_trying`. True on progress.
    pub(super) fn update_progress(
        &mut self,
        context: &UpdateContext,
        is_driving: bool,
        is_trying: bool,
    ) -> bool {
        let growth_count = context.monitor.get_growth_count();
        let has_grown = std::mem::replace(&mut self.growth_count, growth_count) != growth_count;
        // A larger map may change the route, so that driving back is progress.
        if has_grown && self.purpose != TaskPurpose::ReturnHome {
            self.visited.truncate(1);
        }
        self.attempt_stall_time += if is_driving { context.interval } else { 0.0 };
        self.total_stall_time += if is_trying { context.interval } else { 0.0 };
        let is_new = self.visited.iter().all(|p| p.distance(context.position) >= MIN_PROGRESS_M);
        let has_progressed = is_new && !self.visited.is_empty();
        if has_progressed {
            (self.attempt_stall_time, self.total_stall_time) = (0.0, 0.0);
        }
        if is_new {
            self.visited.truncate(MAX_VISITED_POSITIONS - 1);
            self.visited.push_front(context.position);
        }
        has_progressed
    }

    pub(super) fn get_attempt_stall_time(&self) -> f64 {
        self.attempt_stall_time
    }

    pub(super) fn get_total_stall_time(&self) -> f64 {
        self.total_stall_time
    }

    pub(super) fn end_attempt(&mut self) {
        self.attempt_stall_time = 0.0;
    }

    pub(super) fn reset_total_stall_time(&mut self) {
        self.total_stall_time = 0.0;
    }

    pub(super) fn clear_positions(&mut self) {
        self.visited.clear();
    }
}

/// The recent positions: the only space known to be free of obstacles that the sensor misses.
#[derive(Default)]
pub(crate) struct PositionHistory {
    /// Newest first.
    positions: VecDeque<Point>,
    move_count: u64,
}

impl PositionHistory {
    pub(super) fn record_position(&mut self, position: Point) {
        let is_distinct = |other: &Point| other.distance(position) >= MIN_PROGRESS_M;
        if self.positions.front().map_or(true, is_distinct) {
            self.move_count += u64::from(!self.positions.is_empty());
            // Oscillation must not evict the older positions.
            self.positions.retain(is_distinct);
            self.positions.truncate(MAX_HISTORY_POSITIONS - 1);
            self.positions.push_front(position);
        }
    }

    /// Incremented whenever the robot moves, with or without progress.
    pub(crate) fn get_move_count(&self) -> u64 {
        self.move_count
    }

    /// The newest position at the backtrack distance, or else the oldest one that is distinct.
    pub(crate) fn find_backtrack_position(&self, from: Point) -> Option<Point> {
        let mut positions = self.positions.iter().copied();
        let distant = positions.clone().find(|p| p.distance(from) >= BACKTRACK_DISTANCE_M);
        distant.or_else(|| positions.rfind(|p| p.distance(from) >= MIN_PROGRESS_M))
    }

    pub(super) fn clear_positions(&mut self) {
        self.positions.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::Fixture;

    #[test]
    fn does_not_count_oscillation_as_progress() {
        let (mut fixture, mut monitor) = (Fixture::corridor(), ProgressMonitor::default());
        let progress = [1.0, 1.6, 1.0, 1.6, 1.1].map(|x| {
            fixture.move_to(x, 1.0);
            monitor.update_progress(&fixture.advance(1.0), true, true)
        });
        assert_eq!(progress, [false, true, false, false, false]);
        monitor.end_attempt();
        assert_eq!((monitor.get_attempt_stall_time(), monitor.get_total_stall_time()), (0.0, 3.0));
    }

    #[test]
    fn keeps_a_backtrack_position_during_oscillation() {
        let mut history = PositionHistory::default();
        let oscillation = [2.0, 2.6].repeat(20);
        for x in [0.0, 1.0].into_iter().chain(oscillation) {
            history.record_position(Point::new(x, 0.0));
        }
        let expected = Some(Point::new(1.0, 0.0));
        assert_eq!(history.find_backtrack_position(Point::new(2.6, 0.0)), expected);
    }
}
