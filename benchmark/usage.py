"""Measures the CPU and memory of processes."""

import contextlib
from collections import defaultdict

import psutil

# `ros2 launch` and `ros2 run` only start the processes that are measured.
LAUNCHER_NAME = "ros2"


class UsageMeter:
    """Usage between the first sample and the last, by process name."""

    def __init__(self) -> None:
        self.sample_times_s: list[float] = []
        self.cpu_totals_s: dict[psutil.Process, float] = {}
        self.cpu_used_s: dict[str, float] = defaultdict(float)
        self.peak_private_mb: dict[str, float] = defaultdict(float)

    def add_sample(self, time_s: float, processes: list[psutil.Process]) -> None:
        private_mb: dict[str, float] = defaultdict(float)
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                name, times, memory = process.name(), process.cpu_times(), process.memory_info()
                total_s = times.user + times.system
                if self.sample_times_s:
                    self.cpu_used_s[name] += total_s - self.cpu_totals_s.get(process, 0.0)
                self.cpu_totals_s[process] = total_s
                # Mapped files and shared segments belong to ROS and the transport.
                private_mb[name] += (memory.rss - memory.shared) / 1e6
                self.peak_private_mb[name] = max(self.peak_private_mb[name], private_mb[name])
        self.sample_times_s.append(time_s)

    def get_usage(self) -> dict[str, dict[str, float]]:
        """Empty with fewer than two samples."""
        return {
            name: {
                "cpu_percent": round(
                    100 * used_s / (self.sample_times_s[-1] - self.sample_times_s[0]), 2
                ),
                "private_mb": round(self.peak_private_mb[name], 1),
            }
            for name, used_s in sorted(self.cpu_used_s.items())
            if name != LAUNCHER_NAME
        }


def sum_usage(usage_by_name: dict[str, dict[str, float]], key: str) -> float | None:
    values = [usage[key] for usage in usage_by_name.values()]
    return round(sum(values), 2) if values else None
