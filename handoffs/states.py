"""A handoff's life: open, offered to one session, then accepted or closed. Every step is a
compare-and-set."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from governance.announcements import announce
from handoffs.models import Handoff
from ingest.models import Session

LEASE = timedelta(minutes=30)
# A session in mid-turn that has been silent this long has probably been cut off.
PRESUMED_GONE_AFTER = timedelta(minutes=10)
State = Handoff.State


def move(handoff: Handoff, step: str, **changes: Any) -> bool:
    """Apply the changes only if the handoff's state and holder are still as they were read."""
    with transaction.atomic():
        unchanged = Handoff.objects.filter(
            pk=handoff.pk, state=handoff.state, holder=handoff.holder_id
        )
        if not unchanged.update(changed_at=timezone.now(), **changes):
            return False
        note_step(handoff, step)
    for name, value in changes.items():
        setattr(handoff, name, value)
    return True


def note_step(handoff: Handoff, step: str) -> None:
    handoff.steps.create(text=step[:500])
    parties = [] if handoff.shared else [handoff.owner_id, handoff.recipient_id]
    announce("handoff", handoff.project_id, f"Handoff {handoff.code}: {step[:500]}", parties)


def offer(handoff: Handoff, session: Session) -> bool:
    lease = {"holder": session, "taken_by": session.label, "leased_until": timezone.now() + LEASE}
    return move(handoff, f"Offered to {session.label}.", state=State.OFFERED, stranded="", **lease)


def accept(handoff: Handoff, taker: str, session: Session | None) -> bool:
    taken = {"holder": session, "taken_by": taker, "stranded": ""}
    return move(handoff, f"Accepted by {taker}.", state=State.ACCEPTED, **taken)


def reopen(handoff: Handoff, why: str, **changes: Any) -> bool:
    return move(handoff, f"Open again: {why}.", state=State.OPEN, **changes)


def begin_again(handoff: Handoff, step: str, **changes: Any) -> bool:
    """Reopen with a new expiry and its present content, which its session no longer updates."""
    untaken = {"holder": None, "stranded": "", "closure": "", "confirmed": False}
    fresh = {"state": State.OPEN, "is_current": False, "worked_at": timezone.now()}
    return move(handoff, step, **untaken, **fresh, **changes)


def close(handoff: Handoff, closure: Handoff.Closure, by: str = "") -> bool:
    step = f"Closed by {by}." if by else f"Closed: {closure.label}."
    return move(handoff, step, state=State.CLOSED, closure=closure, is_current=False)


def strand_undelivered(handoff: Handoff, why: str, *, may_yet_arrive: bool = False) -> None:
    # Its source may have gone on working, and have a newer live handoff by now.
    is_current = handoff.is_current and handoff.is_live
    holder = handoff.holder if may_yet_arrive else None
    stranded = Handoff.Stranded.NOT_DELIVERED
    reopen(handoff, why, holder=holder, stranded=stranded, is_current=is_current)


def life() -> timedelta:
    return timedelta(days=settings.MORI_HANDOFF_DAYS)


def expire_old() -> None:
    for handoff in Handoff.objects.filter(state=State.OPEN, worked_at__lt=timezone.now() - life()):
        move(handoff, f"Expired after {life().days} days.", state=State.EXPIRED)
