"""Laser scans and SLAM's poses."""

import math
import signal

import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped
from harness import get_marker_points, make_tf_message
from mocks import MockNavigator, StationaryRobot
from nav2_msgs.action import DriveOnHeading, Spin
from rclpy.duration import Duration
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from visualization_msgs.msg import MarkerArray


def start_lidar(graph, frame, beam_count=181, first_angle_deg=60):
    """Publishes scans without a return over 60 degrees, stamped ahead of the last pose."""
    publisher = graph.node.create_publisher(LaserScan, "/scan", qos_profile_sensor_data)
    scan = LaserScan(range_min=0.05, range_max=3.0, ranges=[math.inf] * beam_count)
    scan.angle_min, scan.angle_increment = math.radians(first_angle_deg), math.radians(1 / 3)
    scan.header.frame_id = frame

    def publish_scan():
        scan.header.stamp = (graph.node.get_clock().now() + Duration(seconds=0.1)).to_msg()
        publisher.publish(scan)

    graph.node.create_timer(0.05, publish_scan)


def test_scan_of_inverted_sensor_moves_frontier(graph, explorer):
    StationaryRobot(graph, position=(5, 1))
    markers = graph.record_messages(MarkerArray, f"{explorer.name}/frontiers")
    explorer.start_active_executable(suggest_only=True, sensor_range=3.0)
    # A yaw of 90 degrees and a roll of 180: the beams point forward, and would otherwise point back.
    mount = make_tf_message(0.2, 0, parent="base_link", child="laser")
    rotation = mount.transforms[0].transform.rotation
    rotation.x, rotation.y, rotation.w = math.sqrt(0.5), math.sqrt(0.5), 0.0
    graph.publish_message("/tf_static", mount)
    points = graph.wait_until(lambda: get_marker_points(markers, "open"))
    assert max(point.x for point in points) < 6.2

    start_lidar(graph, "laser")
    graph.wait_until(lambda: any(point.x > 7 for point in get_marker_points(markers[-1:], "open")))


def test_reports_unknown_scan_frame_once_and_keeps_exploring(graph, explorer, navigator):
    start_lidar(graph, "missing_laser")
    process = explorer.start_active_executable()
    graph.wait_for_log(process, "their frame `missing_laser`")
    navigator.wait_for_goal()
    assert process.read_log().count("missing_laser") == 1


def test_reports_malformed_scan(graph, explorer, navigator):
    start_lidar(graph, "base_link", beam_count=1)
    process = explorer.start_active_executable()
    graph.wait_for_log(process, "`ranges` has 1 values")


def test_subscribes_to_slam_pose_and_disables_empty_scan_topic(graph, explorer):
    pose_publisher = graph.node.create_publisher(PoseWithCovarianceStamped, "/pose", 10)
    explorer.start_active_executable(scan_topic="''")
    graph.wait_until(pose_publisher.get_subscription_count)
    assert graph.node.count_subscribers("/scan") == 0


@pytest.mark.parametrize("first_angle_deg", [-30, 60])
def test_maneuvers_outside_map_and_cancels_on_shutdown(graph, explorer, first_angle_deg):
    StationaryRobot(graph, position=(3, -1))
    MockNavigator(graph)
    spin = MockNavigator(graph, action=Spin, action_name="spin")
    drive = MockNavigator(graph, action=DriveOnHeading, action_name="drive_on_heading")
    start_lidar(graph, "base_link", first_angle_deg=first_angle_deg)
    process = explorer.start_active_executable()
    if first_angle_deg < 0:
        server, goal = drive, drive.wait_for_goal()
        assert (goal.target.x, goal.speed) == pytest.approx((1.0, 0.2))
    else:
        server, goal = spin, spin.wait_for_goal()
        assert goal.target_yaw > 0
    assert goal.time_allowance.sec == 10
    process.send_signal(signal.SIGINT)
    graph.wait_until(server.is_last_goal_canceled)
