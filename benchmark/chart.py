"""Draws coverage against time, with one panel per world."""

import math
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from .records import Record, filter_records, list_values

MAX_COLUMN_COUNT = 3
PANEL_WIDTH_IN = 5.0
PANEL_HEIGHT_IN = 3.5
# Labels stay text: `$` starts no formula, and glyphs are not converted to paths.
TEXT_STYLE: dict[Any, Any] = {"text.parse_math": False, "svg.fonttype": "none"}


def draw_chart(records: list[Record], path: Path) -> None:
    worlds, explorers = list_values(records, "world"), list_values(records, "explorer")
    column_count = min(len(worlds), MAX_COLUMN_COUNT)
    row_count = math.ceil(len(worlds) / column_count)
    size = PANEL_WIDTH_IN * column_count, PANEL_HEIGHT_IN * row_count
    with matplotlib.rc_context(TEXT_STYLE):
        figure = Figure(figsize=size, layout="constrained")
        for index, world in enumerate(worlds, 1):
            axes = figure.add_subplot(row_count, column_count, index)
            lines = {}
            for run in filter_records(records, world=world):
                times_s, coverages = zip(*run["curve"], strict=True)
                color = f"C{explorers.index(run['explorer'])}"
                # The leading space keeps a label that starts with `_` in the legend.
                (lines[f" {run['explorer']}"],) = axes.step(
                    times_s, coverages, color=color, where="post"
                )
                marker = "o" if run["finished"] else "x"
                axes.plot(run["seconds"], run["coverage"], color=color, marker=marker)
            axes.set(title=world, xlabel="Seconds since the first motion", ylabel="Coverage, %")
            axes.set(xlim=(0, None), ylim=(0, 103))
            axes.grid(alpha=0.3)
            axes.legend(lines.values(), lines.keys(), loc="lower right")
        figure.savefig(path)
