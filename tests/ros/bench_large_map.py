"""Measures the longest time for which a large map blocks the executor. Run it with pytest -s."""

import array
import time
from pathlib import Path

import pytest
from harness import LATCHED_QOS, make_tf_message
from nav_msgs.msg import OccupancyGrid
from visualization_msgs.msg import MarkerArray

MAP_SIDE_CELLS = 8000
ROOM_SIDE_CELLS = 200
DOOR_CELLS = range(100, 130)


def make_rooms_map(side_cells, known_row_count):
    """Rooms of 10 m with a door in each wall. Rows from `known_row_count` on are unknown."""
    indexes, occupied = range(side_cells), bytes([100])
    wall_row = bytes(0 if x % ROOM_SIDE_CELLS in DOOR_CELLS else 100 for x in indexes)
    room_row = bytes(0 if x % ROOM_SIDE_CELLS else 100 for x in indexes)
    door_row = bytes(side_cells)
    rows = [
        wall_row if y % ROOM_SIDE_CELLS == 0 else room_row if wall_row[y] else door_row
        for y in range(1, known_row_count)
    ]
    cells = occupied * side_cells + b"".join(occupied + row[1:-1] + occupied for row in rows)
    message = OccupancyGrid()
    message.data = array.array("b", cells.ljust(side_cells**2, b"\xff"))
    message.info.width = message.info.height = side_cells
    message.info.resolution = 0.05
    return message


def measure_longest_burst_ms(pid, is_done):
    """Returns the most CPU time that the main thread uses between two sleeps."""
    task_directory, longest_ms, last_sleep_ms = Path(f"/proc/{pid}/task/{pid}"), 0.0, None
    while not is_done():
        cpu_time_ms = int((task_directory / "schedstat").read_text().split()[0]) / 1e6
        last_sleep_ms = cpu_time_ms if last_sleep_ms is None else last_sleep_ms
        longest_ms = max(longest_ms, cpu_time_ms - last_sleep_ms)
        if (task_directory / "stat").read_text().rpartition(") ")[2].startswith("S"):
            last_sleep_ms = cpu_time_ms
        time.sleep(0.005)
    return longest_ms


@pytest.mark.parametrize("strategy", ["tour", "nearest", "classic"])
def test_longest_burst(graph, explorer, strategy):
    process = explorer.start_executable(use_sim_time=False, suggest_only=True, strategy=strategy)
    assert explorer.change_state("configure", "activate")
    markers = graph.record_messages(MarkerArray, f"{explorer.name}/frontiers", raw=True)
    graph.publish_message("/tf_static", make_tf_message(5, 5))
    map_publisher = graph.node.create_publisher(OccupancyGrid, "/map", LATCHED_QOS)

    def is_processed():
        """Whether the area has grown, and two ticks have passed since."""
        graph.executor.spin_once(timeout_sec=0)
        if explorer.status.mapped_area == previous_area:
            markers.clear()
        return len(markers) >= 2

    for known_ratio in 0.49, 0.79, 0.99:
        previous_area = explorer.status.mapped_area
        map_publisher.publish(make_rooms_map(MAP_SIDE_CELLS, int(MAP_SIDE_CELLS * known_ratio)))
        burst_ms = measure_longest_burst_ms(process.pid, is_processed)
        print(
            f"{strategy}, {MAP_SIDE_CELLS} cells a side, {known_ratio:.0%} known: {burst_ms:.0f} ms"
        )
