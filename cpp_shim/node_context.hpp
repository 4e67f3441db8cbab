// The state that the inputs and outputs of a configured node share.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <utility>

#include <rclcpp/rclcpp.hpp>
#include <rclcpp_lifecycle/lifecycle_node.hpp>

#include "callback_guard.hpp"
#include "convert.hpp"
#include "ros_releases.hpp"

namespace frontier_explorer {

/// The frame, topic, action and service parameters, with namespace and remappings applied.
/// An empty name disables its endpoint.
struct ResolvedNames {
  std::string map_frame, base_frame;
  std::string map_topic, costmap_topic, keepout_topic, footprint_topic, scan_topic, slam_pose_topic;
  std::string navigate_action, save_map_service, serialize_map_service;
  std::string team_topic, team_map_topic, team_frame;
  std::string battery_topic, supervisor_heartbeat_topic;

  /// Nav2's other actions are in the namespace of `navigate_action`.
  std::string resolve_nav2_action(const std::string& action) const {
    return navigate_action.substr(0, navigate_action.rfind('/') + 1) + action;
  }
};

template <typename Message>
using Subscription = typename rclcpp::Subscription<Message>::SharedPtr;
template <typename Message>
using Publisher = typename rclcpp::Publisher<Message>::SharedPtr;
template <typename Service>
using Client = typename rclcpp::Client<Service>::SharedPtr;
using Timer = rclcpp::TimerBase::SharedPtr;
using SteadyClock = std::chrono::steady_clock;

inline rclcpp::QoS make_latched_qos() { return rclcpp::QoS(1).reliable().transient_local(); }

/// Two messages for each robot of the largest team.
constexpr size_t kTeamQueueDepth = 64;

/// The explorer repeats what matters, and a reliable writer would retransmit to a robot out of
/// range.
inline rclcpp::QoS make_team_qos() { return rclcpp::QoS(kTeamQueueDepth).best_effort(); }

template <typename Options>
Options apply_endpoint_options(Options options) {
  // Humble throws if a transient-local endpoint uses intra-process communication.
  options.use_intra_process_comm = rclcpp::IntraProcessSetting::Disable;
  // Each default QoS event handler enlarges the executor's wait set.
  options.use_default_callbacks = false;
  return options;
}

/// Gives an input or output access to the node and to the explorer.
struct NodeContext {
  using Event = std::function<void(bridge::GuardedExplorer&)>;

  rclcpp_lifecycle::LifecycleNode& node;
  ResolvedNames names;
  CallbackGuard guard;
  /// Passes one event to the explorer with the current `Senses`, and executes its commands.
  std::function<void(const Event&)> dispatch_event;

  /// Returns a copy whose callbacks are no-ops once the copy is destroyed.
  NodeContext create_child() const { return {node, names, guard.create_child(), dispatch_event}; }

  template <typename Message, typename Callback, typename... MemoryStrategy>
  Subscription<Message> create_subscription(const std::string& topic, const rclcpp::QoS& qos,
                                            Callback callback,
                                            rclcpp::SubscriptionOptions options = {},
                                            MemoryStrategy... memory_strategy) const {
    return node.create_subscription<Message>(topic, qos, guard.wrap_callback(std::move(callback)),
                                             apply_endpoint_options(std::move(options)),
                                             memory_strategy...);
  }

  /// Not a lifecycle publisher, since an inactive node must publish its `inactive` status.
  template <typename Message>
  Publisher<Message> create_publisher(const std::string& topic, const rclcpp::QoS& qos) const {
    return rclcpp::create_publisher<Message>(node, topic, qos,
                                             apply_endpoint_options(rclcpp::PublisherOptions()));
  }

  /// Runs on the node's clock, which may be simulated.
  Timer create_timer(double period_s, std::function<void()> callback) const {
    return rclcpp::create_timer(&node, node.get_clock(), rclcpp::Duration::from_seconds(period_s),
                                guard.wrap_callback(std::move(callback)));
  }

  Timer create_wall_timer(double period_s, std::function<void()> callback) const {
    return node.create_wall_timer(std::chrono::duration<double>(period_s),
                                  guard.wrap_callback(std::move(callback)));
  }

  /// Must follow the destruction of a timer or subscription. Until Jazzy's executor rebuilds its
  /// wait set, it misattributes readiness among the remaining entities and starves the last one.
  void request_wait_set_rebuild() const { notify_executor(node); }

  /// Returns a group that belongs to no executor. Its messages stay queued until they are taken.
  rclcpp::CallbackGroup::SharedPtr create_polled_group() const {
    return node.create_callback_group(rclcpp::CallbackGroupType::MutuallyExclusive,
                                      /*automatically_add_to_executor_with_node=*/false);
  }
};

}  // namespace frontier_explorer
