//! Estimates the distance that the robot will drive until no frontier remains.
//!
//! What lies behind a frontier is not known, so this is a regression: a power law, fitted for the
//! least relative error from 10 to 90% of 42 missions in generated buildings of 80 to 2,000 m².

use super::FrontierTracker;
use crate::api::Condition;

/// Makes the estimate too high as often as too low in those missions.
const SCALE: f64 = 0.84;
/// Of the route length to the farthest frontier, the length of the frontiers with unbounded space
/// behind them, and the distance driven.
const EXPONENTS: [f64; 3] = [0.89, 0.36, 0.1];
/// Added to each of those, so that none is 0.
const OFFSETS_M: [f64; 3] = [1.0, 1.0, 2.5];

impl FrontierTracker {
    /// In metres; `None` without an analysis.
    pub(crate) fn estimate_remaining_distance(&self, distance_driven: f64) -> Option<f64> {
        let analysis = self.get_analysis()?;
        let (mut farthest, mut unbounded_length) = (0.0, 0.0);
        for (frontier, condition) in self.iter_frontiers() {
            // A deferred frontier has the condition of a shadow, but will be visited.
            if frontier.is_shadow || condition == Condition::Unreachable {
                continue;
            }
            let Some(distance) = analysis.get_frontier_distance(frontier.position) else {
                continue;
            };
            farthest = distance.max(farthest);
            if frontier.is_unbounded() {
                unbounded_length +=
                    frontier.cells.len() as f64 * analysis.get_geometry().get_resolution();
            }
        }
        let inputs = [farthest, unbounded_length, distance_driven];
        let factors = (0..inputs.len()).map(|i| (inputs[i] + OFFSETS_M[i]).powf(EXPONENTS[i]));
        Some(SCALE * factors.product::<f64>())
    }
}
