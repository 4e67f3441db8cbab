// Signal handling for the standalone executable. It is not linked into the component.

#include <csignal>

namespace {

/// A dropped SSH connection sends SIGHUP and closes the log's pipe. By default either terminates
/// the process before it has canceled its goal.
[[gnu::constructor]] void install_signal_handlers() {
  std::signal(SIGPIPE, SIG_IGN);
  const auto previous_handler = std::signal(SIGHUP, [](int) { std::raise(SIGTERM); });
  // SIGHUP stays ignored under nohup.
  if (previous_handler == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

}  // namespace
