"""A session's events, as the material of a dream."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest

from dreaming.distillers.base import Material, Segment
from dreaming.distillers.record import SENT_BY_THE_USER, record_lines
from ingest.models import Event, Session
from mori_client.common.voices import Voice

CHUNK_EVENTS = 2_000
CHUNK_CHARACTERS = 24_000  # Of the record that a model is sent, which leaves most text out.
_CONTEXT_EVENTS = 20
_CONTEXT_PROMPTS = 30


def next_material(session: Session, *, shrink: int = 0) -> tuple[Material, int]:
    """What follows the session's watermark, and the number of its last event.

    Each step of `shrink` halves how much that may be.
    """
    start = session.dreamed_through
    waiting = session.events.filter(number__gt=start, number__lte=session.event_count)
    events = list(waiting.order_by("number")[:CHUNK_EVENTS])
    may_leave = bool(events) and events[0].may_leave
    segments: list[Segment] = []
    last = session.event_count if not events else start
    for event in events:
        fresh = list(segments_of(session, [event]))
        # Measured where the user speaks, so that a turn is seldom parted from its answer.
        can_end = any(segment.voice == Voice.USER for segment in fresh) or event.number % 100 == 0
        is_full = can_end and sum(map(len, record_lines(segments))) > CHUNK_CHARACTERS >> shrink
        if is_full or event.may_leave != may_leave:
            break
        segments += fresh
        last = event.number
    past = session.events.filter(number__lte=start).order_by("-number")
    past = past.filter(may_leave=True) if may_leave else past
    recent = {*past[:_CONTEXT_EVENTS], *past.filter(kind=Event.Kind.PROMPT)[:_CONTEXT_PROMPTS]}
    starts = session.events.filter(kind=Event.Kind.SESSION_START, data__has_key="instructions")
    opening = starts.order_by("number").last() if may_leave else None
    material = Material(
        session.project,
        session.owner_id,
        f"events {start + 1} to {last} of {session.label}",
        segments,
        earlier=list(segments_of(session, sorted(recent, key=lambda event: event.number))),
        branch=session.branch,
        instructions=opening.data["instructions"] if opening else "",
        may_leave=may_leave,
    )
    return material, last


def segments_of(session: Session, events: Iterable[Event]) -> Iterator[Segment]:
    """One for each voice in each event. The harness's own text, and Mori's, are left out."""
    for event in events:
        data = event.data
        if "mori" in data.get("tool", "").lower() or data.get("input", "").startswith("mori "):
            continue
        link = f"{session.get_absolute_url()}?at={event.number}#event-{event.number}"
        at = event.at.isoformat() if event.at != event.received_at else ""
        blank = Segment(Voice.TOOL, event.text, session.label, link, at=at)
        is_output = all(passage.voice == Voice.TOOL for passage in event.passages)
        if event.kind == Event.Kind.TOOL and is_output:
            yield replace(
                blank,
                command=data.get("input", ""),
                failed=data.get("failed", False),
                edited=data.get("edited", False),
                files=data.get("files", ()),
            )
            continue
        passages = [passage for passage in event.passages if passage.voice != Voice.HARNESS]
        for said, following in zip_longest(passages, passages[1:]):
            is_typed = said.voice == Voice.USER or event.kind == Event.Kind.REPLY
            form = "" if is_typed else SENT_BY_THE_USER
            is_shown = following and following.voice == Voice.TOOL and said.text.endswith(":")
            spoken = replace(blank, voice=said.voice, text=said.text, about=said.about, form=form)
            yield replace(spoken, example=following.text) if is_shown else spoken
