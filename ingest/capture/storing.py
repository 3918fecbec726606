"""Stores events: each once, redacted, indexed, and acknowledged only after commit."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any, TypedDict, cast

from django.db import IntegrityError, transaction
from django.utils import timezone

from ingest.capture.session_source import index_events
from ingest.capture.sessions import PLACE_FIELDS, locked_session
from ingest.models import Event, Session
from memories.models import Project
from memories.projects import ensure_project
from mori.core.actors import Actor
from mori.core.background import enqueue
from mori.core.errors import Invalid, Refusal
from mori.core.live import live
from mori.core.times import parse_moment
from mori_client.common.events import MAX_BATCH, TEXT_LIMITS, scrub_event
from mori_client.common.identity import normalise_path, path_matches
from mori_client.common.redaction import redact
from mori_client.common.shapes import EventData
from mori_client.common.text import clean, one_line

IDLE_BEFORE_DREAM = timedelta(minutes=2)  # With no model, when a dream costs nothing.
_EPOCH = datetime.fromtimestamp(0, UTC)
_LARGEST_STEP_BACK = timedelta(hours=2)
_TIME_IN_TRANSIT = timedelta(seconds=30)
_ACTIVITY = {
    "prompt": Session.Activity.WORKING,
    "tool": Session.Activity.WORKING,
    "reply": Session.Activity.IDLE,
    "session_end": Session.Activity.ENDED,
}

# Later layers add what must be stored in one transaction with the events.
LISTENERS: list[Callable[[Actor, Sequence[Event]], None]] = []


class Rejection(TypedDict):
    id: str
    error: str


@dataclass
class Receipt:
    stored: list[Event] = field(default_factory=list)
    duplicates: int = 0
    skipped: int = 0  # Left out by the project's policy.
    rejected: list[Rejection] = field(default_factory=list)


@dataclass(frozen=True)
class _Arrival:
    project: Project
    session_id: str
    place: dict[str, str]
    event: Event


def rest_before_model() -> timedelta:
    """How long a session must have been quiet before a call is spent on it."""
    return timedelta(minutes=min(live.MORI_DREAM_REST, 525_600))


def store_events(
    *, actor: Actor, events: Sequence[Any], sent_at: datetime | None = None
) -> Receipt:
    """One bad event is reported and does not fail its batch.

    `sent_at` is by the sender's clock, and so shows how far that clock is out.
    """
    actor.require_write()
    if len(events) > MAX_BATCH:
        raise Invalid(f"A batch holds {MAX_BATCH} events at most; this has {len(events):,}.")
    receipt, now = Receipt(), timezone.now()
    skew = now - sent_at if sent_at and abs(now - sent_at) > _TIME_IN_TRANSIT else timedelta(0)
    projects: dict[str, Project] = {}
    arrivals: dict[str, _Arrival] = {}
    for raw in events:
        try:
            arrival = _read(actor, raw, projects, now, skew)
        except Refusal as refusal:
            sent_id = raw.get("id") if isinstance(raw, dict) else None
            receipt.rejected.append({"id": clean(str(sent_id or ""))[:200], "error": str(refusal)})
            continue
        if arrival is None:
            receipt.skipped += 1
        elif arrivals.setdefault(arrival.event.uid, arrival) is not arrival:
            receipt.duplicates += 1
    try:
        receipt.stored = _store(actor, arrivals, now)
    except IntegrityError:  # Another request stored one of these ids, in another session.
        receipt.stored = _store(actor, arrivals, now)
    receipt.duplicates += len(arrivals) - len(receipt.stored)
    return receipt


def _name(raw: dict[str, Any], key: str, limit: int = 200) -> str:
    value = raw.get(key)
    if not isinstance(value, str) or not 0 < len(value) <= limit or not clean(value).strip():
        raise Invalid(f"{key} must be a string of 1 to {limit} characters.")
    return clean(value)


def _read(
    actor: Actor, raw: Any, projects: dict[str, Project], now: datetime, skew: timedelta
) -> _Arrival | None:
    if not isinstance(raw, dict):
        raise Invalid("An event must be a JSON object.")
    sent_id, session_id = _name(raw, "id"), _name(raw, "session_id")
    if not isinstance(raw.get("kind"), str) or raw["kind"] not in TEXT_LIMITS:
        raise Invalid(f"kind must be one of: {', '.join(TEXT_LIMITS)}.")
    if not isinstance(raw.get("text") or "", str) or not isinstance(raw.get("at") or "", str):
        raise Invalid("text and at must be strings.")
    at = parse_moment(clean(raw["at"])) if raw.get("at") else now - skew
    if at.year < 1970:
        raise Invalid("at must be in 1970 or later.")
    at = now - min(max(now - at - skew, timedelta(0)), now - _EPOCH)
    if (reference := _name(raw, "project", 2_000)) not in projects:
        projects[reference] = ensure_project(actor, reference)
    project = projects[reference]

    content = scrub_event(raw, project.extra_patterns)
    ignored = project.ignore_patterns
    if not project.capture or any(
        path_matches(f, p) for f in content.get("files", []) for p in ignored
    ):
        return None
    text, left_out = content["text"], {"text", *PLACE_FIELDS} - {"branch"}
    if raw["kind"] in ("reply", "compact") and not project.capture_replies:
        text = ""
    if not project.uses_model:
        left_out.add("instructions")  # Only a model reads them.
    place = {name: str(value) for name, value in content.items() if name in PLACE_FIELDS}
    data = {name: value for name, value in content.items() if name not in left_out}
    event = Event(
        uid=f"{actor.user_id}:{sent_id}",
        kind=raw["kind"],
        text=text,
        data=cast(EventData, data),
        at=at,
        received_at=now,
        may_leave=project.uses_model,
    )
    return _Arrival(project, redact(session_id)[:200], place, event)


def _store(actor: Actor, arrivals: dict[str, _Arrival], now: datetime) -> list[Event]:
    def unstored(uids: Sequence[str]) -> list[str]:
        known = set(Event.objects.filter(uid__in=uids).values_list("uid", flat=True))
        return [uid for uid in uids if uid not in known]

    groups: dict[tuple[int, str], list[_Arrival]] = defaultdict(list)
    fresh = unstored(list(arrivals))
    for arrival in map(arrivals.__getitem__, fresh):
        groups[arrival.project.pk, arrival.session_id].append(arrival)
    if not groups:
        return []
    stored: list[Event] = []
    with transaction.atomic():
        # Locked in one order, so that two batches cannot deadlock.
        sessions = {
            key: locked_session(actor, groups[key][0].project, key[1]) for key in sorted(groups)
        }
        still_fresh = set(unstored(fresh))
        for key, session in sessions.items():
            if group := [arrival for arrival in groups[key] if arrival.event.uid in still_fresh]:
                stored += _append(session, group, now)
        Event.objects.bulk_create(stored)
        for listener in LISTENERS:
            listener(actor, stored)
        enqueue("handoffs.refresh")
    return stored


def _append(session: Session, arrivals: list[_Arrival], now: datetime) -> list[Event]:
    previous_day = session.last_at.date() if session.event_count else None
    for arrival in arrivals:
        event = arrival.event
        if not session.event_count:
            session.started_at = session.last_at = event.at
        session.event_count += 1
        event.pk, event.session, event.number = None, session, session.event_count
        if event.kind == "prompt" and not session.title:
            session.title = one_line(event.request, 200)
        if not _is_a_straggler(event, session):
            session.last_at = event.at
            _follow(session, arrival)
    events = [arrival.event for arrival in arrivals]
    uses_model = events[-1].may_leave
    endings = ("session_end",) if uses_model else ("session_end", "compact")
    urgent = any(event.kind in endings for event in events)
    rest = rest_before_model() if uses_model else IDLE_BEFORE_DREAM
    already_due = session.dream_due_at <= now and session.dreamed_through < events[0].number - 1
    session.dream_due_at = now if urgent or already_due else now + rest
    session.received_at = now
    session.save()
    index_events(session, events, previous_day)
    if urgent:
        enqueue("dreaming.dream_session", session.pk)
    return events


def _is_a_straggler(event: Event, session: Session) -> bool:
    """It says nothing of the present. Others with an earlier time are from a clock set back."""
    behind = session.last_at - event.at
    is_over = session.activity == Session.Activity.ENDED and event.kind != "session_start"
    is_overtaken = event.kind == "tool" and session.activity == Session.Activity.IDLE
    return behind > (timedelta(0) if is_over or is_overtaken else _LARGEST_STEP_BACK)


def _follow(session: Session, arrival: _Arrival) -> None:
    for name, value in arrival.place.items():
        setattr(session, name, value)
    session.worktree = normalise_path(session.worktree or session.cwd)
    event = arrival.event
    if event.kind == "session_start" and session.activity == Session.Activity.ENDED:
        session.activity = Session.Activity.IDLE
    session.activity = _ACTIVITY.get(event.kind, session.activity)
