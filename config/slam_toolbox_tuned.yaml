# slam_toolbox with a map every 0.5 s. docs/stack-benchmark.md has its CPU cost.
# Pass it as `slam_params_file:=FILE` to slam_toolbox's or nav2_bringup's launch file.
slam_toolbox:
  ros__parameters:
    map_update_interval: 0.5
    minimum_travel_distance: 0.1
    minimum_time_interval: 0.2

    # This file replaces slam_toolbox's stock file. These stock values differ from the node's
    # built-in defaults, so they are repeated.
    ceres_preconditioner: SCHUR_JACOBI
    ceres_trust_strategy: LEVENBERG_MARQUARDT
    enable_interactive_mode: true
    max_laser_range: 20.0
    minimum_distance_penalty: 0.5
    transform_publish_period: 0.02
    transform_timeout: 0.2
