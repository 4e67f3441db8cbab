// The status topics of the Nav2 actions that move the robot.
#pragma once

#include <vector>

#include <action_msgs/msg/goal_status_array.hpp>

#include "node_context.hpp"

namespace frontier_explorer {

/// Returns the goals in `statuses` that are accepted or executing.
std::vector<bridge::Uuid> get_active_goals(const action_msgs::msg::GoalStatusArray& statuses);

/// Subscribes to the actions that only other clients use, in the namespace of `navigate_action`.
std::vector<rclcpp::SubscriptionBase::SharedPtr> subscribe_to_external_goals(
    const NodeContext& context);

}  // namespace frontier_explorer
