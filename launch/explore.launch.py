"""Runs the explorer and a dedicated lifecycle manager, standalone or in Nav2's container."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import evaluate_condition_expression
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.actions.load_composable_nodes import get_composable_node_load_request
from launch_ros.descriptions import ComposableNode
from launch_ros.parameter_descriptions import ParameterValue
from rclpy.serialization import serialize_message

NAME = "frontier_explorer"
# `ros2 launch` dies on SIGTERM, SIGHUP and SIGKILL without signalling its children. With this
# prefix the kernel sends them SIGTERM, and they survive the closed terminal and output pipes.
PROCESS_PREFIX = [
    "setpriv --pdeathsig TERM env --ignore-signal=HUP,PIPE ",
    LaunchConfiguration("launch-prefix", default=""),
]
ARGUMENTS = {
    "namespace": ("", "The robot's namespace"),
    "use_sim_time": ("", "Follow /clock. Empty for the value in params_file, or false"),
    "params_file": ("", "A YAML file of parameters. Empty for the defaults"),
    "return_home": ("", "Drive home at the end. Empty for the value in params_file"),
    "save_map": ("", "The path of the map and its checkpoint. Empty for the value in params_file"),
    "resume": ("", "Continue the mission at save_map. Empty for the value in params_file"),
    "autostart": ("true", "Configure and activate the node"),
    "container": ("", "A running container to load into, such as nav2_container"),
    "team_name": ("", "The team that shares the building. Empty for the value in params_file"),
    "team_origin": ("", "X,Y,YAW of this robot's map frame in the team's frame. Empty likewise"),
}


class RosYamlLoader(yaml.SafeLoader):
    """Reads 1e3 as a number, as ROS does."""


RosYamlLoader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?[\d.]+[eE][-+]?\d+$"), None
)


def find_sections(tree: yaml.Node | None, path: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each `ros__parameters` mapping with its node name or wildcard pattern.

    Walks the syntax tree, since a dictionary would keep only the last of two `/**` sections.
    """
    for key, subtree in tree.value if isinstance(tree, yaml.MappingNode) else ():
        if key.value == "ros__parameters":
            yield path, RosYamlLoader("").construct_object(subtree, deep=True) or {}
        elif path.endswith(f"/{NAME}") and key.value != NAME:
            raise ValueError(f"expected `ros__parameters` under `{NAME}`, not `{key.value}`")
        else:
            yield from find_sections(subtree, f"{path}/{key.value.strip('/')}")


def read_parameters(file: Path, namespace: str) -> dict[str, Any]:
    """Returns the explorer's parameters in `file`.

    If ROS parsed it, a section named `frontier_explorer` would be ignored under a namespace, a
    container would ignore most wildcards, and `[]` or `[0, 2.5]` would crash the node.
    """
    with file.open("rb") as stream:
        tree = yaml.compose(stream, RosYamlLoader)
    parameters: dict[str, Any] | None = None
    for path, values in find_sections(tree):
        pattern = re.escape(path).replace(r"/\*\*", "(/[^/]+)*").replace(r"\*", "[^/]+")
        if path == f"/{NAME}" or re.fullmatch(pattern, f"{namespace}/{NAME}"):
            parameters = (parameters or {}) | values
        elif path.endswith("/explore_node"):
            print(f"[WARNING] ignoring explore_lite's `{path}`: run `frontier convert {file}`")
    if parameters is None:
        print(f"[WARNING] {file} has no ros__parameters for {namespace}/{NAME}")
    return {
        name: to_ros_value(name, value) for name, value in (parameters or {}).items() if value != []
    }


def to_ros_value(name: str, value: Any) -> Any:
    """Converts `value` to a ROS parameter type. Launch's own error would omit `name`."""
    if value is None:
        raise ValueError(f"parameter `{name}` has no value")
    if not isinstance(value, list):
        return value
    types = {type(item) for item in value}
    if types <= {int, float}:
        return [float(item) for item in value]
    if types not in ({str}, {bool}):
        raise ValueError(f"parameter `{name}` must be a flat list of one type, not {value}")
    return value


def parse_team_origin(text: str) -> list[float]:
    try:
        x, y, yaw = map(float, text.strip("[]").split(","))
    except ValueError:
        raise ValueError(f"`team_origin` must be X,Y,YAW, not `{text}`") from None
    return [x, y, yaw]


def write_load_request(context: LaunchContext, component: ComposableNode) -> str:
    """Returns the path of a serialized `LoadNode` request, which the supervisor deletes."""
    with tempfile.NamedTemporaryFile(prefix=f"{NAME}_", delete=False) as file:
        file.write(serialize_message(get_composable_node_load_request(component, context)))
    return file.name


def create_actions(context: LaunchContext) -> list[Action]:
    def get_argument(name: str) -> str:
        return str(LaunchConfiguration(name).perform(context))

    def get_flag(name: str) -> bool:
        return bool(evaluate_condition_expression(context, [LaunchConfiguration(name)]))

    # A relative `namespace` is appended to the one that an including launch file pushed.
    parent_namespace = (
        ""
        if get_argument("namespace").startswith("/")
        else context.launch_configurations.get("ros_namespace", "")
    )
    namespace = "".join(
        f"/{part}" for part in f"{parent_namespace}/{get_argument('namespace')}".split("/") if part
    )
    parameters = (
        read_parameters(Path(get_argument("params_file")).expanduser(), namespace)
        if get_argument("params_file")
        else {}
    )
    if team_name := get_argument("team_name"):
        parameters["team_name"] = ParameterValue(team_name, value_type=str)
    if team_origin := get_argument("team_origin"):
        parameters["team_origin"] = parse_team_origin(team_origin)
    flags = ("use_sim_time", "return_home", "resume")
    parameters |= {name: get_flag(name) for name in flags if get_argument(name)}
    if get_argument("save_map"):
        parameters["save_map"] = ParameterValue(get_argument("save_map"), value_type=str)

    explorer: dict[str, Any] = {
        "package": NAME,
        "name": NAME,
        "namespace": namespace or "/",
        "parameters": [parameters | {"supervised": True}],
        # On the shared `bond` topic, each heartbeat would wake every Nav2 server.
        "remappings": [("/tf", "tf"), ("/tf_static", "tf_static"), ("bond", f"{NAME}/bond")],
    }
    process_options: dict[str, Any] = {"output": "screen", "prefix": PROCESS_PREFIX}
    actions: list[Action] = []
    supervisor_parameters: dict[str, Any] = {"autostart": get_flag("autostart")}
    if container := get_argument("container"):
        component = ComposableNode(plugin=f"{NAME}::FrontierExplorer", **explorer)
        supervisor_parameters["container"] = container
        supervisor_parameters["load_request_file"] = write_load_request(context, component)
    else:
        actions.append(Node(executable=NAME, exec_name=NAME, **explorer, **process_options))
    supervisor = Node(
        package=NAME,
        executable="exploration_supervisor",
        exec_name="exploration_supervisor",
        namespace=namespace or "/",
        parameters=[supervisor_parameters],
        **process_options,
    )
    return [*actions, supervisor]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=create_actions)])
