<?xml version="1.0"?>
<package format="3">
  <name>frontier_explorer</name>
  <version>0.2.0</version>
  <description>Makes a Nav2 robot map a building by itself.</description>
  <maintainer email="maintainers@example.com">The frontier_explorer maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <buildtool_depend>cargo</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>action_msgs</depend>
  <depend>ament_index_cpp</depend>
  <depend>bond</depend>
  <depend>composition_interfaces</depend>
  <depend>diagnostic_msgs</depend>
  <depend>geometry_msgs</depend>
  <depend>lifecycle_msgs</depend>
  <depend>map_msgs</depend>
  <depend>nav2_msgs</depend>
  <depend>nav_msgs</depend>
  <depend>rclcpp</depend>
  <depend>rclcpp_action</depend>
  <depend>rclcpp_components</depend>
  <depend>rclcpp_lifecycle</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>
  <depend>std_srvs</depend>
  <depend>tf2</depend>
  <depend>tf2_msgs</depend>
  <depend>tf2_ros</depend>
  <depend>visualization_msgs</depend>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav2_lifecycle_manager</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>

  <!-- docs/install.md lists the optional packages, which would pull in Gazebo and RViz. -->
  <test_depend>ament_cmake_pytest</test_depend>
  <test_depend>libclang-dev</test_depend>
  <test_depend>nav2_map_server</test_depend>
  <test_depend>python3-numpy</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-scipy</test_depend>
  <test_depend>ros2component</test_depend>
  <test_depend>ros2param</test_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
