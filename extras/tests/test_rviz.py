"""The panel and explore.rviz in a real RViz on Xvfb, with the real explorer under a namespace."""

import shutil
import subprocess

import pytest
from harness import LATCHED_QOS, PACKAGE, ExplorerClient, RosTestGraph, make_tf_message
from mocks import make_corridor_map
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
NAMESPACE = "/robot1"
# `Scale` in explore.rviz.
PIXELS_PER_M = 45


def start_display(graph: RosTestGraph) -> None:
    """Starts Xvfb on a free display, which the processes that are started later use."""
    process = graph.start_process("Xvfb", "-displayfd", 1, "-screen", 0, "1400x850x24")
    lines = graph.wait_until(lambda: list(filter(str.isdigit, process.read_log().splitlines())))
    graph.environment |= {"DISPLAY": f":{lines[0]}", "QT_QPA_PLATFORM": "xcb"}


def run_xdotool(graph: RosTestGraph, *arguments: object) -> str:
    command = ["xdotool", *map(str, arguments)]
    # `search` fails while no window matches.
    result = subprocess.run(command, check=False, env=graph.environment, stdout=subprocess.PIPE)
    return result.stdout.decode()


def get_subscribed_topics(graph: RosTestGraph) -> set[str]:
    """The topics to which any node but the test's own subscribes."""
    return {
        topic
        for topic, _ in graph.node.get_topic_names_and_types()
        for info in graph.node.get_subscriptions_info_by_topic(topic)
        if info.node_name != graph.node.get_name()
    }


def test_panel_controls_explorer_under_namespace(graph: RosTestGraph) -> None:
    start_display(graph)
    launch_file = "frontier_explorer_rviz", "rviz.launch.xml"
    rviz = graph.start_process("ros2", "launch", *launch_file, f"namespace:={NAMESPACE}")
    names = ["map", "map_updates", "scan", "plan", "local_costmap/published_footprint"]
    names += ["tf", "tf_static", "clicked_point", "boundary_preview"]
    names += ["frontier_explorer/frontiers", "frontier_explorer/status"]
    expected_topics = {f"{NAMESPACE}/{name}" for name in names}
    graph.wait_until(lambda: get_subscribed_topics(graph) >= expected_topics)
    assert get_subscribed_topics(graph) - expected_topics <= {"/parameter_events"}

    previews = graph.record_messages(MarkerArray, f"{NAMESPACE}/boundary_preview")
    graph.publish_message(f"{NAMESPACE}/map", make_corridor_map(), LATCHED_QOS)
    tf_publisher = graph.node.create_publisher(TFMessage, f"{NAMESPACE}/tf", 100)
    clock = graph.node.get_clock()
    graph.node.create_timer(
        0.1, lambda: tf_publisher.publish(make_tf_message(1, 1, stamp=clock.now().to_msg()))
    )
    explorer = ExplorerClient(graph, NAMESPACE)
    remappings = f"__ns:={NAMESPACE}", "/tf:=tf", "/tf_static:=tf_static"
    graph.start_node(PACKAGE, PACKAGE, *remappings, explore_on_activate=False, suggest_only=True)
    assert explorer.change_state("configure", "activate")

    # The first preview shows that the panel has received the status.
    graph.wait_until(lambda: previews)
    search = "search", "--onlyvisible", "--name", r"explore\.rviz"
    window_id = graph.wait_until(lambda: run_xdotool(graph, *search).split())[0]
    run_xdotool(graph, "windowfocus", "--sync", window_id)
    for shortcut, expected_state in [("alt+s", "exploring"), ("alt+e", "paused")]:
        run_xdotool(graph, "key", shortcut)
        explorer.wait_for_state(expected_state)

    preview_count = len(previews)
    run_xdotool(graph, "key", "alt+d")
    graph.wait_until(lambda: len(previews) > preview_count)
    # All three positions are outside the map.
    for count, (x, y) in enumerate([(600, 200), (1050, 200), (1050, 740)], start=1):
        run_xdotool(graph, "mousemove", x, y, "click", 1)
        graph.wait_until(lambda count=count: len(previews[-1].markers[0].points) == count)
    run_xdotool(graph, "key", "alt+a")
    x1, y1, x2, y2, x3, y3 = graph.wait_until(lambda: explorer.get_parameter_values("boundary")[0])
    expected_offsets = pytest.approx([450 / PIXELS_PER_M, 0, 0, -540 / PIXELS_PER_M], abs=0.1)
    assert [x2 - x1, y2 - y1, x3 - x2, y3 - y2] == expected_offsets

    # The exit code is not checked: with software rendering, RViz can crash on SIGINT without
    # this panel too.
    assert "process has died" not in rviz.read_log()
    assert "PluginlibFactory" not in rviz.read_log()
