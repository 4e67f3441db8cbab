"""Explorers that share a building."""

from frontier_explorer.msg import TeamMessage
from harness import LATCHED_QOS, ExplorerClient, get_marker_points, make_tf_message
from mocks import StationaryRobot
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import qos_profile_sensor_data
from visualization_msgs.msg import MarkerArray


def test_two_robots_finish_and_publish_the_team_map(graph):
    explorers = [ExplorerClient(graph, namespace) for namespace in ("/a", "/b")]
    maps = graph.record_messages(OccupancyGrid, "/a/frontier_explorer/team_map", LATCHED_QOS)
    markers = graph.record_messages(MarkerArray, "/a/frontier_explorer/frontiers")
    graph.start_robots("a", "b", speed=5, built_in=True)
    for explorer in explorers:
        explorer.start_launch({"explore_on_activate": False}, team_name="t1", team_origin="0,0,0")
    graph.wait_until(lambda: all(explorer.status.teammates == 1 for explorer in explorers))
    for explorer in explorers:
        assert explorer.call_trigger("start").success
    for explorer in explorers:
        assert explorer.wait_for_state("finished").reason == "complete"

    assert min(explorer.coverage_percent for explorer in explorers) < 95
    area = explorers[0].status.mapped_area
    graph.wait_until(lambda: maps[-1].data.count(0) * maps[-1].info.resolution ** 2 > 0.99 * area)
    assert get_marker_points(markers, "teammates")
    assert get_marker_points(markers, "teammate_targets")


def test_names_malformed_message_and_stays_idle(graph, explorer):
    StationaryRobot(graph)
    process = explorer.start_active_executable(team_name="t1", explore_on_activate=False)
    publisher = graph.node.create_publisher(TeamMessage, "/t1/exploration", 1)
    for data, cause in [([9, 0], "its format version is 9"), ([], "it is empty")]:
        timer = graph.node.create_timer(0.1, lambda d=data: publisher.publish(TeamMessage(data=d)))
        graph.wait_for_log(process, f"team message refused: {cause}")
        timer.cancel()
    assert (explorer.status.state, explorer.status.teammates) == ("idle", 0)


def test_sends_only_once_team_frame_is_known(graph, explorer):
    StationaryRobot(graph)
    messages = graph.record_messages(TeamMessage, "/t1/exploration", qos_profile_sensor_data)
    explorer.start_active_executable(team_name="t1", team_frame="site", suggest_only=True)
    graph.wait_until(lambda: "`team_frame` `site`" in explorer.status.detail)
    assert not messages
    graph.publish_message("/tf_static", make_tf_message(3, 4, parent="site", child="map"))
    graph.wait_until(lambda: messages and "team_frame" not in explorer.status.detail)
