#include "inputs/footprint_subscription.hpp"

namespace frontier_explorer {

FootprintSubscription::FootprintSubscription(const NodeContext& context,
                                             const PoseListener& pose_listener)
    : context_(context),
      pose_listener_(pose_listener),
      // Nav2 publishes with the middleware's default QoS, and best effort is compatible with any.
      subscription_(context, context.names.footprint_topic, rclcpp::QoS(1).best_effort()) {}

void FootprintSubscription::poll_footprint() {
  if (pending_footprint_ && try_forward_footprint(*pending_footprint_)) pending_footprint_.reset();
  if (const auto* footprint = subscription_.take_message()) {
    pending_footprint_ =
        try_forward_footprint(*footprint) ? std::nullopt : std::optional(*footprint);
  }
}

bool FootprintSubscription::try_forward_footprint(const PolygonStamped& footprint) const {
  const auto& [stamp, frame] = footprint.header;
  const auto transform = pose_listener_.find_transform(context_.names.base_frame, frame, stamp);
  if (!transform) return false;
  const auto origin = to_bridge_pose(*transform);
  const double cos = std::cos(origin.yaw), sin = std::sin(origin.yaw);
  std::vector<bridge::Point> vertices;
  for (const auto& point : footprint.polygon.points) {
    vertices.push_back(
        {origin.x + cos * point.x - sin * point.y, origin.y + sin * point.x + cos * point.y});
  }
  context_.dispatch_event([&](auto& explorer) { explorer.handle_footprint(as_slice(vertices)); });
  return true;
}

}  // namespace frontier_explorer
