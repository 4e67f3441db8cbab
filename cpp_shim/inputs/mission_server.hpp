// The services and the action that control missions.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include <rclcpp_action/rclcpp_action.hpp>
#include <std_srvs/srv/trigger.hpp>

#include "frontier_explorer/action/explore.hpp"
#include "node_context.hpp"

namespace frontier_explorer {

/// Serves `~/start`, `~/pause`, `~/return_home`, `~/save` and the action `~/explore`.
class MissionServer {
 public:
  explicit MissionServer(const NodeContext& context);

  void publish_feedback(const msg::ExplorationStatus& status);
  /// Executes a `SucceedMission`, `AbortMission` or `CancelMission` command.
  void send_result(const bridge::Command& command);
  /// Executes an `EndSave` command.
  void send_save_response(const std::string& error);

 private:
  using Trigger = std_srvs::srv::Trigger;
  using Explore = action::Explore;
  using GoalHandle = std::shared_ptr<rclcpp_action::ServerGoalHandle<Explore>>;

  rclcpp::ServiceBase::SharedPtr create_trigger_service(const std::string& name,
                                                        bridge::SimpleEvent event);
  void request_save(const rmw_request_id_t& header);
  void respond_to_save(rmw_request_id_t header, const std::string& error);
  void start_mission(GoalHandle goal_handle);
  void forward_cancel_requests();

  const NodeContext& context_;
  std::vector<rclcpp::ServiceBase::SharedPtr> services_;
  rclcpp::Service<Trigger>::SharedPtr save_service_;
  /// The request to `~/save` without a response.
  std::optional<rmw_request_id_t> save_request_;
  rclcpp_action::Server<Explore>::SharedPtr action_server_;
  Timer cancel_timer_;
  /// The goals without a result, by mission id.
  std::map<uint64_t, GoalHandle> goal_handles_;
  uint64_t last_mission_id_ = 0;
};

}  // namespace frontier_explorer
