"""The TF listener and the clock."""

import re
from pathlib import Path

import pytest
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from harness import LATCHED_QOS, make_tf_message
from mocks import StationaryRobot
from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from tf2_msgs.msg import TFMessage


def count_executor_wakeups(process):
    """Returns how often the main thread, which runs the executor, has blocked."""
    status = Path(f"/proc/{process.pid}/task/{process.pid}/status").read_text()
    return int(status.partition("\nvoluntary_ctxt_switches:")[2].split()[0])


def test_tf_messages_do_not_wake_executor(graph, explorer):
    robot = StationaryRobot(graph, tf_period_s=0.01)
    process = explorer.start_active_executable(suggest_only=True)
    explorer.wait_for_state("exploring")
    initial_count = count_executor_wakeups(process)
    message_count = 300
    robot.wait_for_transforms(message_count)
    # The node's timers account for about 10 wake-ups per second.
    assert count_executor_wakeups(process) - initial_count < message_count / 2


def test_pose_recovers_after_backward_clock_jump(graph, explorer):
    robot = StationaryRobot(graph)
    clock_publisher = graph.node.create_publisher(Clock, "/clock", 1)
    time_s = 1000.0

    def advance_clock():
        nonlocal time_s
        time_s += 0.25
        stamp = Time(sec=int(time_s), nanosec=int(time_s % 1 * 1e9))
        clock_publisher.publish(Clock(clock=stamp))
        return stamp

    robot.get_stamp = advance_clock
    explorer.start_active_executable(use_sim_time=True, suggest_only=True)
    explorer.wait_for_state("exploring")
    time_s, robot.position = 1.0, (1.5, 1)
    graph.wait_until(lambda: explorer.status.distance > 0.4)
    assert explorer.status.header.stamp.sec < 1000


def test_accepts_frames_with_leading_slash(graph, explorer, navigator):
    explorer.start_active_executable(map_frame="/map", base_frame="/base_link")
    assert navigator.wait_for_goal().header.frame_id == "map"


def test_accepts_best_effort_tf(graph, explorer):
    StationaryRobot(graph, tf_qos=qos_profile_sensor_data)
    explorer.start_active_executable(suggest_only=True)
    explorer.wait_for_state("exploring")


@pytest.mark.parametrize("is_first_transform", [False, True])
def test_pose_recovers_after_transform_stamped_in_future(graph, explorer, is_first_transform):
    robot = StationaryRobot(graph)
    if is_first_transform:
        robot.timer.cancel()
    explorer.start_active_executable(suggest_only=True)
    explorer.wait_for_state("waiting" if is_first_transform else "exploring")
    graph.wait_until(lambda: robot.tf_publisher.get_subscription_count() == 2)
    stamp = robot.get_stamp()
    stamp.sec += 3600
    robot.tf_publisher.publish(make_tf_message(*robot.position, stamp=stamp))
    robot.timer.reset()
    robot.wait_for_transforms(20)
    robot.position = (1.5, 1)
    graph.wait_until(lambda: explorer.status.distance > 0.4)


def test_accepts_tf_with_constant_clock_offset(graph, explorer):
    robot = StationaryRobot(graph)
    robot.get_stamp = lambda: (graph.node.get_clock().now() + Duration(seconds=3600)).to_msg()
    explorer.start_active_executable(suggest_only=True)
    explorer.wait_for_state("exploring")


def test_lists_existing_frames_for_wrong_base_frame(graph, explorer, navigator):
    process = explorer.start_active_executable(base_frame="base_footprint")
    graph.wait_until(lambda: "base_link" in explorer.status.detail)
    assert explorer.status.reason == "no_pose"
    graph.wait_until(lambda: re.search(r"\[WARN\].*base_link", process.read_log()))


def test_reports_missing_clock_and_sends_no_goal(graph, explorer, navigator):
    graph.node.create_publisher(TFMessage, "/tf_static", LATCHED_QOS).publish(make_tf_message(1, 1))
    diagnostics = graph.record_messages(DiagnosticArray, "/diagnostics")
    explorer.start_active_executable(use_sim_time=True)
    graph.wait_until(lambda: explorer.status.mapped_area > 0 and len(diagnostics) >= 3)
    assert "/clock" in explorer.status.detail and not navigator.goals
