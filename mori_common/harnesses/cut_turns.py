"""A turn that ends before its reply: at a usage limit, on an error, by an interrupt or a kill."""

from __future__ import annotations

from mori_common.harnesses.tool_calls import text_of
from mori_common.harnesses.transcripts import records_backwards

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from mori_common.harnesses.base import Harness
    from mori_common.types import HookEvent, Json

LIMIT, ERROR, INTERRUPT = "limit", "error", "interrupt"
_SIGNS_OF_A_LIMIT = ("rate_limit", "rate limit", "usage_limit", "usage limit", "quota", "429")
_KEPT_CHARACTERS = 7_000


def cause_of(error: object) -> str:
    said = text_of(error)[:2_000].lower()
    return LIMIT if any(sign in said for sign in _SIGNS_OF_A_LIMIT) else ERROR


def cut_reply(cause: str, text: str = "") -> HookEvent:
    """It ends the turn. Its text is what the agent had said between its calls."""
    return {"kind": "reply", "text": text, "mid_turn": True, "source": cause}


def unreported_cause(harness: Harness, transcript: str, since: float) -> str:
    """Why the turn that began then has been cut off; empty if the agent is still at work."""
    for record in _records_since(transcript, since):
        if (cause := harness.cut_in(record)) or harness.words_in(record) is not None:
            return cause
    return ""


def said_meanwhile(harness: Harness, transcript: str, since: float) -> str:
    """The agent's latest words in that turn, a paragraph for each time that it spoke."""
    said: list[str] = []
    room = _KEPT_CHARACTERS
    for record in _records_since(transcript, since):
        words = "" if harness.cut_in(record) else (harness.words_in(record) or "").strip()
        if words and words not in said:
            said.append(words)
            if (room := room - len(words)) < 0:
                break
    return "\n\n".join(reversed(said))


def _records_since(transcript: str, since: float) -> Iterator[Json]:
    from mori_common.compat import parse_iso

    for record in records_backwards(transcript, '"type"'):
        at = record.get("timestamp") or record.get("time")  # As text, or in milliseconds.
        if at and (parse_iso(at).timestamp() if isinstance(at, str) else at / 1_000) < since:
            return
        if not record.get("isSidechain"):
            yield record
