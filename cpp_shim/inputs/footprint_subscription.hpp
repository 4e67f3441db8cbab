// The subscription to the robot's footprint.
#pragma once

#include <optional>

#include <geometry_msgs/msg/polygon_stamped.hpp>

#include "inputs/polled_subscription.hpp"
#include "inputs/pose_listener.hpp"

namespace frontier_explorer {

/// Nav2 publishes the footprint in the costmap's frame, and measures its inscribed radius from the
/// origin of the base frame. This class transforms it back with the robot's pose at its stamp.
class FootprintSubscription {
 public:
  FootprintSubscription(const NodeContext& context, const PoseListener& pose_listener);

  bool has_publisher() const { return subscription_.has_publisher(); }
  /// Forwards the newest footprint whose transform is available.
  void poll_footprint();

 private:
  using PolygonStamped = geometry_msgs::msg::PolygonStamped;

  bool try_forward_footprint(const PolygonStamped& footprint) const;

  const NodeContext& context_;
  const PoseListener& pose_listener_;
  PolledSubscription<PolygonStamped> subscription_;
  /// The last footprint, if its transform had not arrived.
  std::optional<PolygonStamped> pending_footprint_;
};

}  // namespace frontier_explorer
