#include "outputs/navigation_client.hpp"

#include "inputs/goal_status_subscriptions.hpp"

namespace frontier_explorer {

/// Nav2 stops a maneuver after this time, even if the explorer has died.
constexpr int32_t kManeuverTimeoutSeconds = 10;

NavigationClient::NavigationClient(const NodeContext& context)
    : context_(context),
      navigate_client_(context, context.names.navigate_action,
                       [&context](const auto& statuses) {
                         const auto goals = get_active_goals(statuses);
                         context.dispatch_event([&](auto& explorer) {
                           explorer.handle_navigator_goals(as_slice(goals));
                         });
                       }),
      spin_client_(context, context.names.resolve_nav2_action("spin")),
      drive_client_(context, context.names.resolve_nav2_action("drive_on_heading")),
      feedback_subscription_(context, context.names.navigate_action + "/_action/feedback",
                             rclcpp::QoS(1)) {}

bool NavigationClient::is_server_ready() {
  if (!is_server_ready_ && navigate_client_.is_server_ready()) {
    is_server_ready_ = true;
    are_behaviors_ready_ = spin_client_.is_server_ready() && drive_client_.is_server_ready();
  }
  return is_server_ready_;
}

void NavigationClient::send_goal(uint64_t id, const bridge::Pose& pose) {
  NavigateToPose::Goal goal;
  // Stamp 0 selects the latest transform; Humble repeats the lookup on every replan.
  goal.pose.header.frame_id = context_.names.map_frame;
  goal.pose.pose = to_ros_pose(pose);
  navigate_client_.send_goal(id, goal);
}

void NavigationClient::send_spin(uint64_t id, double angle) {
  nav2_msgs::action::Spin::Goal goal;
  goal.target_yaw = static_cast<float>(angle);
  goal.time_allowance.sec = kManeuverTimeoutSeconds;
  spin_client_.send_goal(id, goal);
}

void NavigationClient::send_drive(uint64_t id, double distance, double speed) {
  nav2_msgs::action::DriveOnHeading::Goal goal;
  goal.target.x = distance;
  goal.speed = static_cast<float>(speed);
  goal.time_allowance.sec = kManeuverTimeoutSeconds;
  drive_client_.send_goal(id, goal);
}

void NavigationClient::poll_feedback() {
  const auto* feedback = feedback_subscription_.take_message();
  if (const auto id = feedback ? navigate_client_.find_goal_id(feedback->goal_id) : 0) {
    navigate_client_.on_goal_accepted(id);
    context_.dispatch_event([&](auto& explorer) { explorer.handle_goal_feedback(id); });
  }
}

void NavigationClient::cancel_goal(uint64_t id) {
  navigate_client_.cancel_goal(id);
  spin_client_.cancel_goal(id);
  drive_client_.cancel_goal(id);
}

void NavigationClient::cancel_all_goals_blocking() {
  drive_client_.cancel_all_goals_blocking();
  spin_client_.cancel_all_goals_blocking();
  navigate_client_.cancel_all_goals_blocking();
}

}  // namespace frontier_explorer
