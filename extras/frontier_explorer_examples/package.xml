<?xml version="1.0"?>
<package format="3">
  <name>frontier_explorer_examples</name>
  <version>0.2.0</version>
  <description>A Python client that runs a frontier_explorer mission.</description>
  <maintainer email="maintainers@example.com">The frontier_explorer maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <exec_depend>action_msgs</exec_depend>
  <exec_depend>frontier_explorer</exec_depend>
  <exec_depend>rclpy</exec_depend>

  <test_depend>ament_cmake_pytest</test_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
