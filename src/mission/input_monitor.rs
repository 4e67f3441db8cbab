//! Waits for missing inputs, and adds advice to the status once one stays missing.

use crate::api::{Cause, Layer, Log, Reason, Senses};
use crate::context::{UpdateContext, UpdateTrigger};

/// The inputs of a healthy system arrive within this time.
const ADVICE_DELAY_S: f64 = 10.0;
/// The total time for which goals wait for an advertised footprint or keep-out mask.
const OPTIONAL_INPUT_TIMEOUT_S: f64 = 5.0;
const MAX_LISTED_FRAMES: usize = 64;

#[derive(Default)]
pub(super) struct InputMonitor {
    senses: Senses,
    /// The time since the previous event.
    interval: f64,
    /// The reason of the current wait, and its duration.
    wait_reason: Reason,
    wait_duration: f64,
    optional_wait_duration: f64,
    tf_frames: String,
}

impl InputMonitor {
    pub(super) fn update_state(&mut self, senses: Senses, trigger: UpdateTrigger, period: f64) {
        // Without a clock, only the ticks measure time.
        let counts_tick = senses.clock_missing && trigger.is_tick;
        (self.senses, self.interval) =
            (senses, if counts_tick { period } else { trigger.interval });
    }

    /// No limit or timeout expires without a clock.
    pub(super) fn check_clock(&self) -> Result<(), Cause> {
        match self.senses.clock_missing {
            true => Err(Cause::new(Reason::NoClock, "no message on `/clock`")),
            false => Ok(()),
        }
    }

    /// Fails until an advertised footprint and mask have arrived, or their timeout has expired.
    pub(super) fn check_optional_inputs(
        &mut self,
        context: &UpdateContext,
        has_footprint: bool,
        log: &mut dyn Log,
    ) -> Result<(), Cause> {
        let (senses, params) = (self.senses, context.params);
        let (reason, topic) = if self.optional_wait_duration >= OPTIONAL_INPUT_TIMEOUT_S {
            return Ok(());
        } else if senses.keepout_advertised && context.maps.get_grid(Layer::Keepout).is_none() {
            (Reason::NoKeepout, &params.keepout_topic)
        } else if senses.footprint_advertised && !has_footprint && params.robot_radius == 0.0 {
            (Reason::NoFootprint, &params.footprint_topic)
        } else {
            return Ok(());
        };
        let detail = format!("`{topic}` has a publisher but no usable message yet");
        self.optional_wait_duration += context.interval;
        if self.optional_wait_duration < OPTIONAL_INPUT_TIMEOUT_S {
            return Err(Cause::new(reason, detail));
        }
        log.log_warning(format!(
            "Continuing after {OPTIONAL_INPUT_TIMEOUT_S} s, although {detail}"
        ));
        Ok(())
    }

    pub(super) fn set_tf_frames(&mut self, frames: &[String]) {
        self.tf_frames = frames[..frames.len().min(MAX_LISTED_FRAMES)].join(", ");
    }

    /// Returns `cause`, with what to check if it is a missing input that has persisted.
    pub(super) fn add_advice(&mut self, cause: Option<Cause>, log: &mut dyn Log) -> Option<Cause> {
        let reason = cause.as_ref().map_or(Reason::None, |cause| cause.reason);
        let had_advice = self.wait_duration >= ADVICE_DELAY_S;
        let is_same = std::mem::replace(&mut self.wait_reason, reason) == reason;
        self.wait_duration = if is_same { self.wait_duration + self.interval } else { 0.0 };
        let Some(advice) = get_advice(reason).filter(|_| self.wait_duration >= ADVICE_DELAY_S)
        else {
            return cause;
        };
        let mut detail = format!("{}: {advice}", cause?.detail);
        if reason == Reason::NoPose && self.senses.pose.is_none() && !self.tf_frames.is_empty() {
            detail = format!("{detail}; TF has the frames {}", self.tf_frames);
        }
        if !had_advice {
            log.log_warning(format!("Still waiting ({reason}): {detail}"));
        }
        Some(Cause { reason, detail })
    }
}

fn get_advice(reason: Reason) -> Option<&'static str> {
    Some(match reason {
        Reason::NoBattery => "check `battery_topic`, or set `min_battery_percent` to 0",
        Reason::NoClock => "check `use_sim_time` and that the simulator runs",
        Reason::NoKeepout => "check the server of the mask, and TF",
        Reason::NoMap => "check `map_topic` and that SLAM runs",
        Reason::NoNavigator => "check `navigate_action` and that Nav2 is active",
        Reason::NoPose => "check `map_frame`, `base_frame`, SLAM and odometry",
        _ => return None,
    })
}
