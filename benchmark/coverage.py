"""Compares a SLAM map with the floor plan."""

import numpy as np
from frontier_explorer.demo.grid import PaddedGrid, Pose, compose_poses, invert_pose
from nav_msgs.msg import OccupancyGrid
from scipy import ndimage

# As in `frontier sim`: Nav2's stock radius, and the additional clearance that a position needs.
ROBOT_RADIUS_M = 0.22
CLEARANCE_MARGIN_M = 0.05


def find_traversable_floor(floor_plan: PaddedGrid, start: Pose) -> np.ndarray:
    """Returns the mask of the cells that the robot's body can pass over from `start`."""
    clearance_m = ndimage.distance_transform_edt(floor_plan.cells == 0, floor_plan.resolution)
    regions, _ = ndimage.label(clearance_m > ROBOT_RADIUS_M + CLEARANCE_MARGIN_M)
    column, row, _ = floor_plan.to_cell_pose(start)
    region = regions[int(row), int(column)]
    if not region:
        raise ValueError(f"a robot of radius {ROBOT_RADIUS_M} m does not fit at start {start}")
    distance_m = ndimage.distance_transform_edt(regions != region, floor_plan.resolution)
    return np.asarray(distance_m <= ROBOT_RADIUS_M)


class CoverageScorer:
    """Scores maps whose frame has its origin at the `start` pose of the floor plan."""

    def __init__(self, world: OccupancyGrid, start: Pose) -> None:
        floor_plan = PaddedGrid(world)
        self.resolution = float(floor_plan.resolution)
        self.is_floor = find_traversable_floor(floor_plan, start)
        y, x = (np.argwhere(self.is_floor).T + 0.5) * self.resolution
        origin_in_map = compose_poses(invert_pose(start), floor_plan.origin)
        self.floor_poses = compose_poses(origin_in_map, (x, y, 0.0))

    def find_unseen_cells(self, slam_map: OccupancyGrid) -> np.ndarray:
        """Returns, for each floor cell, whether it is unknown in `slam_map` or outside it."""
        grid = PaddedGrid(slam_map)
        columns, rows, _ = grid.to_cell_pose(self.floor_poses)
        return np.asarray(grid.get_values(columns, rows) < 0)

    def compute_coverage_percent(self, slam_map: OccupancyGrid) -> float:
        return 100 * (1 - float(self.find_unseen_cells(slam_map).mean()))

    def compute_largest_unseen_m2(self, slam_map: OccupancyGrid) -> float:
        is_unseen = np.zeros_like(self.is_floor)
        is_unseen[self.is_floor] = self.find_unseen_cells(slam_map)
        patches, _ = ndimage.label(is_unseen)
        return float(np.bincount(patches.ravel())[1:].max(initial=0)) * self.resolution**2
