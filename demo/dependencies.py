"""Checks for the packages that the demo and the benchmark need, which package.xml omits."""

import importlib.util
import os
from collections.abc import Iterable

from ament_index_python.packages import get_packages_with_prefixes

DEMO_PACKAGES = (
    "nav2_bringup",
    "nav2_loopback_sim",
    "nav2_map_server",
    "ros2launch",
    "ros2topic",
    "slam_toolbox",
)
DEMO_MODULES = ("numpy",)
BENCHMARK_MODULES = (*DEMO_MODULES, "matplotlib", "psutil", "scipy")


def validate_installed(ros_packages: Iterable[str], python_modules: Iterable[str]) -> None:
    """Raises an error that names everything missing, and the command that installs it."""
    installed, distro = get_packages_with_prefixes(), os.environ.get("ROS_DISTRO", "$ROS_DISTRO")
    apt_names = {
        name: f"ros-{distro}-{name.replace('_', '-')}"
        for name in ros_packages
        if name not in installed
    }
    apt_names |= {
        name: f"python3-{name}" for name in python_modules if not importlib.util.find_spec(name)
    }
    if not apt_names:
        return
    remedy = f"run `sudo apt install {' '.join(apt_names.values())}`"
    if distro == "humble" and "nav2_loopback_sim" in apt_names:
        remedy = "use Jazzy or later, since Humble has no nav2_loopback_sim"
    elif "rviz2" in apt_names:
        remedy += "; `rviz:=false` needs no rviz2"
    raise RuntimeError(f"missing packages {', '.join(apt_names)}: {remedy}")
