"""The event log: one JSON object a line, only ever appended to."""

import json
import os
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from kbpublic.base.errors import KbError

FORMAT = 1


@dataclass(frozen=True)
class Event:
    """`mirror` is the id of the mirror that it concerns, `heads` the commits that it got."""

    number: int
    at: str
    event: str
    text: str = ""
    mirror: str = ""
    remote: str = ""
    commit: str = ""
    heads: str = ""

    def to_json(self) -> dict[str, object]:
        return {key: value for key, value in asdict(self).items() if value}


def parse_record(data: bytes, file: Path) -> dict[str, Any] | None:
    """None if it is damaged. One from a later release is an error, so that it is never replaced."""
    try:
        record = json.loads(data)
    except (ValueError, RecursionError):
        return None
    if not isinstance(record, dict) or not isinstance(record.get("format"), int):
        return None
    if record["format"] > FORMAT:
        raise KbError(
            f"{file} has format {record['format']}, and this kbpublic reads format {FORMAT}. "
            "Upgrade kbpublic."
        )
    return record


def as_event(record: object) -> Event | None:
    if not isinstance(record, dict):
        return None
    values: dict[str, Any] = {f.name: record.get(f.name, "") for f in fields(Event)}
    is_sound = all(type(v) is (int if key == "number" else str) for key, v in values.items())
    return Event(**values) if is_sound else None


def read_log(file: Path) -> list[Event]:
    """A damaged line is passed over, and stays in the file."""
    lines = file.read_bytes().splitlines() if file.exists() else []
    return [event for line in lines if (event := as_event(parse_record(line, file)))]


def append_to_log(file: Path, events: list[Event]) -> None:
    lines = "".join(json.dumps({"format": FORMAT, **event.to_json()}) + "\n" for event in events)
    with file.open("a+b") as stream:
        if stream.seek(0, os.SEEK_END):
            stream.seek(-1, os.SEEK_END)
            lines = lines if stream.read(1) == b"\n" else "\n" + lines
        stream.write(lines.encode())
        stream.flush()
        os.fsync(stream.fileno())
