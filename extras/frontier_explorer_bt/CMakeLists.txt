cmake_minimum_required(VERSION 3.22)
project(frontier_explorer_bt CXX C)

foreach(package ament_cmake behaviortree_cpp frontier_explorer rclcpp rclcpp_action)
  find_package(${package} REQUIRED)
endforeach()

add_library(${PROJECT_NAME} SHARED
  src/explore_node.cpp src/mission_client.cpp src/navigator_conflict.cpp)
# rclcpp's templates dominate the compile time, and a unity build instantiates them once.
set_target_properties(${PROJECT_NAME} PROPERTIES UNITY_BUILD ON)
target_compile_definitions(${PROJECT_NAME} PRIVATE BT_PLUGIN_EXPORT)
target_compile_features(${PROJECT_NAME} PRIVATE cxx_std_17)
target_compile_options(${PROJECT_NAME} PRIVATE -Wall -Wextra -Wpedantic -Wshadow)
target_link_libraries(${PROJECT_NAME} PRIVATE behaviortree_cpp::behaviortree_cpp
  frontier_explorer::frontier_explorer__rosidl_typesupport_cpp
  rclcpp::rclcpp rclcpp_action::rclcpp_action)

install(TARGETS ${PROJECT_NAME} LIBRARY DESTINATION lib)
install(DIRECTORY behavior_trees launch DESTINATION share/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)

if(BUILD_TESTING)
  include(../tests/add_ros_test.cmake)
  add_ros_test(behavior_tree)
endif()

ament_package()
