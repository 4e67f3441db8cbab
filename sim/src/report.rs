//! The metrics of a simulated mission.

use crate::{Robot, STEP_S};
use frontier_explorer::{Pose, State, Status};
use serde::Serialize;

/// The distance between samples of the coverage curve.
const SAMPLE_SPACING_M: f64 = 1.0;
/// A slower robot counts as stationary.
const MIN_MOVING_SPEED_M_S: f64 = 0.05;
/// The coverage values at which distance and time are recorded.
const COVERAGE_MILESTONES_PERCENT: [f64; 3] = [90.0, 95.0, 99.0];

/// The result of a run. Coverage refers to the traversable floor: the cells that the robot's body
/// can pass over.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// Whether the mission finished with 99% coverage and no unmapped region over 1 m².
    pub finished: bool,
    /// The explorer's last state.
    pub state: &'static str,
    /// The `reason` of the explorer's last status.
    pub reason: &'static str,
    /// The `detail` of the explorer's last status.
    pub detail: String,
    /// The traversable floor area, in square metres.
    pub floor_m2: f64,
    /// The percentage of that area that is mapped.
    pub coverage: f64,
    /// The mapped percentage of the floor that this sensor and SLAM model can mark as free.
    pub mappable_coverage: f64,
    /// The area of the largest connected unmapped region, in square metres.
    pub largest_unseen_m2: f64,
    /// The distance driven.
    pub metres: f64,
    /// The time to the end of the last goal.
    pub seconds: f64,
    /// The time to the end of the run, including any wait after the last goal.
    pub total_seconds: f64,
    /// The part of `seconds` in which the robot was stationary or rotated in place.
    pub still_seconds: f64,
    /// The longest time without a goal before the last one.
    pub longest_idle_seconds: f64,
    /// Metres to 90% coverage.
    pub m90: Option<f64>,
    /// Seconds to 90% coverage.
    pub s90: Option<f64>,
    /// Metres to 95% coverage.
    pub m95: Option<f64>,
    /// Seconds to 95% coverage.
    pub s95: Option<f64>,
    /// Metres to 99% coverage.
    pub m99: Option<f64>,
    /// Seconds to 99% coverage.
    pub s99: Option<f64>,
    /// The number of goals that the navigator accepted.
    pub goals: usize,
    /// The number of goals that were outside the costmap or had no path.
    pub failed_goals: usize,
    /// The Euclidean distance from the last pose to the home pose.
    pub metres_from_home: f64,
    /// Pairs of distance and coverage, sampled about once per metre.
    pub curve: Vec<[f64; 2]>,
}

impl Report {
    /// Adds the report of a teammate, which has the same coverage.
    pub(crate) fn add_teammate(self, other: Self) -> Self {
        let add = |a: f64, b: f64| round(a + b);
        let [m90, m95, m99] = [(self.m90, other.m90), (self.m95, other.m95), (self.m99, other.m99)]
            .map(|(a, b)| Some(add(a?, b?)));
        let get_distance = |coverage: f64| {
            let index = other.curve.partition_point(|sample| sample[1] < coverage);
            other.curve.get(index).map_or(other.metres, |sample| sample[0])
        };
        let mut curve = Vec::from_iter(
            self.curve.iter().map(|&[m, percent]| [add(m, get_distance(percent)), percent]),
        );
        curve.push([add(self.metres, other.metres), self.coverage]);
        Self {
            metres: add(self.metres, other.metres),
            seconds: self.seconds.max(other.seconds),
            still_seconds: self.still_seconds.max(other.still_seconds),
            longest_idle_seconds: self.longest_idle_seconds.max(other.longest_idle_seconds),
            m90,
            m95,
            m99,
            goals: self.goals + other.goals,
            failed_goals: self.failed_goals + other.failed_goals,
            metres_from_home: self.metres_from_home.max(other.metres_from_home),
            curve,
            ..self
        }
    }
}

fn round(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// Accumulates the metrics, one simulation step at a time.
#[derive(Default)]
pub(crate) struct MetricsRecorder {
    milestones: [Option<[f64; 2]>; 3],
    curve: Vec<[f64; 2]>,
    metres: f64,
    coverage: f64,
    moving_seconds: f64,
    last_goal_time: f64,
    had_goal: bool,
    longest_idle_time: f64,
    /// The time at which coverage last increased.
    pub(crate) last_growth_time: f64,
}

impl MetricsRecorder {
    pub(crate) fn record_step(&mut self, robot: &Robot) {
        let (now, metres, coverage) =
            (robot.get_time(), robot.get_distance_driven(), robot.get_coverage());
        for (milestone, percent) in self.milestones.iter_mut().zip(COVERAGE_MILESTONES_PERCENT) {
            *milestone = milestone.or((coverage >= percent).then_some([metres, now]));
        }
        if self
            .curve
            .last()
            .map_or(true, |[sampled_metres, _]| metres >= sampled_metres + SAMPLE_SPACING_M)
        {
            self.curve.push([metres, coverage]);
        }
        if metres - self.metres >= MIN_MOVING_SPEED_M_S * STEP_S {
            self.moving_seconds += STEP_S;
        }
        if coverage > self.coverage {
            self.last_growth_time = now;
        }
        if robot.get_active_goal().is_some() {
            if !self.had_goal {
                self.longest_idle_time = self.longest_idle_time.max(now - self.last_goal_time);
            }
            self.last_goal_time = now;
        }
        (self.metres, self.coverage, self.had_goal) =
            (metres, coverage, robot.get_active_goal().is_some());
    }

    pub(crate) fn build_report(&self, robot: &Robot, status: &Status, home: Pose) -> Report {
        let [[m90, s90], [m95, s95], [m99, s99]] = self
            .milestones
            .map(|milestone| [0, 1].map(|index| milestone.map(|sample| round(sample[index]))));
        let (coverage, largest_unseen) = (robot.get_coverage(), robot.find_largest_unmapped_area());
        let curve = self.curve.iter().copied().chain([[robot.get_distance_driven(), coverage]]);
        Report {
            finished: status.state == State::Finished && coverage >= 99.0 && largest_unseen <= 1.0,
            state: status.state.as_str(),
            reason: status.reason.as_str(),
            detail: status.detail.clone(),
            floor_m2: round(robot.get_floor_area()),
            coverage: round(coverage),
            mappable_coverage: round(robot.compute_mappable_coverage()),
            largest_unseen_m2: round(largest_unseen),
            metres: round(robot.get_distance_driven()),
            seconds: round(self.last_goal_time),
            total_seconds: round(robot.get_time()),
            still_seconds: round((self.last_goal_time - self.moving_seconds).max(0.0)),
            longest_idle_seconds: round(self.longest_idle_time),
            m90,
            s90,
            m95,
            s95,
            m99,
            s99,
            goals: robot.get_goal_count(),
            failed_goals: robot.get_failed_goal_count(),
            metres_from_home: round(robot.get_pose().point().distance(home.point())),
            curve: curve.map(|sample| sample.map(round)).collect(),
        }
    }
}
