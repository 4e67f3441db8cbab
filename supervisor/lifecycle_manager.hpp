// A `nav2_lifecycle_manager` child process that manages the explorer alone.
#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include <ament_index_cpp/get_package_prefix.hpp>
#include <nav2_msgs/srv/manage_lifecycle_nodes.hpp>
#include <std_srvs/srv/trigger.hpp>

#include "service_caller.hpp"

namespace frontier_explorer {

inline const std::string kExplorerName = "frontier_explorer";
inline const std::string kManagerName = "lifecycle_manager_exploration";

/// The manager blocks forever on a lost `change_state` response, and must then be restarted.
class LifecycleManager {
 public:
  LifecycleManager(rclcpp::Node& node, ServiceCaller& caller)
      : namespace_(node.get_namespace()),
        caller_(caller),
        is_active_client_(node.create_client<Trigger>(kManagerName + "/is_active")),
        manage_client_(node.create_client<ManageNodes>(kManagerName + "/manage_nodes")) {}
  LifecycleManager(const LifecycleManager&) = delete;

  ~LifecycleManager() { stop_process(); }

  void restart_process() {
    stop_process();
    const std::string package = "nav2_lifecycle_manager";
    const auto directory = ament_index_cpp::get_package_prefix(package) + "/lib/" + package;
    // clang-format off
    std::vector<std::string> command = {
        "setpriv", "--pdeathsig", "KILL", directory + "/lifecycle_manager", "--ros-args",
        "-r", "__node:=" + kManagerName,
        "-r", "__ns:=" + namespace_,
        "-r", "bond:=" + kExplorerName + "/bond",
        "-p", "node_names:=[" + kExplorerName + "]",
        // A node whose bond broke stays inactive: an operator may have stopped it deliberately.
        "-p", "attempt_respawn_reconnection:=false"};
    // clang-format on
    std::vector<char*> arguments;
    for (auto& argument : command) arguments.push_back(argument.data());
    arguments.push_back(nullptr);
    if (const int error =
            posix_spawnp(&pid_, arguments[0], nullptr, nullptr, arguments.data(), environ)) {
      pid_ = 0;
      throw std::system_error(error, std::generic_category(), "Failed to run `setpriv`");
    }
  }

  void request_exit() {
    if (pid_) kill(pid_, SIGTERM);
  }

  /// Returns whether the manager activated the inactive explorer within the timeout.
  bool activate_explorer() {
    const auto request = ManageNodes::Request().set__command(ManageNodes::Request::RESUME);
    caller_.call_until_answered(is_active_client_);
    const auto deadline = SteadyClock::now() + kActivationTimeout;
    for (; SteadyClock::now() < deadline; caller_.spin_once()) {
      // The manager's services are best effort, and are not served during a transition.
      const auto is_active = caller_.call_once(is_active_client_, Trigger::Request());
      if (!is_active) continue;
      if (is_active->success) return true;
      if (const auto response = caller_.call_once(manage_client_, request))
        return response->success;
    }
    return false;
  }

 private:
  using ManageNodes = nav2_msgs::srv::ManageLifecycleNodes;
  using Trigger = std_srvs::srv::Trigger;

  static constexpr auto kActivationTimeout = 10s;
  static constexpr auto kExitTimeout = 1s;

  /// Kills the process after a timeout, since it ignores SIGTERM during a blocked call.
  void stop_process() {
    request_exit();
    const auto deadline = SteadyClock::now() + kExitTimeout;
    while (pid_ && waitpid(pid_, nullptr, WNOHANG) == 0) {
      if (SteadyClock::now() >= deadline) kill(pid_, SIGKILL);
      std::this_thread::sleep_for(20ms);
    }
    pid_ = 0;
  }

  std::string namespace_;
  ServiceCaller& caller_;
  Client<Trigger> is_active_client_;
  Client<ManageNodes> manage_client_;
  pid_t pid_ = 0;
};

}  // namespace frontier_explorer
