"""Material as a model reads it: JSON lines, without the routine that teaches nothing."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from dreaming.distillers.base import Segment
from mori_client.common.text import cap
from mori_client.common.voices import Voice

SENT_BY_THE_USER = "sent"  # The form of a plan or a paste in the user's turn.
_SPEAKERS: dict[str, str] = {Voice.USER: "user", Voice.AGENT: "assistant"}
_LIMITS: dict[str, int] = {Voice.AGENT: 700}
_PASSING_REPLY = 600  # Characters. In mid-turn, a shorter one only says what it will do next.
_MILESTONE = re.compile(r"\b(?:git (?:merge|revert|reset --hard)|gh pr (?:merge|create))\b")
_MAX_FILES = 30


def as_json(**fields: object) -> str:
    """One line, without its empty fields."""
    return json.dumps(
        {k: v for k, v in fields.items() if v}, ensure_ascii=False, separators=(",", ":")
    )


def as_line(segment: Segment) -> str:
    speaker = {"from": _SPEAKERS.get(segment.voice, str(segment.voice))}
    if segment.voice == Voice.TOOL:
        output = cap(segment.text, 300 if segment.failed or not segment.command else 100)
        command = cap(segment.command, 200)
        return as_json(**speaker, input=command, failed=segment.failed, text=output)
    limit = _LIMITS.get(segment.voice, len(segment.text))
    text = cap(segment.text, limit * 2 if segment.form == SENT_BY_THE_USER else limit)
    about = {"heading": segment.heading, "why": segment.reason, "after": segment.about}
    return as_json(**speaker, **about, text=text)


def record_lines(segments: Sequence[Segment]) -> Iterator[str]:
    is_mending = False  # A command has failed, so the next one may be its fix.
    for segment, following in zip_longest(segments, segments[1:]):
        is_sent = segment.form == SENT_BY_THE_USER
        if segment.voice == Voice.AGENT:
            ends_a_turn = following is None or following.voice == Voice.USER
            is_told = ends_a_turn or len(segment.text) > _PASSING_REPLY or is_sent
        elif segment.voice == Voice.TOOL and (segment.command or segment.files):
            is_shell = bool(segment.command) and not segment.command.startswith("{")
            is_news = segment.failed or is_mending or _MILESTONE.search(segment.command)
            is_told = is_shell and not segment.edited and bool(is_news)
            is_mending = segment.failed if is_shell else is_mending and not segment.edited
        else:
            is_told = segment.voice != Voice.TOOL or is_sent
        if is_told and segment.whole_text:
            yield as_line(segment)
    edited = dict.fromkeys(path for s in segments if s.edited and not s.failed for path in s.files)
    if edited:
        yield as_json(edited=list(edited)[:_MAX_FILES])
