#include "inputs/supervisor_watchdog.hpp"

namespace frontier_explorer {
namespace {

/// Six heartbeat periods. With the check period, the node stops within 4 s of the last heartbeat.
constexpr std::chrono::seconds kHeartbeatTimeout{3};
constexpr double kHeartbeatCheckPeriodSeconds = 0.5;

}  // namespace

SupervisorWatchdog::SupervisorWatchdog(const NodeContext& context) : context_(context) {
  if (const auto& topic = context.names.supervisor_heartbeat_topic; !topic.empty()) {
    subscription_.emplace(context, topic, rclcpp::QoS(1));
  }
}

void SupervisorWatchdog::start_monitoring() {
  if (!subscription_) return;
  deadline_ = SteadyClock::now() + kHeartbeatTimeout;
  timer_ = context_.create_wall_timer(kHeartbeatCheckPeriodSeconds, [this] { check_heartbeat(); });
}

void SupervisorWatchdog::check_heartbeat() {
  if (subscription_->take_message()) deadline_ = SteadyClock::now() + kHeartbeatTimeout;
  if (SteadyClock::now() < deadline_) return;
  RCLCPP_ERROR(context_.node.get_logger(),
               "No heartbeat from explore.launch.py for %d s: deactivating",
               static_cast<int>(kHeartbeatTimeout.count()));
  context_.node.deactivate();
}

}  // namespace frontier_explorer
