"""Explores a simulated building with slam_toolbox and stock Nav2. It needs no robot or Gazebo."""

import tempfile
from pathlib import Path

from ament_index_python.packages import get_package_share_path
from frontier_explorer.demo import dependencies, inputs, team
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch.conditions import IfCondition, evaluate_condition_expression
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, PushRosNamespace, SetRemap

NAME = "frontier_explorer"
ARGUMENTS = {
    "world": ("", "A floor plan, as a map's YAML file. Empty for the built-in building"),
    "start": ("", "X,Y,YAW in the floor plan. Empty for the default of `frontier sim`"),
    "robots": (
        "1",
        "The number of robots. Several form a team, in the namespaces robot1 and so on",
    ),
    "range": (str(inputs.DEFAULT_RANGE_M), "The lidar's range in metres"),
    "fov": (str(inputs.DEFAULT_FOV_DEG), "The lidar's field of view in degrees"),
    "params_file": ("", "A YAML file of the explorer's parameters. Empty for the defaults"),
    "nav2_params_file": ("", "A YAML file of Nav2's parameters. Empty for Nav2's defaults"),
    "slam_params_file": ("", "A YAML file of slam_toolbox's parameters. Empty for its defaults"),
    "explorer": ("true", "Run the explorer. If false, the robot waits for one that you start"),
    "rviz": ("true", "Open RViz"),
}
# `ros2 launch` dies on SIGTERM and SIGKILL without signalling its children, so the kernel does.
PROCESS_PREFIX = {"launch-prefix": "setpriv --pdeathsig TERM"}
# A lifecycle node activates itself with these. A manager would block on a lost response.
AUTOSTART = {"autostart_node": True, "bond_heartbeat_period": 0.0}
# Nav2 after Jazzy enables its zones by default, and fails to start without their masks.
NAV2_ARGUMENTS = {"slam": "True", "use_keepout_zones": "False", "use_speed_zones": "False"}
# Holds the built-in building and a team's parameter files until the launch exits.
TEMPORARY_DIRECTORY = tempfile.TemporaryDirectory(prefix=f"{NAME}_")


def resolve_world(path: str, start: str) -> inputs.World:
    if path:
        return inputs.load_world(Path(path), start)
    building = inputs.create_building(Path(TEMPORARY_DIRECTORY.name, "building.yaml"))
    return inputs.load_world(building.path, start) if start else building


def push_namespace(namespace: str, actions: list[Action]) -> Action:
    """Runs `actions` in `namespace`, with the TF topics of that namespace."""
    remappings = [SetRemap("/tf", "tf"), SetRemap("/tf_static", "tf_static")]
    return GroupAction([PushRosNamespace(f"/{namespace}"), *remappings, *actions])


def create_robot_actions(namespace: str, world: inputs.World, lidar: dict[str, float]) -> Action:
    """A mobile base from nav2_loopback_sim, and a lidar that scans the floor plan."""
    initial_pose_topic = f"/{namespace}/loopback_simulator/initialpose".replace("//", "/")
    actions = [
        Node(
            package="nav2_map_server",
            executable="map_server",
            name="world_server",
            parameters=[AUTOSTART, {"yaml_filename": str(world.path), "topic_name": "world"}],
        ),
        Node(
            package="nav2_loopback_sim",
            executable="loopback_simulator",
            parameters=[
                # From Lyrical on, the simulator is a lifecycle node.
                AUTOSTART,
                {
                    "update_duration": 0.05,
                    "publish_clock": False,
                    "publish_map_odom_tf": False,
                    "scan_frame_id": "base_link",
                    "scan_publish_dur": 3600.0,
                },
            ],
            remappings=[("scan", "~/scan"), ("initialpose", "~/initialpose")],
        ),
        # The simulator ignores velocity commands until it has an initial pose.
        ExecuteProcess(
            cmd=["ros2", "topic", "pub", "--times", "10", initial_pose_topic]
            + ["geometry_msgs/msg/PoseWithCovarianceStamped"],
        ),
        Node(
            package="tf2_ros",
            executable="static_transform_publisher",
            arguments=["--z", "0.1", "--frame-id", "base_footprint"]
            + ["--child-frame-id", "base_link"],
        ),
        Node(package=NAME, executable="lidar.py", parameters=[{"start": world.start, **lidar}]),
    ]
    return push_namespace(namespace, actions)


def include_launch_file(package: str, file: str, **arguments: str) -> Action:
    """Includes a launch file with `arguments`, and without this file's launch arguments."""
    path = get_package_share_path(package) / "launch" / file
    included = IncludeLaunchDescription(str(path), launch_arguments=arguments.items())
    return GroupAction([included], forwarding=False, launch_configurations=PROCESS_PREFIX)


def create_actions(context: LaunchContext) -> list[Action]:
    def get_argument(name: str) -> str:
        return str(LaunchConfiguration(name).perform(context))

    has_rviz = evaluate_condition_expression(context, [LaunchConfiguration("rviz")])
    packages = [*dependencies.DEMO_PACKAGES, *(["rviz2"] if has_rviz else [])]
    dependencies.validate_installed(packages, dependencies.DEMO_MODULES)
    lidar = {name: float(get_argument(name)) for name in inputs.LIDAR_LIMITS}
    inputs.validate_lidar(lidar)
    params_files = inputs.resolve_params_files(
        get_argument("nav2_params_file"), get_argument("slam_params_file")
    )
    world = resolve_world(get_argument("world"), get_argument("start"))
    starts = inputs.find_team_starts(world, get_argument("robots"))
    has_team = len(starts) > 1
    namespaces = [f"robot{index + 1}" if has_team else "" for index in range(len(starts))]
    actions: list[Action] = []
    for namespace, start in zip(namespaces, starts, strict=True):
        # Each SLAM's map frame lies at its robot's start.
        team_arguments = {"team_name": "demo", "team_origin": inputs.format_pose(start)}
        explorer = include_launch_file(
            NAME,
            "explore.launch.py",
            namespace=namespace,
            container="nav2_container",
            params_file=get_argument("params_file"),
            **(team_arguments if has_team else {}),
        )
        nav2_arguments = NAV2_ARGUMENTS | params_files
        nav2_arguments |= {"namespace": namespace, "use_namespace": str(has_team)}
        if has_team:
            output_directory = Path(TEMPORARY_DIRECTORY.name)
            nav2_arguments |= team.write_params_files(params_files, namespace, output_directory)
        actions += [
            create_robot_actions(namespace, world._replace(start=start), lidar),
            include_launch_file("nav2_bringup", "bringup_launch.py", **nav2_arguments),
            GroupAction([explorer], condition=IfCondition(get_argument("explorer"))),
        ]
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", str(get_package_share_path(NAME) / "config" / "explore.rviz")],
        condition=IfCondition(get_argument("rviz")),
    )
    actions.append(push_namespace(namespaces[0], [rviz]))
    return [GroupAction(actions, launch_configurations=PROCESS_PREFIX)]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=create_actions)])
