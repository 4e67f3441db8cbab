//! The behaviors that decide where the robot drives next.

mod barriers;
mod classic_exploration;
mod closed_passages;
mod failure_history;
mod frontier_exploration;
mod frontier_tracker;
mod map_extension;
mod recovery_policy;
mod return_home;
mod right_of_way;
mod route_estimate;
mod termination;
mod unmapped_regions;

pub(crate) use failure_history::FailureSnapshot;
pub(crate) use frontier_tracker::FrontierTracker;
pub(crate) use return_home::ReturnHome;
pub(crate) use unmapped_regions::{UnmappedCause, UnmappedRegion};

use crate::api::{Cause, Condition, FrontierView, Log};
use crate::context::UpdateContext;
use crate::geometry::Pose;
use crate::map::{MapStore, Thresholds};
use crate::navigation::{NavigationTask, NavigationUpdate};
use crate::params::Strategy;
use crate::strategy::{NearestRanker, TourRanker};
use classic_exploration::ClassicExploration;
use frontier_exploration::FrontierExploration;

/// The result of one update of a behavior.
#[derive(Debug)]
pub(crate) enum Decision {
    /// Leave the current task, or its absence, unchanged.
    Continue,
    Navigate(NavigationTask),
    /// End the task and leave its goal running.
    Coast,
    Suggest(Vec<Pose>),
    /// Cancel the task until the cause clears.
    Wait(Cause),
    /// End the current phase of the mission.
    Finish(Cause),
}

/// Selects actions. A behavior may log, but it sends no goal and changes no phase.
pub(crate) trait Behavior: Send + Sync {
    fn select_action(
        &mut self,
        context: &UpdateContext,
        navigation: &NavigationUpdate,
        frontiers: &mut FrontierTracker,
        log: &mut dyn Log,
    ) -> Decision;

    /// Discards the positions that a pose jump has invalidated.
    fn clear_map_frame_state(&mut self) {}

    /// The number of frontiers that are open or in cooldown.
    fn count_frontiers(&self, frontiers: &FrontierTracker) -> usize {
        frontiers.iter_frontiers().filter(|(_, condition)| is_pending(*condition)).count()
    }

    fn build_views(&self, frontiers: &FrontierTracker, maps: &MapStore) -> Vec<FrontierView> {
        frontiers.build_views(&[], maps)
    }
}

/// Everything that the `strategy` parameter selects.
pub(crate) struct StrategyComponents {
    pub(crate) behavior: Box<dyn Behavior>,
    /// Maps `free_threshold` to the thresholds of the SLAM map.
    pub(crate) get_thresholds: fn(u8) -> Thresholds,
    pub(crate) skips_shadows: bool,
}

pub(crate) fn create_strategy(strategy: Strategy) -> StrategyComponents {
    let graded: fn(u8) -> Thresholds = Thresholds::for_graded_map;
    let (behavior, get_thresholds, skips_shadows): (Box<dyn Behavior>, _, _) = match strategy {
        Strategy::Tour => (FrontierExploration::create(TourRanker::default()), graded, true),
        Strategy::Nearest => (FrontierExploration::create(NearestRanker), graded, false),
        Strategy::Classic => {
            (Box::<ClassicExploration>::default(), Thresholds::for_binary_map, true)
        }
    };
    StrategyComponents { behavior, get_thresholds, skips_shadows }
}

fn is_pending(condition: Condition) -> bool {
    matches!(condition, Condition::Open | Condition::Cooling)
}

/// Defers a replan until a goal can be sent.
#[derive(Default)]
struct ReplanTrigger {
    needs_replan: bool,
}

impl ReplanTrigger {
    /// Refreshes the analysis, and returns whether to replan now.
    fn poll_replan(
        &mut self,
        context: &UpdateContext,
        navigation: &NavigationUpdate,
        frontiers: &mut FrontierTracker,
    ) -> bool {
        let position = context.position;
        // With `suggest_only` there is never a task, and every scan would cause a replan.
        let is_due = context.is_tick || !context.params.suggest_only;
        self.needs_replan |=
            navigation.task.map_or(is_due, |task| task.needs_next_waypoint(position));
        let is_replanning = self.needs_replan && navigation.is_ready;
        self.needs_replan |= frontiers.refresh_analysis(context, is_replanning);
        navigation.is_ready && std::mem::take(&mut self.needs_replan)
    }
}
