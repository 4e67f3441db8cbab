// The subscriptions to occupancy grids.
#pragma once

#include <map>
#include <vector>

#include <nav_msgs/msg/occupancy_grid.hpp>

#include "inputs/pose_listener.hpp"

namespace frontier_explorer {

/// Subscribes to the map, the costmap, their patches and the keep-out mask.
/// The explorer reads the cells of each message without a copy.
class GridSubscriptions {
 public:
  GridSubscriptions(const NodeContext& context, PoseListener& pose_listener);

  /// Replaces any previous subscription to `layer`, so that the latched grid arrives again.
  void subscribe_to_grid(bridge::Layer layer);
  bool has_publisher(bridge::Layer layer) const;
  /// Forwards the pose of the keep-out mask's frame if it has changed.
  void update_keepout_transform();

 private:
  using OccupancyGrid = nav_msgs::msg::OccupancyGrid;
  using MemoryStrategy = rclcpp::message_memory_strategy::MessageMemoryStrategy<OccupancyGrid>;

  const std::string& get_topic(bridge::Layer layer) const;
  void subscribe_to_patches(bridge::Layer layer);
  void on_grid(bridge::Layer layer, const OccupancyGrid& message);

  const NodeContext context_;
  PoseListener& pose_listener_;
  MemoryStrategy::SharedPtr memory_strategy_;
  std::map<bridge::Layer, Subscription<OccupancyGrid>> grid_subscriptions_;
  std::vector<rclcpp::SubscriptionBase::SharedPtr> patch_subscriptions_;
  /// The frame of the last keep-out mask, and its last forwarded pose in `map_frame`.
  std::string keepout_frame_;
  std::optional<bridge::OptionalPose> keepout_transform_;
};

}  // namespace frontier_explorer
