//! Constants that several modules share.

/// The maximum period of a SLAM map; slam_toolbox publishes every 5 s.
pub(crate) const MAX_MAP_PERIOD_S: f64 = 6.0;
/// Nav2 reports a goal within this distance as reached without moving.
pub(crate) const GOAL_TOLERANCE_M: f64 = 0.3;
/// An observation counts as made within this distance of its goal.
pub(crate) const OBSERVATION_TOLERANCE_M: f64 = 0.45;
/// The distance that a new goal keeps from a failed one, if possible.
pub(crate) const FAILED_GOAL_CLEARANCE_M: f64 = 0.6;
/// A map may lack the scans of this most recent interval.
pub(crate) const MAP_LATENCY_S: f64 = 1.0;
/// Routes avoid this distance around a position where an unmapped obstacle stopped the robot.
pub(crate) const BLOCK_RADIUS_M: f64 = 0.65;
