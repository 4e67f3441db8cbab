"""Map saving: when it is requested, and which files it changes."""

import signal
from pathlib import Path

import pytest
from action_msgs.msg import GoalStatus
from harness import CONTAINER
from mocks import MockMapSaver


def run_short_mission(graph, explorer, path):
    mission = explorer.send_mission(time_limit=0.5, save_map=str(path))
    return graph.wait_for_result(mission.get_result_async())


def list_map_files(directory):
    return sorted(path.name for path in directory.glob("building*"))


@pytest.mark.parametrize("container", ["", CONTAINER])
def test_sigint_saves_map(graph, explorer, navigator, container):
    MockMapSaver(graph)
    path = graph.output_directory / "building"
    arguments = {"container": container} if container else {}
    if container:
        graph.start_container()
    launch = explorer.start_launch({"save_map": str(path)}, use_sim_time=False, **arguments)
    navigator.wait_for_goal()
    launch.send_signal(signal.SIGINT)
    assert graph.wait_for_exit(launch) == 0 and navigator.is_last_goal_canceled()
    suffixes = [".mission.json", ".pgm", ".report.html", ".yaml"]
    assert list_map_files(path.parent) == [f"building{suffix}" for suffix in suffixes]
    assert path.with_suffix(".yaml").read_text() == "image: building.pgm\n"


def test_launch_arguments_return_home_and_save(graph, explorer):
    graph.start_robots()
    MockMapSaver(graph)
    path = graph.output_directory / "building"
    explorer.start_launch(return_home=True, save_map=path)
    explorer.wait_for_state("returning")
    status = explorer.wait_for_state("finished")
    assert (status.reason, status.saved_map) == ("complete", str(path))


def test_replacement_and_deactivation_save_map(graph, explorer, navigator):
    MockMapSaver(graph)
    explorer.start_active_executable(explore_on_activate=False)
    first_path, second_path = graph.output_directory / "first", graph.output_directory / "second"
    explorer.send_mission(save_map=str(first_path))
    navigator.wait_for_goal()
    explorer.send_mission(save_map=str(second_path))
    graph.wait_until(first_path.with_suffix(".yaml").exists)
    assert not second_path.with_suffix(".yaml").exists()
    assert explorer.change_state("deactivate")
    graph.wait_until(second_path.with_suffix(".yaml").exists)


def test_expands_tilde_in_parameter_and_goal(graph, explorer, navigator):
    MockMapSaver(graph)
    graph.environment["HOME"] = str(graph.output_directory)
    explorer.start_active_executable(explore_on_activate=False, save_map="~/default")
    explorer.wait_for_state("idle", "not_started")
    for goal_path, file_name in ("~/building", "building"), ("", "default"):
        expected_path = graph.output_directory / file_name
        assert run_short_mission(graph, explorer, goal_path).result.saved_map == str(expected_path)
        assert expected_path.with_suffix(".pgm").exists()


@pytest.mark.parametrize("is_remote", [False, True])
def test_failed_save_keeps_earlier_map(graph, explorer, navigator, is_remote):
    path = graph.output_directory / "building"
    root_directory = graph.output_directory / "remote" if is_remote else ""
    image_path = Path(f"{root_directory}{path}.pgm")
    image_path.parent.mkdir(parents=True, exist_ok=True)
    image_path.write_text("earlier map")
    saver = MockMapSaver(graph, root_directory)
    explorer.start_active_executable(explore_on_activate=False)

    saver.is_failing = True
    response = run_short_mission(graph, explorer, path)
    assert saver.paths and response.status == GoalStatus.STATUS_ABORTED
    assert image_path.read_text() == "earlier map"

    saver.is_failing = False
    assert run_short_mission(graph, explorer, path).result.saved_map == str(path)
    assert image_path.read_text() == saver.content
    assert image_path.with_suffix(".yaml").read_text() == "image: building.pgm\n"


def test_reports_missing_saver_and_directory_during_mission(graph, explorer, navigator):
    directory = graph.output_directory / "missing"
    explorer.start_active_executable(save_map=directory / "building")
    graph.wait_until(lambda: "map_saver/save_map" in explorer.status.save_error)
    MockMapSaver(graph)
    graph.wait_until(lambda: "map_saver/save_map" not in explorer.status.save_error)
    assert "directory" in explorer.status.save_error
    directory.mkdir()
    graph.wait_until(lambda: not explorer.status.save_error)
    assert explorer.status.state == "exploring"
