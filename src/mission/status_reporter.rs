//! Publishes and logs changes of the status.

use crate::api::{Command, CommandQueue, Log, Reason, State, Status};

/// In mission time.
const PROGRESS_LOG_PERIOD_S: f64 = 30.0;

#[derive(Default)]
pub(super) struct StatusReporter {
    status: Status,
    published: Option<Status>,
}

impl StatusReporter {
    pub(super) fn new(status: Status) -> Self {
        Self { status, published: None }
    }

    pub(super) fn get_status(&self) -> &Status {
        &self.status
    }

    /// Publishes `status` if it changed. A change of the totals alone is published only on a tick.
    pub(super) fn publish_status(
        &mut self,
        status: Status,
        is_tick: bool,
        commands: &mut CommandQueue,
    ) {
        let Status { state, reason, detail, target, .. } = &status;
        let previous =
            self.published.as_ref().filter(|old| (old.state, old.reason) == (*state, *reason));
        let has_changed = match previous {
            Some(old) if is_tick => *old != status,
            Some(old) => (&old.detail, &old.target) != (detail, target),
            None => {
                commands.log_info(match reason {
                    Reason::None => format!("Now {state}"),
                    _ if *state == State::Finished => {
                        let saved = match status.saved_map.as_str() {
                            "" => String::new(),
                            path => format!("; saved to {path}"),
                        };
                        format!(
                            "Now {state} ({reason}): {detail}. {}{saved}",
                            format_totals(&status)
                        )
                    }
                    _ => format!("Now {state} ({reason}): {detail}"),
                });
                true
            }
        };
        let count_periods = |status: &Status| (status.elapsed / PROGRESS_LOG_PERIOD_S).floor();
        let is_driving = matches!(state, State::Exploring | State::Returning);
        if is_driving && count_periods(&status) > count_periods(&self.status) {
            let time_left = status.time_left.map_or("not known".into(), |seconds| {
                format!("about {}", format_duration(seconds))
            });
            let (totals, frontiers) = (format_totals(&status), status.frontiers);
            commands.log_info(format!("{totals}; frontiers: {frontiers}; time left: {time_left}"));
        }
        if has_changed {
            self.published = Some(status.clone());
            commands.push(Command::Status(status.clone()));
        }
        self.status = status;
    }
}

fn format_totals(Status { mapped_area, distance, elapsed, .. }: &Status) -> String {
    format!("Mapped {mapped_area:.1} m² and drove {distance:.1} m in {}", format_duration(*elapsed))
}

pub(super) fn format_duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        seconds @ ..=59 => format!("{seconds} s"),
        seconds => format!("{} min {} s", seconds / 60, seconds % 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn publishes_changed_totals_only_on_a_tick() {
        let mut reporter = StatusReporter::default();
        let updates = [(0.0, false), (1.0, false), (1.0, true), (1.0, true)];
        let is_published = updates.map(|(elapsed, is_tick)| {
            let mut commands = CommandQueue::default();
            reporter.publish_status(
                Status { elapsed, ..Status::default() },
                is_tick,
                &mut commands,
            );
            std::iter::from_fn(|| commands.pop()).any(|c| matches!(c, Command::Status(_)))
        });
        assert_eq!(is_published, [true, false, true, false]);
    }
}
