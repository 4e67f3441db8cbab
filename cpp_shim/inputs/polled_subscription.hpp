// A subscription that is read on demand.
#pragma once

#include "node_context.hpp"

namespace frontier_explorer {

/// A subscription that wakes no executor: messages stay in the middleware's queue until taken.
/// Nav2's feedback arrives at 100 Hz, and an executor wake-up costs more CPU than a message.
template <typename Message>
class PolledSubscription {
 public:
  PolledSubscription(const NodeContext& context, const std::string& topic, const rclcpp::QoS& qos)
      : callback_group_(context.create_polled_group()) {
    rclcpp::SubscriptionOptions options;
    options.callback_group = callback_group_;
    subscription_ =
        context.create_subscription<Message>(topic, qos, [](const Message&) {}, options);
  }

  bool has_publisher() const { return subscription_->get_publisher_count() > 0; }

  /// Returns the oldest queued message, valid until the next call, or null if the queue is empty.
  const Message* take_message() {
    rclcpp::MessageInfo info;
    return subscription_->take(message_, info) ? &message_ : nullptr;
  }

 private:
  rclcpp::CallbackGroup::SharedPtr callback_group_;
  Subscription<Message> subscription_;
  Message message_;
};

}  // namespace frontier_explorer
