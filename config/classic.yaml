# `strategy: classic` with the parameter values of the Python explorer that it reproduces.
/**:
  ros__parameters:
    strategy: "classic"
    map_topic: "map"
    map_frame: "map"
    base_frame: "base_link"
    navigate_action: "navigate_to_pose"
    exploration_period: 1.0
    goal_timeout: 35.0
    frontier_cooldown: 20.0
    min_frontier_size: 3
    min_goal_distance: 0.35
    max_goal_distance: 3.0
    free_threshold: 20
