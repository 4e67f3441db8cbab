"""The Explore node in a real bt_navigator, started by mission_navigator.launch.py."""

import os
import signal

import pytest
from action_msgs.msg import GoalStatus
from frontier_explorer.action import Explore
from geometry_msgs.msg import PoseStamped
from harness import ExplorerClient, RosTestGraph, make_grid
from mock_explorer import MockExplorer, advertise_action_topics
from mocks import RESOLUTION_M, MockNavigator, StationaryRobot
from nav2_msgs.action import NavigateToPose
from rcl_interfaces.srv import GetParameters
from rclpy.action.client import ClientGoalHandle

pytestmark = pytest.mark.usefixtures("robot")
LAUNCH_COMMAND = "ros2", "launch", "frontier_explorer_bt", "mission_navigator.launch.py"


def write_tree(graph: RosTestGraph, xml: str) -> str:
    """Each tree gets a new name, since the navigator caches a tree by its path."""
    name = f"tree_{len(list(graph.output_directory.glob('tree_*.xml')))}"
    tree = f'<BehaviorTree ID="{name}"><Sequence>{xml}</Sequence></BehaviorTree>'
    path = graph.output_directory / f"{name}.xml"
    path.write_text(f'<root BTCPP_format="4" main_tree_to_execute="{name}">{tree}</root>')
    return str(path)


class MissionNavigator:
    """Launches the navigator with the example tree, or with a tree of the nodes in `xml`."""

    def __init__(self, graph: RosTestGraph, xml: str = "") -> None:
        self.graph = graph
        advertise_action_topics(graph.node, NavigateToPose, "/navigate_to_pose")
        arguments = [f"tree:={write_tree(self.graph, xml)}"] if xml else []
        self.process = graph.start_process(*LAUNCH_COMMAND, *arguments)

    def start_tree(self, xml: str = "") -> ClientGoalHandle:
        """Repeats the goal until the navigator is active and has received the robot's pose."""
        pose = PoseStamped()
        pose.header.frame_id, pose.pose.position.x, pose.pose.position.y = "map", 4.0, 1.0
        goal = {"pose": pose, "behavior_tree": write_tree(self.graph, xml) if xml else ""}

        def count_log_lines() -> tuple[int, int]:
            log = self.process.read_log()
            return log.count("Begin navigating"), log.count("Initial robot pose is not available")

        def try_goal() -> ClientGoalHandle | None:
            counts = count_log_lines()
            handle = self.graph.send_goal(NavigateToPose, "/run_mission", **goal)
            if handle.accepted:
                self.graph.wait_until(lambda: count_log_lines() != counts)
            return handle if count_log_lines()[0] > counts[0] else None

        return self.graph.wait_until(try_goal)

    def wait_for_status(self, handle: ClientGoalHandle) -> int:
        return self.graph.wait_for_result(handle.get_result_async()).status

    def assert_failed(self, handle: ClientGoalHandle, expected_message: str) -> None:
        assert self.wait_for_status(handle) == GoalStatus.STATUS_ABORTED
        self.graph.wait_for_log(self.process, f"Explore failed: {expected_message}")


def test_example_tree_explores_then_navigates(
    graph: RosTestGraph, explorer: ExplorerClient, navigator: MockNavigator, robot: StationaryRobot
) -> None:
    MissionNavigator(graph).start_tree()
    assert navigator.wait_for_goal().pose.position.x != 4.0

    closed_corridor = [[100] * 100] + [[100] + [0] * 98 + [100]] * 18 + [[100] * 100]
    closed_map = make_grid(closed_corridor, RESOLUTION_M)
    graph.node.create_timer(0.5, lambda: robot.map_publisher.publish(closed_map))
    explorer.wait_for_state("finished", "complete")
    graph.wait_until(lambda: navigator.wait_for_goal().pose.position.x == 4.0)


def test_halt_cancels_navigation_goal_and_tree_can_restart(
    graph: RosTestGraph, explorer: ExplorerClient, navigator: MockNavigator
) -> None:
    mission_navigator = MissionNavigator(graph)
    for _ in range(2):
        handle = mission_navigator.start_tree()
        explorer.wait_for_state("exploring")
        navigator.wait_for_goal()
        handle.cancel_goal_async()
        assert mission_navigator.wait_for_status(handle) == GoalStatus.STATUS_CANCELED
        explorer.wait_for_state("idle", "canceled")
        graph.wait_until(navigator.is_last_goal_canceled)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_signal_to_launch_cancels_navigation_goal(
    graph: RosTestGraph, explorer: ExplorerClient, navigator: MockNavigator, signal_number: int
) -> None:
    mission_navigator = MissionNavigator(graph)
    mission_navigator.start_tree()
    navigator.wait_for_goal()
    # A closed terminal signals the whole process group.
    send_signal = os.killpg if signal_number == signal.SIGHUP else os.kill
    send_signal(mission_navigator.process.pid, signal_number)
    explorer.wait_for_state("idle", "canceled")
    graph.wait_until(navigator.is_last_goal_canceled)
    if signal_number == signal.SIGINT:
        graph.wait_for_log(mission_navigator.process, "process has finished cleanly")


def test_cancels_goal_accepted_after_halt(graph: RosTestGraph) -> None:
    server, mission_navigator = MockExplorer(graph), MissionNavigator(graph, "<Explore/>")
    handle = mission_navigator.start_tree()
    server.wait_for_goal()
    handle.cancel_goal_async()
    assert mission_navigator.wait_for_status(handle) == GoalStatus.STATUS_CANCELED
    # This request stops a mission whose acceptance was lost.
    graph.wait_until(lambda: server.cancel_request_count == 1)
    server.accept_goal()
    graph.wait_until(server.is_canceled)


def test_cancels_goal_accepted_after_response_timeout(graph: RosTestGraph) -> None:
    server = MockExplorer(graph)
    mission_navigator = MissionNavigator(graph, '<Explore response_timeout="5"/>')
    expected_message = "no_server: `frontier_explorer/explore` did not accept the goal"
    mission_navigator.assert_failed(mission_navigator.start_tree(), expected_message)
    server.accept_goal()
    graph.wait_until(server.is_canceled)


def test_ports_map_to_goal_and_result(graph: RosTestGraph) -> None:
    server = MockExplorer(graph)
    mission_navigator = MissionNavigator(
        graph,
        """<Script code="limit := 90.5"/>
        <Explore boundary="0;0; 5;0; 5;-2.5" time_limit="{limit}" return_home="true" resume="true"
          save_map="/maps/a" reason="{r}" detail="{d}" area="{a}" distance="{m}" time="{t}"
          saved_map="{p}"/>
        <ScriptCondition code="r == 'complete' &amp;&amp; d == 'text' &amp;&amp; p == 'b'"/>
        <ScriptCondition code="a == 1.5 &amp;&amp; m == 2.5 &amp;&amp; t == 3.5"/>""",
    )
    handle = mission_navigator.start_tree()
    assert server.wait_for_goal() == Explore.Goal(
        boundary=[0.0, 0.0, 5.0, 0.0, 5.0, -2.5],
        time_limit=90.5,
        return_home=True,
        resume=True,
        save_map="/maps/a",
    )
    server.accept_goal()
    totals = {"area": 1.5, "distance": 2.5, "time": 3.5}
    server.finish_mission(
        GoalStatus.STATUS_SUCCEEDED, reason="complete", detail="text", saved_map="b", **totals
    )
    assert mission_navigator.wait_for_status(handle) == GoalStatus.STATUS_SUCCEEDED


def test_invalid_input_fails_without_navigation_goal(
    graph: RosTestGraph, explorer: ExplorerClient, navigator: MockNavigator
) -> None:
    mission_navigator = MissionNavigator(graph)
    for attributes, expected_message in [
        ('time_limit="10min"', 'invalid_port: port `time_limit`: "10min" is not a number'),
        ('boundary="0,0;5,0"', 'invalid_port: port `boundary`: "0,0" is not a number'),
        ('save_map="{undefined}"', "invalid_port: port `save_map`"),
        ('response_timeout="0"', "invalid_port: port `response_timeout` must be a positive"),
        ('server_name="a b"', 'invalid_port: port `server_name` "a b"'),
        ('server_name="absent" response_timeout="0.2"', "no_server: `absent` had no action server"),
        ('boundary="0;0;5;0"', "refused: "),
    ]:
        handle = mission_navigator.start_tree(f"<Explore {attributes}/>")
        mission_navigator.assert_failed(handle, expected_message)
    assert explorer.change_state("deactivate")
    mission_navigator.assert_failed(mission_navigator.start_tree(), "rejected: ")
    assert not navigator.goals


def test_fails_if_explorer_is_killed_and_restarted(
    graph: RosTestGraph, explorer: ExplorerClient, navigator: MockNavigator
) -> None:
    mission_navigator = MissionNavigator(graph)
    handle = mission_navigator.start_tree()
    navigator.wait_for_goal()
    graph.processes[0].kill()
    explorer.start_active_executable(explore_on_activate=False)
    mission_navigator.assert_failed(handle, "no_server: `frontier_explorer/explore` disappeared")


def test_fails_in_navigator_that_explorer_uses(graph: RosTestGraph) -> None:
    explorer = ExplorerClient(graph)
    explorer.start_active_executable(explore_on_activate=False, navigate_action="run_mission")
    mission_navigator = MissionNavigator(graph, "<Explore/>")
    mission_navigator.assert_failed(mission_navigator.start_tree(), "navigator_conflict: ")
    assert explorer.status.reason == "not_started"


def test_does_not_subscribe_to_rviz_goals(graph: RosTestGraph) -> None:
    MissionNavigator(graph, "<AlwaysSuccess/>").start_tree()
    graph.wait_until(lambda: graph.node.count_subscribers("/mission_navigator/goal_pose"))
    assert graph.node.count_subscribers("/goal_pose") == 0


def test_launch_applies_namespace_and_params_file(graph: RosTestGraph) -> None:
    content = {"/**/mission_navigator": {"ros__parameters": {"bt_loop_duration": 70}}}
    params_file = graph.write_yaml("params.yaml", content)
    tree_file = write_tree(graph, "<Explore/>")
    arguments = "namespace:=robot1", f"params_file:={params_file}", f"tree:={tree_file}"
    graph.start_process(*LAUNCH_COMMAND, *arguments)
    graph.wait_until(lambda: graph.node.count_publishers("/robot1/run_mission/_action/status"))
    graph.wait_until(lambda: graph.node.count_subscribers("/robot1/tf"))
    service = "/robot1/mission_navigator/get_parameters"
    response = graph.call_service(GetParameters, service, names=["bt_loop_duration"])
    assert response.values[0].integer_value == 70


def test_launch_rejects_missing_tree(graph: RosTestGraph) -> None:
    process = graph.start_process(*LAUNCH_COMMAND, "tree:=absent.xml")
    assert graph.wait_for_exit(process) != 0
    assert "`tree` must be an existing file" in process.read_log()
