#include "run_marker.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "outputs/map_files.hpp"

namespace frontier_explorer {

RunMarker::RunMarker(rclcpp_lifecycle::LifecycleNode& node) : logger_(node.get_logger()) {
  const auto base = node.get_node_base_interface();
  auto name =
      std::to_string(base->get_context()->get_domain_id()) + base->get_fully_qualified_name();
  std::replace(name.begin(), name.end(), '/', '.');
  const char* ros_home = std::getenv("ROS_HOME");
  path_ = expand_tilde(ros_home && *ros_home ? ros_home : "~/.ros");
  path_ /= "frontier_explorer/" + name + ".running";
}

RunMarker::~RunMarker() {
  std::error_code ignored_error;
  if (is_created_) std::filesystem::remove(path_, ignored_error);
}

bool RunMarker::create_file() {
  if (std::exchange(is_created_, true)) return false;
  std::error_code ignored_error;
  if (std::filesystem::exists(path_, ignored_error)) return true;
  std::filesystem::create_directories(path_.parent_path(), ignored_error);
  if (!std::ofstream(path_)) {
    RCLCPP_WARN(logger_, "Cannot create %s: a respawn after a crash will start exploring",
                path_.c_str());
  }
  return false;
}

}  // namespace frontier_explorer
