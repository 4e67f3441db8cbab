"""Scripted replacements for SLAM, TF and Nav2, which run in the test's node on the wall clock."""

from pathlib import Path

import pytest
from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from bond.msg import Status as BondStatus
from composition_interfaces.srv import ListNodes, LoadNode
from harness import CONTAINER, LATCHED_QOS, make_grid, make_tf_message
from lifecycle_msgs.msg import State, Transition
from lifecycle_msgs.srv import ChangeState, GetState
from nav2_msgs.action import NavigateToPose
from nav2_msgs.srv import SaveMap
from nav_msgs.msg import OccupancyGrid
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_msgs.msg import Empty
from tf2_msgs.msg import TFMessage

RESOLUTION_M = 0.1


def make_corridor_map(free_value=0):
    """A corridor of 10 x 2 m along the x axis, of which the first 6 m are known."""
    wall_row = [100] * 60 + [-1] * 40
    inner_row = [100] + [free_value] * 59 + [-1] * 40
    return make_grid([wall_row] + [inner_row] * 18 + [wall_row], RESOLUTION_M)


class StationaryRobot:
    """Publishes the corridor map, and a constant pose on `/tf`."""

    def __init__(self, graph, position=(1, 1), tf_qos=100, tf_period_s=0.05, free_value=0):
        self.graph, self.position, self.transform_count = graph, position, 0
        self.map_publisher = graph.node.create_publisher(OccupancyGrid, "/map", LATCHED_QOS)
        self.map_publisher.publish(make_corridor_map(free_value))
        self.tf_publisher = graph.node.create_publisher(TFMessage, "/tf", tf_qos)
        self.timer = graph.node.create_timer(tf_period_s, self.publish_pose)

    def get_stamp(self):
        return self.graph.node.get_clock().now().to_msg()

    def publish_pose(self):
        self.tf_publisher.publish(make_tf_message(*self.position, stamp=self.get_stamp()))
        self.transform_count += 1

    def wait_for_transforms(self, count):
        expected_count = self.transform_count + count
        self.graph.wait_until(lambda: self.transform_count >= expected_count)


class MockNavigator:
    """An action server, by default of NavigateToPose, whose goals run until they are canceled.

    With `delays_acceptance`, it accepts a goal only after rejecting a request to cancel it.
    """

    def __init__(
        self, graph, delays_acceptance=False, action=NavigateToPose, action_name="navigate_to_pose"
    ):
        self.graph, self.delays_acceptance = graph, delays_acceptance
        self.goals, self._acceptances, self._results = {}, {}, {}
        for service_type, name, callback in [
            (action.Impl.SendGoalService, "send_goal", self._on_send_goal),
            (action.Impl.GetResultService, "get_result", self._on_get_result),
            (CancelGoal, "cancel_goal", self._on_cancel_goal),
        ]:
            service = f"/{action_name}/_action/{name}"
            group = ReentrantCallbackGroup()
            graph.node.create_service(service_type, service, callback, callback_group=group)

    def wait_for_goal(self):
        """Returns the latest goal, or its pose if it has one, once it is not canceled."""
        self.graph.wait_until(lambda: self.goals and not self.is_last_goal_canceled())
        return list(self.goals.values())[-1]

    def is_last_goal_canceled(self):
        return list(self._results.values())[-1].done()

    async def _on_send_goal(self, request, response):
        uuid = bytes(request.goal_id.uuid)
        self.goals[uuid] = getattr(request.goal, "pose", request.goal)
        self._acceptances[uuid] = Future(executor=self.graph.executor)
        self._results[uuid] = Future(executor=self.graph.executor)
        if not self.delays_acceptance:
            self._acceptances[uuid].set_result(True)
        response.accepted = await self._acceptances[uuid]
        return response

    async def _on_get_result(self, request, response):
        response.status = await self._results[bytes(request.goal_id.uuid)]
        return response

    def _on_cancel_goal(self, request, response):
        uuid = bytes(request.goal_info.goal_id.uuid)
        if uuid in self.goals and self._acceptances[uuid].done():
            self._results[uuid].set_result(GoalStatus.STATUS_CANCELED)
            return response
        if uuid in self.goals:
            self._acceptances[uuid].set_result(True)
        response.return_code = CancelGoal.Response.ERROR_UNKNOWN_GOAL_ID
        return response


class MockMapSaver:
    """A map saver that writes `content` in place, as Nav2's does, and records each path.

    It prepends `root_directory` to each path, like the file system of another host.
    """

    def __init__(self, graph, root_directory=""):
        self.root_directory, self.paths = root_directory, []
        self.content, self.is_failing = "new map", False
        graph.node.create_service(SaveMap, "/map_saver/save_map", self._on_request)

    def _on_request(self, request, response):
        self.paths.append(request.map_url)
        image_path = Path(f"{self.root_directory}{request.map_url}.pgm")
        image_path.write_text("" if self.is_failing else self.content)
        if not self.is_failing:
            image_path.with_suffix(".yaml").write_text(f"image: {image_path.name}\n")
        response.result = not self.is_failing
        return response


class MockPoseGraphSaver:
    """Writes slam_toolbox's two files in place, with different content each time."""

    def __init__(self, graph):
        self.save_count, self.is_failing = 0, False
        service = "/slam_toolbox/serialize_map"
        service_type = pytest.importorskip("slam_toolbox.srv").SerializePoseGraph
        graph.node.create_service(service_type, service, self._on_request)

    def _on_request(self, request, response):
        self.save_count += 1
        for suffix in ".data", ".posegraph":
            Path(request.filename + suffix).write_text(f"{self.save_count:16}" * 65536)
        if self.is_failing:
            response.result = response.RESULT_FAILED_TO_WRITE_FILE
        return response


class MockContainer:
    """A container whose explorer only changes state, and loses its first response to a transition."""

    def __init__(self, graph, lost_transition_id):
        self.graph, self.lost_transition_id = graph, lost_transition_id
        self.state_id, node = State.PRIMARY_STATE_UNCONFIGURED, graph.node
        for service_type, name, callback in [
            (ListNodes, f"{CONTAINER}/_container/list_nodes", lambda _, response: response),
            (LoadNode, f"{CONTAINER}/_container/load_node", self._on_load),
            (GetState, "/frontier_explorer/get_state", self._on_get_state),
            (ChangeState, "/frontier_explorer/change_state", self._on_change_state),
        ]:
            group = ReentrantCallbackGroup()
            node.create_service(service_type, name, callback, callback_group=group)
        graph.record_messages(Empty, "/frontier_explorer/supervisor_heartbeat")
        bond_publisher = node.create_publisher(BondStatus, "/frontier_explorer/bond", 5)
        heartbeat = BondStatus(id="frontier_explorer", instance_id="mock", active=True)
        node.create_timer(0.1, lambda: bond_publisher.publish(heartbeat))

    def _on_load(self, _, response):
        response.success = True
        return response

    def _on_get_state(self, _, response):
        response.current_state.id = self.state_id
        return response

    async def _on_change_state(self, request, response):
        is_activation = request.transition.id == Transition.TRANSITION_ACTIVATE
        self.state_id = (
            State.PRIMARY_STATE_ACTIVE if is_activation else State.PRIMARY_STATE_INACTIVE
        )
        if request.transition.id == self.lost_transition_id:
            self.lost_transition_id = None
            await Future(executor=self.graph.executor)
        response.success = True
        return response
