// Detection of an unclean exit.
#pragma once

#include <filesystem>

#include <rclcpp_lifecycle/lifecycle_node.hpp>

namespace frontier_explorer {

/// A file in `$ROS_HOME/frontier_explorer` that exists from the node's first `configure` to its
/// destruction. Its name has the domain id and the node's name. A crash or SIGKILL leaves it
/// behind.
class RunMarker {
 public:
  explicit RunMarker(rclcpp_lifecycle::LifecycleNode& node);
  RunMarker(const RunMarker&) = delete;
  ~RunMarker();

  /// Returns true if the file was left by another process. Later calls return false.
  bool create_file();

 private:
  rclcpp::Logger logger_;
  std::filesystem::path path_;
  bool is_created_ = false;
};

}  // namespace frontier_explorer
