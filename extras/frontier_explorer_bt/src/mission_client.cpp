#include "mission_client.hpp"

#include <algorithm>

namespace frontier_explorer_bt {
namespace {

constexpr std::chrono::seconds kCancelTimeout(2);
// Bounds the delay of the destructor if `Executor::cancel` precedes the thread's wait.
constexpr std::chrono::milliseconds kSpinTimeout(500);

}  // namespace

MissionClient::MissionClient(rclcpp::Node::SharedPtr node, const std::string& action_name)
    : node_(std::move(node)),
      action_name_(action_name),
      callback_group_(node_->create_callback_group(rclcpp::CallbackGroupType::MutuallyExclusive,
                                                   /*automatically_add_to_executor=*/false)),
      client_(rclcpp_action::create_client<Explore>(node_, action_name, callback_group_)) {
  executor_.add_callback_group(callback_group_, node_->get_node_base_interface());
  thread_ = std::thread([this] {
    while (!is_stopping_ && rclcpp::ok()) {
      try {
        executor_.spin_once(kSpinTimeout);
      } catch (const std::exception& error) {
        // An uncaught exception would terminate the navigator's process.
        RCLCPP_ERROR(node_->get_logger(), "Explore: %s", error.what());
      }
    }
  });
}

MissionClient::~MissionClient() {
  cancel_goal();
  is_stopping_ = true;
  executor_.cancel();
  thread_.join();
}

bool MissionClient::is_server_lost() const {
  const auto current_ids = get_server_ids();
  const auto is_present = [&](const auto& id) { return current_ids.count(id) > 0; };
  // Without ids, as with a remapped action, only the presence of any server can be checked.
  return server_ids_.empty() ? !is_server_ready()
                             : std::none_of(server_ids_.begin(), server_ids_.end(), is_present);
}

void MissionClient::send_goal(const Explore::Goal& goal) {
  server_ids_ = get_server_ids();
  // Each goal has its own record, so that a late response to an earlier one is not misattributed.
  const auto mission = mission_ = std::make_shared<Mission>();
  // The goal handle owns these callbacks, so a shared pointer in them would form a cycle.
  const std::weak_ptr<Mission> weak_mission = mission;
  rclcpp_action::Client<Explore>::SendGoalOptions options;
  options.goal_response_callback = [this, mission](const GoalHandle::SharedPtr& goal_handle) {
    std::unique_lock lock(mutex_);
    mission->progress.goal_handle = goal_handle;
    mission->progress.is_rejected = !goal_handle;
    const bool is_cancel_requested = mission->is_cancel_requested;
    lock.unlock();
    if (goal_handle && is_cancel_requested) request_cancel(goal_handle);
    termination_.notify_all();
  };
  options.feedback_callback = [this, weak_mission](GoalHandle::SharedPtr,
                                                   Explore::Feedback::ConstSharedPtr feedback) {
    const std::lock_guard lock(mutex_);
    if (const auto record = weak_mission.lock()) record->progress.feedback = std::move(feedback);
  };
  options.result_callback = [this, weak_mission](const GoalHandle::WrappedResult& result) {
    const std::lock_guard lock(mutex_);
    if (const auto record = weak_mission.lock()) record->progress.result = result;
    termination_.notify_all();
  };
  client_->async_send_goal(goal, options);
}

MissionProgress MissionClient::get_progress() const {
  const std::lock_guard lock(mutex_);
  return mission_ ? mission_->progress : MissionProgress();
}

void MissionClient::cancel_goal() {
  if (!mission_) return;
  const auto& progress = mission_->progress;
  const auto is_terminated = [&] { return progress.is_rejected || progress.result.has_value(); };
  std::unique_lock lock(mutex_);
  if (is_terminated()) return;
  const bool is_first_request = !std::exchange(mission_->is_cancel_requested, true);
  const auto goal_handle = progress.goal_handle;
  lock.unlock();
  if (is_first_request) request_cancel(goal_handle);
  lock.lock();
  if (!termination_.wait_for(lock, kCancelTimeout, is_terminated)) {
    RCLCPP_ERROR(node_->get_logger(), "Explore: `%s` did not confirm the cancellation in %ld s",
                 action_name_.c_str(), static_cast<long>(kCancelTimeout.count()));
  }
}

MissionClient::EndpointIds MissionClient::get_server_ids() const {
  EndpointIds ids;
  for (const auto& info : node_->get_publishers_info_by_topic(action_name_ + "/_action/feedback")) {
    ids.insert(info.endpoint_gid());
  }
  return ids;
}

void MissionClient::request_cancel(const GoalHandle::SharedPtr& goal_handle) {
  try {
    if (goal_handle) {
      client_->async_cancel_goal(goal_handle);
    } else {
      // The acceptance may have been lost, and rclcpp_action reveals the goal's id only with it.
      // No other mission is affected: this goal replaces the one that runs.
      client_->async_cancel_all_goals();
    }
  } catch (const rclcpp_action::exceptions::UnknownGoalHandleError&) {
    // The goal has terminated in the meantime.
  } catch (const std::exception& error) {
    RCLCPP_ERROR(node_->get_logger(), "Explore: cannot cancel the goal of `%s`: %s",
                 action_name_.c_str(), error.what());
  }
}

}  // namespace frontier_explorer_bt
