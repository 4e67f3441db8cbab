<?xml version="1.0"?>
<package format="3">
  <name>frontier_explorer_rviz</name>
  <version>0.2.0</version>
  <description>An RViz panel that shows and controls a frontier_explorer mission.</description>
  <maintainer email="maintainers@example.com">The frontier_explorer maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <depend>frontier_explorer</depend>
  <depend>geometry_msgs</depend>
  <depend>pluginlib</depend>
  <depend>rcl_interfaces</depend>
  <depend>rclcpp</depend>
  <depend>rviz_common</depend>
  <depend>rviz_rendering</depend>
  <depend>std_srvs</depend>
  <depend>visualization_msgs</depend>

  <exec_depend>launch_xml</exec_depend>
  <exec_depend>rviz2</exec_depend>
  <exec_depend>rviz_default_plugins</exec_depend>

  <test_depend>ament_cmake_gtest</test_depend>
  <test_depend>ament_cmake_pytest</test_depend>
  <test_depend>xdotool</test_depend>
  <test_depend>xvfb</test_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
