// Keeps exactly one instance of a component in a container.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include <composition_interfaces/srv/list_nodes.hpp>
#include <composition_interfaces/srv/load_node.hpp>
#include <composition_interfaces/srv/unload_node.hpp>

#include "service_caller.hpp"

namespace frontier_explorer {

/// Unloads the component when it is destroyed.
class ComponentLoader {
 public:
  using LoadNode = composition_interfaces::srv::LoadNode;

  ComponentLoader(rclcpp::Node& node, ServiceCaller& caller, const std::string& container)
      : logger_(node.get_logger()),
        caller_(caller),
        container_(container),
        list_client_(node.create_client<ListNodes>(container + "/_container/list_nodes")),
        load_client_(node.create_client<LoadNode>(container + "/_container/load_node")),
        unload_client_(node.create_client<UnloadNode>(container + "/_container/unload_node")) {}
  ComponentLoader(const ComponentLoader&) = delete;

  ~ComponentLoader() {
    if (unique_id_) unload_instance(*unique_id_);
  }

  void load_component(const LoadNode::Request& request) {
    const auto& parent = request.node_namespace;
    const auto name = (parent == "/" ? "" : parent) + "/" + request.node_name;
    RCLCPP_INFO(logger_, "Loading `%s` into the container `%s`", name.c_str(), container_.c_str());
    while (const auto stale_id = find_unique_id(name)) {
      RCLCPP_WARN(logger_, "Unloading the `%s` of an earlier launch", name.c_str());
      unload_instance(*stale_id);
    }
    while (!unique_id_) {
      const auto response = caller_.call_once(load_client_, request, kContainerTimeout);
      if (response && !response->success) {
        throw std::runtime_error("Failed to load `" + name + "`: " + response->error_message);
      }
      unique_id_ = response ? response->unique_id : find_unique_id(name);
    }
  }

 private:
  using ListNodes = composition_interfaces::srv::ListNodes;
  using UnloadNode = composition_interfaces::srv::UnloadNode;

  /// Loading, and unloading with a map save, block the container for several seconds.
  static constexpr auto kContainerTimeout = 10s;

  std::optional<uint64_t> find_unique_id(const std::string& name) {
    const auto nodes = caller_.call_until_answered(list_client_);
    for (size_t index = 0; index < nodes->full_node_names.size(); ++index) {
      if (nodes->full_node_names[index] == name) return nodes->unique_ids.at(index);
    }
    return std::nullopt;
  }

  void unload_instance(uint64_t unique_id) {
    caller_.call_once(unload_client_, UnloadNode::Request().set__unique_id(unique_id),
                      kContainerTimeout);
  }

  rclcpp::Logger logger_;
  ServiceCaller& caller_;
  std::string container_;
  Client<ListNodes> list_client_;
  Client<LoadNode> load_client_;
  Client<UnloadNode> unload_client_;
  std::optional<uint64_t> unique_id_;
};

}  // namespace frontier_explorer
