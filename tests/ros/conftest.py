import contextlib

import pytest
from harness import ExplorerClient, RosTestGraph
from mocks import MockNavigator, StationaryRobot


@pytest.fixture
def graph(tmp_path):
    with contextlib.closing(RosTestGraph(tmp_path)) as graph:
        yield graph


@pytest.fixture
def explorer(graph):
    return ExplorerClient(graph)


@pytest.fixture
def navigator(graph):
    """A mock navigator, for a stationary robot in a corridor."""
    StationaryRobot(graph)
    return MockNavigator(graph)
