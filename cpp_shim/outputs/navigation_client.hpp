// The clients of Nav2's navigator and behavior server.
#pragma once

#include <nav2_msgs/action/drive_on_heading.hpp>
#include <nav2_msgs/action/navigate_to_pose.hpp>
#include <nav2_msgs/action/spin.hpp>

#include "inputs/polled_subscription.hpp"
#include "outputs/action_client.hpp"

namespace frontier_explorer {

/// The goals of all three actions share one sequence of ids.
class NavigationClient {
 public:
  explicit NavigationClient(const NodeContext& context);

  /// Caches a positive result until `invalidate_server_readiness`, since graph queries are slow.
  bool is_server_ready();
  /// Updated together with `is_server_ready`.
  bool are_behaviors_ready() const { return is_server_ready_ && are_behaviors_ready_; }
  void invalidate_server_readiness() { is_server_ready_ = false; }

  void send_goal(uint64_t id, const bridge::Pose& pose);
  void send_spin(uint64_t id, double angle);
  void send_drive(uint64_t id, double distance, double speed);
  /// Forwards the navigator's latest feedback message, if there is one.
  void poll_feedback();
  void cancel_goal(uint64_t id);
  void cancel_all_goals_blocking();

 private:
  using NavigateToPose = nav2_msgs::action::NavigateToPose;

  const NodeContext& context_;
  bool is_server_ready_ = false, are_behaviors_ready_ = false;
  ActionClient<NavigateToPose> navigate_client_;
  ActionClient<nav2_msgs::action::Spin> spin_client_;
  ActionClient<nav2_msgs::action::DriveOnHeading> drive_client_;
  PolledSubscription<NavigateToPose::Impl::FeedbackMessage> feedback_subscription_;
};

}  // namespace frontier_explorer
