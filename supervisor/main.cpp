// Ties the explorer's lifetime to `explore.launch.py`, and activates it despite lost responses.
//
// The supervisor loads the component, runs the lifecycle manager as its child, and unloads the
// component on SIGINT or SIGTERM. In case it is killed, it publishes a heartbeat, without which the
// explorer deactivates itself.

#include <filesystem>
#include <fstream>

#include <lifecycle_msgs/msg/state.hpp>
#include <lifecycle_msgs/msg/transition.hpp>
#include <lifecycle_msgs/srv/change_state.hpp>
#include <lifecycle_msgs/srv/get_state.hpp>
#include <rclcpp/serialization.hpp>
#include <std_msgs/msg/empty.hpp>

#include "component_loader.hpp"
#include "lifecycle_manager.hpp"

namespace frontier_explorer {
namespace {

using lifecycle_msgs::msg::State;
using lifecycle_msgs::msg::Transition;
using lifecycle_msgs::srv::ChangeState;
using lifecycle_msgs::srv::GetState;
using std_msgs::msg::Empty;

constexpr auto kHeartbeatPeriod = 500ms;
constexpr int kMaxActivationAttempts = 5;

/// Reads and deletes the file that the launch file wrote.
ComponentLoader::LoadNode::Request take_load_request(const std::string& path) {
  rclcpp::SerializedMessage message(std::filesystem::file_size(path));
  auto& bytes = message.get_rcl_serialized_message();
  bytes.buffer_length = bytes.buffer_capacity;
  std::ifstream(path, std::ios::binary)
      .read(reinterpret_cast<char*>(bytes.buffer), static_cast<long>(bytes.buffer_length));
  std::filesystem::remove(path);
  ComponentLoader::LoadNode::Request request;
  rclcpp::Serialization<decltype(request)>().deserialize_message(&message, &request);
  return request;
}

/// Configures or deactivates the explorer. Returns false if the transition fails.
bool enter_inactive_state(ServiceCaller& caller, const Client<GetState>& state_client,
                          const Client<ChangeState>& change_client) {
  while (true) {
    const auto state_id = caller.call_until_answered(state_client)->current_state.id;
    const bool is_active = state_id == State::PRIMARY_STATE_ACTIVE;
    if (!is_active && state_id != State::PRIMARY_STATE_UNCONFIGURED) {
      return state_id == State::PRIMARY_STATE_INACTIVE;
    }
    ChangeState::Request request;
    request.transition.id =
        is_active ? Transition::TRANSITION_DEACTIVATE : Transition::TRANSITION_CONFIGURE;
    const auto response = caller.call_once(change_client, request);
    if (response && !response->success) return false;
  }
}

void start_explorer(rclcpp::Node& node, ServiceCaller& caller, LifecycleManager& manager,
                    const rclcpp::PublisherBase& heartbeat) {
  const auto state_client = node.create_client<GetState>(kExplorerName + "/get_state");
  const auto change_client = node.create_client<ChangeState>(kExplorerName + "/change_state");
  for (int attempt = 0; attempt < kMaxActivationAttempts; ++attempt) {
    if (!enter_inactive_state(caller, state_client, change_client)) {
      RCLCPP_ERROR(node.get_logger(), "Failed to configure `%s`: its log has the cause",
                   kExplorerName.c_str());
      return;
    }
    caller.wait_until([&] { return heartbeat.get_subscription_count(); });
    if (manager.activate_explorer()) return;
    RCLCPP_WARN(node.get_logger(), "`%s` did not confirm the activation: restarting it",
                kManagerName.c_str());
    manager.restart_process();
  }
  RCLCPP_ERROR(node.get_logger(), "Failed to activate `%s` in %d attempts", kExplorerName.c_str(),
               kMaxActivationAttempts);
}

void supervise_explorer(const rclcpp::Node::SharedPtr& node) {
  ServiceCaller caller(node);
  const auto heartbeat = node->create_publisher<Empty>(kExplorerName + "/supervisor_heartbeat", 1);
  const auto timer =
      node->create_wall_timer(kHeartbeatPeriod, [&] { heartbeat->publish(Empty()); });
  // Destroyed last, so that the unload does not wait for the manager's exit.
  LifecycleManager manager(*node, caller);
  std::optional<ComponentLoader> loader;
  try {
    if (const auto container = node->declare_parameter("container", ""); !container.empty()) {
      const auto request = take_load_request(node->declare_parameter("load_request_file", ""));
      loader.emplace(*node, caller, container).load_component(request);
    }
    manager.restart_process();
    if (node->declare_parameter("autostart", true))
      start_explorer(*node, caller, manager, *heartbeat);
    caller.wait_until([] { return false; });
  } catch (const StopRequested&) {
    timer->cancel();
    // The manager is first, or it would try to reset the unloaded node.
    manager.request_exit();
  }
}

}  // namespace
}  // namespace frontier_explorer

int main(int argument_count, char** arguments) {
  rclcpp::init(argument_count, arguments, rclcpp::InitOptions(),
               rclcpp::SignalHandlerOptions::None);
  for (const int signal : {SIGINT, SIGTERM}) {
    std::signal(signal, [](int) { frontier_explorer::is_stop_requested = true; });
  }
  int exit_code = EXIT_SUCCESS;
  try {
    const auto options =
        rclcpp::NodeOptions().start_parameter_services(false).start_parameter_event_publisher(
            false);
    frontier_explorer::supervise_explorer(
        std::make_shared<rclcpp::Node>("exploration_supervisor", options));
  } catch (const std::exception& error) {
    RCLCPP_ERROR(rclcpp::get_logger("exploration_supervisor"), "%s", error.what());
    exit_code = EXIT_FAILURE;
  }
  rclcpp::shutdown();
  return exit_code;
}
