"""A session's events, as the material of a dream."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from dreaming.distillers.model.record import ON_REFUSING, SENT_BY_THE_USER, record_lines
from dreaming.distillers.model.window import size_of
from dreaming.findings import Material, Segment
from dreaming.sessions.rewinds import without_rewound
from ingest.models import Event, Session
from mori_common.language.voices import Voice

CHUNK_EVENTS = 2_000
CHUNK_BYTES = 40_000  # Of the record that a model is sent, which leaves most text out.
_CONTEXT_EVENTS = 20
_CONTEXT_PROMPTS = 30


def next_material(session: Session, *, shrink: int) -> tuple[Material, int]:
    """What follows the session's watermark, and the number of its last event.

    Each step of `shrink` halves how much that may be.
    """
    start = session.dreamed_through
    events = _events(session, start, session.event_count)
    may_leave = bool(events) and events[0].may_leave
    segments: list[Segment] = []
    last, size, measured = session.event_count if not events else start, 0, 0
    standing = {event.pk for event in without_rewound(session, events)}
    for event in events:
        fresh = list(segments_of(session, [event])) if event.pk in standing else []
        # Measured at the user's prompts, so that a prompt is seldom split from its answer.
        spoken = [segment for segment in fresh if segment.voice == Voice.USER]
        if spoken or event.number % 100 == 0:
            size, measured = size + record_size(segments[measured:]), len(segments)
        is_full = segments and size + record_size(spoken) > CHUNK_BYTES >> shrink
        if is_full or event.may_leave != may_leave:
            break
        segments += fresh
        last = event.number
    return _material(session, start, last, segments, may_leave=may_leave), last


def material_for_its_owner(session: Session, after: int, through: int) -> Material:
    """The material of a range of events, for the owner's own agent."""
    events = without_rewound(session, _events(session, after, through))
    material = _material(session, after, through, list(segments_of(session, events)))
    return replace(material, is_for_its_owner=True, instructions=_instructions(session))


def record_size(segments: Sequence[Segment]) -> int:
    return size_of(list(record_lines(segments)))


def _events(session: Session, after: int, through: int) -> list[Event]:
    events = session.events.filter(number__gt=after, number__lte=through)
    return list(events.order_by("number")[:CHUNK_EVENTS])


def _material(
    session: Session, after: int, through: int, segments: list[Segment], *, may_leave: bool = False
) -> Material:
    past = session.events.filter(number__lte=after).order_by("-number")
    past = past.filter(may_leave=True) if may_leave else past
    recent = {*past[:_CONTEXT_EVENTS], *past.filter(kind=Event.Kind.PROMPT)[:_CONTEXT_PROMPTS]}
    earlier = without_rewound(session, sorted(recent, key=lambda event: event.number))
    return Material(
        session.project,
        session.owner_id,
        f"events {after + 1} to {through} of {session.label}",
        segments,
        earlier=list(segments_of(session, earlier)),
        branch=session.branch,
        instructions=_instructions(session) if may_leave else "",
        may_leave=may_leave,
    )


def _instructions(session: Session) -> str:
    starts = session.events.filter(kind=Event.Kind.SESSION_START, data__has_key="instructions")
    opening = starts.order_by("number").last()
    return opening.data["instructions"] if opening else ""


def segments_of(session: Session, events: Iterable[Event]) -> Iterator[Segment]:
    """One for each voice in each event. The harness's own text, and Mori's, are left out."""
    source, address = session.label, session.get_absolute_url()
    for event in events:
        data = event.data
        if "mori" in data.get("tool", "").lower() or data.get("input", "").startswith("mori "):
            continue
        link = f"{address}?at={event.number}#event-{event.number}"
        at = event.at.isoformat() if event.at != event.received_at else ""
        if event.kind == Event.Kind.TOOL and all(p.voice == Voice.TOOL for p in event.passages):
            yield Segment(
                Voice.TOOL,
                event.text,
                source,
                link,
                command=data.get("input", ""),
                failed=data.get("failed", False),
                edited=data.get("edited", False),
                files=data.get("files", ()),
                at=at,
            )
            continue
        passages = [passage for passage in event.passages if passage.voice != Voice.HARNESS]
        for said, following in zip_longest(passages, passages[1:]):
            is_typed = said.voice == Voice.USER or event.kind == Event.Kind.REPLY
            form = (ON_REFUSING if data.get("failed") else "") if is_typed else SENT_BY_THE_USER
            is_shown = following and following.voice == Voice.TOOL and said.text.endswith(":")
            spoken = Segment(
                said.voice, said.text, source, link, form=form, about=said.about, at=at
            )
            yield replace(spoken, example=following.text) if is_shown else spoken
