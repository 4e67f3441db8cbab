#include "inputs/pose_listener.hpp"

#include <algorithm>

namespace frontier_explorer {
namespace {

rclcpp::SubscriptionOptions make_listener_options(rclcpp::CallbackGroup::SharedPtr group) {
  rclcpp::SubscriptionOptions options;
  options.callback_group = std::move(group);
  return apply_endpoint_options(options);
}

}  // namespace

PoseListener::PoseListener(const NodeContext& context)
    : context_(context),
      dynamic_group_(context.create_polled_group()),
      static_group_(context.create_polled_group()),
      buffer_(context.node.get_clock()),
      // A best-effort subscription is compatible with both kinds of publisher.
      listener_(buffer_, to_tf_node_argument(context.node), /*spin_thread=*/false,
                tf2_ros::DynamicListenerQoS().best_effort(), tf2_ros::StaticListenerQoS(),
                make_listener_options(dynamic_group_), make_listener_options(static_group_)) {}

void PoseListener::drain_transforms() {
  drain_group(*static_group_, /*is_static=*/true);
  drain_group(*dynamic_group_, /*is_static=*/false);
}

bridge::Senses PoseListener::read_senses() {
  drain_transforms();
  bridge::Senses senses{};
  senses.now = context_.node.now().seconds();
  senses.clock_missing = is_clock_missing();
  if (const auto latest = find_transform(context_.names.map_frame, context_.names.base_frame)) {
    senses.pose = {true, to_bridge_pose(*latest)};
    senses.pose_stamp = to_seconds(latest->header.stamp);
  }
  return senses;
}

bool PoseListener::is_clock_missing() const {
  const auto clock = context_.node.get_clock();
  return clock->ros_time_is_active() && clock->now().nanoseconds() == 0;
}

void PoseListener::report_frames_if_pose_missing() {
  if (find_transform(context_.names.map_frame, context_.names.base_frame)) return;
  auto frames = buffer_.getAllFrameNames();
  if (frames == reported_frames_) return;
  reported_frames_ = std::move(frames);
  std::vector<rust::String> names;
  for (const auto& frame : reported_frames_) names.push_back(rust::String::lossy(frame));
  context_.dispatch_event([&](auto& explorer) { explorer.handle_tf_frames(as_slice(names)); });
}

std::optional<geometry_msgs::msg::TransformStamped> PoseListener::find_transform(
    const std::string& target_frame, const std::string& source_frame,
    const builtin_interfaces::msg::Time& stamp) const {
  try {
    return buffer_.lookupTransform(target_frame, to_tf_frame(source_frame),
                                   tf2_ros::fromMsg(stamp));
  } catch (const tf2::TransformException&) {
    return std::nullopt;
  }
}

/// A private executor would do the same, but rebuilds its wait set for every message.
void PoseListener::drain_group(const rclcpp::CallbackGroup& group, bool is_static) {
  const auto subscription = group.find_subscription_ptrs_if([](const auto&) { return true; });
  std::shared_ptr<void> message = message_;
  const auto is_outlier = [this, now_s = context_.node.now().seconds()](const auto& transform) {
    return !check_stamp(transform, now_s);
  };
  for (rclcpp::MessageInfo info; subscription->take_type_erased(message.get(), info);) {
    if (auto& transforms = message_->transforms; !is_static) {
      transforms.erase(std::remove_if(transforms.begin(), transforms.end(), is_outlier),
                       transforms.end());
    }
    subscription->handle_message(message, info);
  }
}

/// tf2 drops every transform that is older than a frame's newest one by more than the cache length,
/// so one stamp in the future would freeze that frame. A constant offset from `now_s` is valid,
/// since TF may come from another host. Returns false for an outlier, or clears one from the
/// buffer.
bool PoseListener::check_stamp(const geometry_msgs::msg::TransformStamped& transform,
                               double now_s) {
  const double cache_length_s = tf2::durationToSec(buffer_.getCacheLength());
  const double stamp_s = to_seconds(transform.header.stamp);
  const double last_stamp_s =
      last_stamps_s_.try_emplace(transform.child_frame_id, stamp_s).first->second;
  if (std::abs(stamp_s - last_stamp_s) > cache_length_s) {
    const double last_offset_s = std::abs(last_stamp_s - now_s);
    if (last_offset_s <= cache_length_s && last_offset_s < std::abs(stamp_s - now_s)) return false;
    if (stamp_s < last_stamp_s) {
      buffer_.clear();
      last_stamps_s_.clear();
    }
  }
  last_stamps_s_[transform.child_frame_id] = stamp_s;
  return true;
}

}  // namespace frontier_explorer
