#include "outputs/team_publisher.hpp"

namespace frontier_explorer {

TeamPublisher::TeamPublisher(const NodeContext& context)
    : context_(context),
      message_publisher_(
          context.create_publisher<msg::TeamMessage>(context.names.team_topic, make_team_qos())),
      map_publisher_(context.create_publisher<nav_msgs::msg::OccupancyGrid>(
          context.names.team_map_topic, make_latched_qos())) {}

void TeamPublisher::publish_message(const rust::Vec<uint8_t>& data) {
  msg::TeamMessage message;
  message.data.assign(data.data(), data.data() + data.size());
  message_publisher_->publish(message);
}

void TeamPublisher::publish_map(const bridge::TeamMap& map) {
  if (map.cells.empty()) return;
  nav_msgs::msg::OccupancyGrid message;
  message.header.set__stamp(context_.node.now()).set__frame_id(context_.names.map_frame);
  message.info.width = static_cast<uint32_t>(map.width);
  message.info.height = static_cast<uint32_t>(map.height);
  message.info.resolution = static_cast<float>(map.resolution);
  message.info.origin = to_ros_pose(map.origin);
  message.data.assign(map.cells.data(), map.cells.data() + map.cells.size());
  map_publisher_->publish(message);
}

}  // namespace frontier_explorer
