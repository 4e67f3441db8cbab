cmake_minimum_required(VERSION 3.22)
project(frontier_explorer)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(message_packages action_msgs bond diagnostic_msgs geometry_msgs map_msgs nav2_msgs nav_msgs
  sensor_msgs std_msgs std_srvs tf2_msgs visualization_msgs)
foreach(package ament_cmake ament_cmake_python ament_index_cpp composition_interfaces lifecycle_msgs
    rclcpp rclcpp_action rclcpp_components rclcpp_lifecycle
    rosidl_default_generators tf2_ros Threads ${message_packages})
  find_package(${package} REQUIRED)
endforeach()
find_package(slam_toolbox QUIET)
find_program(CARGO cargo PATHS $ENV{HOME}/.cargo/bin REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME} msg/ExplorationStatus.msg msg/TeamMessage.msg
  action/Explore.action
  DEPENDENCIES geometry_msgs std_msgs)
rosidl_get_typesupport_target(interfaces ${PROJECT_NAME} rosidl_typesupport_cpp)

# Cargo runs on every build, since it tracks its own dependencies.
set(cargo_dir ${CMAKE_CURRENT_BINARY_DIR}/cargo)
set(cargo ${CMAKE_COMMAND} -E env CARGO_TARGET_DIR=${cargo_dir} ${CARGO})
set(rust_library ${cargo_dir}/release/libfrontier_explorer.a)
add_custom_target(rust_library
  COMMAND ${cargo} rustc --locked --release --package frontier_explorer --lib
    --features bridge --crate-type staticlib
  BYPRODUCTS ${rust_library} ${cargo_dir}/cxxbridge/frontier_explorer/src/bridge.rs.h
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(rust_cli ALL
  COMMAND ${cargo} build --locked --release --package frontier_sim --bin frontier
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_dependencies(rust_cli rust_library)

set(shim frontier_explorer_component)
add_library(${shim} SHARED
  cpp_shim/explorer_adapter.cpp
  cpp_shim/frontier_explorer.cpp
  cpp_shim/inputs/footprint_subscription.cpp
  cpp_shim/inputs/goal_status_subscriptions.cpp
  cpp_shim/inputs/grid_subscriptions.cpp
  cpp_shim/inputs/mission_server.cpp
  cpp_shim/inputs/pose_listener.cpp
  cpp_shim/inputs/scan_subscriptions.cpp
  cpp_shim/inputs/supervisor_watchdog.cpp
  cpp_shim/inputs/team_subscription.cpp
  cpp_shim/outputs/bond_heartbeat.cpp
  cpp_shim/outputs/checkpoint_files.cpp
  cpp_shim/outputs/checkpoint_store.cpp
  cpp_shim/outputs/map_files.cpp
  cpp_shim/outputs/map_saver_client.cpp
  cpp_shim/outputs/markers.cpp
  cpp_shim/outputs/navigation_client.cpp
  cpp_shim/outputs/status_publisher.cpp
  cpp_shim/outputs/team_publisher.cpp
  cpp_shim/parameters.cpp
  cpp_shim/run_marker.cpp)
add_dependencies(${shim} rust_library)
# rclcpp's templates dominate the compile time, and a unity build instantiates them once.
set_target_properties(${shim} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  CXX_VISIBILITY_PRESET hidden)
target_compile_features(${shim} PRIVATE cxx_std_17)
target_compile_options(${shim} PRIVATE -Wall -Wextra -Wpedantic -Wshadow)
target_include_directories(${shim} PRIVATE cpp_shim)
target_include_directories(${shim} SYSTEM PRIVATE ${cargo_dir}/cxxbridge)
target_link_libraries(${shim} PRIVATE ${rust_library} ${interfaces}
  rclcpp::rclcpp rclcpp_action::rclcpp_action rclcpp_components::component
  rclcpp_lifecycle::rclcpp_lifecycle tf2_ros::tf2_ros Threads::Threads ${CMAKE_DL_LIBS})
foreach(package ${message_packages})
  target_link_libraries(${shim} PRIVATE ${${package}_TARGETS})
endforeach()
if(slam_toolbox_FOUND)
  target_compile_definitions(${shim} PRIVATE WITH_SLAM_TOOLBOX)
  target_link_libraries(${shim} PRIVATE slam_toolbox::slam_toolbox__rosidl_typesupport_cpp)
endif()
# Rust's symbols stay private to the component, and its code stays mapped, because its
# thread-local destructors may run after an unload.
target_link_options(${shim} PRIVATE
  LINKER:--exclude-libs,ALL LINKER:-z,nodelete LINKER:--gc-sections LINKER:--as-needed)

# The target name `frontier_explorer` is used by the interfaces.
rclcpp_components_register_node(${shim}
  PLUGIN frontier_explorer::FrontierExplorer EXECUTABLE frontier_explorer_node)
set_target_properties(frontier_explorer_node PROPERTIES OUTPUT_NAME frontier_explorer)
target_sources(frontier_explorer_node PRIVATE cpp_shim/signal_handlers.cpp)

add_executable(exploration_supervisor supervisor/main.cpp)
target_compile_features(exploration_supervisor PRIVATE cxx_std_17)
target_compile_options(exploration_supervisor PRIVATE -Wall -Wextra -Wpedantic -Wshadow)
target_link_libraries(exploration_supervisor PRIVATE ament_index_cpp::ament_index_cpp rclcpp::rclcpp
  ${composition_interfaces_TARGETS} ${lifecycle_msgs_TARGETS} ${nav2_msgs_TARGETS}
  ${std_msgs_TARGETS} ${std_srvs_TARGETS})
target_link_options(exploration_supervisor PRIVATE LINKER:--as-needed)

install(TARGETS ${shim} LIBRARY DESTINATION lib)
install(TARGETS exploration_supervisor DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS ${cargo_dir}/release/frontier DESTINATION bin)
install(PROGRAMS ${cargo_dir}/release/frontier demo/lidar.py DESTINATION lib/${PROJECT_NAME})
install(PROGRAMS benchmark/entry_point.py DESTINATION lib/${PROJECT_NAME} RENAME benchmark)
# Subpackages of the Python package that holds the generated interfaces.
ament_get_python_install_dir(python_install_dir)
install(DIRECTORY benchmark demo DESTINATION ${python_install_dir}/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests/ros)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
