#include "inputs/scan_subscriptions.hpp"

#include <algorithm>

namespace frontier_explorer {
namespace {

/// Two poll periods of a 50 Hz lidar.
constexpr size_t kScanQueueDepth = 20;
/// After this many polls, a scan is forwarded with the latest transform.
constexpr int kMaxScanPolls = 3;
/// 5 s of a 10 Hz lidar, so that a late `/tf_static` causes no warning.
constexpr size_t kUnknownFrameWarningCount = 50;

/// Whether the rotation `q` makes the z axis point down.
bool is_inverted(const geometry_msgs::msg::Quaternion& q) {
  return q.x * q.x + q.y * q.y > q.w * q.w + q.z * q.z;
}

}  // namespace

ScanSubscriptions::ScanSubscriptions(const NodeContext& context, const PoseListener& pose_listener)
    : context_(context), pose_listener_(pose_listener) {
  if (const auto& topic = context.names.scan_topic; !topic.empty()) {
    scan_subscription_.emplace(context, topic, rclcpp::SensorDataQoS().keep_last(kScanQueueDepth));
  }
  if (const auto& topic = context.names.slam_pose_topic; !topic.empty()) {
    slam_pose_subscription_.emplace(context, topic, rclcpp::QoS(kScanQueueDepth));
  }
}

void ScanSubscriptions::poll_scans() {
  // The poses are taken first, so that the scan of each has arrived by the time scans are taken.
  while (const auto* pose =
             slam_pose_subscription_ ? slam_pose_subscription_->take_message() : nullptr) {
    slam_pose_queue_.push_back(*pose);
  }
  while (const auto* scan = scan_subscription_ ? scan_subscription_->take_message() : nullptr) {
    scan_queue_.push_back({*scan});
  }
  for (auto& scan : scan_queue_) ++scan.poll_count;
  for (; !scan_queue_.empty(); scan_queue_.pop_front()) {
    const auto& [scan, poll_count] = scan_queue_.front();
    if (try_forward_scan(scan, scan.header.stamp)) continue;
    if (poll_count <= kMaxScanPolls) break;
    if (!try_forward_scan(scan, builtin_interfaces::msg::Time())) {
      warn_if_frame_stays_unknown(scan.header.frame_id);
    }
  }
  forward_slam_poses();
}

bool ScanSubscriptions::try_forward_scan(const LaserScan& scan,
                                         const builtin_interfaces::msg::Time& transform_stamp) {
  const auto& names = context_.names;
  const auto mount =
      pose_listener_.find_transform(names.base_frame, scan.header.frame_id, transform_stamp);
  const auto robot_pose =
      pose_listener_.find_transform(names.map_frame, names.base_frame, transform_stamp);
  if (mount) unknown_frame_count_ = 0;
  if (!mount || !robot_pose) return false;
  const bridge::Scan record{to_seconds(scan.header.stamp),
                            to_bridge_pose(*robot_pose),
                            to_bridge_pose(*mount),
                            is_inverted(mount->transform.rotation),
                            scan.angle_min,
                            scan.angle_increment,
                            scan.range_min,
                            scan.range_max,
                            as_slice(scan.ranges)};
  context_.dispatch_event([&](auto& explorer) { explorer.handle_scan(record); });
  return true;
}

void ScanSubscriptions::warn_if_frame_stays_unknown(const std::string& scan_frame) {
  if (++unknown_frame_count_ != kUnknownFrameWarningCount) return;
  RCLCPP_WARN(context_.node.get_logger(),
              "Ignoring the scans on `%s`: TF has no transform from their frame `%s` to `%s`",
              context_.names.scan_topic.c_str(), scan_frame.c_str(),
              context_.names.base_frame.c_str());
}

void ScanSubscriptions::forward_slam_poses() {
  for (; !slam_pose_queue_.empty(); slam_pose_queue_.pop_front()) {
    const auto& message = slam_pose_queue_.front();
    const auto& stamp = message.header.stamp;
    const auto has_same_stamp = [&](const auto& scan) {
      return scan.message.header.stamp == stamp;
    };
    if (std::any_of(scan_queue_.begin(), scan_queue_.end(), has_same_stamp)) return;
    const auto pose = to_bridge_pose(message.pose.pose.position, message.pose.pose.orientation);
    context_.dispatch_event(
        [&](auto& explorer) { explorer.handle_scan_kept(to_seconds(stamp), pose); });
  }
}

}  // namespace frontier_explorer
