find_package(ament_cmake_pytest REQUIRED)

# Registers test_<name>.py of this directory. It imports the harness of the main package's tests.
function(add_ros_test name)
  set(test_directory ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  ament_add_pytest_test(${name} ${test_directory}/test_${name}.py TIMEOUT 900
    ENV PYTHONDONTWRITEBYTECODE=1 APPEND_ENV PYTHONPATH=${test_directory}/../../tests/ros)
endfunction()
