#include "navigator_conflict.hpp"

namespace frontier_explorer_bt {

std::optional<bool> find_navigator_conflict(rclcpp::Node& tree_node,
                                            const std::string& action_name) try {
  // Nav2 names the blackboard's node <navigator>_navigate_to_pose_rclcpp_node, or likewise.
  const std::string tree_node_name = tree_node.get_name();
  const auto suffix_index = tree_node_name.rfind("_navigate_");
  if (suffix_index == std::string::npos) return false;

  const auto graph = tree_node.get_node_graph_interface();
  const auto navigator_services = graph->get_service_names_and_types_by_node(
      tree_node_name.substr(0, suffix_index), tree_node.get_namespace());
  for (const auto& server :
       graph->get_publishers_info_by_topic(action_name + "/_action/feedback")) {
    const auto explorer_clients =
        graph->get_client_names_and_types_by_node(server.node_name(), server.node_namespace());
    for (const auto& [service_name, types] : explorer_clients) {
      const bool is_goal_service = service_name.find("/_action/send_goal") != std::string::npos;
      if (is_goal_service && navigator_services.count(service_name) > 0) return true;
    }
  }
  return false;
} catch (const std::runtime_error&) {
  // A node's name can be discovered later than its endpoints.
  return std::nullopt;
}

}  // namespace frontier_explorer_bt
