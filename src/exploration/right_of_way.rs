//! Moves the robot out of a teammate's way. Nav2 treats another robot as any obstacle, so two that
//! meet in a door would wait for each other.

use super::{Decision, FrontierTracker};
use crate::api::{Activity, Cause, Reason, Teammate};
use crate::context::UpdateContext;
use crate::geometry::Point;
use crate::navigation::{NavigationTask, NavigationUpdate, TaskPurpose};
use crate::robot::MotionTimer;

/// A teammate within this distance whose route passes the robot is in conflict with it.
const MAX_CONFLICT_DISTANCE_M: f64 = 2.5;
/// The gap between two robots that pass each other.
const PASSING_MARGIN_M: f64 = 0.2;
/// Nav2 resolves a shorter conflict by itself.
const MIN_STALL_TIME_S: f64 = 4.0;
/// After this long the robot with priority yields, since the other has no space for that.
const PRIORITY_TIMEOUT_S: f64 = 15.0;
/// The maximum wait for the teammate to pass.
const HOLD_TIMEOUT_S: f64 = 12.0;
const MAX_PARKING_MOVES: u32 = 2;

/// A move aside, and the wait that follows it.
struct Yield {
    name: String,
    /// Where the robot was in the way.
    position: Point,
    deadline: f64,
}

#[derive(Default)]
pub(super) struct RightOfWay {
    motion: MotionTimer,
    current: Option<Yield>,
    parking_count: u32,
}

impl RightOfWay {
    /// The decision while the robot yields. An idle robot yields to any teammate, and at once.
    pub(super) fn select_action(
        &mut self,
        is_idle: bool,
        context: &UpdateContext,
        navigation: &NavigationUpdate,
        frontiers: &mut FrontierTracker,
    ) -> Option<Decision> {
        let UpdateContext { position, now, teammates, .. } = *context;
        self.motion.record_position(position, now);
        self.parking_count *= u32::from(is_idle);
        if let (Some(current), Some(TaskPurpose::Yield)) =
            (&mut self.current, navigation.task.map(|t| t.purpose))
        {
            current.deadline = now + HOLD_TIMEOUT_S;
            return Some(Decision::Continue);
        }
        let stall_time = self.motion.get_stationary_time(now);
        let must_yield = |teammate: &&Teammate| {
            let min_stall_time = if teammate.has_priority { 0.0 } else { PRIORITY_TIMEOUT_S };
            let is_stalled =
                teammate.stationary_time >= MIN_STALL_TIME_S && stall_time >= min_stall_time;
            (is_idle || is_stalled) && is_in_conflict(teammate, position, context)
        };
        let can_move = navigation.is_ready && !context.params.suggest_only;
        // Planning is repeated only at a tick, since it may fail each time.
        if let Some(teammate) =
            teammates.iter().find(must_yield).filter(|_| can_move && context.is_tick)
        {
            frontiers.refresh_analysis(context, true);
            let label = format!("to yield to `{}`", teammate.name);
            if let Some(task) = plan_move(&label, &|_| true, context, frontiers) {
                self.current = Some(Yield {
                    name: teammate.name.clone(),
                    position,
                    deadline: now + HOLD_TIMEOUT_S,
                });
                return Some(Decision::Navigate(task));
            }
        }
        self.current = self.current.take().filter(|current| {
            let is_passing = |t: &Teammate| {
                t.name == current.name && is_in_conflict(t, current.position, context)
            };
            !is_idle && now < current.deadline && teammates.iter().any(is_passing)
        });
        let detail = format!("`{}` has the right of way", self.current.as_ref()?.name);
        Some(Decision::Wait(Cause::new(Reason::Yielding, detail)))
    }

    /// A move out of a door or a corridor, for a robot without a target. Once its mission has
    /// finished, it may no longer move aside.
    pub(super) fn plan_parking(
        &mut self,
        context: &UpdateContext,
        frontiers: &FrontierTracker,
    ) -> Option<NavigationTask> {
        let (analysis, mut teammates) = (frontiers.get_analysis()?, context.teammates.iter());
        let passes_by = teammates.find(|teammate| teammate.activity != Activity::Stopped)?;
        let is_clear =
            |point| !analysis.blocks_passage(point, get_passing_distance(passes_by, context));
        if self.parking_count == MAX_PARKING_MOVES || is_clear(context.position) {
            return None;
        }
        self.parking_count += 1;
        plan_move("to clear a passage", &is_clear, context, frontiers)
    }
}

/// The nearest allowed position that is off all teammates' routes, and that the robot reaches
/// without passing one of them.
fn plan_move(
    label: &str,
    is_allowed: &dyn Fn(Point) -> bool,
    context: &UpdateContext,
    frontiers: &FrontierTracker,
) -> Option<NavigationTask> {
    let is_aside = |point: Point| {
        let is_clear = |t: &Teammate| {
            measure_route_distance(t, point) > get_passing_distance(t, context) + PASSING_MARGIN_M
        };
        context.teammates.iter().all(is_clear) && is_allowed(point)
    };
    let is_passable = |edge: &[Point]| {
        context.teammates.iter().all(|teammate| {
            let other = teammate.pose.point();
            let min_distance = other.distance(context.position) - PASSING_MARGIN_M;
            other.distance_to_segment(edge[0], edge[1])
                >= min_distance.min(get_passing_distance(teammate, context))
        })
    };
    let planner = frontiers.create_planner(context.position, false, context)?;
    planner.plan_move_aside(label, &is_aside, &is_passable)
}

/// Whether `teammate` is near `position` and about to pass it.
fn is_in_conflict(teammate: &Teammate, position: Point, context: &UpdateContext) -> bool {
    let distance = teammate.pose.point().distance(position);
    let route_distance = measure_route_distance(teammate, position);
    distance <= MAX_CONFLICT_DISTANCE_M
        && route_distance < get_passing_distance(teammate, context).min(distance)
}

fn get_passing_distance(teammate: &Teammate, context: &UpdateContext) -> f64 {
    teammate.radius + context.radius + PASSING_MARGIN_M
}

/// The distance from `point` to the teammate or its route.
fn measure_route_distance(teammate: &Teammate, point: Point) -> f64 {
    let start = teammate.pose.point();
    let segments = std::iter::once(&start).chain(&teammate.route).zip(&teammate.route);
    segments.map(|(&a, &b)| point.distance_to_segment(a, b)).fold(point.distance(start), f64::min)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::CommandQueue;
    use crate::geometry::Pose;
    use crate::navigation::NavigationSupervisor;
    use crate::test_support::Fixture;

    /// The first of 20 ticks at which a robot in a door yields to a stalled teammate that faces it.
    fn find_yield_time(has_priority: bool, is_idle: bool) -> Option<u32> {
        let mut fixture = Fixture::new(&[
            "##########",
            "#....#...#",
            "#....#...#",
            "#........#",
            "#........#",
            "#....#...#",
            "##########",
        ]);
        let route = vec![Point::new(3.5, 1.5), Point::new(0.8, 1.5)];
        let pose = Pose::new(3.5, 1.5, std::f64::consts::PI);
        fixture.teammates = vec![Teammate {
            pose,
            radius: 0.22,
            route,
            stationary_time: 5.0,
            has_priority,
            ..Teammate::default()
        }];
        fixture.move_to(2.6, 1.5);
        let (mut right_of_way, mut supervisor) =
            (RightOfWay::default(), NavigationSupervisor::default());
        (0..20).find(|_| {
            let context = fixture.advance(1.0);
            let navigation = supervisor.update_task(&context, &mut CommandQueue::default());
            let frontiers = &mut FrontierTracker::default();
            let decision = right_of_way.select_action(is_idle, &context, &navigation, frontiers);
            let is_aside = |goal: Pose| goal.x < 2.5 && (goal.y - 1.5).abs() > 0.75;
            matches!(decision, Some(Decision::Navigate(task)) if is_aside(task.goal))
        })
    }

    #[test]
    fn yields_at_once_without_priority_or_while_idle_and_otherwise_after_a_timeout() {
        let times =
            [(true, false), (false, true), (false, false)].map(|(a, b)| find_yield_time(a, b));
        assert_eq!(times, [Some(0), Some(0), Some(15)]);
    }
}
