"""The Python example, as its own process."""

import signal

import pytest
from ament_index_python import get_package_prefix
from harness import ExplorerClient, LoggedProcess, RosTestGraph
from mock_explorer import MockExplorer
from mocks import MockMapSaver, MockNavigator

PACKAGE = "frontier_explorer_examples"


def start_example(graph: RosTestGraph, *arguments: object) -> LoggedProcess:
    path = f"{get_package_prefix(PACKAGE)}/lib/{PACKAGE}/explore.py"
    return graph.start_process(path, *arguments)


def test_runs_mission_and_prints_result(
    graph: RosTestGraph, explorer: ExplorerClient, navigator: MockNavigator
) -> None:
    MockMapSaver(graph)
    map_path = graph.output_directory / "building"
    process = start_example(graph, "--save-map", map_path)
    navigator.wait_for_goal()
    graph.wait_for_log(process, "exploring: 11 m2, 1 frontiers")
    assert explorer.call_trigger("return_home").success
    assert graph.wait_for_exit(process) == 0
    for expected_text in ["requested: 11 m2, 0 m", str(map_path)]:
        assert expected_text in process.read_log()


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_cancels_navigation_goal(
    graph: RosTestGraph, explorer: ExplorerClient, navigator: MockNavigator, signal_number: int
) -> None:
    process = start_example(graph)
    navigator.wait_for_goal()
    process.send_signal(signal_number)
    assert graph.wait_for_exit(process) == 1
    assert "canceled: " in process.read_log()
    explorer.wait_for_state("idle", "canceled")
    graph.wait_until(navigator.is_last_goal_canceled)


def test_cancels_goal_accepted_after_interrupt(graph: RosTestGraph) -> None:
    server, process = MockExplorer(graph), start_example(graph)
    server.wait_for_goal()
    process.send_signal(signal.SIGINT)
    server.accept_goal()
    assert graph.wait_for_exit(process) == 1
    assert server.is_canceled()


def test_reports_invalid_goal_and_inactive_explorer(
    graph: RosTestGraph, explorer: ExplorerClient
) -> None:
    process = start_example(graph, "--time-limit=-1")
    assert graph.wait_for_exit(process) == 1
    assert "refused: " in process.read_log() and "time_limit" in process.read_log()

    assert explorer.change_state("deactivate")
    process = start_example(graph)
    assert graph.wait_for_exit(process) == 1
    assert "the explorer is not active" in process.read_log()


def test_reports_missing_server(graph: RosTestGraph) -> None:
    process = start_example(graph)
    assert graph.wait_for_exit(process) == 1
    assert "`frontier_explorer/explore` had no action server" in process.read_log()
