"""Signals, crashes and lost lifecycle responses."""

import contextlib
import os
import signal

import psutil
import pytest
from frontier_explorer.demo.dependencies import DEMO_PACKAGES
from harness import CONTAINER, LATCHED_QOS, PACKAGE, skip_unless_installed
from lifecycle_msgs.msg import State, Transition
from mocks import MockContainer
from nav_msgs.msg import OccupancyGrid

PARENT_LAUNCH_FILE = """<launch>
  <arg name="container" default=""/>
  <group>
    <set_parameter name="goal_timeout" value="500.0"/>
    <include file="$(find-pkg-share frontier_explorer)/launch/explore.launch.py"/>
  </group>
</launch>
"""


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def signal_and_wait_for_tree(graph, process, send_signal, signal_number):
    """Sends the signal, and waits until `process` and all its descendants have exited."""
    parent = psutil.Process(process.pid)
    processes = [parent, *parent.children(recursive=True)]
    send_signal(process.pid, signal_number)
    graph.wait_until(lambda: not any(map(is_running, processes)))


@pytest.mark.parametrize(
    ("container", "send_signal", "signal_name"),
    [
        ("", os.kill, "SIGTERM"),
        ("", os.killpg, "SIGHUP"),
        ("", os.kill, "SIGKILL"),
        (CONTAINER, os.kill, "SIGTERM"),
        (CONTAINER, os.killpg, "SIGTERM"),
        (CONTAINER, os.killpg, "SIGHUP"),
        (CONTAINER, os.killpg, "SIGKILL"),
    ],
)
def test_signal_to_parent_launch_cancels_goal_and_relaunch_runs_one_explorer(
    graph, explorer, navigator, container, send_signal, signal_name
):
    launch_file = graph.output_directory / "parent.launch.xml"
    launch_file.write_text(PARENT_LAUNCH_FILE)
    command = ["ros2", "launch", launch_file]
    if container:
        graph.start_container()
        command.append(f"container:={container}")
    launch = graph.start_process(*command)
    navigator.wait_for_goal()
    assert explorer.get_parameter_values("goal_timeout") == [500]

    signal_and_wait_for_tree(graph, launch, send_signal, signal.Signals[signal_name])
    graph.wait_until(navigator.is_last_goal_canceled)
    explorer.wait_for_state("idle", "inactive")
    goal_count = len(navigator.goals)

    graph.start_process(*command)
    navigator.wait_for_goal()
    explorer.wait_for_state("exploring")
    assert len(navigator.goals) == goal_count + 1
    assert not container or graph.list_components() == [explorer.name]


def test_sighup_to_executable_cancels_goal(graph, explorer, navigator):
    process = explorer.start_active_executable()
    navigator.wait_for_goal()
    process.send_signal(signal.SIGHUP)
    assert graph.wait_for_exit(process) == 0
    assert navigator.is_last_goal_canceled()


def test_starts_idle_after_unclean_exit_unless_launched(graph, explorer, navigator):
    def kill_node(process):
        os.killpg(process.pid, signal.SIGKILL)
        graph.wait_for_exit(process)

    process = explorer.start_active_executable()
    navigator.wait_for_goal()
    assert explorer.call_trigger("pause").success
    graph.wait_until(navigator.is_last_goal_canceled)
    kill_node(process)

    explorer.statuses.clear()
    process = explorer.start_active_executable()
    graph.wait_until(lambda: explorer.status.reason not in ("", "inactive", "requested"))
    assert (explorer.status.state, explorer.status.reason) == ("idle", "not_started")
    assert "exited uncleanly" in process.read_log() and len(navigator.goals) == 1
    kill_node(process)

    launch = explorer.start_launch(use_sim_time=False)
    navigator.wait_for_goal()
    launch.send_signal(signal.SIGINT)
    assert graph.wait_for_exit(launch) == 0 and navigator.is_last_goal_canceled()

    explorer.start_active_executable()
    navigator.wait_for_goal()


@pytest.mark.parametrize(
    "transition_id", [Transition.TRANSITION_CONFIGURE, Transition.TRANSITION_ACTIVATE]
)
def test_launch_recovers_from_lost_change_state_response(graph, explorer, transition_id):
    container = MockContainer(graph, lost_transition_id=transition_id)
    launch = explorer.start_launch(container=CONTAINER)
    graph.wait_for_log(launch, "Managed nodes are active")
    assert container.lost_transition_id is None
    assert container.state_id == State.PRIMARY_STATE_ACTIVE


def test_demo_publishes_world_without_manager_and_leaves_no_orphans(graph):
    skip_unless_installed(*DEMO_PACKAGES)
    worlds = graph.record_messages(OccupancyGrid, "/world", LATCHED_QOS)
    launch = graph.start_process("ros2", "launch", PACKAGE, "demo.launch.py", "rviz:=false")
    graph.wait_until(lambda: worlds)
    assert "lifecycle_manager_world" not in launch.read_log()
    signal_and_wait_for_tree(graph, launch, os.kill, signal.SIGTERM)
