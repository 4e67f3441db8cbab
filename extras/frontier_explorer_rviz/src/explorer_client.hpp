#pragma once

#include <frontier_explorer/msg/exploration_status.hpp>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <rcl_interfaces/srv/set_parameters_atomically.hpp>
#include <rclcpp/rclcpp.hpp>
#include <std_srvs/srv/trigger.hpp>
#include <string>
#include <vector>

namespace frontier_explorer_rviz {

using frontier_explorer::msg::ExplorationStatus;

enum class Command { Start, Pause, ReturnHome, Save };

/// The ROS interfaces of one explorer. No call blocks, since the caller is the GUI thread.
class ExplorerClient {
 public:
  /// Gets whether the request succeeded, and the explorer's message or the cause of the failure.
  using ResponseCallback = std::function<void(bool, const std::string&)>;

  /// Throws if `explorer_name`, which may be relative to `node`'s namespace, is not a ROS name.
  ExplorerClient(rclcpp::Node& node, const rclcpp::CallbackGroup::SharedPtr& callback_group,
                 const std::string& explorer_name, std::chrono::milliseconds response_timeout);

  /// Fails the requests that have timed out, and drops the status of an explorer that is gone.
  void check_timeouts();
  const std::optional<ExplorationStatus>& get_status() const { return status_; }
  std::string get_status_topic() const { return status_subscription_->get_topic_name(); }

  void send_command(Command command, ResponseCallback on_response);
  /// `coordinates` holds x, y pairs in the map frame. If it is empty, the boundary is removed.
  void set_boundary(const std::vector<double>& coordinates, ResponseCallback on_response);

 private:
  using Trigger = std_srvs::srv::Trigger;
  using SetParameters = rcl_interfaces::srv::SetParametersAtomically;
  using Clock = std::chrono::steady_clock;

  struct PendingRequest {
    Clock::time_point deadline;
    /// Has no effect if the response has arrived.
    std::function<void()> expire;
  };

  template <typename Service>
  void send_request(rclcpp::Client<Service>& client, const typename Service::Request& request,
                    ResponseCallback on_response);

  const std::chrono::milliseconds response_timeout_;
  std::optional<ExplorationStatus> status_;
  rclcpp::Subscription<ExplorationStatus>::SharedPtr status_subscription_;
  std::map<Command, rclcpp::Client<Trigger>::SharedPtr> command_clients_;
  rclcpp::Client<SetParameters>::SharedPtr parameter_client_;
  std::list<PendingRequest> pending_requests_;
};

}  // namespace frontier_explorer_rviz
