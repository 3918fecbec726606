"""Real coding sessions, with the prompts in them that state something lasting (model-labelled).

They come from the eight public repositories in `CREDIT`, and are not in this one: see
`outside_data`. Each file is one team's.
"""

import gzip
import hashlib
import json
import re
import sys
from dataclasses import dataclass

import pytest

from tests.support.services import outside_data

ALL_TEAMS = ("sessions", "teams")  # The first has two teams, and the labels for recall.
CREDIT = (
    "entireio/cli, edobry/minsky, desplega-ai/agent-swarm, FSM1/cipher-box, melagiri/code-insights"
    " and armelhbobdad/bmad-module-skill-forge (MIT); PackmindHub/context-evaluator and"
    " lightfastai/lightfast (Apache-2.0)"
)


@dataclass(frozen=True)
class Session:
    name: str
    project: str
    person: str
    events: list
    folder: str
    labels: dict  # By the index of an event: {"label": "keep" or "maybe", "quote"}.

    @property
    def is_held_out(self):
        """For recall and handoffs: a third, chosen by hash, which they are not fitted on."""
        return hashlib.sha256(self.name.encode()).digest()[0] % 3 == 0


def read_sessions(*folders):
    return [session for name in folders or ALL_TEAMS[:1] for session in _sessions_in(name)]


def _sessions_in(folder_name):
    folder, labels = outside_data("data", folder_name), {}
    for label in read_rows(folder / "lasting.jsonl"):
        name, _, index = label["id"].rpartition(":")
        labels.setdefault(name, {})[int(index)] = label
    return [
        Session(
            row["session"],
            path.name.partition(".")[0],
            row.get("person", "dev"),
            row["events"],
            row.get("folder", ""),
            labels.get(row["session"], {}),
        )
        for path in sorted(folder.glob("*.jsonl.gz"))
        for row in read_rows(path)
    ]


def read_rows(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return list(map(json.loads, data.splitlines()))


def sessions_or_exit(*folders):
    try:
        return read_sessions(*folders)
    except pytest.skip.Exception as absent:
        print(f"Skipped: {absent.msg}")
        sys.exit(0)


def hits(quote, labelled):
    """They share four words in a row, or all of a shorter label."""
    ours, theirs = (re.findall(r"\w+", text.lower()) for text in (quote, labelled))
    size = min(4, len(theirs))
    runs = {tuple(theirs[i : i + size]) for i in range(len(theirs) - size + 1)}
    return any(tuple(ours[i : i + size]) in runs for i in range(len(ours) - size + 1))
