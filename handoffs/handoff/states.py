"""A handoff's life: open, offered to one session, then accepted. Every step is a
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


def strand_undelivered(handoff: Handoff, why: str) -> None:
    stranded = Handoff.Stranded.NOT_DELIVERED
    with transaction.atomic():
        # Its source may have gone on working, and have a newer live handoff by now.
        rivals = Handoff.objects.live().filter(source=handoff.source_id, source__isnull=False)
        source = None if rivals.exclude(pk=handoff.pk).exists() else handoff.source
        reopen(handoff, why, holder=None, stranded=stranded, source=source)


def life() -> timedelta:
    return timedelta(days=settings.MORI_HANDOFF_DAYS)


def expire_old() -> None:
    for handoff in Handoff.objects.filter(state=State.OPEN, worked_at__lt=timezone.now() - life()):
        move(handoff, f"Expired after {life().days} days.", state=State.EXPIRED)
