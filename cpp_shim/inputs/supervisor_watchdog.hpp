// The node's side of the heartbeat from `supervisor/`.
#pragma once

#include <optional>

#include <std_msgs/msg/empty.hpp>

#include "inputs/polled_subscription.hpp"

namespace frontier_explorer {

/// Deactivates the node when the heartbeat stops. A container outlives the launch that loaded the
/// component, and after SIGKILL no process is left to unload it. No-op without a heartbeat topic.
class SupervisorWatchdog {
 public:
  explicit SupervisorWatchdog(const NodeContext& context);

  void start_monitoring();
  void stop_monitoring() { timer_ = nullptr; }

 private:
  void check_heartbeat();

  const NodeContext& context_;
  std::optional<PolledSubscription<std_msgs::msg::Empty>> subscription_;
  SteadyClock::time_point deadline_;
  Timer timer_;
};

}  // namespace frontier_explorer
