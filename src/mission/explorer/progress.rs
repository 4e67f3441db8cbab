//! Estimates the time until the mission ends.

use super::Explorer;
use crate::api::{Reason, State, Status};

/// Until the robot has driven this far, its pace is not known and the map shows too little.
const MIN_DISTANCE_M: f64 = 5.0;

impl Explorer {
    /// The `time_left` of `status`. Only a tick recomputes it.
    pub(super) fn estimate_time_left(&self, status: &Status, is_tick: bool) -> Option<f64> {
        use Reason::{Confirming, Saving, Yielding};
        match (status.state, status.reason) {
            (State::Finished, _) | (State::Waiting, Saving) => Some(0.0),
            (State::Exploring | State::Returning, _) | (State::Waiting, Confirming | Yielding) => {
                let previous = self.status().time_left.filter(|_| !is_tick);
                let is_same_state = self.status().state == status.state;
                previous
                    .filter(|_| is_same_state)
                    .or_else(|| self.compute_time_left(status.distance))
            }
            // The mission does not advance, for an unknown time.
            _ => None,
        }
    }

    fn compute_time_left(&self, distance_driven: f64) -> Option<f64> {
        let (params, is_returning) = (&self.config.params, self.mission.is_returning());
        let exploration_distance = match is_returning {
            true => 0.0,
            false if distance_driven < MIN_DISTANCE_M || params.suggest_only => return None,
            false => self.frontiers.estimate_remaining_distance(distance_driven)?,
        };
        let home = self.mission.get_home(params).filter(|_| params.return_home || is_returning);
        let return_distance = home.map_or(0.0, |home| self.measure_distance(home));
        let estimate = (exploration_distance + return_distance) * self.mission.estimate_pace();
        let endurance = self.battery.estimate_endurance(params).filter(|_| !is_returning);
        let limits = [self.mission.get_time_to_limit(params), endurance];
        Some(limits.into_iter().flatten().fold(estimate, f64::min).max(0.0))
    }
}
