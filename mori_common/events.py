"""The shape and limits of an event, shared by the client and the server."""

from __future__ import annotations

import os
import time

from mori_common.home import fingerprint
from mori_common.redaction import scrub
from mori_common.redaction.secret_files import without_secret_contents
from mori_common.text import strip_injected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from mori_common.types import EventContent, Json

TEXT_LIMITS = {
    "session_start": 1_000,
    "prompt": 16_000,
    "tool": 4_000,
    "reply": 8_000,
    "compact": 8_000,
    "session_end": 1_000,
}
MAX_BATCH = 500
LIST_LIMIT = 50
MAX_UTC_OFFSET = 14 * 60
_LINE_LIMIT = 400
_STRINGS = {
    "input": 2_000,
    "tool": 100,
    "harness": 40,
    "client": 100,
    "machine": 64,
    "cwd": _LINE_LIMIT,
    "worktree": _LINE_LIMIT,
    "branch": 200,
    "source": 40,
    "brief": 20,
    "instructions": 40_000,
    "handoff_found": 40,
    "handoff_missing": 40,
    "recalled_for": 20,
}
_FLAGS = ("failed", "shell", "edited", "subagent", "mid_turn")
_LISTS = (
    "files",
    "plan",
    "uncommitted",
    "unmerged",
    "rewound",
    "recalled",
    "called_for",
    "precedents",
    "guards",
)
_harmless: set[str] = set()


def scrub_event(event: Mapping[str, Any], extra_patterns: Sequence[str] = ()) -> EventContent:
    """The content fields of an event, cleaned, redacted and capped. Unknown fields are dropped."""
    if event["kind"] == "tool":
        event = {**event, **without_secret_contents(event)}
    text = strip_injected(event.get("text") or "")
    safe: Json = {"text": scrub(text, TEXT_LIMITS[event["kind"]], extra_patterns)}
    for name, value in event.items():
        if name in _STRINGS and value and isinstance(value, str):
            safe[name] = _scrub_field(strip_injected(value), _STRINGS[name], extra_patterns)
        elif name in _FLAGS and isinstance(value, bool):
            safe[name] = value
        elif name in _LISTS and isinstance(value, list):
            lines = [item for item in value[:LIST_LIMIT] if isinstance(item, str)]
            safe[name] = [_scrub_field(line, _LINE_LIMIT, extra_patterns) for line in lines]
        elif (name == "recalled_bytes" and isinstance(value, int) and 0 < value < 100_000) or (
            name == "utc_offset" and type(value) is int and 0 < abs(value) <= MAX_UTC_OFFSET
        ):
            safe[name] = value
    return safe  # type: ignore[return-value]  # `cast` would import `typing`.


def _scrub_field(value: str, limit: int, extra_patterns: Sequence[str]) -> str:
    """Caches harmless values, since every event repeats the folder, branch, tools and files."""
    if value in _harmless and len(value) <= limit and not extra_patterns:
        return value
    safe = scrub(value, limit, extra_patterns)
    if safe == value and len(value) < 200:
        if len(_harmless) > 2_000:
            _harmless.clear()
        _harmless.add(value)
    return safe


def event_id(session_id: str, call: str) -> str:
    """A tool call keeps its id, so that two sets of hooks in one host store it once."""
    return fingerprint(session_id) + fingerprint(call) if call else os.urandom(16).hex()


def prompt_mark(text: str) -> str:
    """A fingerprint of a redacted prompt. It has a space, or it would be redacted as a key."""
    mark = fingerprint(" ".join(text.split()))
    return f"{mark[:6]} {mark[6:12]}"


def timestamp() -> str:
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{nanoseconds // 1000:06d}Z"


def utc_offset() -> int:
    """This machine's, in minutes."""
    return time.localtime().tm_gmtoff // 60
