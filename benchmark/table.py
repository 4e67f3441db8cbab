"""Formats the runs, and the ratios between explorers, as Markdown tables."""

import statistics

from .records import Record, filter_records, list_values

# The heading and the format of each key.
COLUMNS = {
    "world": ("World", ""),
    "explorer": ("Explorer", ""),
    "run": ("Run", ""),
    "ending": ("Ending", ""),
    "seconds": ("Seconds", ".0f"),
    "s90": ("To 90%", ".0f"),
    "metres": ("Metres", ".1f"),
    "mean_speed": ("m/s", ".2f"),
    "coverage": ("Coverage %", ".2f"),
    "largest_unseen_m2": ("Unseen m2", ".2f"),
    "finished": ("Finished", ""),
    "cpu_percent": ("CPU %", ".1f"),
    "private_mb": ("Private MB", ".0f"),
    "slam_cpu_percent": ("SLAM CPU %", ".1f"),
    "missed_control_cycles": ("Missed cycles", ""),
}
RATIO_KEYS = ("seconds", "s90", "metres", "cpu_percent", "private_mb")
# An explorer that stops early would otherwise have the best values.
FINISHED_ONLY_KEYS = ("seconds", "metres")


def compute_ratios(records: list[Record], explorer: str, key: str) -> list[float]:
    """Returns the mean of `explorer` over the best other mean, for each world that has both."""
    if key in FINISHED_ONLY_KEYS:
        records = filter_records(records, finished=True)
    records = [record for record in records if record[key] is not None]
    ratios = []
    for world in list_values(records, "world"):
        runs = filter_records(records, world=world)
        means = {
            label: statistics.mean(run[key] for run in filter_records(runs, explorer=label))
            for label in list_values(runs, "explorer")
        }
        own_mean, best_mean = means.pop(explorer, 0), min(means.values(), default=0)
        if own_mean and best_mean:
            ratios.append(own_mean / best_mean)
    return ratios


def format_cell(value: object, specification: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value is None else format(value, specification)


def format_rows(rows: list[list[str]]) -> str:
    """The first row holds the headings."""
    rows = [[cell.replace("|", r"\|") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "".join(f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in rows)


def format_runs(records: list[Record]) -> str:
    rows = [[heading for heading, _ in COLUMNS.values()]]
    for record in sorted(records, key=lambda run: (run["world"], run["explorer"], run["run"])):
        rows.append([format_cell(record[key], COLUMNS[key][1]) for key in COLUMNS])
    return format_rows(rows)


def format_ratios(records: list[Record]) -> str:
    rows = [[COLUMNS[key][0] for key in ("explorer", "finished", *RATIO_KEYS)]]
    for explorer in list_values(records, "explorer"):
        runs = filter_records(records, explorer=explorer)
        row = [explorer, f"{len(filter_records(runs, finished=True))} of {len(runs)}"]
        for key in RATIO_KEYS:
            ratios = compute_ratios(records, explorer, key)
            row.append(
                f"{statistics.geometric_mean(ratios):.2f} ({len(ratios)})" if ratios else "-"
            )
        rows.append(row)
    return format_rows(rows)


def format_results(records: list[Record]) -> str:
    if len(list_values(records, "explorer")) < 2:
        return format_runs(records)
    caption = "Ratio to the best other explorer, as a geometric mean over (N) worlds:"
    return f"{format_runs(records)}\n{caption}\n\n{format_ratios(records)}"
