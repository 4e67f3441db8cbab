//! Decides whether a mission without an open frontier waits or terminates, and with which reason.

use super::{Decision, FrontierTracker};
use crate::analysis::{Frontier, MapAnalysis};
use crate::api::{Activity, Cause, Condition, Reason};
use crate::context::UpdateContext;
use crate::params::tuning::MAX_MAP_PERIOD_S;

/// A map that arrives this long into the idle time includes all earlier scans.
const MAP_SETTLE_TIME_S: f64 = 2.0;
/// A mission can end although SLAM has not published this much of its predicted map.
const MAX_UNCONFIRMED_AREA_M2: f64 = 0.25;
const MAP_SILENCE_TIMEOUT_S: f64 = 600.0;
const INVALID_MAP_TIMEOUT_S: f64 = 150.0;
const STALE_MAP_TIMEOUT_S: f64 = 150.0;
/// The maximum duration of failures without map growth: enough for every retry of one frontier.
const NO_GROWTH_TIMEOUT_S: f64 = 600.0;
pub(super) const COOLDOWN_DETAIL: &str =
    "the remaining frontiers are in cooldown after failed goals";

#[derive(Default)]
pub(super) struct TerminationMonitor {
    elapsed: f64,
    /// The time since the last task to a frontier.
    idle_time: f64,
    /// The idle time at which the last termination blocker cleared.
    confirmation_start: f64,
    /// The elapsed times of the first and the last failure since the map last grew.
    failure_span: Option<(f64, f64)>,
}

impl TerminationMonitor {
    pub(super) fn advance_time(&mut self, interval: f64) {
        self.elapsed += interval;
        self.idle_time += interval;
    }

    pub(super) fn get_idle_time(&self) -> f64 {
        self.idle_time
    }

    pub(super) fn reset_idle_time(&mut self) {
        self.idle_time = 0.0;
    }

    pub(super) fn record_failure(&mut self) {
        self.failure_span =
            Some((self.failure_span.map_or(self.elapsed, |span| span.0), self.elapsed));
    }

    pub(super) fn record_map_growth(&mut self) {
        self.failure_span = None;
    }

    /// Bounds the retries, independently of each frontier's failure count.
    pub(super) fn check_growth_timeout(&self) -> Option<Cause> {
        self.failure_span.filter(|(first, last)| last - first >= NO_GROWTH_TIMEOUT_S)?;
        let problem = format!("goals have failed for {NO_GROWTH_TIMEOUT_S} s without map growth");
        Some(Cause::new(Reason::Unreachable, format!("{problem}: check for glass and obstacles")))
    }

    /// The decision while no frontier is open.
    pub(super) fn select_idle_action(
        &mut self,
        frontiers: &FrontierTracker,
        context: &UpdateContext,
    ) -> Decision {
        if let Some(decision) = self.find_termination_blocker(frontiers, context) {
            self.confirmation_start = self.idle_time;
            return decision;
        }
        self.confirmation_start = self.confirmation_start.min(self.idle_time);
        let duration = self.idle_time - self.confirmation_start;
        let last_map_time = duration - context.monitor.get_silence_duration();
        if duration < MAX_MAP_PERIOD_S && last_map_time < MAP_SETTLE_TIME_S {
            let detail = "no frontier remains; the next map must confirm that";
            return Decision::Wait(Cause::new(Reason::Confirming, detail));
        }
        Decision::Finish(get_termination_cause(frontiers, context))
    }

    /// The decision if the absence of open frontiers does not imply that the map is finished.
    fn find_termination_blocker(
        &self,
        frontiers: &FrontierTracker,
        context: &UpdateContext,
    ) -> Option<Decision> {
        if let Some(teammate) = context.teammates.iter().find(|t| t.activity == Activity::Exploring)
        {
            let detail =
                format!("no frontier is left for this robot; `{}` still explores", teammate.name);
            return Some(Decision::Wait(Cause::new(Reason::Teammates, detail)));
        }
        if let Some(decision) = check_map_validity(frontiers, context, self.idle_time) {
            return Some(decision);
        }
        if context.monitor.has_shrunk() {
            let detail = "the map has lost much of its free area: check SLAM";
            return Some(Decision::Wait(Cause::new(Reason::BadMap, detail)));
        }
        let mut cooling = frontiers.iter_frontiers().filter(|f| f.1 == Condition::Cooling);
        let predicted = context.observations.count_predicted_cells();
        if context.map.geometry.cells_to_area(predicted) <= MAX_UNCONFIRMED_AREA_M2 {
            cooling.clone().next()?;
        }
        if cooling
            .any(|(f, _)| frontiers.get_failures().get_pending_time(f.position, context).is_none())
        {
            return Some(Decision::Wait(Cause::new(Reason::Cooling, COOLDOWN_DETAIL)));
        }
        if self.idle_time < MAX_MAP_PERIOD_S {
            return Some(Decision::Coast);
        }
        let topic = &context.params.map_topic;
        let detail = format!("the map on `{topic}` does not change as the robot moves: check SLAM");
        let (timeout, reason) = match context.monitor.get_silence_duration() >= self.idle_time {
            true => (MAP_SILENCE_TIMEOUT_S, Reason::Stuck),
            false => (STALE_MAP_TIMEOUT_S, Reason::Unreachable),
        };
        Some(match self.idle_time < timeout {
            true => Decision::Wait(Cause::new(Reason::StaleMap, detail)),
            false => Decision::Finish(Cause::new(reason, detail)),
        })
    }
}

/// Whether teammates can rely on the map being complete. A `boundary` covers only a part of it.
pub(super) fn is_complete_for_team(frontiers: &FrontierTracker, context: &UpdateContext) -> bool {
    context.config.boundary.is_none()
        && check_map_validity(frontiers, context, 0.0).is_none()
        && get_termination_cause(frontiers, context).reason == Reason::Complete
}

/// The decision if the map does not allow exploration.
pub(super) fn check_map_validity(
    frontiers: &FrontierTracker,
    context: &UpdateContext,
    idle_time: f64,
) -> Option<Decision> {
    let no_space =
        "the map has no free space near the robot that fits it: check its pose and radius";
    let has_space = || frontiers.get_analysis().is_some_and(MapAnalysis::has_reachable_space);
    let defect = context.monitor.find_defect().or_else(|| (!has_space()).then_some(no_space))?;
    Some(match idle_time < INVALID_MAP_TIMEOUT_S {
        true => Decision::Wait(Cause::new(Reason::BadMap, defect)),
        false => Decision::Finish(Cause::new(Reason::Stuck, defect)),
    })
}

/// The reason of a mission that has no target left.
pub(super) fn get_termination_cause(frontiers: &FrontierTracker, context: &UpdateContext) -> Cause {
    let Some(analysis) = frontiers.get_analysis() else {
        return Cause::new(Reason::Stuck, "there is no map");
    };
    let describe = |remaining: &mut dyn Iterator<Item = &Frontier>, problem: &str| {
        let (first, count) = (remaining.next()?.position, remaining.count());
        let others =
            if count == 0 { String::new() } else { format!(" and {count} other frontiers") };
        let detail = format!("unknown space remains at {first}{others}, where {problem}");
        Some(Cause::new(Reason::Unreachable, detail))
    };
    if analysis.get_unentered_boundary().is_some() {
        return Cause::new(
            Reason::Unreachable,
            "no route leads into the boundary: check `boundary`",
        );
    }
    let (failed, no_route) = (
        "goals or observations failed: check for glass and obstacles",
        "no route is wide enough or allowed",
    );
    let scope = if context.config.boundary.is_some() { " inside `boundary`" } else { "" };
    let significant = frontiers.iter_frontiers().filter(|f| f.1 != Condition::Shadow).map(|f| f.0);
    let (unmappable, remaining): (Vec<_>, Vec<_>) = significant.partition(|f| {
        (f.is_observed || f.is_small())
            && frontiers.get_failures().is_unobservable(f.position, context)
    });
    let area = analysis.get_unmappable_area()
        + context.map.geometry.cells_to_area(unmappable.iter().map(|f| f.cells.len()).sum());
    let mut complete = format!("all reachable space{scope} is mapped");
    if area > MAX_UNCONFIRMED_AREA_M2 {
        let range = context.sensor.range;
        complete += &format!(", except {area:.1} m² where no ray has a return within {range:.1} m");
    }
    describe(&mut remaining.into_iter(), failed)
        .or_else(|| {
            describe(&mut analysis.find_unreachable_frontiers(context.slam_map).iter(), no_route)
        })
        .or_else(|| describe_blocked_door(analysis, context))
        .unwrap_or_else(|| Cause::new(Reason::Complete, complete))
}

/// Space behind a gap that no person passes does not count, unless a missing teammate may narrow it.
fn describe_blocked_door(analysis: &MapAnalysis, context: &UpdateContext) -> Option<Cause> {
    context.is_teammate_missing.then_some(())?;
    let position = analysis.find_blocked_room(context.slam_map)?;
    let detail = format!(
        "unknown space remains at {position}, behind an obstacle that may be a silent teammate"
    );
    Some(Cause::new(Reason::Unreachable, detail))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::Fixture;

    #[test]
    fn finishes_only_after_the_confirmation_time() {
        let mut fixture = Fixture::new(&["######?", "#....#?", "#....#?", "######?"]);
        let (mut monitor, mut frontiers) =
            (TerminationMonitor::default(), FrontierTracker::default());
        let reasons = [0.0, 5.0, 1.0].map(|interval| {
            let context = fixture.advance(interval);
            frontiers.refresh_analysis(&context, true);
            monitor.advance_time(interval);
            match monitor.select_idle_action(&frontiers, &context) {
                Decision::Wait(cause) | Decision::Finish(cause) => cause.reason,
                decision => panic!("unexpected {decision:?}"),
            }
        });
        assert_eq!(reasons, [Reason::Confirming, Reason::Confirming, Reason::Complete]);
    }

    #[test]
    fn resets_the_growth_timeout_when_the_map_grows() {
        let mut monitor = TerminationMonitor::default();
        monitor.record_failure();
        monitor.advance_time(600.0);
        assert_eq!(monitor.check_growth_timeout(), None);
        monitor.record_failure();
        assert!(monitor.check_growth_timeout().is_some());
        monitor.record_map_growth();
        assert_eq!(monitor.check_growth_timeout(), None);
    }
}
