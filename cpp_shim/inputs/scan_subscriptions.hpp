// The subscriptions to laser scans and to SLAM's pose of each scan that it keeps.
#pragma once

#include <deque>
#include <optional>

#include <geometry_msgs/msg/pose_with_covariance_stamped.hpp>
#include <sensor_msgs/msg/laser_scan.hpp>

#include "inputs/polled_subscription.hpp"
#include "inputs/pose_listener.hpp"

namespace frontier_explorer {

/// A scan usually arrives before the transform at its stamp, so it is queued for a few polls.
class ScanSubscriptions {
 public:
  ScanSubscriptions(const NodeContext& context, const PoseListener& pose_listener);

  /// Forwards scans in order of arrival, and each SLAM pose after its scan. Does not block.
  void poll_scans();

 private:
  using LaserScan = sensor_msgs::msg::LaserScan;
  using SlamPose = geometry_msgs::msg::PoseWithCovarianceStamped;

  struct QueuedScan {
    LaserScan message;
    int poll_count = 0;
  };

  /// Returns false if TF has no transform at `transform_stamp`.
  bool try_forward_scan(const LaserScan& scan,
                        const builtin_interfaces::msg::Time& transform_stamp);
  void warn_if_frame_stays_unknown(const std::string& scan_frame);
  void forward_slam_poses();

  const NodeContext& context_;
  const PoseListener& pose_listener_;
  std::optional<PolledSubscription<LaserScan>> scan_subscription_;
  std::optional<PolledSubscription<SlamPose>> slam_pose_subscription_;
  std::deque<QueuedScan> scan_queue_;
  std::deque<SlamPose> slam_pose_queue_;
  /// The number of consecutive scans whose frame had no transform to `base_frame`.
  size_t unknown_frame_count_ = 0;
};

}  // namespace frontier_explorer
