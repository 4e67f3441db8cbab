# Every parameter at its default. Copy what you change into a file of your own, and pass that as
# params_file. Leave a list commented out until it has values: ROS cannot read an empty one.
/**:
  ros__parameters:
    # How the next goal is chosen: tour, nearest or classic.
    strategy: "tour"

    # Start a mission on the first activation.
    # If false, wait for ~/start or ~/explore.
    explore_on_activate: true

    # Publish the ranked goals on ~/suggestions and send none.
    suggest_only: false

    # The robot's inscribed radius.
    # 0 takes it from Nav2's footprint, and 0.22 until one arrives.
    # From 0 to 5 m.
    robot_radius: 0.0

    # The maximum range of the sensor.
    # 0 takes it from the scan, and 8 until one arrives.
    # From 0 to 200 m.
    sensor_range: 0.0

    # The sensor's field of view.
    # 0 takes it from the scan, and 360 until one arrives.
    # From 0 to 360 degrees.
    sensor_fov: 0.0

    # The area to map: a polygon in the map frame as x, y pairs in metres.
    # Empty for no limit.
    # boundary: []

    # The maximum duration of a mission, including the return home and excluding pauses.
    # 0 for no limit.
    # From 0 to 10000000 s.
    time_limit: 0.0

    # Drive home at the end of a mission.
    return_home: false

    # Home as x, y or x, y, yaw in metres and radians.
    # Empty for the start pose of the mission.
    # home: []

    # The path, without extension, to which the map, a checkpoint and a report are saved.
    # Empty to disable.
    save_map: ""

    # With save_map, the time between saves during a mission.
    # 0 saves only when it terminates.
    # From 0 to 86400 s.
    checkpoint_period: 60.0

    # Continue the mission of the checkpoint at save_map, instead of starting a new one.
    resume: false

    # End the mission in time to be home with this charge.
    # 0 to disable.
    # From 0 to 100.
    min_battery_percent: 0.0

    # Robots with the same name share a building, over the topic /<team_name>/exploration.
    # Empty to work alone.
    team_name: ""

    # The pose of this robot's map frame in the team's frame, as x, y, yaw.
    # Empty for `team_frame`, or for identical frames.
    # team_origin: []

    # The TF frame that all robots share, from which an empty `team_origin` is looked up.
    # Empty for none.
    team_frame: ""

    # The period of the timer.
    # From 0.01 to 60 s.
    exploration_period: 1.0

    # A goal is cancelled after this long without progress; in classic, after this long in total.
    # From 0.1 to 86400 s.
    goal_timeout: 35.0

    # The cooldown of a frontier after a failed goal.
    # Outside classic, each further failure doubles it.
    # From 0 to 86400 s.
    frontier_cooldown: 20.0

    # Smaller frontiers are ignored.
    # From 1 to 1000000 cells.
    min_frontier_size: 3

    # No goal is placed nearer to the robot.
    # From 0 to 100 m.
    min_goal_distance: 0.35

    # No goal is placed farther from the robot.
    # 0 for no limit.
    # From 0 to 10000 m.
    max_goal_distance: 0.0

    # Cells from 0 to this value are certainly free.
    # Outside classic, cells under 50 count as free too.
    # From 0 to 99.
    free_threshold: 20

    # The frame of the map and of the goals.
    map_frame: "map"

    # The robot's frame.
    base_frame: "base_link"

    # The SLAM map.
    # Patches are read from this name plus _updates.
    map_topic: "map"

    # The LaserScan that SLAM uses.
    # Empty, or silent: explore from the map alone.
    scan_topic: "scan"

    # slam_toolbox's pose of each scan that it keeps, from which its next map is predicted.
    # Empty to disable.
    slam_pose_topic: "pose"

    # Nav2's NavigateToPose action.
    navigate_action: "navigate_to_pose"

    # The costmap that can veto goals.
    # Empty to disable.
    costmap_topic: "global_costmap/costmap"

    # The robot's footprint.
    # Empty to disable.
    footprint_topic: "global_costmap/published_footprint"

    # The mask of Nav2's KeepoutFilter.
    # Empty to disable.
    keepout_topic: "keepout_filter_mask"

    # The BatteryState for min_battery_percent.
    # Empty to disable.
    battery_topic: "battery_state"

    # Nav2's map saver.
    save_map_service: "map_saver/save_map"

    # slam_toolbox's service that saves the pose graph.
    # Empty to disable.
    serialize_map_service: "slam_toolbox/serialize_map"
