"""Lifecycle transitions, loading and unloading. Stopping the node must stop the robot."""

import os
import signal

import psutil
import pytest
from bond.msg import Status as BondStatus
from harness import CONTAINER, CONTAINER_CAN_HANG, PLUGIN, ExplorerClient
from mocks import MockNavigator, StationaryRobot
from nav2_msgs.srv import ManageLifecycleNodes
from std_srvs.srv import Trigger

# 30 gives 300 lifecycle cycles, and 60 loads.
CYCLES_FACTOR = int(os.environ.get("CYCLES_FACTOR", "1"))


def test_keeps_bond_with_manager_and_cancels_on_deactivate_and_unload(graph, explorer):
    graph.start_robots(speed=2, built_in=True)
    container = graph.start_container()
    assert graph.list_components() == []
    arguments = CONTAINER, "frontier_explorer", PLUGIN, "-p", "use_sim_time:=true"
    graph.run_ros2_command("component", "load", "--no-daemon", "--spin-time", "3", *arguments)
    manager = graph.start_node(
        "nav2_lifecycle_manager",
        "lifecycle_manager",
        node_names=["frontier_explorer"],
        autostart=True,
    )

    # Created early: the manager's services are best effort, and drop requests until matched.
    manage_service = graph.get_client(
        ManageLifecycleNodes, "/lifecycle_manager/manage_nodes"
    ).srv_name
    is_active_service = graph.get_client(Trigger, "/lifecycle_manager/is_active").srv_name

    def send_manager_command(command):
        assert graph.call_service(ManageLifecycleNodes, manage_service, command=command).success

    explorer.wait_until_driving()
    explorer.wait_sim_time(12)  # Exceeds the bond timeout of 4 s of wall time.
    assert graph.call_service(Trigger, is_active_service).success
    assert "connected with bond" in manager.read_log() and "IS DOWN" not in manager.read_log()

    send_manager_command(ManageLifecycleNodes.Request.PAUSE)
    explorer.wait_for_state("idle", "inactive")
    explorer.assert_stopped_by_cancel()
    send_manager_command(ManageLifecycleNodes.Request.RESUME)
    explorer.wait_until_driving()
    assert (
        manager.read_log().count("connected with bond") == 2 and "IS DOWN" not in manager.read_log()
    )

    graph.unload_component(1)
    explorer.assert_stopped_by_cancel()
    graph.wait_until(lambda: "IS DOWN" in manager.read_log())
    manager.kill()  # It blocks on the missing node's service, and ignores SIGINT.
    assert graph.list_components() == [] and container.interrupt_and_wait() == 0


def test_sigint_to_container_cancels_goal(graph, explorer):
    graph.start_robots(speed=3)
    process = graph.start_container()
    graph.load_component()
    assert explorer.change_state("configure", "activate")
    explorer.wait_until_driving()
    process.send_signal(signal.SIGINT)
    explorer.assert_stopped_by_cancel()
    assert CONTAINER_CAN_HANG or graph.wait_for_exit(process) == 0


def test_sigint_to_launch_cancels_goal_and_exits_cleanly(graph, explorer):
    graph.start_robots(speed=3)
    launch = explorer.start_launch()
    graph.wait_until(lambda: "connected with bond" in launch.read_log())
    explorer.wait_until_driving()
    assert launch.interrupt_and_wait() == 0 and "process has died" not in launch.read_log()
    explorer.assert_stopped_by_cancel()


def test_sigint_to_launch_unloads_component_and_keeps_container(graph, explorer):
    graph.start_robots(speed=3)
    graph.start_container()
    launch = explorer.start_launch(container="nav2_container")
    explorer.wait_until_driving()
    assert launch.interrupt_and_wait() == 0 and "process has died" not in launch.read_log()
    explorer.assert_stopped_by_cancel()
    assert graph.list_components() == []


def test_stays_idle_after_cleanup_until_started(graph, explorer):
    graph.start_robots(speed=3)
    explorer.start_executable()
    assert explorer.change_state("configure", "activate")
    explorer.wait_until_driving()
    assert explorer.change_state("deactivate", "cleanup", "configure", "activate")
    explorer.wait_for_state("idle", "not_started")
    explorer.assert_stopped_by_cancel()
    assert explorer.call_trigger("start").success
    explorer.wait_until_driving()
    assert explorer.change_state("shutdown")
    explorer.assert_stopped_by_cancel()


def test_unload_cancels_goal_whose_acceptance_is_delayed(graph, explorer):
    StationaryRobot(graph)
    navigator = MockNavigator(graph, delays_acceptance=True)
    graph.start_container()
    unique_id = graph.load_component(use_sim_time=False)
    assert explorer.change_state("configure", "activate")
    navigator.wait_for_goal()
    graph.unload_component(unique_id)
    graph.wait_until(navigator.is_last_goal_canceled)


def test_publishes_bond_heartbeat_without_subscribing(graph, explorer):
    heartbeats = graph.record_messages(BondStatus, "/bond")
    explorer.start_active_executable()
    graph.wait_until(lambda: len(heartbeats) >= 12)
    assert heartbeats[-1].id == "frontier_explorer" and heartbeats[-1].active
    subscribers = graph.node.get_subscriptions_info_by_topic("/bond")
    assert [subscriber.node_name for subscriber in subscribers] == [graph.node.get_name()]


def assert_no_resource_growth(process, run_cycle, cycle_count):
    def measure_usage_after(count):
        for _ in range(count):
            run_cycle()
        process_info = psutil.Process(process.pid)
        memory = process_info.memory_info()
        return process_info.num_threads(), (memory.rss - memory.shared) / 1e6

    initial_thread_count, initial_memory_mb = measure_usage_after(5)
    thread_count, memory_mb = measure_usage_after(cycle_count)
    print(f"{cycle_count} cycles: {initial_thread_count} to {thread_count} threads")
    print(f"{cycle_count} cycles: {initial_memory_mb} to {memory_mb} MB")
    assert thread_count <= initial_thread_count
    # The middleware and the allocator retain some buffers.
    assert memory_mb < initial_memory_mb + 5


def test_lifecycle_cycles_leak_no_threads_or_memory(graph, explorer):
    graph.start_robots(built_in=True)
    container = graph.start_container()
    unique_id = graph.load_component()

    def run_cycle():
        explorer.statuses.clear()
        assert (
            explorer.change_state("configure", "activate")
            and explorer.call_trigger("start").success
        )
        graph.wait_until(lambda: explorer.status.mapped_area > 0)
        assert explorer.change_state("deactivate", "cleanup")

    assert_no_resource_growth(container, run_cycle, 10 * CYCLES_FACTOR)
    graph.unload_component(unique_id)
    assert container.interrupt_and_wait() == 0


def test_load_cycles_leak_no_threads_or_memory(graph, explorer):
    graph.start_robots(built_in=True)
    container = graph.start_container()

    def run_cycle():
        explorer.statuses.clear()
        unique_id = graph.load_component()
        assert explorer.change_state("configure", "activate")
        graph.wait_until(lambda: explorer.status.mapped_area > 0)
        graph.unload_component(unique_id)

    assert_no_resource_growth(container, run_cycle, 2 * CYCLES_FACTOR)
    assert container.interrupt_and_wait() == 0


def test_two_explorers_in_one_container_control_separate_robots(graph):
    graph.start_robots("left", "right")
    graph.start_container()
    left, right = ExplorerClient(graph, "/left"), ExplorerClient(graph, "/right")
    left.start_launch(container=CONTAINER)
    right.start_launch({"explore_on_activate": False}, container=CONTAINER)
    right.wait_for_state("idle", "not_started")
    graph.wait_until(lambda: left.goal_statuses)
    assert right.goal_statuses == [] and right.robot_position == pytest.approx((2.5, 2))
    assert right.call_trigger("start").success
    for explorer in left, right:
        assert explorer.wait_for_state("finished").reason == "complete"
        assert explorer.coverage_percent >= 99


def test_names_equivalents_for_explore_lite_parameters(explorer):
    process = explorer.start_executable(return_to_init=True, min_frontier_size=0.75)
    assert not explorer.change_state("configure")
    assert "use `return_home`" in process.read_log() and "frontier convert" in process.read_log()
