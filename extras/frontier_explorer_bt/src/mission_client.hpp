#pragma once

#include <atomic>
#include <condition_variable>
#include <frontier_explorer/action/explore.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <rclcpp/rclcpp.hpp>
#include <rclcpp_action/rclcpp_action.hpp>
#include <set>
#include <string>
#include <thread>

namespace frontier_explorer_bt {

using Explore = frontier_explorer::action::Explore;
using GoalHandle = rclcpp_action::ClientGoalHandle<Explore>;

/// What the server has reported about one goal.
struct MissionProgress {
  bool is_rejected = false;
  /// Set once the goal is accepted.
  GoalHandle::SharedPtr goal_handle;
  Explore::Feedback::ConstSharedPtr feedback;
  std::optional<GoalHandle::WrappedResult> result;
};

/// A client of `~/explore` with its own executor thread: a halted tree is not ticked, and a goal
/// that is accepted after the halt must still be canceled.
class MissionClient {
 public:
  /// Throws if `action_name` is not a valid ROS name.
  MissionClient(rclcpp::Node::SharedPtr node, const std::string& action_name);
  ~MissionClient();

  const std::string& get_action_name() const { return action_name_; }
  bool is_server_ready() const { return client_->action_server_is_ready(); }
  /// Whether the server that got the last goal has left the graph. A restarted one does not count.
  bool is_server_lost() const;

  void send_goal(const Explore::Goal& goal);
  MissionProgress get_progress() const;
  /// Cancels the last goal, accepted or not, and blocks for a bounded time until it terminates.
  void cancel_goal();

 private:
  struct Mission {
    MissionProgress progress;
    bool is_cancel_requested = false;
  };
  using EndpointIds = std::set<std::array<uint8_t, RMW_GID_STORAGE_SIZE>>;

  EndpointIds get_server_ids() const;
  void request_cancel(const GoalHandle::SharedPtr& goal_handle);

  const rclcpp::Node::SharedPtr node_;
  const std::string action_name_;
  const rclcpp::CallbackGroup::SharedPtr callback_group_;
  const rclcpp_action::Client<Explore>::SharedPtr client_;
  rclcpp::executors::SingleThreadedExecutor executor_;
  EndpointIds server_ids_;
  std::shared_ptr<Mission> mission_;
  /// Guards the fields of every `Mission`.
  mutable std::mutex mutex_;
  std::condition_variable termination_;
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

}  // namespace frontier_explorer_bt
