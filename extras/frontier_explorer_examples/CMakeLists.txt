cmake_minimum_required(VERSION 3.22)
project(frontier_explorer_examples)

find_package(ament_cmake REQUIRED)

install(PROGRAMS explore.py DESTINATION lib/${PROJECT_NAME})

if(BUILD_TESTING)
  include(../tests/add_ros_test.cmake)
  add_ros_test(python_example)
endif()

ament_package()
