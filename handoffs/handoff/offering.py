"""Which handoff a starting session gets, and what it is told about the others."""

from dataclasses import dataclass, field
from datetime import timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from handoffs.handoff import states
from handoffs.handoff.refreshing import catch_up, release_lapsed
from handoffs.models import Handoff, HandoffQuerySet
from ingest.models import Session

# A session in mid-turn that has been silent this long has probably been cut off.
PRESUMED_GONE_AFTER = timedelta(minutes=10)
NOTICE_PERIOD = timedelta(days=2)
State = Handoff.State


@dataclass
class Offer:
    handoff: Handoff | None = None
    waiting: list[Handoff] = field(default_factory=list)  # Announced, for the session to take.
    undelivered: list[Handoff] = field(default_factory=list)
    busy: int = 0


def undelivered(handoffs: HandoffQuerySet) -> HandoffQuerySet:
    """Those stranded or expired of late."""
    recent = handoffs.lost().filter(changed_at__gt=timezone.now() - NOTICE_PERIOD)
    return recent.order_by("-worked_at")


def make_offer(session: Session) -> Offer:
    in_project = Handoff.objects.filter(project=session.project_id)
    holders = Q(owner=session.owner_id) | Q(
        pk__in=in_project.filter(state=State.OFFERED).values("holder")
    )
    catch_up(Session.objects.filter(holders, project=session.project_id))
    release_lapsed(in_project)
    states.expire_old()
    # Each worktree of a machine keeps its own. What someone addressed or shared goes anywhere.
    elsewhere = Q(machine=session.machine, owner=session.owner_id, recipient=None, shared=False)
    elsewhere &= ~Q(worktree=session.worktree) & ~Q(worktree="")
    mine = in_project.meant_for(session.owner_id).exclude(elsewhere).exclude(source=session)

    offer = Offer(mine.filter(state=State.OFFERED, holder=session).first())  # A repeated start.
    offerable = mine.filter(state=State.OPEN).exclude(stranded=Handoff.Stranded.PASSED_OVER)
    candidates = list(offerable.select_related("source").order_by("-worked_at")[:50])
    free = [handoff for handoff in candidates if not _is_busy(handoff)]
    free.sort(key=lambda handoff: _precedence(handoff, session))
    offer.busy = len(candidates) - len(free)
    if settings.MORI_HANDOFF_OFFER_ONLY:
        offer.waiting = free[:3]
    elif offer.handoff is None and free:
        # Losing the race is no reason to take an older one: the winner is dealing with those.
        offer.handoff = free[0] if states.offer(free[0], session) else None
        for other in free[1:] if offer.handoff else ():
            _pass_over(other, free[0], offer)
    shown = offer.handoff.pk if offer.handoff else 0
    offer.undelivered = list(undelivered(mine).exclude(pk=shown)[:3])
    return offer


def _is_busy(handoff: Handoff) -> bool:
    source = handoff.source
    if (
        source is None
        or handoff.written.get("state")
        or source.activity != Session.Activity.WORKING
    ):
        return False
    return timezone.now() - source.received_at < PRESUMED_GONE_AFTER


def _precedence(handoff: Handoff, session: Session) -> tuple[bool, ...]:
    """Lowest first; the newest breaks a tie."""
    here = (handoff.machine, handoff.worktree) == (session.machine, session.worktree)
    same_branch = handoff.content.get("branch") == session.branch
    is_own = handoff.owner_id == session.owner_id
    return (
        handoff.recipient_id is None,
        not is_own,
        not handoff.written,
        not (here or same_branch),
    )


def _pass_over(other: Handoff, chosen: Handoff, offer: Offer) -> None:
    """Work that the chosen handoff has overtaken is stranded. Other work just keeps waiting."""
    same_place = (other.machine, other.worktree) == (chosen.machine, chosen.worktree)
    same_line = same_place or other.content.get("branch") == chosen.content.get("branch")
    if other.written or not same_line or other.owner_id != chosen.owner_id:
        offer.waiting = [*offer.waiting, other][:3]
    else:
        states.move(other, f"Passed over for {chosen.code}.", stranded=Handoff.Stranded.PASSED_OVER)
