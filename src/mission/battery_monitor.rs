//! Tracks the battery's charge, and the rate at which the mission drains it.

use crate::api::{Cause, Reason};
use crate::params::Params;
use std::collections::VecDeque;

/// The charge is the highest reading of this interval, since the voltage sags under load.
const FILTER_WINDOW_S: f64 = 5.0;
/// Many drivers report whole percents.
const RESOLUTION_PERCENT: f64 = 1.0;
/// The drain rate is measured over at least this time.
const MIN_DRAIN_DURATION_S: f64 = 30.0;
/// Outside a running mission the battery may be charged or replaced, so a reading expires.
const READING_TIMEOUT_S: f64 = 60.0;
/// `BatteryState` specifies 0 to 1, but some drivers publish 0 to 100.
const MAX_FRACTION: f64 = 1.1;
const MAX_PERCENT: f64 = 100.0 * MAX_FRACTION;
/// A larger rise of the charge is a new battery.
const MAX_RISE_PERCENT: f64 = 10.0;

#[derive(Default)]
pub(super) struct BatteryMonitor {
    /// The times and percentages of the readings that are or may become the highest of the window.
    readings: VecDeque<(f64, f64)>,
    has_percent_scale: bool,
    /// The mission time since the last reading.
    silence_duration: f64,
    /// The charge that missions have used, and their time up to the last reading.
    used_percent: f64,
    used_duration: f64,
}

impl BatteryMonitor {
    /// Ignores a `charge` that is not measured, which is NaN.
    pub(super) fn record_charge(&mut self, charge: f64, now: f64) {
        if !(0.0..=MAX_PERCENT).contains(&charge) {
            return;
        }
        self.has_percent_scale |= charge > MAX_FRACTION;
        let percent = if self.has_percent_scale { charge } else { 100.0 * charge };
        let previous = self.readings.front().map(|&(_, percent)| percent);
        self.readings
            .retain(|&(time, old)| old > percent && time > now - FILTER_WINDOW_S && time < now);
        self.readings.push_back((now, percent));
        let duration = std::mem::take(&mut self.silence_duration);
        let drop = previous.map(|previous| previous - self.readings[0].1);
        if let Some(drop) = drop.filter(|&drop| duration > 0.0 && drop > -MAX_RISE_PERCENT) {
            self.used_percent += drop;
            self.used_duration += duration;
        }
    }

    /// Advances by `interval` seconds of mission time.
    pub(super) fn advance_time(&mut self, interval: f64, now: f64) {
        self.silence_duration += interval;
        let is_expired =
            |&(time, _): &(f64, f64)| now - time - self.silence_duration > READING_TIMEOUT_S;
        if self.readings.back().is_some_and(is_expired) {
            self.discard_readings();
        }
    }

    pub(super) fn discard_readings(&mut self) {
        self.readings.clear();
    }

    /// Fails if `min_battery_percent` is set and the charge is not known.
    pub(super) fn check_input(&self, params: &Params) -> Result<(), Cause> {
        if params.min_battery_percent > 0.0 && self.readings.is_empty() {
            let detail = format!("no `percentage` on `{}`", params.battery_topic);
            return Err(Cause::new(Reason::NoBattery, detail));
        }
        Ok(())
    }

    /// The seconds of driving until the charge is `min_battery_percent`, if that is set. The drain
    /// is extrapolated while the topic is silent.
    pub(super) fn estimate_endurance(&self, params: &Params) -> Option<f64> {
        let (_, percent) = self.readings.front().filter(|_| params.min_battery_percent > 0.0)?;
        let rate = (self.used_percent.max(0.0) + RESOLUTION_PERCENT)
            / self.used_duration.max(MIN_DRAIN_DURATION_S);
        let usable = percent - RESOLUTION_PERCENT - params.min_battery_percent;
        Some(usable / rate - FILTER_WINDOW_S - self.silence_duration)
    }

    /// The cause if the charge suffices only for a return of the estimated duration.
    pub(super) fn check_reserve(
        &self,
        params: &Params,
        estimate_return_time: impl FnOnce() -> f64,
    ) -> Option<Cause> {
        (self.estimate_endurance(params)? <= estimate_return_time()).then(|| {
            let (percent, minimum) = (self.readings[0].1, params.min_battery_percent);
            let detail =
                format!("the charge was {percent:.0}%, and `min_battery_percent` is {minimum}");
            Cause::new(Reason::LowBattery, detail)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The endurance down to 20% after one reading per second.
    fn estimate_after(charges: impl IntoIterator<Item = f64>) -> Option<f64> {
        let mut monitor = BatteryMonitor::default();
        for (second, charge) in (0..).zip(charges) {
            monitor.advance_time(1.0, f64::from(second));
            monitor.record_charge(charge, f64::from(second));
        }
        monitor.estimate_endurance(&Params { min_battery_percent: 20.0, ..Params::default() })
    }

    #[test]
    fn estimates_the_same_endurance_from_fractions_and_percentages() {
        // 50% remain, and 1% lasts 20 s.
        let percentages = (0..=1000).map(|second| 100.0 - f64::from(second) / 20.0);
        for scale in [1.0, 0.01] {
            let endurance = estimate_after(percentages.clone().map(|p| p * scale)).unwrap();
            assert!((550.0..600.0).contains(&endurance), "{endurance}");
        }
    }

    #[test]
    fn ignores_a_short_sag_and_unmeasured_values() {
        assert_eq!(estimate_after([0.8, 0.1, 0.1]), estimate_after([0.8, 0.8, 0.8]));
        assert_eq!(estimate_after([f64::NAN, -1.0, f64::INFINITY]), None);
    }

    #[test]
    fn extrapolates_during_a_mission_and_expires_outside_one() {
        let params = Params { min_battery_percent: 20.0, ..Params::default() };
        let endurances = [100.0, 0.0].map(|interval| {
            let mut monitor = BatteryMonitor::default();
            monitor.record_charge(25.0, 0.0);
            monitor.advance_time(interval, 100.0);
            monitor.estimate_endurance(&params).map(f64::round)
        });
        assert_eq!(endurances, [Some(15.0), None]);
    }
}
