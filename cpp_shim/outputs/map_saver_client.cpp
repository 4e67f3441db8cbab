#include "outputs/map_saver_client.hpp"

#include "outputs/checkpoint_files.hpp"

namespace frontier_explorer {
namespace {

using bridge::SaveOutcome;
using nav2_msgs::srv::SaveMap;
#ifdef WITH_SLAM_TOOLBOX
using slam_toolbox::srv::SerializePoseGraph;
#endif

/// As the explorer's own timeout. Later saves wait for this one.
constexpr std::chrono::seconds kSaveResponseTimeout{60};

/// Returns the request id. The response is read with `take_response`.
template <typename ServiceClient, typename Request>
int64_t send_polled_request(ServiceClient& client, const Request& request) {
  const auto request_id = client.async_send_request(std::make_shared<Request>(request)).request_id;
  client.remove_pending_request(request_id);
  return request_id;
}

}  // namespace

MapSaverClient::MapSaverClient(const NodeContext& context)
    : context_(context),
      callback_group_(context.create_polled_group()),
      map_client_(context.node.create_client<SaveMap>(context.names.save_map_service,
                                                      get_services_qos(), callback_group_)) {
#ifdef WITH_SLAM_TOOLBOX
  if (const auto& name = context.names.serialize_map_service; !name.empty()) {
    pose_graph_client_ =
        context.node.create_client<SerializePoseGraph>(name, get_services_qos(), callback_group_);
  }
#endif
}

bool MapSaverClient::is_server_ready(Saver saver) const {
#ifdef WITH_SLAM_TOOLBOX
  if (saver == Saver::PoseGraph && pose_graph_client_)
    return pose_graph_client_->service_is_ready();
#endif
  return saver != Saver::PoseGraph && map_client_->service_is_ready();
}

void MapSaverClient::request_save(Saver saver, const std::string& path) {
  if (is_server_ready(saver)) {
    send_request(saver,
                 {path, get_staging_path(path), 0, SteadyClock::now() + kSaveResponseTimeout});
  } else {
    results_[saver] = {SaveOutcome::NoServer, false};
#ifndef WITH_SLAM_TOOLBOX
    const auto& service = context_.names.serialize_map_service;
    if (saver == Saver::PoseGraph && context_.node.get_service_names_and_types().count(service)) {
      RCLCPP_WARN_ONCE(context_.node.get_logger(),
                       "Not calling `%s`: rebuild frontier_explorer with slam_toolbox installed",
                       service.c_str());
    }
#endif
  }
}

void MapSaverClient::send_request(Saver saver, PendingSave save) {
  if (saver != Saver::PoseGraph) {
    SaveMap::Request request;
    request.map_topic =
        saver == Saver::Map ? context_.names.map_topic : context_.names.team_map_topic;
    request.map_url = get_map_url(saver, save.requested_path);
    request.image_format = "pgm";
    request.map_mode = "trinary";
    // Unknown cells are written as gray 205, or 0.19608. The default of 0.25 would load them as
    // free.
    request.free_thresh = 0.196F;
    request.occupied_thresh = 0.65F;
    save.request_id = send_polled_request(*map_client_, request);
  } else {
#ifdef WITH_SLAM_TOOLBOX
    SerializePoseGraph::Request request;
    request.filename = save.requested_path;
    save.request_id = send_polled_request(*pose_graph_client_, request);
#endif
  }
  pending_saves_[saver] = std::move(save);
}

SaverResults MapSaverClient::poll_results() {
  rmw_request_id_t header;
  for (SaveMap::Response response; map_client_->take_response(response, header);) {
    for (const auto saver : {Saver::Map, Saver::TeamMap}) {
      on_response(saver, header.sequence_number, response.result);
    }
  }
#ifdef WITH_SLAM_TOOLBOX
  SerializePoseGraph::Response response;
  while (pose_graph_client_ && pose_graph_client_->take_response(response, header)) {
    on_response(Saver::PoseGraph, header.sequence_number,
                response.result == SerializePoseGraph::Response::RESULT_SUCCESS);
  }
#endif
  // Iterates over a copy, since `on_response` erases entries.
  for (const auto& [saver, save] : std::map(pending_saves_)) {
    if (SteadyClock::now() > save.deadline || !is_server_ready(saver)) {
      on_response(saver, save.request_id, /*is_success=*/false);
    }
  }
  return std::exchange(results_, {});
}

void MapSaverClient::on_response(Saver saver, int64_t request_id, bool is_success) {
  const auto entry = pending_saves_.find(saver);
  if (entry == pending_saves_.end() || entry->second.request_id != request_id) return;
  auto save = std::move(pending_saves_.extract(entry).mapped());

  const bool is_staging = save.requested_path != save.final_path;
  if (is_staging) {
    const auto result = is_success
                            ? prepare_staged_files(saver, save.requested_path, save.final_path)
                            : StagingResult::Truncated;
    is_success = result == StagingResult::Staged;
    if (!is_success) remove_saved_files(saver, save.requested_path);
    if (result == StagingResult::Inaccessible) {
      save.requested_path = save.final_path;
      return send_request(saver, std::move(save));
    }
  }
  results_[saver] = {is_success ? SaveOutcome::Saved : SaveOutcome::Failed,
                     is_staging && is_success};
}

}  // namespace frontier_explorer
