"""Valid and invalid grids and parameters."""

import pytest
from geometry_msgs.msg import PoseArray
from harness import LATCHED_QOS, WAIT_TIMEOUT_S, ExplorerClient, make_grid, make_tf_message
from map_msgs.msg import OccupancyGridUpdate
from mocks import StationaryRobot
from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.parameter import Parameter

OCCUPIED_ROW = [100] * 5
ONE_FRONTIER_ROWS = [
    OCCUPIED_ROW,
    [100, 0, 0, -1, 100],
    [100, 0, 0, -1, 100],
    OCCUPIED_ROW,
    OCCUPIED_ROW,
]


def test_suggest_only_publishes_suggestions_and_sends_no_goal(graph, explorer):
    suggestions = graph.record_messages(PoseArray, f"{explorer.name}/suggestions", LATCHED_QOS)
    graph.start_robots()
    explorer.start_launch({"suggest_only": True})
    best_pose = graph.wait_until(lambda: suggestions and suggestions[-1].poses)[0]
    assert suggestions[-1].header.frame_id == "map" and 0 < best_pose.position.x < 10
    explorer.wait_sim_time(10)
    assert explorer.goal_statuses == []


def test_rejects_malformed_map_and_patches_last_valid_map(graph, explorer):
    process = explorer.start_executable(
        use_sim_time=False, strategy="classic", min_frontier_size=2, suggest_only=True
    )
    suggestions = graph.record_messages(PoseArray, f"{explorer.name}/suggestions", LATCHED_QOS)
    assert explorer.change_state("configure", "activate")
    explorer.wait_for_state("waiting", "no_map")
    map_publisher = graph.publish_message("/map", make_grid(ONE_FRONTIER_ROWS, 1.0))
    explorer.wait_for_state("waiting", "no_pose")
    graph.publish_message("/tf_static", make_tf_message(1.5, 1.5))
    goal = graph.wait_until(lambda: suggestions and suggestions[-1].poses)[0].position
    assert (goal.x, goal.y) == (2.5, 2.0)

    truncated_map = make_grid(ONE_FRONTIER_ROWS, 1.0)
    truncated_map.data.pop()
    map_publisher.publish(truncated_map)
    graph.wait_until(lambda: "24 values for 5 x 5" in process.read_log())
    patch = OccupancyGridUpdate(x=3, y=1, width=1, height=2, data=[0, 0])
    # Repeated, since a volatile message is lost until both sides have matched.
    patch_publisher = graph.node.create_publisher(OccupancyGridUpdate, "/map_updates", 1)
    graph.node.create_timer(0.2, lambda: patch_publisher.publish(patch))
    graph.wait_until(lambda: explorer.status.mapped_area == 6)


def test_reports_volatile_map_publisher(graph, explorer):
    explorer.start_launch(use_sim_time=False)
    graph.node.create_publisher(OccupancyGrid, "/map", 1)
    graph.wait_until(lambda: "DURABILITY" in explorer.status.detail.upper())
    assert explorer.status.reason == "no_map"


@pytest.mark.parametrize(
    ("parameters", "expected_message"),
    [
        ({"goal_timeout": -1}, "`goal_timeout` must be a number from 0.1 to 86400 s, not -1"),
        ({"return_home": "please"}, "`return_home` must be true or false"),
        ({"max_goal_distance": 0.1}, "above `min_goal_distance`"),
        ({"time_limt": 60}, "the nearest is `time_limit`"),
        ({"map_topic": "my map"}, "`map_topic` must be a ROS name"),
    ],
)
def test_invalid_parameter_fails_configure_with_its_name(explorer, parameters, expected_message):
    process = explorer.start_executable(**parameters)
    assert not explorer.change_state("configure")
    assert process.interrupt_and_wait() == 0 and expected_message in process.read_log()


def test_describes_parameters_and_applies_changes_atomically(graph, explorer):
    def set_parameters(**changes):
        parameters = [
            Parameter(name, value=value).to_parameter_msg() for name, value in changes.items()
        ]
        service = f"{explorer.name}/set_parameters_atomically"
        return graph.call_service(SetParametersAtomically, service, parameters=parameters).result

    graph.start_robots(speed=3)
    explorer.start_executable()
    assert explorer.change_state("configure")
    arguments = "--no-daemon", "--spin-time", "3", explorer.name, "goal_timeout"
    description = graph.run_ros2_command("param", "describe", *arguments)
    assert "without progress" in description and "from 0.1 to 86400 s" in description

    # Only now, since the mission could end during the slow `ros2` command.
    assert explorer.change_state("activate")
    assert "`sensor_range`" in set_parameters(goal_timeout=50, sensor_range=-1).reason
    assert "`map_frame`" in set_parameters(goal_timeout=50, map_frame="world").reason
    assert explorer.get_parameter_values("goal_timeout") == [35]
    assert set_parameters(min_goal_distance=0.1, max_goal_distance=0.3, time_limit=1).successful
    explorer.wait_for_state("finished", "time_limit")


@pytest.mark.parametrize("section", ["/**", "/robot/frontier_explorer", "/**/frontier_explorer"])
def test_parameter_file_applies_to_namespaced_component(graph, section):
    params_file = graph.output_directory / "nav2.yaml"
    text = f"""amcl:
  ros__parameters:
    time_limit: 1
{section}:
  ros__parameters:
    time_limit: 1e3  # UTF-8 with a BOM and CRLF: é
    boundary: []
{section}:
  ros__parameters:
    home: [0, 2.5]
"""
    params_file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    explorer = ExplorerClient(graph, "/robot")
    graph.start_container()
    explorer.start_launch(params_file=params_file, container="/nav2_container", use_sim_time=False)
    explorer.wait_for_state("waiting", "no_map")
    assert explorer.get_parameter_values("time_limit", "boundary", "home") == [1000, [], [0, 2.5]]


@pytest.mark.parametrize(
    ("section", "expected_name"),
    [
        ({"ros__parameters": {"save_map": None}}, "`save_map`"),
        ({"ros__parameters": {"boundary": [[0, 0], [1, 1]]}}, "`boundary`"),
        ({"ros_parameters": {"time_limit": 60}}, "`ros_parameters`"),
    ],
)
def test_launch_file_reports_invalid_parameter_file(graph, explorer, section, expected_name):
    launch = explorer.start_launch(
        params_file=graph.write_yaml("invalid.yaml", {"frontier_explorer": section})
    )
    assert launch.wait(WAIT_TIMEOUT_S) != 0 and expected_name in launch.read_log()


def test_rereads_latched_map_after_free_threshold_change(graph, explorer):
    StationaryRobot(graph, free_value=30)
    explorer.start_active_executable(strategy="classic", suggest_only=True, free_threshold=40)
    graph.wait_until(lambda: explorer.status.mapped_area > 10)
    parameters = [Parameter("free_threshold", value=20).to_parameter_msg()]
    service = f"{explorer.name}/set_parameters_atomically"
    assert graph.call_service(
        SetParametersAtomically, service, parameters=parameters
    ).result.successful
    graph.wait_until(lambda: explorer.status.mapped_area == 0)
