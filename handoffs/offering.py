"""Which handoff a session gets, and what it is told about the others."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from handoffs import states
from handoffs.models import Digest, Handoff, HandoffQuerySet
from handoffs.states import PRESUMED_GONE_AFTER
from handoffs.tracking import task_matching
from handoffs.tracking.refreshing import catch_up, release_lapsed
from handoffs.tracking.work import Work
from ingest.models import Session
from mori_common.language import requests
from mori_common.language.keywords import TRUNKS
from mori_common.language.requests import Ask

NOTICE_PERIOD = timedelta(days=2)
_NAMED, _CONSIDERED = 5, 50
State = Handoff.State


@dataclass(frozen=True)
class SessionContext:
    """What a session's machine knows, beyond where the session is."""

    prompt: str = ""
    changed: Collection[str] = ()  # Uncommitted files.
    merged: Collection[str] = ()  # Branches merged or deleted since it last said.


@dataclass
class Offer:
    handoff: Handoff | None = None
    waiting: list[Handoff] = field(default_factory=list)  # Announced, for the session to take.
    undelivered: list[Handoff] = field(default_factory=list)
    busy: int = 0
    unnamed: int = 0  # Waiting ones beyond those in `waiting`.
    afar: int = 0  # In other worktrees: offered only if a prompt asks for one.

    @property
    def others(self) -> int:
        return len(self.waiting) + self.unnamed + self.busy + self.afar


def undelivered(handoffs: HandoffQuerySet) -> HandoffQuerySet:
    """The handoffs that were recently stranded or expired."""
    recent = handoffs.lost().filter(changed_at__gt=timezone.now() - NOTICE_PERIOD)
    return recent.order_by("-worked_at")


def make_offer(session: Session, context: SessionContext | None = None) -> Offer:
    """The best fit in full, and the others by name."""
    context = context or SessionContext()
    mine = _meant_for(session, context)
    free, busy = _ranked(mine, session, context)
    offer = Offer(busy=busy)
    if free and not settings.MORI_HANDOFF_OFFER_ONLY and _suits(free[0], session, context):
        # Losing the race is no reason to take a worse fit.
        offer.handoff = _hold(free[0], session)
    others = [handoff for handoff in free if handoff != offer.handoff]
    offer.waiting, offer.unnamed = others[:_NAMED], max(len(others) - _NAMED, 0)
    waiting = Handoff.objects.filter(project=session.project_id, state=State.OPEN)
    offer.afar = (
        waiting.meant_for(session.owner_id).exclude(pk__in=mine).exclude(source=session).count()
    )
    offer.undelivered = list(undelivered(mine).exclude(pk__in=[h.pk for h in free])[:3])
    return offer


def offer_what_is_asked_for(session: Session, context: SessionContext, told: str) -> Offer:
    """Offer the handoff that a later prompt asks for, unless it is `told`, the one given."""
    free = _ranked(_meant_for(session, context), session, context)[0]
    if settings.MORI_HANDOFF_OFFER_ONLY or not free or free[0].code == told:
        return Offer()
    is_asked_for = task_matching.asks_for(context.prompt, session.branch, Work.of(free[0].content))
    # Once the session has a task, a bare "carry on" means that.
    has_a_task = Digest.objects.filter(session=session, content__ask=Ask.TASK).exists()
    is_asked_for &= bool(requests.subject_of(context.prompt)) or not has_a_task
    return Offer(_hold(free[0], session) if is_asked_for else None)


def _meant_for(session: Session, context: SessionContext) -> HandoffQuerySet:
    in_project = Handoff.objects.filter(project=session.project_id)
    holders = in_project.filter(state=State.OFFERED).values("holder")
    catch_up(session.project.sessions.filter(Q(owner=session.owner_id) | Q(pk__in=holders)))
    release_lapsed(in_project)
    states.expire_old()
    if context.merged:
        # Another machine may have its own branch of that name, or more work on it.
        for handoff in in_project.live().filter(owner=session.owner_id, machine=session.machine):
            if handoff.content.get("branch") in context.merged and not _is_busy(handoff):
                states.close(handoff, Handoff.Closure.MERGED)
    # Each worktree of a machine keeps its own. What someone addressed or shared goes anywhere.
    elsewhere = Q(machine=session.machine, owner=session.owner_id, recipient=None, shared=False)
    elsewhere &= ~Q(worktree=session.worktree) & ~Q(worktree="")
    mine = in_project.meant_for(session.owner_id).exclude(source=session)
    afar = mine.filter(elsewhere).live().order_by("-worked_at")[:_CONSIDERED]
    moved = [h.pk for h in afar if _has_moved_here(h, session, context)]
    return mine.exclude(elsewhere & ~Q(pk__in=moved))


def _has_moved_here(handoff: Handoff, session: Session, context: SessionContext) -> bool:
    """Whether another worktree's handoff belongs here, as when that was removed or renamed."""
    work = Work.of(handoff.content)
    if requests.resumes(context.prompt) and task_matching.closeness(context.prompt, work) > 0.5:
        return True
    return work.changes.branch == session.branch and session.branch not in ("", *TRUNKS)


def _ranked(
    mine: HandoffQuerySet, session: Session, context: SessionContext
) -> tuple[list[Handoff], int]:
    """The handoffs that can be offered, best first, and how many are still being worked on."""
    offerable = mine.filter(Q(state=State.OPEN) | Q(state=State.OFFERED, holder=session))
    offerable = offerable.exclude(stranded=Handoff.Stranded.PASSED_OVER).select_related("source")
    candidates = list(offerable.order_by("-worked_at")[:_CONSIDERED])
    free = [handoff for handoff in candidates if not _is_busy(handoff)]
    free.sort(key=lambda handoff: _rank(handoff, session, context), reverse=True)
    return free, len(candidates) - len(free)


def _is_busy(handoff: Handoff) -> bool:
    source = handoff.source if handoff.is_current else None
    if source is None or source.activity != Session.Activity.WORKING:
        return False
    is_recent = timezone.now() - source.received_at < PRESUMED_GONE_AFTER
    return is_recent and not handoff.written.get("state")


def _rank(handoff: Handoff, session: Session, context: SessionContext) -> tuple[float, ...]:
    """A sort key for how well it fits the session. The newest breaks a tie."""
    work, prompt = Work.of(handoff.content), context.prompt
    return (
        task_matching.asks_for(prompt, session.branch, work)
        * task_matching.closeness(prompt, work),
        _suits(handoff, session, context),
        handoff.state == State.OFFERED,  # A repeated start gets the same again.
        handoff.recipient_id is not None,
        handoff.owner_id == session.owner_id,
        not task_matching.is_elsewhere(session.branch, work),
        bool(handoff.written),
        work.changes.branch == session.branch,
        not set(work.changes.files).isdisjoint(context.changed),
        (handoff.machine, handoff.worktree) == (session.machine, session.worktree),
    )


def _suits(handoff: Handoff, session: Session, context: SessionContext) -> bool:
    """False if the same checkout has since moved to another branch, for other work."""
    work = Work.of(handoff.content)
    is_sent = handoff.recipient_id or handoff.shared or handoff.machine != session.machine
    if is_sent or task_matching.asks_for(context.prompt, session.branch, work):
        return True
    has_its_changes = not set(work.changes.files).isdisjoint(context.changed)
    return has_its_changes or not task_matching.is_elsewhere(session.branch, work)


def _hold(handoff: Handoff, session: Session) -> Handoff | None:
    """A session holds one offer at a time."""
    for other in session.received.live().exclude(pk=handoff.pk).exclude(source=session):
        if other.state == State.OFFERED or other.stranded:
            states.reopen(other, f"{handoff.code} fits that session better", holder=None)
    return handoff if handoff.state == State.OFFERED or states.offer(handoff, session) else None
