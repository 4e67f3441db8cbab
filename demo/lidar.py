#!/usr/bin/env python3
"""The demo robot's lidar: ray-casts the floor plan on `world` from the odometry pose.

The lidar of nav2_loopback_sim is not used, since its steep beams pass through walls.
"""

import contextlib
import math
from collections.abc import Iterable

import numpy as np
import rclpy
from frontier_explorer.demo.grid import PaddedGrid, Pose, compose_poses, get_yaw
from geometry_msgs.msg import PointStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

BEAM_SPACING_DEG = 0.5
SCAN_PERIOD_S = 0.1
RANGE_STDDEV_M = 0.01
BODY_RADIUS_M = 0.17
# Each robot's position in the floor plan, with its namespace as the frame.
POSITIONS_TOPIC = "/demo_positions"


def create_scan(
    floor_plan: PaddedGrid, pose: Pose, range_m: float, fov_deg: float, robots: Iterable[Pose] = ()
) -> LaserScan:
    """Every cell that is not free blocks a beam, as in `frontier sim`, and so do other `robots`."""
    beam_count, increment = round(fov_deg / BEAM_SPACING_DEG), math.radians(BEAM_SPACING_DEG)
    angle_min = -increment * beam_count / 2
    column, row, yaw = floor_plan.to_cell_pose(pose)
    angles = yaw + angle_min + increment * np.arange(beam_count, dtype=np.float32)
    # The distances, in cells, at which each beam is sampled.
    distances = np.arange(0, range_m / floor_plan.resolution, 0.5, dtype=np.float32)
    columns = np.outer(np.cos(angles), distances) + column
    rows = np.outer(np.sin(angles), distances) + row
    hits = floor_plan.get_values(columns, rows) != 0
    for robot in robots:
        x, y, _ = floor_plan.to_cell_pose(robot)
        hits |= (columns - x) ** 2 + (rows - y) ** 2 <= (BODY_RADIUS_M / floor_plan.resolution) ** 2
    ranges = distances[hits.argmax(axis=1)] * floor_plan.resolution
    ranges += np.random.normal(0.0, RANGE_STDDEV_M, beam_count)
    scan = LaserScan(
        angle_min=angle_min,
        angle_max=angle_min + increment * (beam_count - 1),
        angle_increment=increment,
        scan_time=SCAN_PERIOD_S,
        range_min=0.05,
        range_max=range_m,
    )
    scan.ranges.extend(np.where(hits.any(axis=1), ranges, math.inf).tolist())
    return scan


class Lidar:
    def __init__(self, node: Node) -> None:
        self.start_pose: Pose = tuple(node.declare_parameter("start", [0.0, 0.0, 0.0]).value)
        self.range_m: float = node.declare_parameter("range", Parameter.Type.DOUBLE).value
        self.fov_deg: float = node.declare_parameter("fov", Parameter.Type.DOUBLE).value
        self.floor_plan: PaddedGrid | None = None
        self.next_scan_time_s = 0.0
        self.scan_publisher = node.create_publisher(LaserScan, "scan", 10)
        latched_qos = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_subscription(OccupancyGrid, "world", self.on_world, latched_qos)
        # `odom` is not published while the robot is stationary, but `tf` is.
        node.create_subscription(TFMessage, "tf", self.on_tf, 10)
        self.name = node.get_namespace()
        self.other_robots: dict[str, Pose] = {}
        self.position_publisher = node.create_publisher(PointStamped, POSITIONS_TOPIC, 10)
        node.create_subscription(PointStamped, POSITIONS_TOPIC, self.on_position, 10)

    def on_position(self, message: PointStamped) -> None:
        if message.header.frame_id != self.name:
            self.other_robots[message.header.frame_id] = (message.point.x, message.point.y, 0.0)

    def publish_position(self, pose: Pose) -> None:
        message = PointStamped()
        message.header.frame_id, message.point.x, message.point.y = self.name, pose[0], pose[1]
        self.position_publisher.publish(message)

    def on_world(self, grid: OccupancyGrid) -> None:
        self.floor_plan = PaddedGrid(grid)

    def on_tf(self, message: TFMessage) -> None:
        for transform in message.transforms:
            header = transform.header
            time_s = header.stamp.sec + header.stamp.nanosec * 1e-9
            if self.floor_plan and header.frame_id == "odom" and time_s >= self.next_scan_time_s:
                # Counted from the previous deadline, so that jitter does not lower the rate.
                self.next_scan_time_s = max(self.next_scan_time_s + SCAN_PERIOD_S, time_s)
                position, rotation = transform.transform.translation, transform.transform.rotation
                pose = compose_poses(self.start_pose, (position.x, position.y, get_yaw(rotation)))
                self.publish_position(pose)
                robots = self.other_robots.values()
                scan = create_scan(self.floor_plan, pose, self.range_m, self.fov_deg, robots)
                scan.header.stamp, scan.header.frame_id = header.stamp, "base_link"
                self.scan_publisher.publish(scan)


def main() -> None:
    rclpy.init()
    node = Node("demo_lidar")
    Lidar(node)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
