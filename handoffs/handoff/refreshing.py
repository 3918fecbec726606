"""Brings handoffs up to date with events. A task does it early; any reader does it first."""

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from handoffs.handoff import states
from handoffs.handoff.folding import Work, is_real_work
from handoffs.models import Digest, Handoff
from ingest.models import UNHANDED, Event, Session
from mori.core.background import enqueue

_FIRST_EVENTS, _LAST_EVENTS = 50, 1_000  # Of a backlog: the goal, and the recent past.
State = Handoff.State


def catch_up(sessions: QuerySet[Session]) -> None:
    behind = sessions.filter(UNHANDED).order_by("-last_at").values_list("pk", flat=True)
    for session_id in reversed(behind[:200]):
        refresh(session_id)


def release_lapsed(handoffs: QuerySet[Handoff]) -> None:
    lapsed = handoffs.filter(
        Q(leased_until__lt=timezone.now()) | Q(holder=None), state=State.OFFERED
    )
    catch_up(Session.objects.filter(received__in=lapsed))
    for handoff in lapsed:
        # The holder is remembered: if it starts work before another is offered this, it keeps it.
        states.reopen(handoff, "the session it was offered to did no work")


@transaction.atomic
def refresh(session_id: int) -> None:
    session = Session.objects.select_for_update(no_key=True).filter(UNHANDED, pk=session_id).first()
    if session is None:
        return
    digest = Digest.objects.get_or_create(session=session)[0]
    start, work, worked, prompted = session.handed_through, _as_work(digest.content), False, False
    ends = Q(number__lte=start + _FIRST_EVENTS) | Q(number__gt=session.event_count - _LAST_EVENTS)
    held = list(
        session.received.filter(Q(state__in=[State.OPEN, State.OFFERED]) | Q(confirmed=False))
    )
    for event in session.events.filter(ends, number__gt=start).order_by("at", "number"):
        if "brief" in event.data:
            digest.missed_brief = event.data["brief"] != "fresh"
        for handoff in held:
            if _settle(handoff, session, event, missed_brief=digest.missed_brief) and not work.goal:
                work = _inherit(handoff)
        work.add(event)
        worked |= event.kind in ("tool", "reply") or is_real_work(event)
        prompted |= bool(event.request)
    work.branch = session.branch
    digest.content = asdict(work)
    digest.save()
    Session.objects.filter(pk=session.pk).update(handed_through=session.event_count)
    if work.goal or work.files or work.commands:
        _store(session, work, create=worked, prompted=prompted)


def _settle(handoff: Handoff, session: Session, event: Event, *, missed_brief: bool) -> bool:
    """What one event means for a handoff that this session was offered. True if it accepts it."""
    if handoff.holder_id != session.pk:
        return False
    is_waiting = handoff.state in (State.OPEN, State.OFFERED)
    if event.data.get("handoff_found") == handoff.code and not handoff.confirmed:
        states.move(handoff, "Found in that session's transcript.", confirmed=True)
    if is_waiting and missed_brief:
        states.strand_undelivered(handoff, "the server's answer came too late for that session")
    elif is_waiting and is_real_work(event):
        return states.accept(handoff, session.label, session)
    elif is_waiting and event.kind == "session_end":
        states.reopen(handoff, "that session ended without doing any work", holder=None)
    elif event.data.get("handoff_missing") == handoff.code and not handoff.confirmed:
        states.strand_undelivered(handoff, "it is not in that session's transcript")
    return False


def _as_work(content: Mapping[str, Any]) -> Work:
    return Work(
        **{field.name: content[field.name] for field in fields(Work) if field.name in content}
    )


def _inherit(handoff: Handoff) -> Work:
    work = _as_work(handoff.content)
    work.inherited, work.last_action = True, ""
    if work.request:
        work.next_steps = [*work.next_steps, f"Last asked: {work.request}"][-6:]
    work.request = ""
    return work


def _store(session: Session, work: Work, *, create: bool, prompted: bool) -> None:
    polish = session.project.may_send(may_leave=work.may_leave)
    values: dict[str, Any] = {"folded": asdict(work), "author": session.label}
    live = session.handoffs.live()
    if create:
        values |= {
            "polished": None,
            "awaits_polish": polish,
            "worked_at": session.last_at,
            "stranded": "",
        }
    if handoff := live.first():
        if (
            prompted and handoff.written
        ):  # The work has moved on since someone wrote where it stood.
            values["written"] = {**handoff.written, "state": "", "next_steps": []}
        live.update(revision=F("revision") + 1, **values)
    elif create and session.last_at > timezone.now() - states.life():
        place = {"machine": session.machine, "worktree": session.worktree}
        handoff = session.handoffs.create(
            project=session.project, owner=session.owner, **place, **values
        )
        states.note_step(handoff, f"Begun by {session.label}.")
    if polish and session.activity == Session.Activity.ENDED:
        enqueue("handoffs.polish")
