//! An operator who sets limits and interrupts a mission at random, and checks that both bind.

use super::*;
use fastrand::Rng;
use frontier_sim::{Building, MapFile};

/// The time within which a goal must end. A delayed message takes 4 s in each direction.
pub(crate) const GOAL_CANCEL_TIMEOUT_S: f64 = 10.0;
/// One tick and one step of the simulation.
const DEADLINE_TOLERANCE_S: f64 = 1.2;
const EXTERNAL_ACTIONS: [&str; 4] =
    ["navigate_through_poses", "dock_robot", "undock_robot", "assisted_teleop"];

/// Without limits or interruptions by default.
#[derive(Default)]
pub(crate) struct Operator {
    rng: Option<Rng>,
    next_action_time_s: f64,
    keepout_zone: Option<Rect>,
    has_requested_return: bool,
    output_directory: Option<tempfile::TempDir>,
}

impl Operator {
    pub(crate) fn new_random(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self { next_action_time_s: 60.0 * rng.f64(), rng: Some(rng), ..Self::default() }
    }

    /// Draws the mission's parameters, and a keep-out mask that is clear of the start.
    pub(crate) fn generate_limits(&mut self, building: &Building) -> (Params, Option<MapFile>) {
        let Some(rng) = &mut self.rng else { return (Params::default(), None) };
        let directory = self.output_directory.insert(tempfile::tempdir().unwrap());
        let params = Params {
            time_limit: if rng.u8(..3) == 0 { 10.0 + 150.0 * rng.f64() } else { 0.0 },
            return_home: rng.bool(),
            save_map: directory.path().join("map").to_str().unwrap().into(),
            ..Params::default()
        };
        let (distance_m, bearing) = (3.0 + 5.0 * rng.f64(), std::f64::consts::TAU * rng.f64());
        let x = building.start.x + distance_m * bearing.cos();
        let y = building.start.y + distance_m * bearing.sin();
        self.keepout_zone = (rng.u8(..3) == 0).then_some([x - 1.0, y - 1.0, x + 1.0, y + 1.0]);
        let create_mask = |zone| MapBuilder::new(zone).with_area(zone, OCCUPIED).into_map_file();
        (params, self.keepout_zone.map(create_mask))
    }

    /// Whether a keep-out zone may hide part of the floor.
    pub(crate) fn has_keepout_zone(&self) -> bool {
        self.keepout_zone.is_some()
    }

    /// Performs an action if one is due. The error is a violated invariant.
    pub(crate) fn perform_action(&mut self, harness: &mut SimulationHarness) -> Result<(), String> {
        let is_due = harness.get_time() >= self.next_action_time_s
            && harness.get_state() == (State::Exploring, Reason::None);
        let Some(rng) = self.rng.as_mut().filter(|_| is_due) else { return Ok(()) };
        let (goals, action) = ([rng.u128(..).to_le_bytes()], rng.choice(EXTERNAL_ACTIONS).unwrap());
        let (stop_event, expected_reason, resume_event) = match rng.u8(..10) {
            0 => {
                self.has_requested_return = true;
                return harness.send_event(Event::ReturnHome).map_err(|error| error.to_string());
            }
            1..=3 => (Event::Pause, Reason::Requested, Event::Start),
            4..=6 => (Event::Deactivate, Reason::Inactive, Event::Activate),
            _ => (Event::ExternalGoals { action, goals: &goals }, Reason::Overridden, Event::Start),
        };
        let sent_goals = harness.get_goals();
        harness.send_event(stop_event.clone()).unwrap();
        harness.advance_time(GOAL_CANCEL_TIMEOUT_S + 20.0 * rng.f64());
        if harness.get_status().reason != expected_reason
            || harness.get_goals() != sent_goals
            || harness.get_robot().get_active_goal().is_some()
        {
            return Err(format!("the robot did not stay stopped after {stop_event:?}"));
        }
        self.next_action_time_s = harness.get_time() + 120.0 * rng.f64();
        harness.send_event(resume_event).map_err(|error| error.to_string())
    }

    /// Describes a limit that the finished mission violated.
    pub(crate) fn find_limit_violation(&self, harness: &SimulationHarness) -> Option<&'static str> {
        let (params, status) = (harness.get_explorer().get_params(), harness.get_status());
        let is_in_zone = |goal| self.keepout_zone.is_some_and(|zone| is_inside(zone, goal));
        let has_deadline = params.time_limit > 0.0 && !self.has_requested_return;
        if has_deadline && status.elapsed > params.time_limit + DEADLINE_TOLERANCE_S {
            Some("the mission exceeded `time_limit`")
        } else if harness.get_goals().into_iter().any(|(_, goal)| is_in_zone(goal)) {
            Some("a goal was in the keep-out zone")
        } else {
            (status.saved_map != params.save_map).then_some("the map was not saved")
        }
    }
}
