#pragma once

#include <optional>
#include <rclcpp/rclcpp.hpp>
#include <string>

namespace frontier_explorer_bt {

/// Whether the explorer that serves `action_name` sends its goals to the bt_navigator that owns
/// `tree_node`. That navigator would abort each of them while it runs the tree.
/// Empty while discovery has not identified both nodes.
std::optional<bool> find_navigator_conflict(rclcpp::Node& tree_node,
                                            const std::string& action_name);

}  // namespace frontier_explorer_bt
