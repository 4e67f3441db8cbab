"""Runs one explorer in one world, on a new stack."""

import contextlib
import sys
import time
from pathlib import Path
from typing import Any

import rclpy
from frontier_explorer.demo.inputs import World
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from .arguments import Explorer, Settings
from .coverage import CoverageScorer
from .interrupts import raise_if_interrupted
from .metrics import MetricsRecorder
from .process_tree import ProcessTree
from .stack import Stack
from .usage import UsageMeter, sum_usage

POLL_PERIOD_S = 1.0
TRIAL_DURATION_S = 5.0
STARTUP_TIMEOUT_S = 90.0
MAX_STARTUP_ATTEMPTS = 4
LATCHED_QOS = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def start_explorer(explorer: Explorer, directory: Path) -> contextlib.closing[ProcessTree]:
    name = f"explorer `{explorer.label}`"
    return contextlib.closing(ProcessTree(name, explorer.command, directory / "explorer.log"))


def validate_explorer(explorer: Explorer, directory: Path) -> None:
    """Starts `explorer` without a stack, so that a wrong command fails before the first run."""
    with start_explorer(explorer, directory) as tree:
        for _ in range(round(TRIAL_DURATION_S / POLL_PERIOD_S)):
            time.sleep(POLL_PERIOD_S)
            raise_if_interrupted()
            tree.find_processes()
            tree.validate_is_running("at startup")


def spin_one_period(node: Node) -> None:
    deadline_s = time.monotonic() + POLL_PERIOD_S
    while (remaining_s := deadline_s - time.monotonic()) > 0:
        rclpy.spin_once(node, timeout_sec=remaining_s)
    raise_if_interrupted()


def wait_for_stack(node: Node, stack: Stack) -> tuple[OccupancyGrid, OccupancyGrid] | None:
    """Returns the floor plan and the SLAM map once Nav2 is active, or None if it is blocked."""
    grids: dict[str, OccupancyGrid] = {}
    subscriptions = [
        node.create_subscription(
            OccupancyGrid, topic, lambda grid, key=topic: grids.update({key: grid}), LATCHED_QOS
        )
        for topic in ("world", "map")
    ]
    deadline_s = time.monotonic() + STARTUP_TIMEOUT_S
    while len(grids) < len(subscriptions) or not stack.is_active():
        spin_one_period(node)
        if stack.has_lost_response():
            return None
        stack.validate_is_running("at startup")
        if time.monotonic() > deadline_s:
            raise stack.create_error(f"has no map or no active Nav2 after {STARTUP_TIMEOUT_S:g} s")
    for subscription in subscriptions:
        node.destroy_subscription(subscription)
    return grids["world"], grids["map"]


def measure_run(
    node: Node, stack: Stack, explorer: ProcessTree, recorder: MetricsRecorder, settings: Settings
) -> dict[str, Any]:
    node.create_subscription(
        Odometry, "odom", lambda odometry: recorder.add_odometry(odometry, time.monotonic()), 10
    )
    node.create_subscription(
        OccupancyGrid, "map", lambda grid: recorder.add_map(grid, time.monotonic()), LATCHED_QOS
    )
    meters = {explorer: UsageMeter(), stack: UsageMeter()}
    while not (ending := recorder.find_ending(time.monotonic(), settings, explorer.has_failed())):
        previous_motion_s = recorder.last_motion_s
        spin_one_period(node)
        # A failure of the stack must not be scored as the explorer's.
        stack.validate_is_running("during the run")
        if recorder.first_motion_s is None:
            explorer.validate_is_running("before the robot moved")
        # Usage then spans the first motion to the last, without startup and the idle timeout.
        if recorder.last_motion_s > previous_motion_s:
            for tree, meter in meters.items():
                meter.add_sample(time.monotonic(), tree.find_processes())

    explorer_usage, stack_usage = meters[explorer].get_usage(), meters[stack].get_usage()
    slam_usage = {name: usage for name, usage in stack_usage.items() if "slam_toolbox" in name}
    return recorder.build_metrics(ending) | {
        "cpu_percent": sum_usage(explorer_usage, "cpu_percent"),
        "private_mb": sum_usage(explorer_usage, "private_mb"),
        "slam_cpu_percent": sum_usage(slam_usage, "cpu_percent"),
        "missed_control_cycles": stack.count_missed_control_cycles(),
        "explorer_processes": explorer_usage,
        "stack_processes": stack_usage,
    }


def run_explorer(
    explorer: Explorer, world: World, settings: Settings, directory: Path
) -> dict[str, Any]:
    """Returns the run's figures, and writes its logs to `directory`."""
    for _ in range(MAX_STARTUP_ATTEMPTS):
        with contextlib.ExitStack() as cleanup:
            node = Node("benchmark_recorder")
            cleanup.callback(node.destroy_node)
            stack = Stack(world, settings, directory / "stack.log")
            cleanup.callback(stack.close)
            if grids := wait_for_stack(node, stack):
                floor_plan, slam_map = grids
                scorer = CoverageScorer(floor_plan, tuple(world.start))
                recorder = MetricsRecorder(scorer, slam_map, time.monotonic())
                tree = cleanup.enter_context(start_explorer(explorer, directory))
                return measure_run(node, stack, tree, recorder, settings)
        print("A lost service response blocked the stack's startup", file=sys.stderr)
    raise stack.create_error(f"did not start in {MAX_STARTUP_ATTEMPTS} attempts")
