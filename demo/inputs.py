"""Resolves and validates the inputs that the demo and the benchmark share."""

import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from ament_index_python.packages import get_package_prefix, get_package_share_path

PACKAGE = "frontier_explorer"
DEFAULT_RANGE_M = 12.0
DEFAULT_FOV_DEG = 360.0
LIDAR_LIMITS = {"range": (0.5, 100.0), "fov": (10.0, 360.0)}


class World(NamedTuple):
    path: Path
    start: list[float]


def run_frontier_cli(*arguments: str) -> Any:
    """Returns the JSON output of the `frontier` command. Raises its error message on failure."""
    command = Path(get_package_prefix(PACKAGE), "lib", PACKAGE, "frontier")
    result = subprocess.run(
        [command, *arguments, "--json"], capture_output=True, text=True, check=False
    )
    if result.returncode:
        raise ValueError(result.stderr.strip().removeprefix("error: "))
    return json.loads(result.stdout)


def create_building(path: Path, *options: str) -> World:
    """Writes the floor plan that `frontier building` creates with `options`."""
    return World(path, run_frontier_cli("building", str(path), *options)["start"])


def load_world(path: Path, start: str = "") -> World:
    """Validates a floor plan and a start pose, by 1 s of simulation."""
    path = path.expanduser().absolute()
    start_arguments = [f"--start={start}"] if start else []
    report = run_frontier_cli("sim", str(path), *start_arguments, "--set", "time_limit=1")
    return World(path, report["start"])


def find_team_starts(world: World, robot_count: str) -> list[list[float]]:
    """Returns the start of each robot, as `frontier sim --robots` selects them."""
    options = [f"--start={format_pose(world.start)}", f"--robots={robot_count}"]
    report = run_frontier_cli("sim", str(world.path), *options, "--set", "time_limit=1")
    return [world.start, *report["teammate_starts"]]


def format_pose(pose: list[float]) -> str:
    return ",".join(map(str, pose))


def validate_lidar(lidar: dict[str, float]) -> None:
    for name, (minimum, maximum) in LIDAR_LIMITS.items():
        if not minimum <= lidar[name] <= maximum:
            raise ValueError(f"`{name}` must be {minimum:g} to {maximum:g}, not {lidar[name]:g}")


def has_slam_section(path: Path) -> bool:
    with path.open("rb") as stream:
        sections = yaml.safe_load(stream)
    return isinstance(sections, dict) and "slam_toolbox" in sections


def resolve_params_files(nav2_file: str, slam_file: str) -> dict[str, str]:
    """Returns the file arguments of bringup_launch.py. An empty path selects the stock file."""
    stock_path = get_package_share_path("nav2_bringup") / "params" / "nav2_params.yaml"
    nav2_path = Path(nav2_file or stock_path).expanduser().absolute()
    overrides_slam_file = has_slam_section(nav2_path)
    arguments = {"params_file": str(nav2_path)}
    if slam_file:
        slam_path = Path(slam_file).expanduser().absolute()
        if not has_slam_section(slam_path):
            raise ValueError(f"{slam_path} has no `slam_toolbox` section")
        if overrides_slam_file:
            raise ValueError(f"the `slam_toolbox` section of {nav2_path} overrides {slam_path}")
        # bringup_launch.py does not declare it, but slam_toolbox's launch file inherits it.
        arguments["slam_params_file"] = str(slam_path)
    return arguments
