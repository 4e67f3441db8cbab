"""Starts, monitors and stops a command with all its descendants."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

import psutil

SHUTDOWN_TIMEOUT_S = 8.0
ERROR_LINE_COUNT = 10


class ProcessTree:
    # `ros2 launch` logs a crashed child, and continues or exits with code 0.
    FAILURE_PATTERN = "process has died"
    # Sent by the kernel if the benchmark is killed. `ros2 launch` forwards only SIGINT.
    PARENT_DEATH_SIGNAL = "INT"

    def __init__(self, name: str, command: list[str], log_path: Path) -> None:
        self.name, self.log_path = name, log_path
        log_path.parent.mkdir(parents=True, exist_ok=True)
        with log_path.open("w") as log:
            self.root = psutil.Popen(
                ["setpriv", "--pdeathsig", self.PARENT_DEATH_SIGNAL, "--", *command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes = {self.root}

    def find_processes(self) -> list[psutil.Process]:
        """Returns the running processes, including known ones whose parent has exited."""
        with contextlib.suppress(psutil.NoSuchProcess):
            self.processes.update(self.root.children(recursive=True))
        return [process for process in self.processes if process.is_running()]

    def read_log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def create_error(self, cause: str) -> RuntimeError:
        lines = self.read_log().splitlines()[-ERROR_LINE_COUNT:]
        return RuntimeError("\n  ".join([f"{self.name} {cause}; see {self.log_path}", *lines]))

    def find_logged_failure(self) -> str | None:
        match = re.search(f"^.*({self.FAILURE_PATTERN}).*", self.read_log(), re.MULTILINE)
        return match[0] if match else None

    def has_failed(self) -> bool:
        return bool(self.root.poll() or self.find_logged_failure())

    def validate_is_running(self, phase: str) -> None:
        if (code := self.root.poll()) is not None:
            raise self.create_error(f"exited with code {code} {phase}")
        if failure := self.find_logged_failure():
            raise self.create_error(f"failed {phase}: {failure}")

    def signal_group(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.root.pid, number)

    def close(self) -> None:
        processes = self.find_processes()
        self.signal_group(signal.SIGINT)
        _, survivors = psutil.wait_procs(processes, SHUTDOWN_TIMEOUT_S)
        self.signal_group(signal.SIGKILL)
        # A descendant may have left the process group.
        for process in survivors:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.root.wait()
