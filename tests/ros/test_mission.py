"""Missions against the simulated robot, and the services and action that control them."""

import math
from pathlib import Path

import pytest
import yaml
from action_msgs.msg import GoalStatus
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseStamped
from harness import get_marker_points, make_grid
from nav2_msgs.action import NavigateToPose
from visualization_msgs.msg import MarkerArray

START_POSITION = (2.5, 2)
FIRST_ROOM_BOUNDARY = [0.0, 0.0, 5.0, 0.0, 5.0, 4.0, 0.0, 4.0]
TWO_ROOMS_BOUNDARY = [0.0, 0.0, 10.0, 0.0, 10.0, 4.0, 0.0, 4.0]


@pytest.fixture
def serialized_paths(graph):
    """Starts Nav2's map saver and a mock of slam_toolbox's service. Returns the mock's paths."""
    paths = []

    def on_serialize(request, response):
        paths.append(request.filename)
        if not Path(request.filename).parent.exists():
            response.result = response.RESULT_FAILED_TO_WRITE_FILE
            return response
        for extension in ".data", ".posegraph":
            Path(request.filename + extension).write_text("pose graph")
        return response

    service_type = pytest.importorskip("slam_toolbox.srv").SerializePoseGraph
    graph.node.create_service(service_type, "/slam_toolbox/serialize_map", on_serialize)
    graph.start_node("nav2_map_server", "map_saver_server", save_map_timeout=30.0)
    assert graph.change_state("/map_saver", "configure", "activate")
    return paths


@pytest.fixture
def idle_explorer(graph, explorer):
    """An active explorer without a mission."""
    graph.start_robots()
    explorer.start_launch({"explore_on_activate": False})
    explorer.wait_for_state("idle", "not_started")
    return explorer


def test_completes_mission_and_publishes_markers_and_diagnostics(graph, explorer):
    markers = graph.record_messages(MarkerArray, f"{explorer.name}/frontiers")
    diagnostics = graph.record_messages(DiagnosticArray, "/diagnostics")
    graph.start_robots(speed=20, built_in=True)
    explorer.start_launch()
    status = explorer.wait_for_state("finished")
    assert status.reason == "complete" and explorer.coverage_percent >= 99
    assert status.distance > 0 and status.elapsed > 0 and not status.has_target
    assert get_marker_points(markers, "open") and get_marker_points(markers, "route")

    explorer.wait_sim_time(10)
    assert GoalStatus.STATUS_EXECUTING not in explorer.goal_statuses
    reports = [report for array in diagnostics for report in array.status]
    last_report = [report for report in reports if report.name == "frontier_explorer: mission"][-1]
    assert last_report.level == DiagnosticStatus.OK and last_report.message.startswith("finished")


def test_pauses_on_request_and_on_external_goal_and_resumes_on_start(graph, idle_explorer):
    assert idle_explorer.call_trigger("start").success
    idle_explorer.wait_until_driving()
    assert idle_explorer.call_trigger("pause").success
    idle_explorer.wait_for_state("paused", "requested")
    idle_explorer.assert_stopped_by_cancel()

    assert idle_explorer.call_trigger("start").success
    idle_explorer.wait_until_driving()
    pose = PoseStamped()
    pose.header.frame_id, pose.pose.position.x, pose.pose.position.y = "map", 1.0, 1.0
    external_goal = graph.send_goal(NavigateToPose, "/navigate_to_pose", pose=pose)
    assert (
        graph.wait_for_result(external_goal.get_result_async()).status
        == GoalStatus.STATUS_SUCCEEDED
    )
    assert (idle_explorer.status.state, idle_explorer.status.reason) == ("paused", "overridden")

    assert idle_explorer.call_trigger("start").success
    assert (
        idle_explorer.wait_for_state("finished").reason == "complete"
        and idle_explorer.coverage_percent >= 99
    )


def test_action_maps_boundary_and_returns_home(graph, idle_explorer):
    feedback = []
    mission = idle_explorer.send_mission(
        feedback.append, boundary=TWO_ROOMS_BOUNDARY, return_home=True
    )
    response = graph.wait_for_result(mission.get_result_async())
    assert (response.status, response.result.reason) == (GoalStatus.STATUS_SUCCEEDED, "complete")
    assert response.result.area > 37 and response.result.distance > 5 and response.result.time > 10
    assert {"exploring", "returning"} <= {message.feedback.status.state for message in feedback}
    assert max(target.x for target in idle_explorer.targets) < 10
    graph.wait_until(lambda: math.dist(idle_explorer.robot_position, START_POSITION) < 0.5)


def test_action_reports_replaced_canceled_and_refused_missions(graph, idle_explorer):
    def get_outcome(mission):
        response = graph.wait_for_result(mission.get_result_async())
        return response.status, response.result.reason

    first_mission = idle_explorer.send_mission()
    idle_explorer.wait_until_driving()
    second_mission = idle_explorer.send_mission()
    assert get_outcome(first_mission) == (GoalStatus.STATUS_ABORTED, "replaced")
    idle_explorer.wait_sim_time(3)
    idle_explorer.wait_until_driving()
    second_mission.cancel_goal_async()
    assert get_outcome(second_mission) == (GoalStatus.STATUS_CANCELED, "canceled")
    idle_explorer.assert_stopped_by_cancel()

    self_intersecting_mission = idle_explorer.send_mission(
        boundary=[0.0, 0.0, 4.0, 4.0, 4.0, 0.0, 0.0, 4.0]
    )
    result = graph.wait_for_result(self_intersecting_mission.get_result_async()).result
    assert result.reason == "refused" and "cross" in result.detail


def test_deactivate_aborts_mission_and_inactive_node_rejects_goals(graph, explorer):
    explorer.start_executable()
    assert explorer.change_state("configure", "activate")
    result = explorer.send_mission().get_result_async()
    assert explorer.change_state("deactivate")
    assert graph.wait_for_result(result).status == GoalStatus.STATUS_ABORTED
    assert not explorer.send_mission().accepted
    assert "not active" in explorer.call_trigger("start").message


def test_returns_home_within_time_limit(graph, explorer):
    graph.start_robots(speed=5)
    explorer.start_launch({"time_limit": 40, "return_home": True, "home": [1, 1.5]})
    assert explorer.wait_for_state("finished").reason == "time_limit"
    assert explorer.coverage_percent < 99 and math.dist(explorer.robot_position, (1, 1.5)) < 0.5


def test_return_home_service_ends_mission(graph, idle_explorer):
    assert idle_explorer.call_trigger("start").success
    graph.wait_until(lambda: math.dist(idle_explorer.robot_position, START_POSITION) > 2)
    assert idle_explorer.call_trigger("return_home").success
    assert idle_explorer.wait_for_state("finished").reason == "requested"
    graph.wait_until(lambda: math.dist(idle_explorer.robot_position, START_POSITION) < 0.5)


def test_targets_and_routes_avoid_keepout_zone(graph, idle_explorer):
    markers = graph.record_messages(MarkerArray, f"{idle_explorer.name}/frontiers")
    graph.publish_message("/keepout_filter_mask", make_grid([[0] * 12 + [100] + [0] * 8] * 5, 1.0))
    idle_explorer.wait_sim_time(5)
    assert idle_explorer.call_trigger("start").success
    idle_explorer.wait_for_state("finished")
    assert (
        5
        < max(point.x for point in idle_explorer.targets + get_marker_points(markers, "route"))
        < 12
    )
    assert get_marker_points(markers, "keepout")


def test_saves_map_with_unknown_cells_and_pose_graph(graph, serialized_paths, idle_explorer):
    idle_explorer.wait_sim_time(20)  # Lets the explorer discover the services.
    path = graph.output_directory / "saved"
    response = graph.wait_for_result(
        idle_explorer.send_mission(
            boundary=FIRST_ROOM_BOUNDARY, save_map=str(path)
        ).get_result_async()
    )
    assert response.status == GoalStatus.STATUS_SUCCEEDED
    assert response.result.saved_map == str(path) and len(serialized_paths) == 1
    assert path.with_suffix(".posegraph").exists()
    assert yaml.safe_load(path.with_suffix(".yaml").read_text())["image"] == "saved.pgm"
    unknown_pixel = 205
    assert unknown_pixel in path.with_suffix(".pgm").read_bytes()
    assert (
        yaml.safe_load(path.with_suffix(".yaml").read_text())["free_thresh"]
        < 1 - unknown_pixel / 255
    )

    invalid_path = str(graph.output_directory / "missing" / "saved")
    response = graph.wait_for_result(
        idle_explorer.send_mission(
            boundary=FIRST_ROOM_BOUNDARY, save_map=invalid_path
        ).get_result_async()
    )
    assert response.status == GoalStatus.STATUS_ABORTED and response.result.save_error


def test_reports_missing_map_saver_in_status_and_result(graph, idle_explorer):
    mission = idle_explorer.send_mission(
        boundary=FIRST_ROOM_BOUNDARY, save_map=str(graph.output_directory / "saved")
    )
    response = graph.wait_for_result(mission.get_result_async())
    assert response.status == GoalStatus.STATUS_ABORTED and not response.result.saved_map
    assert "map_saver/save_map" in response.result.save_error
    assert idle_explorer.wait_for_state("finished").save_error == response.result.save_error
