"""Real coding sessions, with the prompts in them that state something lasting (model-labelled).

They come from entireio/cli (MIT, © 2026 Entire Inc.) and edobry/minsky (MIT, © 2025 Eugene Dobry),
and are not in this repository: see `outside_data`. Any folder of files in their form will do.
"""

import gzip
import hashlib
import json
import re
import sys
from dataclasses import dataclass

import pytest

from tests.support.services import outside_data


@dataclass(frozen=True)
class Session:
    name: str
    project: str
    person: str
    events: list
    labels: dict  # By the index of an event: {"label": "keep" or "maybe", "quote"}.

    @property
    def is_held_out(self):
        """A third, chosen by hash, which nothing is fitted on or chosen by."""
        return hashlib.sha256(self.name.encode()).digest()[0] % 3 == 0


def read_sessions():
    folder, labels = outside_data("data", "sessions"), {}
    for label in map(json.loads, (folder / "lasting.jsonl").read_text("utf-8").splitlines()):
        name, _, index = label["id"].rpartition(":")
        labels.setdefault(name, {})[int(index)] = label
    return [
        Session(
            row["session"],
            path.name.partition(".")[0],
            row["person"],
            row["events"],
            labels.get(row["session"], {}),
        )
        for path in sorted(folder.glob("*.jsonl.gz"))
        for row in map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    ]


def sessions_or_exit():
    try:
        return read_sessions()
    except pytest.skip.Exception as absent:
        print(f"Skipped: {absent.msg}")
        sys.exit(0)


def hits(quote, labelled):
    """They share four words in a row, or all of a shorter label."""
    ours, theirs = (re.findall(r"\w+", text.lower()) for text in (quote, labelled))
    size = min(4, len(theirs))
    runs = {tuple(theirs[i : i + size]) for i in range(len(theirs) - size + 1)}
    return any(tuple(ours[i : i + size]) in runs for i in range(len(ours) - size + 1))
