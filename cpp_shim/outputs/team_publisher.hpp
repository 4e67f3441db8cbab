// The robot's messages to its team, and the team's map.
#pragma once

#include <nav_msgs/msg/occupancy_grid.hpp>

#include "frontier_explorer/msg/team_message.hpp"
#include "node_context.hpp"

namespace frontier_explorer {

class TeamPublisher {
 public:
  explicit TeamPublisher(const NodeContext& context);

  void publish_message(const rust::Vec<uint8_t>& data);
  void publish_map(const bridge::TeamMap& map);

 private:
  const NodeContext& context_;
  Publisher<msg::TeamMessage> message_publisher_;
  Publisher<nav_msgs::msg::OccupancyGrid> map_publisher_;
};

}  // namespace frontier_explorer
