"""Material as a model reads it: JSON lines, without the routine that teaches nothing."""

import json
import re
from collections.abc import Iterator, Sequence

from dreaming.distillers.local.failed_commands import has_failed
from dreaming.findings import Segment
from mori_common.language.sentences import split_sentences
from mori_common.language.shell import READS, program_of, steps_of
from mori_common.language.voices import Voice
from mori_common.text import cap

# `Segment.form` of text in a user's turn that was pasted, or typed on refusing a tool call.
SENT_BY_THE_USER, ON_REFUSING = "sent", "refusal"
EXPLAINS = re.compile(
    r"(?i)\b(?:root cause|caused by|because|the (?:\w+ )?(?:issue|problem|bug|cause|culprit|fix"
    r"|catch) (?:is|was)|turn(?:s|ed) out|found (?:it|the)|doesn't support|silently|workaround"
    r"|gotcha)\b"
)
_ERROR = re.compile(
    r"(?i)error|fatal|fail|not found|no module|cannot|can't|unable|denied|refused|missing|invalid"
    r"|unknown|not set|hint:|try |did you mean"
)
_MILESTONE = re.compile(r"\b(?:git (?:revert|reset --hard)|gh pr merge)\b")
_REPLY, _PASSING_REPLY, _OUTPUT, _SENT = 800, 500, 450, 1_200  # Characters.
_FIX_LOOK_AHEAD = 25  # How many events after a failure its fix is looked for.
_MAX_FILES = 30


def as_json(**fields: object) -> str:
    """One line, without its empty fields."""
    return json.dumps(
        {k: v for k, v in fields.items() if v}, ensure_ascii=False, separators=(",", ":")
    )


def as_line(segment: Segment, reply_limit: int = _REPLY) -> str:
    speaker, text = {"from": _speaker(segment)}, segment.text
    if segment.edited:
        return as_json(edited=list(segment.files)[:5])
    if segment.voice == Voice.TOOL and segment.form != SENT_BY_THE_USER:
        failed = has_failed(segment)
        output = gist(text, _OUTPUT, _ERROR) if failed or not segment.command else cap(text, 80)
        return as_json(**speaker, input=cap(segment.command, 400), failed=failed, text=output)
    if segment.form == SENT_BY_THE_USER:
        text = gist(text, _SENT, _ERROR if segment.voice == Voice.TOOL else EXPLAINS)
    elif segment.voice == Voice.AGENT:
        text = gist(text, reply_limit, EXPLAINS)
    about = {"heading": segment.heading, "why": segment.reason, "after": segment.about}
    return as_json(**speaker, **about, text=text)


def _speaker(segment: Segment) -> str:
    if segment.voice == Voice.USER:
        return "user, stopping a tool call" if segment.form == ON_REFUSING else "user"
    if segment.voice == Voice.AGENT and segment.about:
        return "option that the user picked"
    if segment.form == SENT_BY_THE_USER:
        return "pasted" if segment.voice == Voice.TOOL else "plan or generated prompt"
    return "assistant" if segment.voice == Voice.AGENT else str(segment.voice)


def gist(text: str, limit: int, telling: re.Pattern[str]) -> str:
    """Shorten to whole sentences: those matching `telling` and the next, then both ends.

    A cause or a fix is usually in the middle, where a plain cut would fall.
    """
    if len(text) <= limit:
        return text
    pieces = [cap(s, limit // 2) for line in text.split("\n") for s in split_sentences(line)]
    told = [place for place, piece in enumerate(pieces) if telling.search(piece)]
    ends = sorted(range(len(pieces)), key=lambda place: min(place, len(pieces) - 1 - place))
    kept: dict[str, int] = {}
    for place in (*(place + step for place in told for step in (0, 1)), *ends):
        if place < len(pieces) and pieces[place] not in kept and len(pieces[place]) < limit:
            kept[pieces[place]] = place
            limit -= len(pieces[place]) + 2
    places = sorted(kept.values())
    return "\n".join(("" if p == 0 or p - 1 in places else "… ") + pieces[p] for p in places)


def record_lines(segments: Sequence[Segment]) -> Iterator[str]:
    story = {place for at in range(len(segments)) for place in _story_of_a_failure(segments, at)}
    for place, segment in enumerate(segments):
        following = segments[place + 1] if place + 1 < len(segments) else None
        if segment.form == SENT_BY_THE_USER or segment.voice not in (Voice.AGENT, Voice.TOOL):
            yield as_line(segment)
        elif segment.voice == Voice.TOOL:
            is_news = place in story or (segment.is_shell and _MILESTONE.search(segment.command))
            yield from [as_line(segment)] if is_news else ()
        elif following is None or following.voice == Voice.USER or following.form:
            yield as_line(segment)
        elif place in story or EXPLAINS.search(segment.text):
            yield as_line(segment, _PASSING_REPLY)
    edited = dict.fromkeys(path for s in segments if s.edited and not s.failed for path in s.files)
    if edited:
        yield as_json(edited=list(edited)[:_MAX_FILES])


def _story_of_a_failure(segments: Sequence[Segment], start: int) -> list[int]:
    """Indexes of the failure, the agent's comments, and the last steps before it passed."""
    failure = segments[start]
    if not (failure.is_shell and has_failed(failure)):
        return []
    steps = steps_of(failure.command)
    programs = {program_of(step) for step in steps if not READS.match(step)}
    if steps and not programs:
        return []  # A search that found nothing.
    said: list[int] = []
    done: list[int] = []
    for place, segment in enumerate(segments[start + 1 : start + _FIX_LOOK_AHEAD], start + 1):
        if segment.voice == Voice.USER:
            break
        acting = {program_of(s) for s in steps_of(segment.command) if not READS.match(s)}
        if segment.voice == Voice.AGENT:
            said.append(place)
        elif segment.edited or (segment.is_shell and acting and not has_failed(segment)):
            done.append(place)
            if not segment.edited and acting & programs:
                return [start, *said[:1], *said[-1:], *done[-3:]]
    return [start, *said[:1], *done[:1]]
