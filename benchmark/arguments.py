"""The command line."""

import argparse
import math
import shlex
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from frontier_explorer.demo import inputs

# A higher id maps to Linux's ephemeral ports.
MAX_DOMAIN_ID = 101


class Explorer(NamedTuple):
    label: str
    command: list[str]


class Settings(NamedTuple):
    """The options that must be equal for runs to be comparable."""

    range: float
    fov: float
    area: float
    nav2_params: str
    slam_params: str
    time_limit: float
    idle_timeout: float


def parse_explorer(text: str) -> Explorer:
    label, _, command_line = text.partition("=")
    try:
        command = shlex.split(command_line)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"{error} in {text!r}") from error
    # Without a label, `ros2 launch x y a:=b` would be split at its launch argument.
    if not (label.strip() and label.isprintable() and command) or label.endswith(":"):
        raise argparse.ArgumentTypeError(f"expected LABEL=COMMAND, not {text!r}")
    if not shutil.which(command[0]):
        raise argparse.ArgumentTypeError(f"`{command[0]}` of `{label}` is not an executable")
    return Explorer(label, command)


def parse_count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a positive integer, not {text!r}")
    return int(text)


def parse_duration(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"expected a positive number of seconds, not {text!r}")
    return float(text)


def create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="benchmark",
        description="Compare explorers on Nav2 and slam_toolbox, with a simulated robot.",
    )
    parser.add_argument(
        "worlds",
        nargs="*",
        type=Path,
        metavar="WORLD.yaml",
        help="floor plans in map_server's format (default: the built-in building)",
    )
    parser.add_argument(
        "--explorer",
        action="append",
        required=True,
        type=parse_explorer,
        metavar="LABEL=COMMAND",
        help="an explorer and the command that starts it; may be repeated",
    )
    output_directory = time.strftime("benchmark_%Y%m%d_%H%M%S")
    options: list[tuple[str, str, Callable[[str], object], object, str]] = [
        ("--generated", "N", parse_count, None, "add this many generated buildings"),
        ("--area", "M2", float, 100.0, "the area of each generated building"),
        ("--runs", "N", parse_count, 1, "runs per explorer and world"),
        ("--range", "M", float, inputs.DEFAULT_RANGE_M, "the lidar's range"),
        ("--fov", "DEG", float, inputs.DEFAULT_FOV_DEG, "the lidar's field of view"),
        ("--nav2-params", "FILE", str, "", "Nav2's parameters, instead of its stock file"),
        ("--slam-params", "FILE", str, "", "slam_toolbox's parameters, instead of its stock file"),
        ("--time-limit", "S", parse_duration, 1500.0, "the maximum duration of a run"),
        ("--idle-timeout", "S", parse_duration, 25.0, "the time without motion that ends a run"),
        ("--domain-id", "N", parse_count, 67, "an unused ROS_DOMAIN_ID"),
        ("--output-directory", "DIR", Path, output_directory, "for results; reuse it to resume"),
    ]
    for flag, metavar, parse, default, description in options:
        suffix = " (default: %(default)s)" if default else ""
        parser.add_argument(
            flag, metavar=metavar, type=parse, default=default, help=description + suffix
        )
    return parser


def validate_unique(kind: str, names: list[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise ValueError(f"{kind} `{name}` is used more than once")


def validate_arguments(arguments: argparse.Namespace) -> None:
    validate_unique("explorer label", [explorer.label for explorer in arguments.explorer])
    inputs.validate_lidar(vars(arguments))
    inputs.resolve_params_files(arguments.nav2_params, arguments.slam_params)
    if arguments.domain_id > MAX_DOMAIN_ID:
        raise ValueError(f"--domain-id must be 1 to {MAX_DOMAIN_ID}, not {arguments.domain_id}")


def get_settings(arguments: argparse.Namespace) -> Settings:
    return Settings(*(getattr(arguments, name) for name in Settings._fields))


def create_worlds(arguments: argparse.Namespace, directory: Path) -> list[inputs.World]:
    """Validates the given floor plans, and writes the other ones to `directory`."""
    worlds = [inputs.load_world(path) for path in arguments.worlds]
    for seed in range(arguments.generated or 0):
        options = f"--seed={seed}", f"--area={arguments.area}"
        worlds.append(inputs.create_building(directory / f"generated_{seed}.yaml", *options))
    validate_unique("world name", [world.path.stem for world in worlds])
    return worlds or [inputs.create_building(directory / "studio.yaml")]
