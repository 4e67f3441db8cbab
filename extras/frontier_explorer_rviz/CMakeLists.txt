cmake_minimum_required(VERSION 3.22)
project(frontier_explorer_rviz CXX C)

set(message_packages frontier_explorer geometry_msgs rcl_interfaces std_srvs visualization_msgs)
foreach(package ament_cmake pluginlib rclcpp rviz_common rviz_rendering ${message_packages})
  find_package(${package} REQUIRED)
endforeach()
# The Qt that RViz has loaded: 6 from Lyrical on.
set(qt Qt5)
if(TARGET Qt6::Core)
  set(qt Qt6)
endif()
find_package(${qt} REQUIRED COMPONENTS Widgets)

add_library(${PROJECT_NAME} SHARED
  src/boundary_editor.cpp
  src/exploration_panel.cpp
  src/exploration_widget.cpp
  src/explorer_client.cpp
  src/ground_point_tool.cpp
  src/status_view.cpp)
# rclcpp's templates dominate the compile time, and a unity build instantiates them once.
set_target_properties(${PROJECT_NAME} PROPERTIES UNITY_BUILD ON)
target_compile_features(${PROJECT_NAME} PUBLIC cxx_std_17)
target_compile_options(${PROJECT_NAME} PRIVATE -Wall -Wextra -Wpedantic -Wshadow)
target_include_directories(${PROJECT_NAME} PUBLIC src)
target_link_libraries(${PROJECT_NAME} PUBLIC ${qt}::Widgets rclcpp::rclcpp
  PRIVATE pluginlib::pluginlib rviz_common::rviz_common rviz_rendering::rviz_rendering)
foreach(package ${message_packages})
  target_link_libraries(${PROJECT_NAME} PUBLIC ${package}::${package}__rosidl_typesupport_cpp)
endforeach()
pluginlib_export_plugin_description_file(rviz_common plugins.xml)

# The main package's configuration has no panel, so that it opens without this package.
set(base_config ${CMAKE_CURRENT_SOURCE_DIR}/../../config/explore.rviz)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${base_config})
file(READ ${base_config} config)
string(REPLACE "Panels:\n"
  "Panels:\n  - Class: ${PROJECT_NAME}/Exploration\n    Name: Exploration\n" config "${config}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/explore.rviz "${config}")

install(TARGETS ${PROJECT_NAME} LIBRARY DESTINATION lib)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/explore.rviz DESTINATION share/${PROJECT_NAME}/config)
install(DIRECTORY launch DESTINATION share/${PROJECT_NAME})

if(BUILD_TESTING)
  find_package(ament_cmake_gtest REQUIRED)
  ament_add_gtest(widget ../tests/test_widget.cpp TIMEOUT 600
    ENV QT_QPA_PLATFORM=offscreen ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST ROS_LOCALHOST_ONLY=1
      ROS_DOMAIN_ID=99)
  target_compile_options(widget PRIVATE -Wall -Wextra -Wpedantic -Wshadow)
  target_link_libraries(widget ${PROJECT_NAME})
  include(../tests/add_ros_test.cmake)
  add_ros_test(rviz)
endif()

ament_package()
