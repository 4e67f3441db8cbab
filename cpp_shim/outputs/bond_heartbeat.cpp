#include "outputs/bond_heartbeat.hpp"

#include <random>

namespace frontier_explorer {

BondHeartbeat::BondHeartbeat(const NodeContext& context)
    : context_(context),
      publisher_(context.create_publisher<bond::msg::Status>("bond", rclcpp::QoS(5))) {
  message_.id = context.node.get_name();
  // Nav2's defaults, in seconds.
  message_.heartbeat_period = 0.25F;
  message_.heartbeat_timeout = 4.0F;
}

void BondHeartbeat::start_bond() {
  message_.instance_id = std::to_string(std::random_device()());
  message_.active = true;
  // The timer runs in the node's executor, so a blocked executor breaks the bond.
  timer_ = context_.create_wall_timer(message_.heartbeat_period,
                                      [this] { publisher_->publish(message_); });
}

void BondHeartbeat::break_bond() {
  timer_ = nullptr;
  message_.active = false;
  publisher_->publish(message_);
}

}  // namespace frontier_explorer
