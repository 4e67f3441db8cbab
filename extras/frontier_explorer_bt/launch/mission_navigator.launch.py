"""Starts a second bt_navigator, whose action `run_mission` runs a tree with the Explore node.

A bt_navigator runs one tree at a time, and the explorer sends its goals to Nav2's.
"""

from pathlib import Path

from ament_index_python.packages import get_package_share_path
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

PACKAGE = "frontier_explorer_bt"
NODE_NAME = "mission_navigator"
EXAMPLE_TREE = get_package_share_path(PACKAGE) / "behavior_trees" / "explore_then_navigate.xml"
ARGUMENTS = {
    "tree": (str(EXAMPLE_TREE), "The behavior tree's XML file"),
    "params_file": ("", f"A YAML file of bt_navigator parameters, under `/**/{NODE_NAME}`"),
    "namespace": ("", "The robot's namespace"),
    "use_sim_time": ("false", "Follow /clock"),
}
DEFAULT_PARAMETERS = {
    "plugin_lib_names": [PACKAGE],
    "navigators": ["navigate_to_pose"],
    "navigate_to_pose.plugin": "nav2_bt_navigator::NavigateToPoseNavigator",
    "autostart_node": True,
    "bond_heartbeat_period": 0.0,
    "bt_loop_duration": 50,
    # After the default of 20 ms, Nav2's action nodes fail and leave their goal running.
    "default_server_timeout": 2000,
    "wait_for_service_timeout": 30000,
}
# With the node name as a prefix, a rule does not apply to the tree's own NavigateToPose clients.
REMAPPINGS = [
    *(
        (f"{NODE_NAME}:navigate_to_pose/_action/{name}", f"run_mission/_action/{name}")
        for name in ["send_goal", "cancel_goal", "get_result", "feedback", "status"]
    ),
    # Otherwise a goal from RViz would start the tree.
    (f"{NODE_NAME}:goal_pose", "~/goal_pose"),
    ("/tf", "tf"),
    ("/tf_static", "tf_static"),
]
# The navigator must halt its tree when `ros2 launch` dies, which signals no child. It then gets
# SIGTERM from the kernel, and must survive a closed terminal and a closed output pipe.
PROCESS_PREFIX = "setpriv --pdeathsig TERM env --ignore-signal=HUP,PIPE"


def create_actions(context: LaunchContext) -> list[Action]:
    def get_argument(name: str) -> str:
        return str(LaunchConfiguration(name).perform(context))

    def resolve_file(name: str) -> str:
        path = Path(get_argument(name)).expanduser().resolve()
        if not path.is_file():
            raise ValueError(f"`{name}` must be an existing file, not {path}")
        return str(path)

    params_files = [resolve_file("params_file")] if get_argument("params_file") else []
    overrides = {
        "default_nav_to_pose_bt_xml": resolve_file("tree"),
        "use_sim_time": get_argument("use_sim_time").lower() == "true",
    }
    navigator = Node(
        package="nav2_bt_navigator",
        executable="bt_navigator",
        name=NODE_NAME,
        namespace=get_argument("namespace"),
        parameters=[DEFAULT_PARAMETERS, *params_files, overrides],
        remappings=REMAPPINGS,
        exec_name=NODE_NAME,
        prefix=PROCESS_PREFIX,
        output="screen",
    )
    return [navigator]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=create_actions)])
