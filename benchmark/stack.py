"""The robot, slam_toolbox and Nav2 of demo.launch.py, as a child process."""

import re
from pathlib import Path

from frontier_explorer.demo.inputs import PACKAGE, World

from .arguments import Settings
from .process_tree import ProcessTree

ACTIVE_PATTERN = re.compile(r"lifecycle_manager_navigation.*Managed nodes are active")


class Stack(ProcessTree):
    FAILURE_PATTERN = f"{ProcessTree.FAILURE_PATTERN}|Failed to bring up|CRITICAL FAILURE"
    # The demo's processes end with their launch process, whereas forwarding can miss some.
    PARENT_DEATH_SIGNAL = "TERM"

    def __init__(self, world: World, settings: Settings, log_path: Path) -> None:
        arguments = {
            "explorer": "false",
            "rviz": "false",
            "world": str(world.path),
            "start": ",".join(map(str, world.start)),
            "range": str(settings.range),
            "fov": str(settings.fov),
            "nav2_params_file": settings.nav2_params,
            "slam_params_file": settings.slam_params,
        }
        command = ["ros2", "launch", PACKAGE, "demo.launch.py"]
        command += [f"{name}:={value}" for name, value in arguments.items() if value]
        super().__init__("demo.launch.py", command, log_path)

    def is_active(self) -> bool:
        return bool(ACTIVE_PATTERN.search(self.read_log()))

    def has_lost_response(self) -> bool:
        """DDS drops a service response to an undiscovered client, which blocks the startup."""
        return "failed to send response" in self.read_log()

    def count_missed_control_cycles(self) -> int:
        return self.read_log().count("Control loop missed")
