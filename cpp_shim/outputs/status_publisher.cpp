#include "outputs/status_publisher.hpp"

#include "outputs/markers.hpp"

namespace frontier_explorer {

using diagnostic_msgs::msg::DiagnosticArray;
using geometry_msgs::msg::PoseArray;
using visualization_msgs::msg::MarkerArray;

StatusPublisher::StatusPublisher(const NodeContext& context)
    : context_(context),
      status_publisher_(
          context.create_publisher<msg::ExplorationStatus>("~/status", make_latched_qos())),
      suggestions_publisher_(
          context.create_publisher<PoseArray>("~/suggestions", make_latched_qos())),
      markers_publisher_(context.create_publisher<MarkerArray>("~/frontiers", rclcpp::QoS(1))),
      diagnostics_publisher_(
          context.create_publisher<DiagnosticArray>("/diagnostics", rclcpp::QoS(1))) {}

const msg::ExplorationStatus& StatusPublisher::publish_status(const bridge::Status& status) {
  auto& message = last_status_;
  message.header = build_header();
  message.state = std::string(status.state);
  message.reason = std::string(status.reason);
  message.detail = std::string(status.detail);
  message.mapped_area = status.mapped_area;
  message.frontiers = static_cast<uint32_t>(status.frontier_count);
  message.distance = status.distance;
  message.elapsed = status.elapsed;
  message.time_left = status.time_left;
  message.teammates = static_cast<uint32_t>(status.teammate_count);
  message.has_target = status.target.has_value;
  message.target = to_ros_pose(status.target.value);
  message.saved_map = std::string(status.saved_map);
  message.save_error = std::string(status.save_error);
  status_publisher_->publish(message);
  diagnostic_level_ = status.diagnostic_level;
  return message;
}

void StatusPublisher::publish_suggestions(const rust::Vec<bridge::Pose>& poses) {
  PoseArray message;
  message.header = build_header();
  for (const auto& pose : poses) message.poses.push_back(to_ros_pose(pose));
  suggestions_publisher_->publish(message);
}

void StatusPublisher::publish_periodic_topics(bridge::GuardedExplorer& explorer) {
  if (diagnostics_publisher_->get_subscription_count() > 0) publish_diagnostics();
  if (markers_publisher_->get_subscription_count() > 0) {
    markers_publisher_->publish(build_markers(explorer.build_overview(), context_.names.map_frame));
  }
}

std_msgs::msg::Header StatusPublisher::build_header() const {
  std_msgs::msg::Header header;
  return header.set__stamp(context_.node.now()).set__frame_id(context_.names.map_frame);
}

void StatusPublisher::publish_diagnostics() {
  const auto& status = last_status_;
  DiagnosticArray message;
  message.header.stamp = context_.node.now();
  auto& diagnostic = message.status.emplace_back();
  // The name includes the namespace, since all robots share this topic, but no leading slash.
  const std::string node_name = context_.node.get_node_base_interface()->get_fully_qualified_name();
  diagnostic.name = node_name.substr(1) + ": mission";
  diagnostic.hardware_id = "none";
  diagnostic.level = static_cast<uint8_t>(diagnostic_level_);
  diagnostic.message = status.detail.empty() ? status.state : status.state + ": " + status.detail;
  const auto add_value = [&](const char* key, const std::string& value) {
    diagnostic.values.emplace_back().set__key(key).set__value(value);
  };
  add_value("state", status.state);
  add_value("reason", status.reason);
  add_value("mapped_area", std::to_string(status.mapped_area));
  add_value("frontiers", std::to_string(status.frontiers));
  add_value("distance", std::to_string(status.distance));
  add_value("elapsed", std::to_string(status.elapsed));
  add_value("time_left", std::to_string(status.time_left));
  add_value("save_error", status.save_error);
  diagnostics_publisher_->publish(message);
}

}  // namespace frontier_explorer
