#include <behaviortree_cpp/bt_factory.h>

#include <charconv>
#include <cmath>

#include "mission_client.hpp"
#include "navigator_conflict.hpp"

namespace frontier_explorer_bt {
namespace {

using Clock = std::chrono::steady_clock;

constexpr char kDefaultServerName[] = "frontier_explorer/explore";
constexpr double kDefaultResponseTimeoutSeconds = 10.0;
constexpr std::chrono::seconds kServerCheckPeriod(1);

/// Parses all of `text`. BehaviorTree.CPP's own conversion reads "10min" as 10 and "1,2" as 1.
double parse_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  double value = 0.0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw std::invalid_argument("\"" + std::string(text) + "\" is not a number");
  }
  return value;
}

void parse_text(const std::string& text, double& value) { value = parse_number(text); }

void parse_text(const std::string& text, std::vector<double>& values) {
  values.clear();
  for (const auto part : BT::splitString(text, ';')) values.push_back(parse_number(part));
}

}  // namespace

/// Runs one mission. It does not derive from Nav2's BtActionNode, which leaves a goal running if it
/// is halted or times out before the acceptance, and reports a canceled goal as a success.
class ExploreNode : public BT::StatefulActionNode {
 public:
  ExploreNode(const std::string& name, const BT::NodeConfig& node_config)
      : BT::StatefulActionNode(name, node_config) {}

  static BT::PortsList providedPorts() {
    return {
        BT::InputPort<std::string>("server_name", "The explorer's action"),
        BT::InputPort<double>("response_timeout", "Seconds until the goal must be accepted"),
        BT::InputPort<std::vector<double>>("boundary", "The area to map, as x;y;x;y;... in metres"),
        BT::InputPort<double>("time_limit", "The mission's maximum duration in seconds"),
        BT::InputPort<bool>("return_home", "Drive home at the end"),
        BT::InputPort<bool>("skip_return_home", "Override the parameter `return_home`"),
        BT::InputPort<std::string>("save_map", "The map's path, without extension"),
        BT::InputPort<bool>("resume", "Continue the mission of the last checkpoint"),
        BT::OutputPort<std::string>("reason", "The termination reason"),
        BT::OutputPort<std::string>("detail", "A description of the reason"),
        BT::OutputPort<double>("area", "The free area in square metres"),
        BT::OutputPort<double>("distance", "The distance driven in metres"),
        BT::OutputPort<double>("time", "The mission's duration in seconds"),
        BT::OutputPort<double>("time_left", "The estimated seconds left; negative if unknown"),
        BT::OutputPort<std::string>("saved_map", "The path that the map was saved to"),
        BT::OutputPort<std::string>("save_error", "The error of a failed save"),
    };
  }

 private:
  BT::NodeStatus onStart() override {
    // Not in the constructor: Nav2 copies `node` to a subtree's blackboard after it is created.
    node_ = config().blackboard->get<rclcpp::Node::SharedPtr>("node");
    write_result(Explore::Result());
    try {
      read_inputs();
    } catch (const std::invalid_argument& error) {
      return report_failure("invalid_port", error.what());
    }
    start_time_ = last_server_check_time_ = Clock::now();
    is_goal_sent_ = false;
    return onRunning();
  }

  BT::NodeStatus onRunning() override {
    if (!is_goal_sent_ && client_->is_server_ready()) {
      const auto has_conflict = find_navigator_conflict(*node_, client_->get_action_name());
      // The check only improves the error message, so it gets half of the timeout at most.
      if (!has_conflict.has_value() && get_elapsed_seconds() < response_timeout_s_ / 2) {
        return BT::NodeStatus::RUNNING;
      }
      if (has_conflict.value_or(false)) {
        return report_failure("navigator_conflict",
                              "the explorer sends its goals to the bt_navigator that runs this "
                              "tree; run the tree with mission_navigator.launch.py");
      }
      client_->send_goal(goal_);
      is_goal_sent_ = true;
    }
    const auto progress = is_goal_sent_ ? client_->get_progress() : MissionProgress();
    if (progress.result) return report_result(*progress.result);
    if (progress.is_rejected) {
      return report_failure("rejected", quote_server_name() + " rejected the goal: the explorer " +
                                            "is not in the lifecycle state `active`");
    }
    if (!progress.goal_handle) return check_response_timeout();
    if (progress.feedback) report_status(progress.feedback->status);
    return check_server();
  }

  void onHalted() override { client_->cancel_goal(); }

  void read_inputs() {
    goal_ = Explore::Goal();
    read_port("boundary", goal_.boundary);
    read_port("time_limit", goal_.time_limit);
    read_port("return_home", goal_.return_home);
    read_port("skip_return_home", goal_.skip_return_home);
    read_port("save_map", goal_.save_map);
    read_port("resume", goal_.resume);

    response_timeout_s_ = kDefaultResponseTimeoutSeconds;
    read_port("response_timeout", response_timeout_s_);
    if (!std::isfinite(response_timeout_s_) || response_timeout_s_ <= 0.0) {
      throw std::invalid_argument("port `response_timeout` must be a positive number of seconds");
    }

    std::string server_name = kDefaultServerName;
    read_port("server_name", server_name);
    if (client_ && client_->get_action_name() == server_name) return;
    try {
      client_ = std::make_unique<MissionClient>(node_, server_name);
    } catch (const std::exception& error) {
      throw std::invalid_argument("port `server_name` \"" + server_name + "\": " + error.what());
    }
  }

  /// Leaves `value` unchanged if the tree omits the port. An unreadable port is an error, since a
  /// mission without its boundary or time limit would drive where it must not.
  template <typename T>
  void read_port(const std::string& port, T& value) const try {
    const auto entry = config().input_ports.find(port);
    if (entry == config().input_ports.end() || entry->second.empty()) return;
    if constexpr (std::is_same_v<T, double> || std::is_same_v<T, std::vector<double>>) {
      if (!isBlackboardPointer(entry->second)) return parse_text(entry->second, value);
    }
    if (const auto result = getInput(port, value); !result) {
      throw std::invalid_argument(result.error());
    }
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument("port `" + port + "`: " + error.what());
  }

  BT::NodeStatus check_response_timeout() {
    if (get_elapsed_seconds() < response_timeout_s_) return BT::NodeStatus::RUNNING;
    client_->cancel_goal();
    const auto problem = is_goal_sent_ ? " did not accept the goal" : " had no action server";
    return report_failure("no_server",
                          quote_server_name() + problem + " within `response_timeout`");
  }

  BT::NodeStatus check_server() {
    if (Clock::now() - last_server_check_time_ < kServerCheckPeriod) return BT::NodeStatus::RUNNING;
    last_server_check_time_ = Clock::now();
    if (!client_->is_server_lost()) return BT::NodeStatus::RUNNING;
    client_->cancel_goal();
    // A server that exits cleanly sends its result first.
    if (const auto result = client_->get_progress().result) return report_result(*result);
    return report_failure("no_server", quote_server_name() + " disappeared during the mission");
  }

  void report_status(const frontier_explorer::msg::ExplorationStatus& status) {
    setOutput("area", status.mapped_area);
    setOutput("distance", status.distance);
    setOutput("time", status.elapsed);
    setOutput("time_left", status.time_left);
  }

  BT::NodeStatus report_result(const GoalHandle::WrappedResult& wrapped_result) {
    const auto& result = *wrapped_result.result;
    write_result(result);
    if (wrapped_result.code != rclcpp_action::ResultCode::SUCCEEDED) {
      return report_failure(result.reason, result.detail, result.save_error);
    }
    RCLCPP_INFO(node_->get_logger(), "Explore succeeded: %s", result.reason.c_str());
    return BT::NodeStatus::SUCCESS;
  }

  BT::NodeStatus report_failure(const std::string& reason, const std::string& detail,
                                const std::string& save_error = "") {
    setOutput("reason", reason);
    setOutput("detail", detail);
    RCLCPP_ERROR(node_->get_logger(), "Explore failed: %s: %s%s%s", reason.c_str(), detail.c_str(),
                 save_error.empty() ? "" : "; save_error: ", save_error.c_str());
    return BT::NodeStatus::FAILURE;
  }

  void write_result(const Explore::Result& result) {
    setOutput("reason", result.reason);
    setOutput("detail", result.detail);
    setOutput("area", result.area);
    setOutput("distance", result.distance);
    setOutput("time", result.time);
    setOutput("time_left", -1.0);
    setOutput("saved_map", result.saved_map);
    setOutput("save_error", result.save_error);
  }

  double get_elapsed_seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_time_).count();
  }

  std::string quote_server_name() const { return "`" + client_->get_action_name() + "`"; }

  rclcpp::Node::SharedPtr node_;
  std::unique_ptr<MissionClient> client_;
  Explore::Goal goal_;
  double response_timeout_s_ = kDefaultResponseTimeoutSeconds;
  Clock::time_point start_time_;
  Clock::time_point last_server_check_time_;
  bool is_goal_sent_ = false;
};

}  // namespace frontier_explorer_bt

BT_REGISTER_NODES(factory) {
  factory.registerNodeType<frontier_explorer_bt::ExploreNode>("Explore");
}
