// The TF buffer and the robot's pose.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#if __has_include(<tf2_ros/buffer.hpp>)
#include <tf2_ros/buffer.hpp>
#include <tf2_ros/transform_listener.hpp>
#else
#include <tf2_ros/buffer.h>
#include <tf2_ros/transform_listener.h>
#endif

#include "node_context.hpp"

namespace frontier_explorer {

/// Runs a `tf2_ros::TransformListener` without a thread, which would bypass the callback guard, and
/// outside the node's executor, which `/tf` would wake at 100 Hz. No method blocks.
class PoseListener {
 public:
  explicit PoseListener(const NodeContext& context);

  /// Moves the queued transforms to the buffer. The queue holds 100 messages.
  void drain_transforms();
  /// Returns the clock and the latest transform from `map_frame` to `base_frame`.
  bridge::Senses read_senses();
  /// Whether `use_sim_time` is true and `/clock` has not set the clock yet.
  bool is_clock_missing() const;
  /// Forwards the names of all TF frames if they have changed.
  void report_frames_if_pose_missing();
  /// Looks only at drained transforms. A zero `stamp` selects the latest transform.
  std::optional<geometry_msgs::msg::TransformStamped> find_transform(
      const std::string& target_frame, const std::string& source_frame,
      const builtin_interfaces::msg::Time& stamp = builtin_interfaces::msg::Time()) const;

 private:
  void drain_group(const rclcpp::CallbackGroup& group, bool is_static);
  bool check_stamp(const geometry_msgs::msg::TransformStamped& transform, double now_s);

  const NodeContext& context_;
  rclcpp::CallbackGroup::SharedPtr dynamic_group_, static_group_;
  tf2_ros::Buffer buffer_;
  tf2_ros::TransformListener listener_;
  /// The stamp of the last dynamic transform in the buffer, by child frame.
  std::map<std::string, double> last_stamps_s_;
  std::vector<std::string> reported_frames_;
  std::shared_ptr<tf2_msgs::msg::TFMessage> message_ = std::make_shared<tf2_msgs::msg::TFMessage>();
};

}  // namespace frontier_explorer
