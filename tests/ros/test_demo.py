"""The demo's lidar and the validation of its inputs."""

import math
from pathlib import Path

import pytest
from ament_index_python import get_package_share_path
from frontier_explorer.demo.grid import PaddedGrid
from frontier_explorer.demo.inputs import resolve_params_files
from frontier_explorer.demo.lidar import create_scan
from frontier_explorer.demo.team import write_params_files
from harness import PACKAGE, make_grid, skip_unless_installed

TUNED_SLAM_FILE = str(get_package_share_path(PACKAGE) / "config" / "slam_toolbox_tuned.yaml")
# Half a cell of sampling error, and five standard deviations of noise.
RANGE_TOLERANCE_M = 0.1


def scan_room(range_m, fov_deg):
    """Scans a room of 6 m by 2 m from 1 m before its left wall, facing up."""
    room = PaddedGrid(make_grid([[0] * 60] * 20, 0.1))
    return create_scan(room, (1.0, 0.5, math.pi / 2), range_m, fov_deg)


def test_full_scan_runs_counterclockwise_from_behind():
    scan = scan_room(12.0, 360.0)
    assert (scan.angle_min, len(scan.ranges)) == (pytest.approx(-math.pi), 720)
    assert list(scan.ranges[::180]) == pytest.approx([0.5, 5.0, 1.5, 1.0], abs=RANGE_TOLERANCE_M)


def test_range_and_fov_limit_scan():
    scan = scan_room(3.0, 180.0)
    assert (scan.angle_min, len(scan.ranges)) == (pytest.approx(-math.pi / 2), 360)
    assert scan.range_max == 3.0
    assert list(scan.ranges[::180]) == pytest.approx([math.inf, 1.5], abs=RANGE_TOLERANCE_M)


def test_other_robot_blocks_beams():
    room = PaddedGrid(make_grid([[0] * 60] * 20, 0.1))
    scan = create_scan(room, (1.0, 1.0, 0.0), 12.0, 360.0, [(3.0, 1.0, 0.0)])
    assert scan.ranges[360] == pytest.approx(1.83, abs=RANGE_TOLERANCE_M)


def test_team_files_follow_namespace(tmp_path):
    skip_unless_installed("nav2_bringup", "slam_toolbox")
    nav2_file = tmp_path / "nav2.yaml"
    nav2_file.write_text("costmap: {scan: {topic: /scan}, odom_topic: odom}")
    files = write_params_files(resolve_params_files(nav2_file, TUNED_SLAM_FILE), "robot2", tmp_path)
    nav2, slam = (Path(files[name]).read_text() for name in ("params_file", "slam_params_file"))
    assert "topic: /robot2/scan" in nav2 and "odom_topic: odom" in nav2
    assert slam.startswith("/**/slam_toolbox:")
    assert "map_update_interval: 0.5" in slam


def test_passes_slam_file_only_if_given():
    skip_unless_installed("nav2_bringup")
    assert "slam_params_file" not in resolve_params_files("", "")
    assert resolve_params_files("", TUNED_SLAM_FILE)["slam_params_file"] == TUNED_SLAM_FILE


def test_rejects_slam_file_that_would_be_ignored():
    skip_unless_installed("nav2_bringup")
    with pytest.raises(ValueError, match="overrides"):
        resolve_params_files(TUNED_SLAM_FILE, TUNED_SLAM_FILE)
    with pytest.raises(ValueError, match="no `slam_toolbox` section"):
        resolve_params_files("", TUNED_SLAM_FILE.replace("slam_toolbox_tuned", "classic"))
