"""Derives the ending and the figures of one run from its odometry and maps."""

import math
from typing import Any

from nav_msgs.msg import OccupancyGrid, Odometry

from .arguments import Settings
from .coverage import CoverageScorer

MIN_SPEED_M_S = 0.02
MIN_TURN_RATE_RAD_S = 0.1
FIRST_MOTION_TIMEOUT_S = 60.0
MIN_FINISHED_COVERAGE_PERCENT = 99.0
MAX_FINISHED_UNSEEN_M2 = 1.0


class MetricsRecorder:
    def __init__(self, scorer: CoverageScorer, slam_map: OccupancyGrid, time_s: float) -> None:
        self.scorer, self.slam_map = scorer, slam_map
        self.first_motion_s: float | None = None
        self.last_motion_s = time_s
        self.position, self.metres = (0.0, 0.0), 0.0
        # Pairs of seconds since the first motion and coverage in percent.
        self.curve: list[tuple[float, float]] = []
        self.add_map(slam_map, time_s)

    def get_elapsed_s(self, time_s: float) -> float:
        return 0.0 if self.first_motion_s is None else time_s - self.first_motion_s

    def add_odometry(self, odometry: Odometry, time_s: float) -> None:
        point, twist = odometry.pose.pose.position, odometry.twist.twist
        self.metres += math.dist(self.position, (point.x, point.y))
        self.position = point.x, point.y
        speed = math.hypot(twist.linear.x, twist.linear.y)
        if speed > MIN_SPEED_M_S or abs(twist.angular.z) > MIN_TURN_RATE_RAD_S:
            self.last_motion_s = time_s
            if self.first_motion_s is None:
                self.first_motion_s = time_s

    def add_map(self, slam_map: OccupancyGrid, time_s: float) -> None:
        self.slam_map = slam_map
        coverage = self.scorer.compute_coverage_percent(slam_map)
        self.curve.append((round(self.get_elapsed_s(time_s), 1), round(coverage, 2)))

    def find_ending(self, time_s: float, settings: Settings, has_crashed: bool) -> str | None:
        """Returns None while the run continues."""
        idle_s = time_s - self.last_motion_s
        if self.first_motion_s is None:
            return "no motion" if idle_s >= FIRST_MOTION_TIMEOUT_S else None
        if self.get_elapsed_s(self.last_motion_s) >= settings.time_limit:
            return "time limit"
        if idle_s >= settings.idle_timeout:
            return "crashed" if has_crashed else "stopped"
        return None

    def build_metrics(self, ending: str) -> dict[str, Any]:
        seconds, coverage = self.get_elapsed_s(self.last_motion_s), self.curve[-1][1]
        largest_unseen_m2 = round(self.scorer.compute_largest_unseen_m2(self.slam_map), 2)
        return {
            "ending": ending,
            "seconds": round(seconds, 1),
            "s90": next((time_s for time_s, percent in self.curve if percent >= 90), None),
            "metres": round(self.metres, 1),
            "mean_speed": round(self.metres / seconds, 3) if seconds else None,
            "coverage": coverage,
            "largest_unseen_m2": largest_unseen_m2,
            "finished": ending == "stopped"
            and coverage >= MIN_FINISHED_COVERAGE_PERCENT
            and largest_unseen_m2 <= MAX_FINISHED_UNSEEN_M2,
            "curve": self.curve,
        }
