name: CI
on: [push, pull_request]

jobs:
  checks:
    name: Rust tests and linters, without ROS
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  colcon:
    name: colcon on ${{ matrix.distro }}, with Ubuntu's Rust
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        include:
          # Humble has no nav2_loopback_sim, and its Nav2 uses BehaviorTree.CPP 3.
          - distro: humble
            rmw: rmw_cyclonedds_cpp
            optional_packages: slam-toolbox rmw-cyclonedds-cpp
            extras: frontier_explorer_examples
            warnings_as_errors: "ON"
          - distro: jazzy
            rmw: rmw_fastrtps_cpp
            optional_packages: slam-toolbox nav2-bringup nav2-loopback-sim
            extras: .
            warnings_as_errors: "ON"
          # Lyrical deprecates calls that Humble and Jazzy have no replacement for.
          - distro: lyrical
            rmw: rmw_fastrtps_cpp
            optional_packages: slam-toolbox nav2-bringup nav2-loopback-sim
            extras: .
            warnings_as_errors: "OFF"
    container:
      image: ros:${{ matrix.distro }}
      options: --shm-size=1g
    env:
      RMW_IMPLEMENTATION: ${{ matrix.rmw }}
      EXTRAS: src/frontier_explorer/extras/${{ matrix.extras }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/frontier_explorer
      - name: Install dependencies
        run: |
          apt-get update
          rosdep update
          rosdep install --from-paths src "$EXTRAS" --ignore-src --default-yes
          printf "ros-$ROS_DISTRO-%s\n" ${{ matrix.optional_packages }} |
            xargs apt-get install --yes python3-matplotlib
      - name: Build
        run: |
          source /opt/ros/${{ matrix.distro }}/setup.bash
          colcon build --base-paths src "$EXTRAS" \
            --cmake-args -DCMAKE_COMPILE_WARNING_AS_ERROR=${{ matrix.warnings_as_errors }}
      - name: Test
        run: |
          source install/setup.bash
          colcon test --base-paths src "$EXTRAS" \
            --event-handlers console_direct+ --return-code-on-test-failure
