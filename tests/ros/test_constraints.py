"""Nav2's other actions, the keep-out mask and the footprint."""

import signal

import pytest
from action_msgs.msg import GoalStatus, GoalStatusArray
from geometry_msgs.msg import Point32, PolygonStamped
from harness import LATCHED_QOS, get_marker_points, make_grid, make_tf_message
from mocks import MockNavigator, StationaryRobot, make_corridor_map
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import DurabilityPolicy, QoSProfile
from visualization_msgs.msg import MarkerArray


def test_pauses_for_goals_of_other_nav2_actions(graph, explorer, navigator):
    explorer.start_active_executable()
    actions = "navigate_through_poses", "dock_robot", "undock_robot", "assisted_teleop"
    for index, action in enumerate(actions):
        navigator.wait_for_goal()
        goal = GoalStatus(status=GoalStatus.STATUS_EXECUTING)
        goal.goal_info.goal_id.uuid = [index + 1] * 16
        graph.publish_message(f"/{action}/_action/status", GoalStatusArray(status_list=[goal]))
        explorer.wait_for_state("paused", "overridden")
        graph.wait_until(navigator.is_last_goal_canceled)
        assert explorer.call_trigger("start").success
        explorer.wait_for_state("exploring")


def test_pauses_for_external_goal_that_is_aborted_immediately(graph, explorer, navigator):
    process = explorer.start_active_executable()
    navigator.wait_for_goal()
    topic = "/navigate_through_poses/_action/status"
    qos = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    publisher = graph.publish_message(topic, GoalStatusArray(), qos)
    # Both messages are queued before the executor runs again.
    process.send_signal(signal.SIGSTOP)
    for status in GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_ABORTED:
        publisher.publish(GoalStatusArray(status_list=[GoalStatus(status=status)]))
    process.send_signal(signal.SIGCONT)
    explorer.wait_for_state("paused", "overridden")


def test_waits_for_transform_of_keepout_mask_and_applies_it(graph, explorer, navigator):
    markers = graph.record_messages(MarkerArray, f"{explorer.name}/frontiers")
    mask_publisher = graph.node.create_publisher(OccupancyGrid, "/keepout_filter_mask", LATCHED_QOS)
    mask_publisher.publish(make_grid([[100]], 0.2, frame="building"))
    explorer.start_active_executable()
    graph.wait_until(lambda: "building" in explorer.status.detail)
    assert explorer.status.state == "waiting" and not navigator.goals

    graph.publish_message("/tf_static", make_tf_message(3, 0.2, child="building"))
    navigator.wait_for_goal()
    point = graph.wait_until(lambda: get_marker_points(markers, "keepout"))[-1]
    assert (point.x, point.y) == pytest.approx((3.1, 0.3))


def test_waits_for_advertised_keepout_mask(graph, explorer, navigator):
    mask_publisher = graph.node.create_publisher(OccupancyGrid, "/keepout_filter_mask", LATCHED_QOS)
    explorer.start_active_executable()
    graph.wait_until(lambda: explorer.status.mapped_area > 0)
    mask_publisher.publish(make_grid([[0] * 4 + [100] * 6] * 2, 1.0))
    graph.wait_until(lambda: navigator.goals or explorer.status.state == "finished")
    assert all(goal.pose.position.x < 4 for goal in navigator.goals.values())


class SquareRobot(StationaryRobot):
    """A robot of 0.9 x 0.9 m at (1, 1), in a corridor with a 0.6 m door at x = 3."""

    def __init__(self, graph, rear_length_m):
        super().__init__(graph)
        door_map = make_corridor_map()
        for row in [*range(7), *range(13, 20)]:
            door_map.data[row * door_map.info.width + 30] = 100
        self.map_publisher.publish(door_map)
        graph.node.create_timer(1.0, lambda: self.map_publisher.publish(door_map))

        self.footprint = PolygonStamped()
        self.footprint.header.frame_id = "map"
        rear_x, front_x = 1 - rear_length_m, 1.9 - rear_length_m
        vertices = (rear_x, 0.55), (front_x, 0.55), (front_x, 1.45), (rear_x, 1.45)
        self.footprint.polygon.points = [Point32(x=x, y=y) for x, y in vertices]
        topic = "/global_costmap/published_footprint"
        self.footprint_publisher = graph.node.create_publisher(PolygonStamped, topic, 1)

    def publish_footprint(self):
        self.footprint.header.stamp = self.get_stamp()
        self.footprint_publisher.publish(self.footprint)


def has_goal_beyond_door(graph, explorer, navigator):
    graph.wait_until(lambda: navigator.goals or explorer.status.state == "finished")
    return any(goal.pose.position.x > 3 for goal in navigator.goals.values())


def test_waits_for_advertised_footprint(graph, explorer):
    robot, navigator = SquareRobot(graph, rear_length_m=0.45), MockNavigator(graph)
    explorer.start_active_executable()
    graph.wait_until(lambda: explorer.status.mapped_area > 0)
    graph.node.create_timer(0.2, robot.publish_footprint)
    assert not has_goal_beyond_door(graph, explorer, navigator)


@pytest.mark.parametrize(("rear_length_m", "fits_through_door"), [(0.1, True), (0.45, False)])
def test_measures_inscribed_radius_from_base_frame_origin(
    graph, explorer, rear_length_m, fits_through_door
):
    robot, navigator = SquareRobot(graph, rear_length_m), MockNavigator(graph)
    graph.node.create_timer(0.2, robot.publish_footprint)
    explorer.start_active_executable(explore_on_activate=False)
    graph.wait_until(robot.footprint_publisher.get_subscription_count)
    robot.wait_for_transforms(20)
    assert explorer.call_trigger("start").success
    assert has_goal_beyond_door(graph, explorer, navigator) == fits_through_door
