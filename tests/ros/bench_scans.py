"""Measures the CPU load that laser scans cause in the node. Run it with pytest -s."""

import math
import time

import psutil
import pytest
from bench_large_map import make_rooms_map, measure_longest_burst_ms
from harness import ExplorerClient, RosTestGraph, make_tf_message
from mocks import MockNavigator
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

MAP_SIDE_CELLS = 1000
KNOWN_ROW_COUNT = 60
ROOM_SIDE_M = 10.0
SPEED_M_PER_S = 0.5
DURATION_S = 12.0


def cast_beam(x: float, y: float, angle: float) -> float:
    """The distance to the wall of the first room."""
    return min(
        (ROOM_SIDE_M - position if step > 0 else position) / max(abs(step), 1e-9)
        for position, step in [(x, math.cos(angle)), (y, math.sin(angle))]
    )


@pytest.mark.parametrize("suggest_only", [False, True])
@pytest.mark.parametrize(
    ("beam_count", "rate_hz"), [(0, 10), (360, 10), (360, 40), (3600, 10), (3600, 40)]
)
def test_load(
    graph: RosTestGraph, explorer: ExplorerClient, beam_count: int, rate_hz: int, suggest_only: bool
) -> None:
    """The robot crosses a room of 10 m, of which the map has 3 m. No beams means no scans."""
    increment, sample_count = math.tau / max(beam_count, 1), int(DURATION_S * rate_hz)
    positions = [(2 + SPEED_M_PER_S * index / rate_hz, 1.5) for index in range(sample_count)]
    scans = [
        LaserScan(
            angle_increment=increment,
            range_max=12.0,
            ranges=[cast_beam(x, y, beam * increment) for beam in range(beam_count)],
        )
        for x, y in positions
    ]
    scan_publisher = graph.node.create_publisher(LaserScan, "/scan", qos_profile_sensor_data)
    tf_publisher = graph.node.create_publisher(TFMessage, "/tf", 100)
    MockNavigator(graph)
    process = explorer.start_active_executable(suggest_only=suggest_only)
    graph.publish_message("/map", make_rooms_map(MAP_SIDE_CELLS, KNOWN_ROW_COUNT))
    graph.wait_until(
        lambda: explorer.status.mapped_area and scan_publisher.get_subscription_count()
    )
    start_s, sent_count = time.monotonic(), 0

    def publish_due_scans() -> bool:
        """Returns whether the last one was sent."""
        nonlocal sent_count
        graph.executor.spin_once(timeout_sec=0)
        while sent_count < min(sample_count, (time.monotonic() - start_s) * rate_hz):
            scan = scans[sent_count]
            scan.header.stamp = graph.node.get_clock().now().to_msg()
            scan.header.frame_id = "base_link"
            tf_publisher.publish(make_tf_message(*positions[sent_count], stamp=scan.header.stamp))
            if beam_count:
                scan_publisher.publish(scan)
            sent_count += 1
        return sent_count == sample_count

    def get_cpu_time_s() -> float:
        return sum(psutil.Process(process.pid).cpu_times()[:2])

    start_cpu_time_s = get_cpu_time_s()
    burst_ms = measure_longest_burst_ms(process.pid, publish_due_scans)
    load = (get_cpu_time_s() - start_cpu_time_s) / DURATION_S
    assert "Ignoring" not in process.read_log()
    label = f"{beam_count} beams at {rate_hz} Hz, {suggest_only=}"
    print(f"{label}: {load:.1%} of a core, at most {burst_ms:.0f} ms")
