#include "inputs/goal_status_subscriptions.hpp"

namespace frontier_explorer {

using action_msgs::msg::GoalStatus;
using action_msgs::msg::GoalStatusArray;

std::vector<bridge::Uuid> get_active_goals(const GoalStatusArray& statuses) {
  std::vector<bridge::Uuid> goals;
  for (const auto& goal : statuses.status_list) {
    if (goal.status == GoalStatus::STATUS_ACCEPTED || goal.status == GoalStatus::STATUS_EXECUTING) {
      goals.push_back({goal.goal_info.goal_id.uuid});
    }
  }
  return goals;
}

std::vector<rclcpp::SubscriptionBase::SharedPtr> subscribe_to_external_goals(
    const NodeContext& context) {
  // Nav2 aborts a `navigate_through_poses` goal immediately while ours is running. With a depth of
  // 1, that status would overwrite the one in which the goal is active.
  const auto qos = make_latched_qos().keep_last(10);
  std::vector<rclcpp::SubscriptionBase::SharedPtr> subscriptions;
  for (const char* action :
       {"navigate_through_poses", "dock_robot", "undock_robot", "assisted_teleop"}) {
    const auto on_statuses = [&context, action](const GoalStatusArray& statuses) {
      const auto goals = get_active_goals(statuses);
      context.dispatch_event(
          [&](auto& explorer) { explorer.handle_external_goals(action, as_slice(goals)); });
    };
    subscriptions.push_back(context.create_subscription<GoalStatusArray>(
        context.names.resolve_nav2_action(action) + "/_action/status", qos, on_statuses));
  }
  return subscriptions;
}

}  // namespace frontier_explorer
