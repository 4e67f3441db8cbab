// The node's published topics.
#pragma once

#include <diagnostic_msgs/msg/diagnostic_array.hpp>
#include <geometry_msgs/msg/pose_array.hpp>
#include <visualization_msgs/msg/marker_array.hpp>

#include "frontier_explorer/msg/exploration_status.hpp"
#include "node_context.hpp"

namespace frontier_explorer {

/// Publishes `~/status`, `~/suggestions`, `~/frontiers` and `/diagnostics`.
class StatusPublisher {
 public:
  explicit StatusPublisher(const NodeContext& context);

  /// Returns the published message, which is also the feedback of `~/explore`.
  const msg::ExplorationStatus& publish_status(const bridge::Status& status);
  void publish_suggestions(const rust::Vec<bridge::Pose>& poses);
  /// Publishes the markers and the diagnostics, each only if its topic has a subscriber.
  void publish_periodic_topics(bridge::GuardedExplorer& explorer);

 private:
  std_msgs::msg::Header build_header() const;
  void publish_diagnostics();

  const NodeContext& context_;
  msg::ExplorationStatus last_status_;
  bridge::DiagnosticLevel diagnostic_level_ = bridge::DiagnosticLevel::Ok;
  Publisher<msg::ExplorationStatus> status_publisher_;
  Publisher<geometry_msgs::msg::PoseArray> suggestions_publisher_;
  Publisher<visualization_msgs::msg::MarkerArray> markers_publisher_;
  Publisher<diagnostic_msgs::msg::DiagnosticArray> diagnostics_publisher_;
};

}  // namespace frontier_explorer
