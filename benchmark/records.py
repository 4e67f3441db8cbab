"""The JSON-lines file with one record per run."""

import json
from pathlib import Path
from typing import Any

from .arguments import Explorer, Settings

Record = dict[str, Any]


def load_records(path: Path, explorers: list[Explorer], settings: Settings) -> list[Record]:
    """Returns the earlier runs in `path`. Raises if new runs would not be comparable with them."""
    records = []
    for number, line in enumerate(path.read_text().splitlines() if path.exists() else [], 1):
        try:
            record = json.loads(line)
            recorded = record["settings"] | {"command": record["command"]}
            command = dict(explorers).get(record["explorer"], record["command"])
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"line {number} of {path} is not a run record: {error}") from error
        for name, value in (settings._asdict() | {"command": command}).items():
            if recorded.get(name) != value:
                raise ValueError(
                    f"line {number} of {path} has `{name}` {recorded.get(name)!r}, not {value!r}; "
                    "choose another --output-directory"
                )
        records.append(record)
    return records


def append_record(path: Path, record: Record) -> None:
    with path.open("a") as file:
        file.write(json.dumps(record) + "\n")


def list_values(records: list[Record], key: str) -> list[str]:
    """Returns the distinct values of `key`, in order of first occurrence."""
    return list(dict.fromkeys(record[key] for record in records))


def filter_records(records: list[Record], **expected: object) -> list[Record]:
    return [record for record in records if expected.items() <= record.items()]
