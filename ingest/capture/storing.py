"""Stores events: each once, redacted, indexed, and acknowledged only after commit."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypedDict

from django.db import IntegrityError, transaction
from django.utils import timezone

from ingest.capture.event_rows import insert_events, unstored
from ingest.capture.session_source import index_events
from ingest.capture.sessions import PLACE_FIELDS, locked_session
from ingest.models import Event, Session
from memories.models import Project
from memories.projects.lookups import ensure_project
from mori_common.events import MAX_BATCH, TEXT_LIMITS, scrub_event
from mori_common.identity import normalise_path, path_matches
from mori_common.redaction import redact_name
from mori_common.text import clean, one_line
from mori_core.actors import Actor
from mori_core.declarations import declared
from mori_core.errors import Invalid, Refusal
from mori_core.jobs.queues import enqueue
from mori_core.raw_sql import save_row
from mori_core.runtime_settings import runtime_settings
from mori_core.times import offset_in, parse_moment

IDLE_BEFORE_DREAM = timedelta(minutes=2)  # With no model, when a dream costs nothing.
FLOOD = 50  # More events than this at once are a backlog being sent, not an agent at work.
_new_event: Callable[..., Event] = Event
_EPOCH = datetime.fromtimestamp(0, UTC)
_LARGEST_STEP_BACK = timedelta(hours=2)
_TIME_IN_TRANSIT = timedelta(seconds=30)
_ACTIVITY = {
    "prompt": Session.Activity.WORKING,
    "tool": Session.Activity.WORKING,
    "reply": Session.Activity.IDLE,
    "session_end": Session.Activity.ENDED,
}


class Rejection(TypedDict):
    id: str
    error: str


@dataclass
class Receipt:
    stored: list[Event] = field(default_factory=list)
    duplicates: int = 0
    skipped: int = 0  # Left out by the project's policy.
    rejected: list[Rejection] = field(default_factory=list)


class _Arrival(NamedTuple):
    project: Project
    session_id: str
    place: dict[str, str]
    event: Event


class _Rules(NamedTuple):
    """A project's capture settings, worked out once for a batch."""

    project: Project
    patterns: list[str]
    ignored: list[str]
    uses_model: bool


def rest_before_model() -> timedelta:
    """How long a session must have been quiet before a call is spent on it."""
    return timedelta(minutes=min(runtime_settings.MORI_DREAM_REST, 525_600))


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

    @cache
    def rules_of(reference: str) -> _Rules:
        project = ensure_project(actor, reference)
        return _Rules(project, project.extra_patterns, project.ignore_patterns, project.uses_model)

    arrivals: dict[str, _Arrival] = {}
    for raw in events:
        try:
            arrival = _read(actor, raw, rules_of, now, skew)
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
    if isinstance(value, str) and len(value) <= limit and (name := clean(value)).strip():
        return name
    raise Invalid(f"{key} must be a string of 1 to {limit} characters.")


def _read(
    actor: Actor, raw: Any, rules_of: Callable[[str], _Rules], now: datetime, skew: timedelta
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
    at = max(min(at + skew, now), _EPOCH) if at.year < 9_000 else now
    project, patterns, ignored, uses_model = rules_of(_name(raw, "project", 2_000))

    data: dict[str, Any] = dict(scrub_event(raw, patterns))
    if not project.capture or (
        ignored and any(path_matches(f, p) for f in data.get("files", []) for p in ignored)
    ):
        return None
    text = data.pop("text")
    if (said := raw.get("at")) and said[-1] != "Z" and (offset := offset_in(said)):
        data.setdefault("utc_offset", offset)
    if raw["kind"] in ("reply", "compact") and not project.capture_replies:
        text = ""
    if not project.allow_model:
        data.pop("instructions", None)  # Only a model reads them.
    place = {name: data.pop(name) for name in data.keys() & PLACE_FIELDS}
    if "branch" in place:
        data["branch"] = place["branch"]
    # Positional arguments, which Django takes in a quarter of the time.
    uid = f"{actor.user_id}:{sent_id}"
    event = _new_event(None, None, None, uid, raw["kind"], text, data, at, now, uses_model)
    return _Arrival(project, _session_name(session_id), place, event)


@lru_cache(256)
def _session_name(sent: str) -> str:
    return redact_name(sent)[:200]


def _store(actor: Actor, arrivals: dict[str, _Arrival], now: datetime) -> list[Event]:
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
        insert_events(stored)
        for listener in declared().on_events_stored:
            listener(actor, stored)
        if len(stored) <= FLOOD:
            enqueue("handoffs.refresh")
    return stored


def _append(session: Session, arrivals: list[_Arrival], now: datetime) -> list[Event]:
    ahead = timedelta(minutes=arrivals[0].event.data.get("utc_offset", 0))
    previous_day = (session.last_at + ahead).date() if session.event_count else None
    for arrival in arrivals:
        event = arrival.event
        if not session.event_count:
            session.started_at = session.last_at = event.at
        session.event_count += 1
        event.session, event.number = session, session.event_count
        if event.kind == "prompt" and not session.title:
            session.title = one_line(event.request, 200)
        if not (_is_a_straggler(event, session) or event.is_the_users_pass):
            session.last_at = event.at
            _update_session(session, arrival)
    events = [arrival.event for arrival in arrivals]
    uses_model = events[-1].may_leave
    endings = ("session_end",) if uses_model else ("session_end", "compact")
    urgent = any(event.kind in endings for event in events)
    rest = rest_before_model() if uses_model else IDLE_BEFORE_DREAM
    already_due = session.dream_due_at <= now and session.dreamed_through < events[0].number - 1
    session.dream_due_at = now if urgent or already_due else now + rest
    session.received_at = now
    session.worktree = normalise_path(session.worktree)
    save_row(session)
    index_events(session, events, previous_day)
    if urgent:
        enqueue("dreaming.dream_session", session.pk, queue=session.project.dream_queue)
    return events


def _is_a_straggler(event: Event, session: Session) -> bool:
    """Whether it arrived late and must not update the session, as opposed to a clock set back."""
    behind = session.last_at - event.at
    is_over = session.activity == Session.Activity.ENDED and event.kind != "session_start"
    is_overtaken = event.kind == "tool" and session.activity == Session.Activity.IDLE
    return behind > (timedelta(0) if is_over or is_overtaken else _LARGEST_STEP_BACK)


def _update_session(session: Session, arrival: _Arrival) -> None:
    # A subagent may work in a worktree of its own, and its session stays where it is.
    if not (arrival.event.data.get("subagent") and session.worktree):
        for name, value in arrival.place.items():
            setattr(session, name, value)
    session.worktree = session.worktree or session.cwd
    event = arrival.event
    if event.kind == "session_start" and session.activity == Session.Activity.ENDED:
        session.activity = Session.Activity.IDLE
    session.activity = _ACTIVITY.get(event.kind, session.activity)
