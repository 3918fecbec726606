"""Writes a session's work to its handoff, which is open only while that work is unfinished."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Q
from django.utils import timezone

from handoffs import states
from handoffs.models import Handoff
from handoffs.models.handoffs import LIVE
from handoffs.tracking.commands import hands_in
from handoffs.tracking.work import Work
from ingest.models import Session
from mori_core.jobs.queues import Queue, enqueue

# An event that claims to be older than this when it arrives has waited in a spool.
_CLOCK_ERROR = timedelta(minutes=15)
State, FINISHED = Handoff.State, Handoff.Closure.FINISHED


def record(
    session: Session, work: Work, *, worked: bool = True, prompted: bool = False
) -> Handoff | None:
    handoff = in_hand(session)
    is_idle = not work.has_begun or (work.is_finished and work.is_only_talk)
    if work.is_handed_on or (is_idle and not (handoff and handoff.is_live)):
        return None
    polish = session.project.may_send(may_leave=work.may_leave) and not work.is_finished
    values: dict[str, Any] = {"tracked": work.as_content(), "author": session.label}
    if worked:
        values |= {"polished": None, "awaits_polish": polish, "stranded": ""}
        values["worked_at"] = _worked_at(session)
    if handoff:
        if prompted and handoff.written:  # The work has moved on since someone wrote of it.
            values["written"] = {**handoff.written, "state": "", "next_steps": []}
        Handoff.objects.filter(pk=handoff.pk).update(revision=F("revision") + 1, **values)
        _sync_state(handoff, work)
    elif worked:
        handoff = _begin(session, work, values)
    if polish and session.activity == Session.Activity.ENDED:
        enqueue("handoffs.polish", queue=Queue.MODEL)
    return handoff


def in_hand(session: Session) -> Handoff | None:
    """The handoff that the session keeps up to date."""
    is_its_own = LIVE | Q(state=State.CLOSED, closure=FINISHED)
    return session.handoffs.filter(is_its_own, is_current=True).first()


def set_aside(session: Session, work: Work) -> Handoff | None:
    """Keep a handoff for a task the session has left. It stays the holder, in case it returns."""
    handoff = record(session, work)
    if handoff is None or not handoff.is_live:
        return None
    holder = session if handoff.state == State.OPEN else handoff.holder
    Handoff.objects.filter(pk=handoff.pk).update(is_current=False)
    states.move(handoff, "Set aside for another task.", holder=holder)
    handoff.refresh_from_db()
    return handoff


def note_success(handoff: Handoff, session: Session, command: str, branch: str) -> None:
    """What passes during another task, in the same checkout, is failing no longer."""
    work = Work.of(handoff.tracked)
    is_here = (handoff.machine, handoff.worktree) == (session.machine, session.worktree)
    is_elsewhere = bool(branch) and work.changes.branch not in ("", branch)
    if not (is_here and handoff.is_live) or is_elsewhere or not work.checks.failing:
        return
    is_committed = hands_in(command) and handoff.source_id == session.pk
    work.checks.settle_with(command)
    if is_committed:
        work.checks.forget_failures_before_a_commit(all_of_them=False)
    if work.checks.commands != handoff.tracked["commands"]:
        handoff.tracked = work.as_content()
        changed = {"tracked": handoff.tracked, "polished": None, "revision": F("revision") + 1}
        Handoff.objects.filter(pk=handoff.pk).update(**changed)
        if work.is_finished or (is_committed and not work.has_loose_ends):
            states.close(handoff, FINISHED)


def _worked_at(session: Session) -> datetime:
    is_prompt = session.received_at - session.last_at < _CLOCK_ERROR
    return session.received_at if is_prompt else session.last_at


def _begin(session: Session, work: Work, values: dict[str, Any]) -> Handoff:
    place = {"machine": session.machine, "worktree": session.worktree}
    if work.is_finished:
        values |= {"state": State.CLOSED, "closure": FINISHED}
    handoff = session.handoffs.create(
        project=session.project, owner=session.owner, **place, **values
    )
    states.note_step(handoff, f"Begun by {session.label}.")
    if handoff.is_live and handoff.worked_at < timezone.now() - states.life():
        age = (timezone.now() - handoff.worked_at).days
        states.move(handoff, f"Expired: its events arrived {age} days late.", state=State.EXPIRED)
    return handoff


def _sync_state(handoff: Handoff, work: Work) -> None:
    """Open or close it to match the work. That is frequent, so logged only if someone knew."""
    unchanged = Handoff.objects.filter(pk=handoff.pk, state=handoff.state)
    if handoff.is_live and work.is_finished and (handoff.taken_by or handoff.written):
        states.close(handoff, FINISHED)
    elif handoff.is_live == work.is_finished:
        handoff.state = State.CLOSED if work.is_finished else State.OPEN
        unchanged.update(state=handoff.state, closure=FINISHED if work.is_finished else "")
