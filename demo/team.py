"""Adapts Nav2's and slam_toolbox's parameter files to robots in namespaces."""

from pathlib import Path
from typing import Any

import yaml
from ament_index_python.packages import get_package_share_path


def read_yaml(path: str | Path) -> Any:
    return yaml.safe_load(Path(path).read_bytes())


def prefix_topics(tree: dict[str, Any], namespace: str) -> dict[str, Any]:
    """Moves absolute topics, such as the costmaps' `/scan`, into `namespace`."""

    def convert(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return prefix_topics(value, namespace)
        is_absolute_topic = key.endswith("topic") and str(value).startswith("/")
        return f"/{namespace}{value}" if is_absolute_topic else value

    return {key: convert(key, value) for key, value in tree.items()}


def write_params_files(
    files: dict[str, str], namespace: str, output_directory: Path
) -> dict[str, str]:
    """Converts the file arguments of bringup_launch.py for use with `namespace`."""
    nav2 = read_yaml(files["params_file"])
    stock_path = get_package_share_path("slam_toolbox") / "config/mapper_params_online_sync.yaml"
    slam = read_yaml(files.get("slam_params_file", stock_path))["slam_toolbox"]
    # A section named `slam_toolbox` matches no node in a namespace.
    trees = {"slam_params_file": {"/**/slam_toolbox": nav2.pop("slam_toolbox", slam)}}
    trees["params_file"] = prefix_topics(nav2, namespace)
    paths = {name: output_directory / f"{namespace}_{name}.yaml" for name in trees}
    for name, path in paths.items():
        path.write_text(yaml.safe_dump(trees[name]))
    return {name: str(path) for name, path in paths.items()}
