import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path

import harness
import pytest
from harness import ExplorerClient, RosTestGraph
from mocks import MockNavigator, StationaryRobot

# Distinct from the ids of the main package and of the widget test, which may run in parallel.
harness.DOMAIN_IDS = itertools.cycle(range(80, 99))


@pytest.fixture
def graph(tmp_path: Path) -> Iterator[RosTestGraph]:
    with contextlib.closing(RosTestGraph(tmp_path)) as graph:
        yield graph


@pytest.fixture
def robot(graph: RosTestGraph) -> StationaryRobot:
    return StationaryRobot(graph)


@pytest.fixture
def navigator(graph: RosTestGraph, robot: StationaryRobot) -> MockNavigator:
    return MockNavigator(graph)


@pytest.fixture
def explorer(graph: RosTestGraph, navigator: MockNavigator) -> ExplorerClient:
    """The real explorer, active and idle. Its process is `graph.processes[0]`."""
    explorer = ExplorerClient(graph)
    explorer.start_active_executable(explore_on_activate=False, exploration_period=0.2)
    explorer.wait_for_state("idle", "not_started")
    return explorer
