// The state that exists between the configure and cleanup transitions.
#pragma once

#include <optional>

#include "inputs/battery_subscription.hpp"
#include "inputs/footprint_subscription.hpp"
#include "inputs/goal_status_subscriptions.hpp"
#include "inputs/grid_subscriptions.hpp"
#include "inputs/mission_server.hpp"
#include "inputs/pose_listener.hpp"
#include "inputs/scan_subscriptions.hpp"
#include "inputs/supervisor_watchdog.hpp"
#include "inputs/team_subscription.hpp"
#include "node_context.hpp"
#include "outputs/bond_heartbeat.hpp"
#include "outputs/checkpoint_store.hpp"
#include "outputs/navigation_client.hpp"
#include "outputs/status_publisher.hpp"
#include "outputs/team_publisher.hpp"

namespace frontier_explorer {

/// Connects the explorer to ROS: inputs convert messages to events, and outputs execute commands.
class ExplorerAdapter {
 public:
  ExplorerAdapter(rclcpp_lifecycle::LifecycleNode& node, ResolvedNames names,
                  const CallbackGuard& guard, rust::Box<bridge::GuardedExplorer> explorer);

  void activate();
  /// Does not block: a goal that is accepted later is canceled on acceptance.
  void deactivate();
  /// Deactivates, cancels every goal and completes pending saves. Blocks, and needs no executor.
  void shut_down();
  /// Applies all of `changes`, or throws and applies none.
  void set_params(const std::vector<bridge::Param>& changes);

 private:
  void dispatch_event(const NodeContext::Event& event);
  /// Also refreshes what is too expensive to refresh on every event.
  void run_full_update(bridge::SimpleEvent event);
  void execute_pending_commands();
  void execute_command(const bridge::Command& command);
  void join_team();
  void start_timers();
  void on_tick();
  void poll_inputs();

  rust::Box<bridge::GuardedExplorer> explorer_;
  NodeContext context_;
  PoseListener pose_listener_{context_};
  NavigationClient navigation_client_{context_};
  CheckpointStore checkpoint_store_{context_};
  StatusPublisher status_publisher_{context_};
  MissionServer mission_server_{context_};
  BondHeartbeat bond_heartbeat_{context_};
  SupervisorWatchdog supervisor_watchdog_{context_};
  std::vector<rclcpp::SubscriptionBase::SharedPtr> external_goal_subscriptions_ =
      subscribe_to_external_goals(context_);
  std::optional<TeamPublisher> team_publisher_;
  // These exist only while the node is active.
  std::optional<GridSubscriptions> grid_subscriptions_;
  std::optional<FootprintSubscription> footprint_subscription_;
  std::optional<ScanSubscriptions> scan_subscriptions_;
  std::optional<TeamSubscription> team_subscription_;
  std::optional<BatterySubscription> battery_subscription_;
  Timer tick_timer_, poll_timer_, missing_clock_timer_;
};

}  // namespace frontier_explorer
