#include "parameters.hpp"

#include <stdexcept>

#include "outputs/map_files.hpp"

namespace frontier_explorer {
namespace {

using bridge::ParamType;

rclcpp::ParameterValue to_ros_value(const bridge::Param& param) {
  using rclcpp::ParameterValue;
  switch (param.value_type) {
    case ParamType::Bool:
      return ParameterValue(param.bool_value);
    case ParamType::Integer:
      return ParameterValue(param.integer_value);
    case ParamType::Double:
      return ParameterValue(param.double_value);
    case ParamType::DoubleArray:
      return ParameterValue(
          std::vector<double>(param.array_value.begin(), param.array_value.end()));
    default:
      return ParameterValue(std::string(param.string_value));
  }
}

bridge::Param to_bridge_param(const rclcpp::Parameter& parameter) {
  auto value = parameter.get_value_message();
  if (parameter.get_name() == "save_map") value.string_value = expand_tilde(value.string_value);
  bridge::Param param{parameter.get_name(),
                      ParamType::Unsupported,
                      value.bool_value,
                      value.integer_value,
                      value.double_value,
                      rust::String::lossy(value.string_value),
                      {}};
  for (const double element : value.double_array_value) param.array_value.push_back(element);
  for (const auto element : value.integer_array_value) param.array_value.push_back(element);
  const bool has_non_numeric_elements = !value.bool_array_value.empty() ||
                                        !value.byte_array_value.empty() ||
                                        !value.string_array_value.empty();
  switch (parameter.get_type()) {
    case rclcpp::PARAMETER_BOOL:
      param.value_type = ParamType::Bool;
      break;
    case rclcpp::PARAMETER_INTEGER:
      param.value_type = ParamType::Integer;
      break;
    case rclcpp::PARAMETER_DOUBLE:
      param.value_type = ParamType::Double;
      break;
    case rclcpp::PARAMETER_STRING:
      param.value_type = ParamType::String;
      break;
    case rclcpp::PARAMETER_NOT_SET:
      param.string_value = "an unset value";
      break;
    default:  // An array. ROS tools give an empty array an arbitrary element type.
      param.value_type = has_non_numeric_elements ? ParamType::Unsupported : ParamType::DoubleArray;
      if (has_non_numeric_elements) param.string_value = "a " + parameter.get_type_name();
  }
  return param;
}

}  // namespace

Parameters::Parameters(rclcpp_lifecycle::LifecycleNode& node) : node_(node) {
  for (const auto& spec : bridge::get_param_specs()) {
    rcl_interfaces::msg::ParameterDescriptor descriptor;
    descriptor.description = std::string(spec.description);
    // With a static type or a numeric range, rclcpp would reject 2 for 2.0, and reject other
    // values without stating the valid range.
    descriptor.additional_constraints = std::string(spec.constraints);
    descriptor.dynamic_typing = true;
    const std::string name(spec.default_param.name);
    node.declare_parameter(name, to_ros_value(spec.default_param), descriptor);
    table_names_.insert(name);
  }
  rcl_interfaces::msg::ParameterDescriptor descriptor;
  descriptor.description = "Set by explore.launch.py: deactivate without the launch's heartbeat.";
  descriptor.read_only = true;
  node.declare_parameter("supervised", false, descriptor);
}

std::vector<bridge::Param> Parameters::get_values() const {
  std::vector<rust::String> unknown_names;
  for (const auto& entry : node_.get_node_parameters_interface()->get_parameter_overrides()) {
    if (node_.has_parameter(entry.first)) continue;
    const std::string warning(bridge::check_unknown_name(entry.first));
    RCLCPP_WARN(node_.get_logger(), "%s", warning.c_str());
    unknown_names.push_back(rust::String::lossy(entry.first));
  }
  if (auto warning = bridge::describe_param_file(as_slice(unknown_names)); !warning.empty()) {
    RCLCPP_WARN(node_.get_logger(), "%s", warning.c_str());
  }
  return select_table_params(node_.get_parameters({table_names_.begin(), table_names_.end()}));
}

std::vector<bridge::Param> Parameters::select_table_params(
    const std::vector<rclcpp::Parameter>& parameters) const {
  std::vector<bridge::Param> params;
  for (const auto& parameter : parameters) {
    if (table_names_.count(parameter.get_name())) params.push_back(to_bridge_param(parameter));
  }
  return params;
}

ResolvedNames Parameters::resolve_names() const {
  ResolvedNames names;
  names.map_frame = resolve_frame("map_frame");
  names.base_frame = resolve_frame("base_frame");
  names.map_topic = resolve_name("map_topic");
  names.costmap_topic = resolve_name("costmap_topic");
  names.keepout_topic = resolve_name("keepout_topic");
  names.footprint_topic = resolve_name("footprint_topic");
  names.scan_topic = resolve_name("scan_topic");
  names.slam_pose_topic = resolve_name("slam_pose_topic");
  names.battery_topic = resolve_name("battery_topic");
  names.navigate_action = resolve_name("navigate_action");
  names.save_map_service = resolve_name("save_map_service", /*is_service=*/true);
  names.serialize_map_service = resolve_name("serialize_map_service", /*is_service=*/true);
  if (is_supervised()) names.supervisor_heartbeat_topic = "~/supervisor_heartbeat";
  if (const auto team = node_.get_parameter("team_name").as_string(); !team.empty()) {
    names.team_topic = "/" + team + "/exploration";
    names.team_map_topic = node_.get_node_base_interface()->resolve_topic_or_service_name(
        "~/team_map", /*is_service=*/false);
    names.team_frame = resolve_frame("team_frame");
  }
  return names;
}

bool Parameters::is_supervised() const { return node_.get_parameter("supervised").as_bool(); }

std::string Parameters::resolve_frame(const std::string& parameter_name) const {
  return to_tf_frame(node_.get_parameter(parameter_name).as_string());
}

std::string Parameters::resolve_name(const std::string& parameter_name, bool is_service) const {
  const auto name = node_.get_parameter(parameter_name).as_string();
  if (name.empty()) return name;
  try {
    return node_.get_node_base_interface()->resolve_topic_or_service_name(name, is_service);
  } catch (const std::exception&) {
    throw std::invalid_argument("parameter `" + parameter_name + "` must be a ROS name of " +
                                "letters, digits, _ and /, not \"" + name + "\"");
  }
}

}  // namespace frontier_explorer
