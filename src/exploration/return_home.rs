//! The behavior that drives home.

use super::map_extension::MapExtension;
use super::right_of_way::RightOfWay;
use super::{Behavior, Decision, FrontierTracker, ReplanTrigger};
use crate::api::{Cause, Log, Reason};
use crate::context::UpdateContext;
use crate::geometry::Pose;
use crate::navigation::{NavigationUpdate, TaskPurpose};

const HOME_TOLERANCE_M: f64 = 0.5;
const NO_ROUTE_TIMEOUT_S: f64 = 150.0;

/// Finishes with `Complete` at home, and with `Stuck` anywhere else.
#[derive(Default)]
pub(crate) struct ReturnHome {
    home: Pose,
    no_route_time: f64,
    replan: ReplanTrigger,
    extension: MapExtension,
    right_of_way: RightOfWay,
}

impl ReturnHome {
    pub(crate) fn is_at_home(pose: Pose, home: Pose) -> bool {
        pose.point().distance(home.point()) <= HOME_TOLERANCE_M
    }

    pub(crate) fn set_home(&mut self, home: Pose) -> &mut Self {
        self.home = home;
        self
    }
}

impl Behavior for ReturnHome {
    fn select_action(
        &mut self,
        context: &UpdateContext,
        navigation: &NavigationUpdate,
        frontiers: &mut FrontierTracker,
        _: &mut dyn Log,
    ) -> Decision {
        let home = self.home.point();
        if navigation.task.is_none() && Self::is_at_home(context.pose, self.home) {
            return Decision::Finish(Cause::new(Reason::Complete, ""));
        }
        self.extension.record_outcome(context, navigation);
        match &navigation.ended {
            Some((task, _)) if task.purpose != TaskPurpose::ReturnHome => {}
            Some((task, Ok(()))) if !task.is_waypoint && task.goal.point() != home => {
                let (radius, goal) = (context.radius, task.goal.point());
                let detail = format!(
                    "`home` {home} is unreachable for robot radius {radius} m; \
                     stopped at the nearest reachable position {goal}"
                );
                return Decision::Finish(Cause::new(Reason::Stuck, detail));
            }
            Some((task, Err(failure)))
                if failure.is_persistent() || navigation.failure_count > 1 =>
            {
                frontiers.get_record(home, context).exclude_goal(task.goal.point());
                if failure.is_obstruction() {
                    frontiers.block_route(task, context);
                }
            }
            _ => {}
        }
        if let Some(decision) =
            self.right_of_way.select_action(false, context, navigation, frontiers)
        {
            return decision;
        }
        if !self.replan.poll_replan(context, navigation, frontiers) {
            return navigation.stuck_cause.clone().map_or(Decision::Continue, Decision::Finish);
        }
        if let Some(decision) = self.extension.select_action(context, navigation, frontiers) {
            return decision;
        }
        // The deadline is based on this route, and Nav2's own path may be much longer.
        let has_deadline =
            context.params.time_limit > 0.0 || context.params.min_battery_percent > 0.0;
        let planner = frontiers.create_planner(home, has_deadline, context);
        if let Some(task) = planner.and_then(|planner| planner.plan_return(self.home)) {
            self.no_route_time = 0.0;
            return Decision::Navigate(self.extension.insert_crossing(task, context));
        }
        self.no_route_time += context.interval;
        let detail = format!("no route leads to {home}");
        match self.no_route_time < NO_ROUTE_TIMEOUT_S {
            true => Decision::Wait(Cause::new(Reason::BadMap, detail)),
            false => Decision::Finish(Cause::new(Reason::Stuck, detail)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::Fixture;

    #[test]
    fn navigates_to_the_home_pose_and_finishes_there() {
        let (mut fixture, home) = (Fixture::corridor(), Pose::new(3.0, 1.0, 2.0));
        let mut behavior = ReturnHome { home, ..ReturnHome::default() };
        let decision = fixture.run_behavior(&mut behavior, 1.0);
        assert!(matches!(decision, Decision::Navigate(task) if task.goal == home));
        fixture.move_to(2.8, 1.0);
        let decision = fixture.run_behavior(&mut behavior, 1.0);
        assert!(matches!(decision, Decision::Finish(Cause { reason: Reason::Complete, .. })));
    }
}
