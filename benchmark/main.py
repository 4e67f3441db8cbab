"""Validates the inputs, runs every explorer in every world, and writes the results."""

import argparse
import itertools
import sys
import tempfile
from pathlib import Path

import rclpy
import yaml
from frontier_explorer.demo.inputs import World
from rclpy.signals import SignalHandlerOptions

from . import interrupts
from .arguments import create_parser, create_worlds, get_settings, validate_arguments
from .chart import draw_chart
from .isolation import isolate_environment, validate_domain_is_unused
from .records import Record, append_record, filter_records, load_records
from .runner import run_explorer, validate_explorer
from .table import format_results

RECORDS_FILE_NAME = "runs.jsonl"


def run_missing(arguments: argparse.Namespace, worlds: list[World], records: list[Record]) -> None:
    """Performs the runs that `records` lacks, and appends them to it and to its file."""
    settings, directory = get_settings(arguments), arguments.output_directory
    # Explorers alternate, so that a change in the machine's load affects all of them.
    runs = list(itertools.product(range(1, arguments.runs + 1), worlds, arguments.explorer))
    for index, (run, world, explorer) in enumerate(runs, 1):
        key = {"world": world.path.stem, "explorer": explorer.label, "run": run}
        is_recorded = bool(filter_records(records, **key))
        progress = f"[{index}/{len(runs)}] {explorer.label} in {world.path.stem}, run {run}"
        print(progress + (": already recorded" if is_recorded else ""), file=sys.stderr)
        if not is_recorded:
            logs = f"logs/{len(records) + 1}"
            record = key | run_explorer(explorer, world, settings, directory / logs)
            record |= {"command": explorer.command, "start": world.start, "logs": logs}
            record |= {"settings": settings._asdict()}
            append_record(directory / RECORDS_FILE_NAME, record)
            records.append(record)


def write_results(records: list[Record], directory: Path) -> None:
    tables = format_results(records)
    (directory / "results.md").write_text(tables)
    draw_chart(records, directory / "coverage.svg")
    print(tables, end="")
    print(f"Wrote results.md and coverage.svg to {directory}", file=sys.stderr)


def run_benchmark(arguments: argparse.Namespace, worlds_directory: Path) -> None:
    validate_arguments(arguments)
    worlds, directory = create_worlds(arguments, worlds_directory), arguments.output_directory
    records = load_records(
        directory / RECORDS_FILE_NAME, arguments.explorer, get_settings(arguments)
    )
    isolate_environment(arguments.domain_id)
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    # This node also marks the domain as used between runs.
    node = rclpy.create_node("benchmark")
    try:
        validate_domain_is_unused(node)
        for explorer in arguments.explorer:
            validate_explorer(explorer, directory / "logs" / "trial")
        run_missing(arguments, worlds, records)
    finally:
        rclpy.shutdown()
        if records:
            write_results(records, directory)


def main() -> int:
    arguments = create_parser().parse_intermixed_args()
    interrupts.defer_signals()
    try:
        with tempfile.TemporaryDirectory(prefix="frontier_benchmark_") as worlds_directory:
            run_benchmark(arguments, Path(worlds_directory))
    except KeyboardInterrupt:
        print(f"Resume with --output-directory {arguments.output_directory}", file=sys.stderr)
        return 128 + interrupts.received_signals[0]
    except (OSError, RuntimeError, ValueError, yaml.YAMLError) as error:
        print(f"benchmark: error: {error}", file=sys.stderr)
        return 1
    return 0
