// The rclcpp and tf2_ros calls that differ between ROS releases.
#pragma once

#include <rclcpp/version.h>

#include <rclcpp/rclcpp.hpp>
#include <rclcpp_lifecycle/lifecycle_node.hpp>

namespace frontier_explorer {

#if RCLCPP_VERSION_GTE(17, 0, 0)
inline rclcpp::QoS get_services_qos() { return rclcpp::ServicesQoS(); }

inline void notify_executor(rclcpp_lifecycle::LifecycleNode& node) {
  node.get_node_base_interface()->trigger_notify_guard_condition();
}
#else  // Humble
inline rmw_qos_profile_t get_services_qos() { return rmw_qos_profile_services_default; }

inline void notify_executor(rclcpp_lifecycle::LifecycleNode& node) {
  node.get_node_base_interface()->get_notify_guard_condition().trigger();
}
#endif

#if RCLCPP_VERSION_GTE(30, 0, 0)  // Lyrical
inline auto& to_tf_node_argument(rclcpp_lifecycle::LifecycleNode& node) { return node; }
#else
inline auto* to_tf_node_argument(rclcpp_lifecycle::LifecycleNode& node) { return &node; }
#endif

}  // namespace frontier_explorer
