#include "explorer_adapter.hpp"

#include <random>

namespace frontier_explorer {

ExplorerAdapter::ExplorerAdapter(rclcpp_lifecycle::LifecycleNode& node, ResolvedNames names,
                                 const CallbackGuard& guard,
                                 rust::Box<bridge::GuardedExplorer> explorer)
    : explorer_(std::move(explorer)),
      context_{node, std::move(names), guard.create_child(),
               [this](const auto& event) { dispatch_event(event); }} {
  if (!context_.names.team_topic.empty()) join_team();
  execute_pending_commands();
}

void ExplorerAdapter::activate() {
  if (!context_.names.footprint_topic.empty())
    footprint_subscription_.emplace(context_, pose_listener_);
  if (!context_.names.battery_topic.empty()) battery_subscription_.emplace(context_);
  scan_subscriptions_.emplace(context_, pose_listener_);
  grid_subscriptions_.emplace(context_, pose_listener_);
  if (team_publisher_) team_subscription_.emplace(context_, pose_listener_);
  start_timers();
  bond_heartbeat_.start_bond();
  supervisor_watchdog_.start_monitoring();
  run_full_update(bridge::SimpleEvent::Activate);
}

void ExplorerAdapter::deactivate() {
  if (!tick_timer_) return;
  tick_timer_ = poll_timer_ = missing_clock_timer_ = nullptr;
  supervisor_watchdog_.stop_monitoring();
  run_full_update(bridge::SimpleEvent::Deactivate);
  grid_subscriptions_.reset();
  scan_subscriptions_.reset();
  footprint_subscription_.reset();
  team_subscription_.reset();
  battery_subscription_.reset();
  bond_heartbeat_.break_bond();
  context_.request_wait_set_rebuild();
}

void ExplorerAdapter::shut_down() {
  // Guarded, so that the goals are canceled even if `deactivate` throws.
  context_.guard.wrap_callback([this] { deactivate(); })();
  navigation_client_.cancel_all_goals_blocking();
  checkpoint_store_.wait_for_pending_jobs();
  // The caller destroys this adapter before the executor waits again.
  context_.request_wait_set_rebuild();
}

void ExplorerAdapter::set_params(const std::vector<bridge::Param>& changes) {
  const double previous_period_s = explorer_->get_exploration_period();
  dispatch_event([&](auto& explorer) { explorer.set_params(as_slice(changes)); });
  if (tick_timer_ && explorer_->get_exploration_period() != previous_period_s) start_timers();
}

void ExplorerAdapter::dispatch_event(const NodeContext::Event& event) {
  auto senses = pose_listener_.read_senses();
  senses.navigator_ready = navigation_client_.is_server_ready();
  senses.behaviors_ready = navigation_client_.are_behaviors_ready();
  senses.footprint_advertised = footprint_subscription_ && footprint_subscription_->has_publisher();
  senses.keepout_advertised =
      grid_subscriptions_ && grid_subscriptions_->has_publisher(bridge::Layer::Keepout);
  explorer_->set_senses(senses);
  event(*explorer_);
  execute_pending_commands();
}

void ExplorerAdapter::run_full_update(bridge::SimpleEvent event) {
  navigation_client_.invalidate_server_readiness();
  dispatch_event([event](auto& explorer) { explorer.handle_simple_event(event); });
  status_publisher_.publish_periodic_topics(*explorer_);
}

void ExplorerAdapter::execute_pending_commands() {
  for (bridge::Command command{}; explorer_->poll_command(command);) execute_command(command);
}

void ExplorerAdapter::execute_command(const bridge::Command& command) {
  using bridge::CommandKind;
  const std::string text(command.text);
  switch (command.kind) {
    case CommandKind::SendGoal:
      return navigation_client_.send_goal(command.id, command.poses.front());
    case CommandKind::Spin:
      return navigation_client_.send_spin(command.id, command.displacement);
    case CommandKind::DriveOnHeading:
      return navigation_client_.send_drive(command.id, command.displacement, command.speed);
    case CommandKind::CancelGoal:
      return navigation_client_.cancel_goal(command.id);
    case CommandKind::PublishStatus:
      return mission_server_.publish_feedback(status_publisher_.publish_status(command.status));
    case CommandKind::PublishSuggestions:
      return status_publisher_.publish_suggestions(command.poses);
    case CommandKind::SaveMap:
      return checkpoint_store_.add_saver(Saver::Map, command.id);
    case CommandKind::SaveTeamMap:
      return checkpoint_store_.add_saver(Saver::TeamMap, command.id);
    case CommandKind::SavePoseGraph:
      return checkpoint_store_.add_saver(Saver::PoseGraph, command.id);
    case CommandKind::SaveMission:
      return checkpoint_store_.request_save({text, std::string(command.checkpoint),
                                             std::string(command.report), command.keeps_previous});
    case CommandKind::EndSave:
      return mission_server_.send_save_response(text);
    case CommandKind::ReadCheckpoint:
      return checkpoint_store_.request_read(command.id, text);
    case CommandKind::CheckSave:
      return checkpoint_store_.check_preconditions(text);
    case CommandKind::SendTeamMessage:
      return team_publisher_->publish_message(command.data);
    case CommandKind::PublishTeamMap:
      return team_publisher_->publish_map(explorer_->build_team_map());
    case CommandKind::Resubscribe:
      if (grid_subscriptions_) grid_subscriptions_->subscribe_to_grid(command.layer);
      return;
    case CommandKind::SucceedMission:
    case CommandKind::AbortMission:
    case CommandKind::CancelMission:
      return mission_server_.send_result(command);
    case CommandKind::LogInfo:
      RCLCPP_INFO(context_.node.get_logger(), "%s", text.c_str());
      return;
    case CommandKind::LogWarning:
      RCLCPP_WARN(context_.node.get_logger(), "%s", text.c_str());
      return;
    case CommandKind::LogError:
      RCLCPP_ERROR(context_.node.get_logger(), "%s", text.c_str());
      return;
  }
}

void ExplorerAdapter::join_team() {
  team_publisher_.emplace(context_);
  std::random_device device;
  const auto instance_id = std::uniform_int_distribution<uint64_t>()(device);
  const std::string name = context_.node.get_node_base_interface()->get_fully_qualified_name();
  dispatch_event([&](auto& explorer) { explorer.join_team(name, instance_id); });
}

void ExplorerAdapter::start_timers() {
  // 0.1 m of travel at Nav2's default maximum speed.
  constexpr double kPollPeriodSeconds = 0.2;
  const double tick_period_s = explorer_->get_exploration_period();
  tick_timer_ = context_.create_timer(tick_period_s, [this] { on_tick(); });
  poll_timer_ = context_.create_timer(kPollPeriodSeconds, [this] { poll_inputs(); });
  // The other timers do not fire until `/clock` arrives.
  missing_clock_timer_ = context_.create_wall_timer(tick_period_s, [this] {
    if (tick_timer_ && pose_listener_.is_clock_missing()) return on_tick();
    if (missing_clock_timer_) missing_clock_timer_->cancel();
  });
}

void ExplorerAdapter::on_tick() {
  if (!grid_subscriptions_) return;
  grid_subscriptions_->update_keepout_transform();
  if (team_subscription_) team_subscription_->update_transform();
  if (battery_subscription_) battery_subscription_->poll_charge();
  pose_listener_.report_frames_if_pose_missing();
  run_full_update(bridge::SimpleEvent::Tick);
}

void ExplorerAdapter::poll_inputs() {
  pose_listener_.drain_transforms();
  if (footprint_subscription_) footprint_subscription_->poll_footprint();
  if (scan_subscriptions_) scan_subscriptions_->poll_scans();
  if (team_subscription_) team_subscription_->poll_messages();
  navigation_client_.poll_feedback();
}

}  // namespace frontier_explorer
