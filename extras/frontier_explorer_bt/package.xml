<?xml version="1.0"?>
<package format="3">
  <name>frontier_explorer_bt</name>
  <version>0.2.0</version>
  <description>A behavior tree node that runs a frontier_explorer mission.</description>
  <maintainer email="maintainers@example.com">The frontier_explorer maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <depend>behaviortree_cpp</depend>
  <depend>frontier_explorer</depend>
  <depend>rclcpp</depend>
  <depend>rclcpp_action</depend>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav2_bt_navigator</exec_depend>

  <test_depend>ament_cmake_pytest</test_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
