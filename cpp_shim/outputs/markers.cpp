#include "outputs/markers.hpp"

#include <map>

namespace frontier_explorer {
namespace {

using visualization_msgs::msg::Marker;

Marker build_base_marker(const std::string& name, int32_t type, bool is_visible) {
  // The Okabe-Ito palette, which is distinguishable with a color vision deficiency.
  static const std::map<std::string, uint32_t> kColors{
      {"open", 0x009E73},      {"cooling", 0xE69F00},         {"unreachable", 0xD55E00},
      {"shadow", 0x999999},    {"target", 0x0072B2},          {"route", 0x56B4E9},
      {"boundary", 0xCC79A7},  {"keepout", 0xD55E00},         {"home", 0xF0E442},
      {"teammates", 0xCC79A7}, {"teammate_targets", 0xCC79A7}};
  const auto get_channel = [&](int shift) { return ((kColors.at(name) >> shift) & 0xFF) / 255.0F; };
  Marker marker;
  marker.ns = name;
  marker.type = type;
  marker.action = is_visible ? Marker::ADD : Marker::DELETE;
  marker.color.set__r(get_channel(16)).set__g(get_channel(8)).set__b(get_channel(0)).set__a(1.0F);
  return marker;
}

Marker build_points_marker(const std::string& name, int32_t type,
                           const rust::Vec<bridge::Point>& points, double width_m) {
  auto marker =
      build_base_marker(name, type, points.size() >= (type == Marker::LINE_STRIP ? 2U : 1U));
  marker.scale.set__x(width_m).set__y(width_m).set__z(width_m);
  // The offset prevents z-fighting with the map.
  marker.pose.position.z = 0.02;
  marker.points.reserve(points.size());
  for (const auto& point : points) marker.points.emplace_back().set__x(point.x).set__y(point.y);
  return marker;
}

Marker build_arrow_marker(const std::string& name, const bridge::OptionalPose& pose) {
  auto marker = build_base_marker(name, Marker::ARROW, pose.has_value);
  marker.pose = to_ros_pose(pose.value);
  marker.scale.set__x(0.6).set__y(0.12).set__z(0.12);
  return marker;
}

}  // namespace

visualization_msgs::msg::MarkerArray build_markers(const bridge::Overview& overview,
                                                   const std::string& frame) {
  constexpr double kLineWidthMeters = 0.05;
  constexpr double kTeammateDiameterMeters = 0.4;
  auto closed_boundary = overview.boundary;
  if (!closed_boundary.empty()) closed_boundary.push_back(overview.boundary.front());

  visualization_msgs::msg::MarkerArray array;
  auto& markers = array.markers;
  for (const auto& [condition, cells] : overview.frontiers) {
    const std::string name(condition);
    markers.push_back(build_points_marker(name, Marker::POINTS, cells, overview.resolution));
  }
  markers.push_back(
      build_points_marker("keepout", Marker::POINTS, overview.keepout, overview.resolution));
  markers.push_back(
      build_points_marker("boundary", Marker::LINE_STRIP, closed_boundary, kLineWidthMeters));
  markers.push_back(
      build_points_marker("route", Marker::LINE_STRIP, overview.route, kLineWidthMeters));
  markers.push_back(build_points_marker("teammates", Marker::SPHERE_LIST, overview.teammates,
                                        kTeammateDiameterMeters));
  markers.push_back(build_points_marker("teammate_targets", Marker::LINE_LIST,
                                        overview.teammate_claims, kLineWidthMeters));
  markers.push_back(build_arrow_marker("target", overview.target));
  markers.push_back(build_arrow_marker("home", overview.home));
  for (auto& marker : markers) marker.header.frame_id = frame;
  return array;
}

}  // namespace frontier_explorer
