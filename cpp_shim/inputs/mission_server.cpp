#include "inputs/mission_server.hpp"

#include <lifecycle_msgs/msg/state.hpp>

#include "outputs/map_files.hpp"

namespace frontier_explorer {

MissionServer::MissionServer(const NodeContext& context)
    : context_(context),
      services_{create_trigger_service("~/start", bridge::SimpleEvent::Start),
                create_trigger_service("~/pause", bridge::SimpleEvent::Pause),
                create_trigger_service("~/return_home", bridge::SimpleEvent::ReturnHome)} {
  const auto on_save = [this](std::shared_ptr<rmw_request_id_t> header,
                              Trigger::Request::SharedPtr) { request_save(*header); };
  save_service_ =
      context.node.create_service<Trigger>("~/save", context.guard.wrap_callback(on_save));
  const auto on_goal = [this](const rclcpp_action::GoalUUID&, Explore::Goal::ConstSharedPtr) {
    const auto state_id = context_.node.get_current_state().id();
    return state_id == lifecycle_msgs::msg::State::PRIMARY_STATE_ACTIVE
               ? rclcpp_action::GoalResponse::ACCEPT_AND_EXECUTE
               : rclcpp_action::GoalResponse::REJECT;
  };
  const auto on_cancel = [this](GoalHandle) {
    // The goal enters the CANCELING state only after this callback has returned.
    constexpr double kCancelDelaySeconds = 0.001;
    cancel_timer_ =
        context_.create_wall_timer(kCancelDelaySeconds, [this] { forward_cancel_requests(); });
    return rclcpp_action::CancelResponse::ACCEPT;
  };
  const auto on_accepted = [this](GoalHandle goal_handle) { start_mission(goal_handle); };
  const auto& guard = context.guard;
  action_server_ = rclcpp_action::create_server<Explore>(
      &context.node, "~/explore", guard.wrap_callback(on_goal), guard.wrap_callback(on_cancel),
      guard.wrap_callback(on_accepted));
}

void MissionServer::publish_feedback(const msg::ExplorationStatus& status) {
  for (const auto& [id, goal_handle] : goal_handles_) {
    auto feedback = std::make_shared<Explore::Feedback>();
    feedback->status = status;
    goal_handle->publish_feedback(feedback);
  }
}

void MissionServer::send_result(const bridge::Command& command) {
  const auto entry = goal_handles_.extract(command.id);
  if (!entry) return;
  const auto& status = command.status;
  auto result = std::make_shared<Explore::Result>();
  result->reason = std::string(status.reason);
  result->detail = std::string(status.detail);
  result->area = status.mapped_area;
  result->distance = status.distance;
  result->time = status.elapsed;
  result->saved_map = std::string(status.saved_map);
  result->save_error = std::string(status.save_error);
  if (command.kind == bridge::CommandKind::SucceedMission) {
    entry.mapped()->succeed(result);
  } else if (command.kind == bridge::CommandKind::CancelMission) {
    entry.mapped()->canceled(result);
  } else {
    entry.mapped()->abort(result);
  }
}

void MissionServer::send_save_response(const std::string& error) {
  if (const auto header = std::exchange(save_request_, std::nullopt))
    respond_to_save(*header, error);
}

void MissionServer::request_save(const rmw_request_id_t& header) {
  context_.dispatch_event([&](auto& explorer) {
    const std::string error(explorer.handle_simple_event(bridge::SimpleEvent::Save));
    if (!error.empty()) return respond_to_save(header, error);
    save_request_ = header;
  });
}

void MissionServer::respond_to_save(rmw_request_id_t header, const std::string& error) {
  Trigger::Response response;
  save_service_->send_response(header, response.set__success(error.empty()).set__message(error));
}

rclcpp::ServiceBase::SharedPtr MissionServer::create_trigger_service(const std::string& name,
                                                                     bridge::SimpleEvent event) {
  const auto on_request = [this, event](Trigger::Request::SharedPtr,
                                        Trigger::Response::SharedPtr response) {
    context_.dispatch_event([&](auto& explorer) {
      response->message = std::string(explorer.handle_simple_event(event));
    });
    response->success = response->message.empty();
  };
  return context_.node.create_service<Trigger>(name, context_.guard.wrap_callback(on_request));
}

void MissionServer::start_mission(GoalHandle goal_handle) {
  goal_handles_[++last_mission_id_] = goal_handle;
  const auto goal = goal_handle->get_goal();
  const bridge::MissionRequest request{as_slice(goal->boundary),
                                       goal->time_limit,
                                       goal->return_home,
                                       goal->skip_return_home,
                                       rust::String::lossy(expand_tilde(goal->save_map)),
                                       goal->resume};
  context_.dispatch_event(
      [&](auto& explorer) { explorer.start_mission(last_mission_id_, request); });
}

void MissionServer::forward_cancel_requests() {
  cancel_timer_->cancel();
  // Iterates over a copy, since `send_result` erases entries.
  for (const auto& entry : std::map(goal_handles_)) {
    if (entry.second->is_canceling()) {
      context_.dispatch_event([&](auto& explorer) { explorer.cancel_mission(entry.first); });
    }
  }
}

}  // namespace frontier_explorer
