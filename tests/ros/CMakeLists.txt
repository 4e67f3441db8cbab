find_package(ament_cmake_pytest REQUIRED)

# The Rust parts are built when the tests run, so that `colcon build` needs no libclang.
# Without the filter, r2r would generate code for every interface that is installed.
string(JOIN "$<SEMICOLON>" r2r_interfaces geographic_msgs geometry_msgs nav2_msgs nav_msgs
  rosgraph_msgs std_msgs tf2_msgs)
function(add_cargo_test name)
  add_test(NAME ${name}
    COMMAND ${CMAKE_COMMAND} -E env "IDL_PACKAGE_FILTER=${r2r_interfaces}"
      ${cargo} ${ARGN} --locked --release --package frontier_sim --features ros
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

add_cargo_test(build_robots build --example ros_robots)
set_tests_properties(build_robots PROPERTIES FIXTURES_SETUP robots)
add_cargo_test(install test --test install)

foreach(name constraints inputs lifecycle mission processes resuming saving scans team transforms)
  ament_add_pytest_test(${name} test_${name}.py TIMEOUT 1200
    ENV ROS_ROBOTS=${cargo_dir}/release/examples/ros_robots PYTHONDONTWRITEBYTECODE=1)
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED robots)
endforeach()

foreach(name benchmark demo dependencies)
  ament_add_pytest_test(${name} test_${name}.py TIMEOUT 300 ENV PYTHONDONTWRITEBYTECODE=1)
endforeach()
