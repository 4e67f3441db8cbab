"""Checkpoints on disk: what a kill leaves, resuming from it, and the battery."""

import collections
import itertools
import math
import os
import random
import subprocess
import threading
import time
from pathlib import Path

import pytest
from action_msgs.msg import GoalStatus
from harness import PACKAGE, ExplorerClient
from mocks import MockMapSaver, MockNavigator, MockPoseGraphSaver, StationaryRobot
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState

KILL_COUNT = int(os.environ.get("KILL_COUNT", "12"))
SUFFIXES = [".data", ".mission.json", ".pgm", ".posegraph", ".report.html", ".yaml"]


@pytest.fixture
def path(graph):
    directory = graph.output_directory / "maps"
    directory.mkdir()
    return directory / "building"


def read_files(path):
    return {file.name: file.read_bytes() for file in path.parent.iterdir()}


def run_frontier_checkpoint(path):
    return subprocess.run(["frontier", "checkpoint", path], capture_output=True, check=False)


def start_with_savers(graph, explorer, path, **parameters):
    """Returns the process once it has discovered both savers."""
    process = explorer.start_active_executable(save_map=path, scan_topic="''", **parameters)
    explorer.wait_for_state("exploring")
    graph.wait_until(lambda: explorer.call_trigger("save").success and has_pose_graph(path))
    return process


def has_pose_graph(path):
    return b"with a pose graph" in run_frontier_checkpoint(path).stdout


def test_relaunch_resumes_periodic_checkpoint_and_returns_to_first_home(graph, explorer, path):
    robot, navigator = StationaryRobot(graph), MockNavigator(graph)
    MockMapSaver(graph)
    MockPoseGraphSaver(graph)
    process = explorer.start_active_executable(save_map=path, checkpoint_period=0.5)
    navigator.wait_for_goal()
    robot.position = (1.9, 1)
    graph.wait_until(lambda: b"last    1.90" in run_frontier_checkpoint(path).stdout)
    process.kill()

    relaunched = ExplorerClient(graph, "")
    launch = relaunched.start_launch(use_sim_time=False, save_map=path, resume=True)
    graph.wait_for_log(launch, "Now exploring")
    assert f"Resuming {path} after 0.9 m" in launch.read_log()
    assert relaunched.call_trigger("return_home").success
    graph.wait_until(lambda: navigator.wait_for_goal().pose.position.x == 1)
    graph.wait_until(lambda: relaunched.status.time_left > 0)


@pytest.mark.parametrize("suffix", [".mission.json", ".posegraph"])
def test_refuses_damaged_file_and_leaves_it_untouched(graph, explorer, navigator, path, suffix):
    MockMapSaver(graph)
    MockPoseGraphSaver(graph)
    process = start_with_savers(graph, explorer, path)
    explorer.call_trigger("return_home")
    explorer.wait_for_state("finished")
    file = Path(f"{path}{suffix}")
    file.write_bytes(file.read_bytes()[:-10])
    expected_files = read_files(path)

    response = graph.wait_for_result(explorer.send_mission(resume=True).get_result_async())
    assert (response.status, response.result.reason) == (GoalStatus.STATUS_ABORTED, "refused")
    assert f"{file} is damaged" in response.result.detail
    assert not explorer.call_trigger("save").success
    assert process.interrupt_and_wait() == 0 and read_files(path) == expected_files


def test_failed_pose_graph_and_new_mission_keep_checkpoint(graph, explorer, navigator, path):
    MockMapSaver(graph)
    saver = MockPoseGraphSaver(graph)
    start_with_savers(graph, explorer, path)
    expected_mission = read_files(path)["building.mission.json"]
    saver.is_failing = True
    assert "serialize_map` failed" in explorer.call_trigger("save").message
    assert read_files(path)["building.mission.json"] == expected_mission and has_pose_graph(path)

    saver.is_failing = False
    mission = explorer.send_mission(time_limit=0.5)
    assert graph.wait_for_result(mission.get_result_async()).status == GoalStatus.STATUS_SUCCEEDED
    names = [f"building{infix}{suffix}" for infix in ("", ".previous") for suffix in SUFFIXES]
    assert sorted(read_files(path)) == sorted(names) and has_pose_graph(f"{path}.previous")
    assert read_files(path)["building.previous.yaml"] == b"image: building.previous.pgm\n"


def wait_for_file(file, is_present):
    """Polls without sleeping, since a commit takes milliseconds."""
    deadline = time.monotonic() + 5
    while file.exists() != is_present and time.monotonic() < deadline:
        pass
    return time.monotonic()


def test_each_kill_during_checkpoint_leaves_set_that_resumes(graph, navigator, path):
    MockMapSaver(graph)
    saver = MockPoseGraphSaver(graph)
    # The first file of the savers, of the commit, and of its renames.
    phase_files = [Path(f"{path}.partial{s}") for s in (".data", ".report.html", ".mission.json")]
    durations_s, leftovers, random_source = {}, collections.Counter(), random.Random(0)

    def kill_in_phase(process, file):
        """The first call for each phase measures the time from it to the end of the checkpoint."""
        start_s = wait_for_file(file, True)
        if file in durations_s:
            time.sleep(random_source.uniform(0, durations_s[file]))
        else:
            wait_for_file(phase_files[0], False)
            durations_s[file] = wait_for_file(phase_files[-1], False) - start_s
        process.kill()

    for index, file in zip(range(KILL_COUNT + len(phase_files) + 1), itertools.cycle(phase_files)):
        # A killed node stays in the graph, so each process has its own name.
        name = f"explorer_{index}"
        parameters = {"save_map": path, "resume": index > 0, "checkpoint_period": 0.01}
        parameters |= {"exploration_period": 0.1, "scan_topic": "''"}
        process = graph.start_node(PACKAGE, PACKAGE, f"__node:={name}", **parameters)
        assert graph.change_state(f"/{name}", "configure", "activate")
        graph.wait_for_log(process, "Resuming" if index else "Now exploring")
        expected_count = saver.save_count + (1 if index else 3)
        graph.wait_until(lambda count=expected_count: saver.save_count >= count)
        killer = threading.Thread(target=kill_in_phase, args=(process, file))
        killer.start()
        graph.wait_for_exit(process)
        killer.join()
        leftovers[" ".join(sorted(f.name[16:] for f in path.parent.glob("*.partial*")))] += 1
        for client_name in [key for key in graph.clients if key.startswith(f"/{name}/")]:
            graph.node.destroy_client(graph.clients.pop(client_name))
    print("staged files after each kill:", leftovers.most_common())
    assert has_pose_graph(path)


@pytest.mark.parametrize("fields", [{"percentage": 0.15}, {"percentage": math.nan, "charge": 0.3}])
def test_low_battery_ends_mission(graph, explorer, navigator, fields):
    explorer.start_active_executable(min_battery_percent=20)
    explorer.wait_for_state("waiting", "no_battery")
    publisher = graph.node.create_publisher(BatteryState, "/battery_state", qos_profile_sensor_data)
    graph.node.create_timer(0.2, lambda: publisher.publish(BatteryState(capacity=2.0, **fields)))
    assert "15%" in explorer.wait_for_state("finished", "low_battery").detail
    assert not navigator.goals
