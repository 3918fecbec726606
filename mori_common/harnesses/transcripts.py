"""Looks things up in a harness's transcript of a running session."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from mori_common.types import Json

_TAIL_BYTES = 2_000_000


def records_backwards(path: str, containing: str) -> Iterator[Json]:
    """The latest JSON lines that hold some text, newest first."""
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
        tail = file.read()
    start = len(tail)
    while (found := tail.rfind(containing.encode(), 0, start)) >= 0:
        start, end = tail.rfind(b"\n", 0, found) + 1, tail.find(b"\n", found)
        yield from _record_in(tail[start : end if end > 0 else None])


def new_records(path: str, session: Json) -> Iterator[Json]:
    """The whole JSON lines that this session has not read yet, oldest first."""
    places = session["read_to"] = dict(session.get("read_to", {}))
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        start = file.seek(max(places.get(path, 0), os.path.getsize(path) - _TAIL_BYTES))
        lines = file.read().rpartition(b"\n")[0]
    places[path] = start + len(lines)
    for line in lines.split(b"\n"):
        yield from _record_in(line)


def _record_in(line: bytes) -> list[Json]:
    """The line's JSON object in a list; empty if the line is truncated or is not an object."""
    try:
        record = json.loads(line)
    except ValueError:
        return []
    return [record] if isinstance(record, dict) else []


def transcript_holds(path: str, record: str, text: str) -> bool | None:
    """Whether a line marked as `record` holds `text`; None if the transcript cannot say."""
    if not record or not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return any(text.encode() in line and record.encode() in line for line in file)
