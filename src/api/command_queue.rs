//! The commands that have not been polled yet.

use super::{Command, Severity};
use std::collections::VecDeque;

/// A warning is suppressed while it is among this many most recent log lines.
const MAX_RECENT_LINES: usize = 16;

/// Access to the log alone, for components that must not issue other commands.
pub(crate) trait Log {
    /// Logs `line` unless it repeats the previous one.
    fn log_info(&mut self, line: String);
    /// Logs `line` unless it was logged recently.
    fn log_warning(&mut self, line: String);
}

#[derive(Default)]
pub(crate) struct CommandQueue {
    commands: VecDeque<Command>,
    /// Newest first.
    recent_lines: VecDeque<String>,
}

impl CommandQueue {
    pub(crate) fn push(&mut self, command: Command) {
        self.commands.push_back(command);
    }

    pub(crate) fn pop(&mut self) -> Option<Command> {
        self.commands.pop_front()
    }

    fn push_line(&mut self, severity: Severity, line: String) {
        self.recent_lines.truncate(MAX_RECENT_LINES - 1);
        self.recent_lines.push_front(line.clone());
        self.push(Command::Log(severity, line));
    }
}

impl Log for CommandQueue {
    fn log_info(&mut self, line: String) {
        if self.recent_lines.front() != Some(&line) {
            self.push_line(Severity::Info, line);
        }
    }

    fn log_warning(&mut self, line: String) {
        if !self.recent_lines.contains(&line) {
            self.push_line(Severity::Warning, line);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suppresses_consecutive_info_lines_and_recent_warnings() {
        let mut queue = CommandQueue::default();
        for _ in 0..2 {
            queue.log_warning("warning".into());
            queue.log_info("first".into());
            queue.log_info("first".into());
            queue.log_info("second".into());
        }
        let lines = Vec::from_iter(queue.recent_lines.iter().rev());
        assert_eq!(lines, ["warning", "first", "second", "first", "second"]);
        assert_eq!(queue.pop(), Some(Command::Log(Severity::Warning, "warning".into())));
    }
}
