// The clients of the services that write the map and the pose graph to disk.
#pragma once

#include <map>

#include <nav2_msgs/srv/save_map.hpp>
#ifdef WITH_SLAM_TOOLBOX
#include <slam_toolbox/srv/serialize_pose_graph.hpp>
#endif

#include "node_context.hpp"
#include "outputs/map_files.hpp"

namespace frontier_explorer {

struct SaverResult {
  bridge::SaveOutcome outcome;
  /// The files are at the staging path, and not yet at the final one.
  bool is_staged;
};
using SaverResults = std::map<Saver, SaverResult>;

/// The savers overwrite files in place, so each save goes to a staging path, where a failure cannot
/// damage an earlier map. If the files are on another host, the request is repeated with the final
/// path.
///
/// Responses are polled and not delivered by an executor, so that a save completes during shutdown.
class MapSaverClient {
 public:
  explicit MapSaverClient(const NodeContext& context);

  /// Always false for `PoseGraph` if the package was built without slam_toolbox.
  bool is_server_ready(Saver saver) const;
  /// Causes exactly one result. `saver` must have no other request.
  void request_save(Saver saver, const std::string& path);
  /// Returns the results since the last call.
  SaverResults poll_results();

 private:
  struct PendingSave {
    std::string final_path;
    /// The staging path, or `final_path` in the repeated request.
    std::string requested_path;
    int64_t request_id;
    SteadyClock::time_point deadline;
  };

  void send_request(Saver saver, PendingSave save);
  void on_response(Saver saver, int64_t request_id, bool is_success);

  const NodeContext& context_;
  rclcpp::CallbackGroup::SharedPtr callback_group_;
  Client<nav2_msgs::srv::SaveMap> map_client_;
#ifdef WITH_SLAM_TOOLBOX
  Client<slam_toolbox::srv::SerializePoseGraph> pose_graph_client_;
#endif
  std::map<Saver, PendingSave> pending_saves_;
  SaverResults results_;
};

}  // namespace frontier_explorer
