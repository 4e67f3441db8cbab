// The RViz markers of `~/frontiers`.
#pragma once

#include <visualization_msgs/msg/marker_array.hpp>

#include "convert.hpp"

namespace frontier_explorer {

/// Returns one marker for each namespace. A namespace without content gets a DELETE marker.
visualization_msgs::msg::MarkerArray build_markers(const bridge::Overview& overview,
                                                   const std::string& frame);

}  // namespace frontier_explorer
