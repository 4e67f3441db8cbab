"""Lookups in an occupancy grid, and transforms between planar frames."""

import math

import numpy as np
from geometry_msgs.msg import Quaternion
from nav_msgs.msg import OccupancyGrid

# x, y and yaw.
Pose = tuple[float, float, float]


def get_yaw(rotation: Quaternion) -> float:
    return 2 * math.atan2(rotation.z, rotation.w)


def compose_poses(frame: Pose, pose: Pose) -> Pose:
    """Transforms `pose` from `frame` to the parent of `frame`. Its x and y may be arrays."""
    (x, y, yaw), sin, cos = pose, math.sin(frame[2]), math.cos(frame[2])
    return frame[0] + cos * x - sin * y, frame[1] + sin * x + cos * y, frame[2] + yaw


def invert_pose(pose: Pose) -> Pose:
    return compose_poses((0.0, 0.0, -pose[2]), (-pose[0], -pose[1], 0.0))


class PaddedGrid:
    """An occupancy grid with a border of one unknown cell, which represents all space outside."""

    def __init__(self, grid: OccupancyGrid) -> None:
        info, origin = grid.info, grid.info.origin
        cells = np.asarray(grid.data).reshape(info.height, info.width)
        self.cells = np.pad(cells, 1, constant_values=-1)
        self.resolution = float(info.resolution)
        self.origin = compose_poses(
            (origin.position.x, origin.position.y, get_yaw(origin.orientation)),
            (-self.resolution, -self.resolution, 0.0),
        )

    def to_cell_pose(self, pose: Pose) -> Pose:
        """Returns the fractional column and row of `pose`, and its yaw in the grid."""
        x, y, yaw = compose_poses(invert_pose(self.origin), pose)
        return x / self.resolution, y / self.resolution, yaw

    def get_values(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        height, width = self.cells.shape
        return np.asarray(
            self.cells.take(
                rows.clip(0, height - 1).astype(np.int32) * width
                + columns.clip(0, width - 1).astype(np.int32)
            )
        )
