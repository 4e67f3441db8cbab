// The node's parameters. The parameter table and all value checks are in Rust.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "node_context.hpp"

namespace frontier_explorer {

class Parameters {
 public:
  /// Declares the table's parameters. Accepts any override, so that an invalid one fails
  /// `configure` with a message and does not throw from the node's constructor.
  explicit Parameters(rclcpp_lifecycle::LifecycleNode& node);

  /// Returns the value of every table parameter. Throws if an override's name is misspelled.
  std::vector<bridge::Param> get_values() const;
  /// Converts the elements of `parameters` that are in the table.
  std::vector<bridge::Param> select_table_params(
      const std::vector<rclcpp::Parameter>& parameters) const;
  /// Requires validated values. Throws if a value is not a valid ROS name.
  ResolvedNames resolve_names() const;
  /// Whether `explore.launch.py` started the node.
  bool is_supervised() const;

 private:
  std::string resolve_frame(const std::string& parameter_name) const;
  std::string resolve_name(const std::string& parameter_name, bool is_service = false) const;

  rclcpp_lifecycle::LifecycleNode& node_;
  std::set<std::string> table_names_;
};

}  // namespace frontier_explorer
