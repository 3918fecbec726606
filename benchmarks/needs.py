"""160 model-written memories about entireio/cli, and real prompts with those that each needed.

The memories and 131 labels are outside data: see `benchmarks.sessions`. `prompts/needed.jsonl`
has 510 more, none from a held-out session. All labels are a model's.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from benchmarks.sessions import read_sessions
from tests.support.services import outside_data

MORE_LABELS = Path(__file__).parent / "prompts" / "needed.jsonl"


@dataclass(frozen=True)
class Case:
    previous: str
    prompt: str
    needed: set
    fine: set
    is_held_out: bool


def _rows(path):
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


def read_memories():
    """As `POST /api/memories` takes them."""
    rows = _rows(outside_data("data", "sessions") / "memories.jsonl")
    return [{"pinned": row.pop("always"), "tier": "canonical", **row} for row in rows]


def read_cases(path=None):
    sessions, cases = {session.name: session for session in read_sessions()}, []
    for label in _rows(path or outside_data("data", "sessions") / "needed.jsonl"):
        name, _, index = label["id"].rpartition(":")
        events = sessions[name].events[: int(index) + 1]
        prompts = ["", *(event["text"] for event in events if event["kind"] == "prompt")]
        wanted = set(label["needed"]), set(label["fine"])
        cases.append(Case(*prompts[-2:], *wanted, sessions[name].is_held_out))
    return cases
