//! A drive to one target, and the ways in which it can fail.

use crate::api::Maneuver;
use crate::context::UpdateContext;
use crate::geometry::{Point, Pose};
use std::fmt;

/// One round of Nav2's recoveries takes longer than this.
const MIN_RECOVERY_TIME_S: f64 = 8.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum TaskPurpose {
    /// Sense the unknown space behind a frontier.
    #[default]
    Observe,
    /// Free the robot or trigger a scan with a short move.
    Recover,
    /// Move out of the way of teammates.
    Yield,
    ReturnHome,
}

/// How a task is turned into Nav2 goals.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum GoalPolicy {
    /// One goal with a total timeout, and no replacement, backoff or heading correction.
    Fixed,
    /// The goal is at the target; Nav2 chooses the path.
    #[default]
    Direct,
    /// Goals along the route keep Nav2 on it.
    Waypoints,
    /// The behavior server moves the robot to the goal. No other goal can preempt that.
    Maneuver(Maneuver),
}

/// An immutable plan. Replanning yields a new task.
#[derive(Clone, Debug, Default)]
pub(crate) struct NavigationTask {
    pub(crate) purpose: TaskPurpose,
    pub(crate) policy: GoalPolicy,
    /// The robot's position when the task was planned.
    pub(crate) start: Point,
    pub(crate) target: Point,
    pub(crate) route: Vec<Point>,
    pub(crate) route_length: f64,
    pub(crate) goal: Pose,
    /// The goal precedes the target on the route.
    pub(crate) is_waypoint: bool,
    /// The robot must reach the goal's yaw.
    pub(crate) requires_heading: bool,
    /// The goal may lie outside the reachable space.
    pub(crate) is_speculative: bool,
    /// A waypoint is replaced at this distance.
    pub(crate) switch_distance: f64,
    /// The running goal is invalid and must not be reused.
    pub(crate) forces_preemption: bool,
    /// Replaces the default description in the log.
    pub(crate) label: Option<String>,
}

impl NavigationTask {
    /// A task without a route whose only goal is `goal`.
    pub(crate) fn new(purpose: TaskPurpose, goal: Pose, context: &UpdateContext) -> Self {
        let switch_distance = super::waypoint_selector::get_switch_distance(context.params);
        let (start, target) = (context.position, goal.point());
        Self { purpose, start, target, goal, switch_distance, ..Self::default() }
    }

    /// The remaining route, from its first point that is at least `distance` from `position`.
    pub(crate) fn get_route_ahead(&self, position: Point, distance: f64) -> &[Point] {
        let offsets = self.route.iter().map(|point| point.distance(position)).enumerate();
        let nearest = offsets.clone().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(i, _)| i);
        let first = offsets.skip(nearest).find(|&(_, offset)| offset >= distance);
        first.map_or(&[], |(index, _)| &self.route[index..])
    }

    pub(crate) fn get_maneuver(&self) -> Option<Maneuver> {
        match self.policy {
            GoalPolicy::Maneuver(maneuver) => Some(maneuver),
            _ => None,
        }
    }
}

impl fmt::Display for NavigationTask {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (goal, target, length) = (self.goal.point(), self.target, self.route_length);
        let relation = if self.is_waypoint { "a waypoint to" } else { "at" };
        match (&self.label, self.purpose) {
            (Some(label), _) => write!(f, "{goal}, {label}"),
            (_, TaskPurpose::Recover) => write!(f, "{goal}, a recovery move"),
            (_, TaskPurpose::ReturnHome) => {
                write!(f, "{goal}, {relation} home, {length:.1} m away")
            }
            _ => write!(f, "{goal}, {relation} the frontier {target}, {length:.1} m away"),
        }
    }
}

/// Why a task did not reach its goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Failure {
    /// Reported for [`GoalPolicy::Fixed`] only; other goals are retried.
    Rejected,
    /// With Nav2's error code.
    Aborted(u16),
    /// Aborted after a stall that lasted through Nav2's recoveries, with a code that does not say so.
    Unrecovered(u16),
    TimedOut,
    FalseSuccess,
}

impl Failure {
    /// Classifies an abort that follows `stall_time` seconds without progress. Humble has no error
    /// codes, so code 0 covers every cause there.
    pub(super) fn from_abort(code: u16, stall_time: f64) -> Self {
        match code {
            0 | 104..=106 if stall_time >= MIN_RECOVERY_TIME_S => Self::Unrecovered(code),
            _ => Self::Aborted(code),
        }
    }

    /// Whether a retry would fail too: Nav2 found no path, or made no progress for a long time.
    pub(crate) fn is_persistent(self) -> bool {
        matches!(self, Self::TimedOut | Self::Unrecovered(_) | Self::Aborted(206 | 208))
    }

    /// Whether a path existed and the controller could not follow it.
    pub(crate) fn is_obstruction(self) -> bool {
        matches!(self, Self::TimedOut | Self::Unrecovered(104..=106) | Self::Aborted(104..=106))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rejected => f.write_str("was rejected"),
            Self::Unrecovered(0) => f.write_str("was aborted after Nav2's recoveries"),
            Self::Aborted(code) | Self::Unrecovered(code) => match get_error_name(*code) {
                Some(name) => write!(f, "was aborted with code {code} ({name})"),
                None => write!(f, "was aborted with code {code}"),
            },
            Self::TimedOut => f.write_str("timed out without progress"),
            Self::FalseSuccess => f.write_str("succeeded although the robot did not reach it"),
        }
    }
}

/// The constant in `nav2_msgs` for a code of the controller (1xx), the planner (2xx), a recovery
/// (7xx) or the navigator (9xxx).
fn get_error_name(code: u16) -> Option<&'static str> {
    Some(match code {
        100 | 200 | 700 | 710 | 720 | 9000 => "UNKNOWN",
        102 | 202 | 702 | 712 | 722 | 9002 => "TF_ERROR",
        108 | 207 | 701 | 711 | 721 | 9003 => "TIMEOUT",
        101 => "INVALID_CONTROLLER",
        103 => "INVALID_PATH",
        104 => "PATIENCE_EXCEEDED",
        105 => "FAILED_TO_MAKE_PROGRESS",
        106 => "NO_VALID_CONTROL",
        107 => "CONTROLLER_TIMED_OUT",
        201 => "INVALID_PLANNER",
        203 => "START_OUTSIDE_MAP",
        204 => "GOAL_OUTSIDE_MAP",
        205 => "START_OCCUPIED",
        206 => "GOAL_OCCUPIED",
        208 => "NO_VALID_PATH",
        703 | 714 | 723 => "COLLISION_AHEAD",
        713 | 724 => "INVALID_INPUT",
        9001 => "FAILED_TO_LOAD_BEHAVIOR_TREE",
        _ => return None,
    })
}
