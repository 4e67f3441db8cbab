// Conversions between ROS geometry and the bridge's records.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include <geometry_msgs/msg/pose.hpp>
#include <geometry_msgs/msg/transform_stamped.hpp>

#include "frontier_explorer/src/bridge.rs.h"

namespace frontier_explorer {

/// Returns a view of `items` that Rust can read without a copy.
template <typename T>
rust::Slice<const T> as_slice(const std::vector<T>& items) {
  return {items.data(), items.size()};
}

/// Removes the leading slashes of ROS 1 frame names, which tf2 rejects in a lookup.
inline std::string to_tf_frame(std::string frame) {
  return frame.erase(0, frame.find_first_not_of('/'));
}

/// The quaternion `q` need not be normalized; the zero quaternion has yaw 0.
template <typename Position>
bridge::Pose to_bridge_pose(const Position& position, const geometry_msgs::msg::Quaternion& q) {
  const double yaw =
      std::atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z);
  return {position.x, position.y, yaw};
}

inline bridge::Pose to_bridge_pose(const geometry_msgs::msg::TransformStamped& message) {
  return to_bridge_pose(message.transform.translation, message.transform.rotation);
}

inline bridge::OptionalPose to_optional_pose(
    const std::optional<geometry_msgs::msg::TransformStamped>& message) {
  return message ? bridge::OptionalPose{true, to_bridge_pose(*message)} : bridge::OptionalPose{};
}

inline double to_seconds(const builtin_interfaces::msg::Time& stamp) {
  return stamp.sec + 1e-9 * stamp.nanosec;
}

inline geometry_msgs::msg::Pose to_ros_pose(const bridge::Pose& pose) {
  geometry_msgs::msg::Pose message;
  message.position.x = pose.x;
  message.position.y = pose.y;
  message.orientation.z = std::sin(pose.yaw / 2);
  message.orientation.w = std::cos(pose.yaw / 2);
  return message;
}

}  // namespace frontier_explorer
