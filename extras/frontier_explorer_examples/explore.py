#!/usr/bin/env python3
"""Maps a building and drives home. Ctrl-C stops the robot."""

import argparse
import signal
import sys
import threading
import time
from collections.abc import Callable

import rclpy
from action_msgs.msg import GoalStatus
from frontier_explorer.action import Explore
from rclpy.action import ActionClient
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args

ACTION_NAME = "frontier_explorer/explore"
RESPONSE_TIMEOUT_S = 10.0


def print_feedback(message: Explore.Impl.FeedbackMessage) -> None:
    status = message.feedback.status
    print(f"{status.state}: {status.mapped_area:.0f} m2, {status.frontiers} frontiers", flush=True)


def run_mission(node: Node, goal: Explore.Goal, interrupted: threading.Event) -> int:
    def wait_until(condition: Callable[[], bool], error: str) -> None:
        deadline = time.monotonic() + RESPONSE_TIMEOUT_S
        while not condition():
            if time.monotonic() > deadline:
                sys.exit(f"`{ACTION_NAME}` {error} within {RESPONSE_TIMEOUT_S:.0f} s")
            rclpy.spin_once(node, timeout_sec=0.1)

    client = ActionClient(node, Explore, ACTION_NAME)
    wait_until(lambda: interrupted.is_set() or client.server_is_ready(), "had no action server")
    if interrupted.is_set():
        return 1

    # This wait ignores an interrupt, since only an accepted goal can be canceled.
    acceptance = client.send_goal_async(goal, print_feedback)
    wait_until(acceptance.done, "may still start the mission: it did not answer the goal")
    goal_handle = acceptance.result()
    if not goal_handle.accepted:
        sys.exit(f"`{ACTION_NAME}` rejected the goal: the explorer is not active")

    response = goal_handle.get_result_async()
    try:
        while not response.done() and not interrupted.is_set() and client.server_is_ready():
            rclpy.spin_once(node, timeout_sec=0.1)
    finally:
        # The mission outlives its client, so an exception must cancel it too.
        if not response.done():
            goal_handle.cancel_goal_async()
            wait_until(response.done, "did not confirm the cancellation")

    result = response.result().result
    print(f"{result.reason}: {result.area:.0f} m2, {result.distance:.0f} m, {result.time:.0f} s")
    print(*filter(None, [result.detail, result.saved_map, result.save_error]), sep="\n")
    return 0 if response.result().status == GoalStatus.STATUS_SUCCEEDED else 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-limit", type=float, default=0.0, help="in seconds")
    parser.add_argument("--save-map", default="", help="a path without extension")
    arguments = parser.parse_args(remove_ros_args()[1:])
    goal = Explore.Goal(
        time_limit=arguments.time_limit, save_map=arguments.save_map, return_home=True
    )

    # rclpy's own handlers shut the context down, after which no cancel request can be sent.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    interrupted = threading.Event()
    for signal_number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, lambda *_: interrupted.set())
    try:
        return run_mission(rclpy.create_node("explore_example"), goal, interrupted)
    finally:
        rclpy.shutdown()


if __name__ == "__main__":
    sys.exit(main())
