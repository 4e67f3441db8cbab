// The subscription to the battery's state.
#pragma once

#include <cmath>

#include <sensor_msgs/msg/battery_state.hpp>

#include "inputs/polled_subscription.hpp"

namespace frontier_explorer {

class BatterySubscription {
 public:
  /// Best effort is compatible with any publisher.
  explicit BatterySubscription(const NodeContext& context)
      : context_(context),
        subscription_(context, context.names.battery_topic, rclcpp::QoS(1).best_effort()) {}

  /// Forwards the newest charge.
  void poll_charge() {
    if (const auto* state = subscription_.take_message()) {
      const double charge =
          std::isnan(state->percentage) ? state->charge / state->capacity : state->percentage;
      context_.dispatch_event([&](auto& explorer) { explorer.handle_battery(charge); });
    }
  }

 private:
  const NodeContext& context_;
  PolledSubscription<sensor_msgs::msg::BatteryState> subscription_;
};

}  // namespace frontier_explorer
