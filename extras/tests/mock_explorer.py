"""A scripted `~/explore` server, for the timing that the real explorer cannot be made to show."""

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from frontier_explorer.action import Explore
from harness import LATCHED_QOS, RosTestGraph
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future

ACTION_NAME = "/frontier_explorer/explore"


def advertise_action_topics(node: Node, action_type: type, name: str) -> None:
    """An action client counts a server as ready only once these topics have a publisher."""
    node.create_publisher(action_type.Impl.FeedbackMessage, f"{name}/_action/feedback", 10)
    node.create_publisher(GoalStatusArray, f"{name}/_action/status", LATCHED_QOS)


class MockExplorer:
    """Holds one goal until `accept_goal`, and until then ignores requests to cancel it."""

    def __init__(self, graph: RosTestGraph) -> None:
        self.graph, self.goal, self.cancel_request_count = graph, None, 0
        self._acceptance = Future(executor=graph.executor)
        self._result = Future(executor=graph.executor)
        # The test's node is a client of the mission navigator, which Explore takes for a conflict.
        self._node = Node("frontier_explorer", context=graph.context)
        advertise_action_topics(self._node, Explore, ACTION_NAME)
        for service_type, name, callback in [
            (Explore.Impl.SendGoalService, "send_goal", self._on_send_goal),
            (Explore.Impl.GetResultService, "get_result", self._on_get_result),
            (CancelGoal, "cancel_goal", self._on_cancel_goal),
        ]:
            service, group = f"{ACTION_NAME}/_action/{name}", ReentrantCallbackGroup()
            graph.node.create_service(service_type, service, callback, callback_group=group)

    def wait_for_goal(self) -> Explore.Goal:
        return self.graph.wait_until(lambda: self.goal)

    def accept_goal(self) -> None:
        self._acceptance.set_result(True)

    def finish_mission(self, status: int, **result: object) -> None:
        response = Explore.Impl.GetResultService.Response
        self._result.set_result(response(status=status, result=Explore.Result(**result)))

    def is_canceled(self) -> bool:
        return self._result.done() and self._result.result().status == GoalStatus.STATUS_CANCELED

    async def _on_send_goal(self, request: object, response: object) -> object:
        self.goal = request.goal
        response.accepted = await self._acceptance
        return response

    async def _on_get_result(self, _request: object, _response: object) -> object:
        return await self._result

    def _on_cancel_goal(self, _request: object, response: object) -> object:
        self.cancel_request_count += 1
        if self._acceptance.done():
            self.finish_mission(GoalStatus.STATUS_CANCELED, reason="canceled")
        else:
            response.return_code = CancelGoal.Response.ERROR_UNKNOWN_GOAL_ID
        return response
