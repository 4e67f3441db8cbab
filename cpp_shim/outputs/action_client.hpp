// The client of one Nav2 action that moves the robot.
#pragma once

#include <map>
#include <random>
#include <thread>

#include <action_msgs/msg/goal_status_array.hpp>
#include <action_msgs/srv/cancel_goal.hpp>

#include "node_context.hpp"

namespace frontier_explorer {

/// Uses the action's services and status topic directly. `rclcpp_action::Client` cannot cancel a
/// goal until an executor has delivered its acceptance, and an unload has no executor. It also
/// hides other clients' goals, and wakes the executor for feedback at 100 Hz.
template <typename Action>
class ActionClient {
 public:
  using GoalStatusArray = action_msgs::msg::GoalStatusArray;
  using StatusCallback = std::function<void(const GoalStatusArray&)>;
  using Uuid = unique_identifier_msgs::msg::UUID;

  ActionClient(const NodeContext& context, const std::string& name,
               StatusCallback status_callback = {});

  bool is_server_ready() const;
  void send_goal(uint64_t id, const typename Action::Goal& message);
  /// No-op if the goal is another action's, has terminated or is not yet accepted.
  void cancel_goal(uint64_t id);
  /// Cancels every goal, accepted or not, and waits up to 1 s for the server's confirmation.
  /// Needs no executor, so it works in a destructor.
  void cancel_all_goals_blocking();
  /// Returns 0 for another client's goal.
  uint64_t find_goal_id(const Uuid& uuid) const;
  /// Idempotent, since any message about a goal shows that the server has accepted it.
  void on_goal_accepted(uint64_t id);

 private:
  using SendGoal = typename Action::Impl::SendGoalService;
  using GetResult = typename Action::Impl::GetResultService;
  using CancelGoal = action_msgs::srv::CancelGoal;

  /// Bounds memory use: a server that crashed sends no result for its goals.
  static constexpr size_t kMaxTrackedGoals = 32;

  struct Goal {
    Uuid uuid;
    bool is_accepted = false;
    /// The pending `send_goal` request or, after acceptance, the pending `get_result` request.
    int64_t request_id = 0;
  };

  void on_goal_statuses(const GoalStatusArray& statuses);
  void on_goal_ended(uint64_t id, bridge::GoalOutcome outcome, uint16_t error_code = 0);
  int64_t send_cancel_request(const Goal& goal);
  void cancel_until_confirmed(const Goal& goal, SteadyClock::time_point deadline);
  void remove_goal(uint64_t id);

  const NodeContext& context_;
  StatusCallback status_callback_;
  /// The goals that were sent and have no result, oldest first.
  std::map<uint64_t, Goal> goals_;
  Client<SendGoal> send_goal_client_;
  Client<GetResult> get_result_client_;
  Client<CancelGoal> cancel_goal_client_;
  Subscription<GoalStatusArray> status_subscription_;
};

template <typename Result>
auto get_error_code(const Result& result, int) -> decltype(result.error_code) {
  return result.error_code;
}
/// The overload for Humble, whose result has no `error_code` field.
template <typename Result>
uint16_t get_error_code(const Result&, long) {
  return 0;
}

inline bridge::GoalOutcome to_goal_outcome(int8_t status) {
  using action_msgs::msg::GoalStatus;
  if (status == GoalStatus::STATUS_SUCCEEDED) return bridge::GoalOutcome::Succeeded;
  if (status == GoalStatus::STATUS_CANCELED) return bridge::GoalOutcome::Canceled;
  return bridge::GoalOutcome::Aborted;
}

template <typename Action>
ActionClient<Action>::ActionClient(const NodeContext& context, const std::string& name,
                                   StatusCallback status_callback)
    : context_(context), status_callback_(std::move(status_callback)) {
  const auto prefix = name + "/_action/";
  send_goal_client_ = context.node.create_client<SendGoal>(prefix + "send_goal");
  get_result_client_ = context.node.create_client<GetResult>(prefix + "get_result");
  cancel_goal_client_ = context.node.create_client<CancelGoal>(prefix + "cancel_goal");
  status_subscription_ = context.create_subscription<GoalStatusArray>(
      prefix + "status", make_latched_qos(),
      [this](const GoalStatusArray& statuses) { on_goal_statuses(statuses); });
}

template <typename Action>
bool ActionClient<Action>::is_server_ready() const {
  return send_goal_client_->service_is_ready() && get_result_client_->service_is_ready() &&
         cancel_goal_client_->service_is_ready();
}

template <typename Action>
void ActionClient<Action>::send_goal(uint64_t id, const typename Action::Goal& message) {
  if (goals_.size() == kMaxTrackedGoals) remove_goal(goals_.begin()->first);
  auto& goal = goals_[id];
  std::random_device random_device;
  for (auto& byte : goal.uuid.uuid) byte = static_cast<uint8_t>(random_device());

  auto request = std::make_shared<typename SendGoal::Request>();
  request->goal_id = goal.uuid;
  request->goal = message;
  const auto on_response = context_.guard.wrap_callback(
      [this, id](typename rclcpp::Client<SendGoal>::SharedFuture response) {
        response.get()->accepted ? on_goal_accepted(id)
                                 : on_goal_ended(id, bridge::GoalOutcome::Rejected);
      });
  try {
    goal.request_id = send_goal_client_->async_send_request(request, on_response).request_id;
  } catch (const rclcpp::exceptions::RCLError&) {
    on_goal_ended(id, bridge::GoalOutcome::Rejected);
    throw;
  }
}

template <typename Action>
void ActionClient<Action>::cancel_goal(uint64_t id) {
  const auto entry = goals_.find(id);
  if (entry != goals_.end() && entry->second.is_accepted) send_cancel_request(entry->second);
}

template <typename Action>
void ActionClient<Action>::cancel_all_goals_blocking() {
  const auto deadline = SteadyClock::now() + std::chrono::seconds(1);
  while (!goals_.empty()) {
    const auto [id, newest_goal] = *goals_.rbegin();
    if (cancel_goal_client_->service_is_ready()) cancel_until_confirmed(newest_goal, deadline);
    remove_goal(id);
  }
}

template <typename Action>
void ActionClient<Action>::on_goal_accepted(uint64_t id) {
  const auto entry = goals_.find(id);
  if (entry == goals_.end() || entry->second.is_accepted) return;
  auto& goal = entry->second;
  goal.is_accepted = true;
  send_goal_client_->remove_pending_request(goal.request_id);

  auto request = std::make_shared<typename GetResult::Request>();
  request->goal_id = goal.uuid;
  const auto on_result = context_.guard.wrap_callback(
      [this, id](typename rclcpp::Client<GetResult>::SharedFuture future) {
        const auto response = future.get();
        on_goal_ended(id, to_goal_outcome(response->status), get_error_code(response->result, 0));
      });
  goal.request_id = get_result_client_->async_send_request(request, on_result).request_id;
  const bridge::Uuid uuid{goal.uuid.uuid};
  context_.dispatch_event([&](auto& explorer) { explorer.handle_goal_accepted(id, uuid); });
}

template <typename Action>
void ActionClient<Action>::on_goal_statuses(const GoalStatusArray& statuses) {
  // The status can arrive before the `send_goal` response, and that response can be lost.
  for (const auto& goal : statuses.status_list) {
    on_goal_accepted(find_goal_id(goal.goal_info.goal_id));
  }
  if (status_callback_) status_callback_(statuses);
}

template <typename Action>
void ActionClient<Action>::on_goal_ended(uint64_t id, bridge::GoalOutcome outcome,
                                         uint16_t error_code) {
  goals_.erase(id);
  context_.dispatch_event(
      [&](auto& explorer) { explorer.handle_goal_ended(id, outcome, error_code); });
}

template <typename Action>
uint64_t ActionClient<Action>::find_goal_id(const Uuid& uuid) const {
  for (const auto& [id, goal] : goals_) {
    if (goal.uuid == uuid) return id;
  }
  return 0;
}

template <typename Action>
int64_t ActionClient<Action>::send_cancel_request(const Goal& goal) {
  cancel_goal_client_->prune_requests_older_than(std::chrono::system_clock::now() -
                                                 std::chrono::minutes(1));
  auto request = std::make_shared<CancelGoal::Request>();
  request->goal_info.goal_id = goal.uuid;
  // The goal's result reports the outcome. The guard blocks a running executor at the first
  // response, so that it cannot consume all those that `cancel_until_confirmed` waits for.
  const auto ignore_response =
      context_.guard.wrap_callback([](rclcpp::Client<CancelGoal>::SharedFuture) {});
  return cancel_goal_client_->async_send_request(request, ignore_response).request_id;
}

/// Repeats the request, since the server responds ERROR_UNKNOWN_GOAL_ID until it accepts the goal.
template <typename Action>
void ActionClient<Action>::cancel_until_confirmed(const Goal& goal,
                                                  SteadyClock::time_point deadline) {
  const auto first_request_id = send_cancel_request(goal);
  while (SteadyClock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    CancelGoal::Response response;
    rmw_request_id_t header;
    while (cancel_goal_client_->take_response(response, header)) {
      const bool is_known = response.return_code != CancelGoal::Response::ERROR_UNKNOWN_GOAL_ID;
      if (header.sequence_number >= first_request_id && (is_known || goal.is_accepted)) return;
    }
    send_cancel_request(goal);
  }
}

template <typename Action>
void ActionClient<Action>::remove_goal(uint64_t id) {
  const auto& goal = goals_.at(id);
  goal.is_accepted ? get_result_client_->remove_pending_request(goal.request_id)
                   : send_goal_client_->remove_pending_request(goal.request_id);
  goals_.erase(id);
}

}  // namespace frontier_explorer
