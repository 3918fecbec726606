"""Stale, orphaned and contradicted memories. A flag asks a person; it deletes nothing."""

from datetime import timedelta
from typing import NamedTuple

from django.utils import timezone

from governance.curation import editing
from governance.models import Flag
from governance.review import decisions
from memories import audit
from memories.models import Memory, MemoryType, Tier, Use
from memories.models.memory import MemoryQuerySet
from memories.usage import counting
from mori_common.redaction import scrub
from mori_core.actors import Actor
from mori_core.errors import Conflict, Invalid, NotFound

ORPHAN_DAYS = 30
SIGNALS = ("helpful", "stale", "wrong")


class SeenFlags(NamedTuple):
    """What was on the reviewer's screen."""

    version: int
    latest_flag: int


def give_feedback(*, actor: Actor, memory: Memory, signal: str, reason: str = "") -> None:
    actor.require_write()
    if signal not in SIGNALS:
        raise Invalid(f"The signal must be one of: {', '.join(SIGNALS)}.")
    if signal == "helpful":
        counting.note_helpful(memory)
    else:
        counting.note_use([memory.pk], Use.STALE, memory.project_id)
        kind = Flag.Kind.STALE if signal == "stale" else Flag.Kind.CONTRADICTED
        raise_flag(actor, memory, kind, f"Reported as {signal}. {scrub(reason, 1_000)}".strip())


def raise_flag(
    actor: Actor, memory: Memory, kind: str, detail: str, *, from_checkout: bool = False
) -> None:
    """One open flag for each reporter; all checkouts count as one."""
    open_flags = memory.flags.filter(
        closed_at=None, kind=kind, from_checkout=from_checkout, proposal=None
    )
    open_flags = open_flags if from_checkout else open_flags.filter(raised_by=actor.name)
    if open_flags.filter(detail=detail).exists():
        return
    with audit.governed_write():
        if not open_flags.update(detail=detail):
            memory.flags.create(
                kind=kind, detail=detail, raised_by=actor.name, from_checkout=from_checkout
            )


def orphans(days: int = ORPHAN_DAYS) -> MemoryQuerySet:
    cutoff = timezone.now() - timedelta(days=days)
    notes = Memory.objects.current().filter(
        tier=Tier.WORKING, protected=False, updated_at__lt=cutoff
    )
    return notes.exclude(usage__last_retrieved_at__gte=cutoff).exclude(type=MemoryType.REQUIREMENT)


def flag_orphans(candidates: MemoryQuerySet | None = None) -> None:
    counting.count_retrievals()
    now, flags = timezone.now(), Flag.objects.filter(kind=Flag.Kind.ORPHANED)
    if candidates is None:
        candidates = orphans()
        flags.open().exclude(memory__in=candidates).update(closed_at=now)
    recent = flags.exclude(closed_at__lt=now - timedelta(days=ORPHAN_DAYS))
    for memory in candidates.exclude(pk__in=recent.values("memory")):
        raise_flag(
            Actor.console("sweep"), memory, Flag.Kind.ORPHANED, "Nothing has retrieved it lately."
        )


def decide_flag(
    *, actor: Actor, flag_id: int, decision: str, note: str = "", seen: SeenFlags | None = None
) -> Flag:
    """`apply` retires the memory, or approves what contradicts it; `dismiss` keeps it.

    The other reports on that memory are settled with it.
    """
    actor.require_reviewer()
    if decision not in ("apply", "dismiss"):
        raise Invalid("The decision must be apply or dismiss.")
    with audit.governed_write(), audit.batch():
        flag = Flag.objects.visible_to(actor).filter(pk=flag_id).first()
        if flag is None:
            raise NotFound(f"There is no flag {flag_id}.")
        memory, note = flag.memory, scrub(note, 1_000)
        actor.require_review(memory.project_id)
        if seen and seen.version != memory.version:
            raise Conflict(
                f"{memory.changed_by} has changed {memory.name} since. Look at it again."
            )
        if flag.closed_at or not memory.is_current:
            raise Conflict("That flag has been dealt with already.")
        if flag.proposal_id and decision == "apply":
            decisions.approve(actor=actor, seen=decisions.Seen(flag.proposal_id), note=note)
        elif flag.proposal_id:
            note = note or f"{memory.name} stands."
            decisions.reject(actor=actor, seen=decisions.Seen(flag.proposal_id), note=note)
        elif decision == "apply":
            editing.delete(actor=actor, memory=memory, note=note or flag.kind)
        else:
            detail = f"{flag.kind}: {note}" if note else flag.kind
            audit.record(
                actor, "memory.dismiss", memory.name, project_id=memory.project_id, detail=detail
            )
        flag.closed_at, flag.dismissed = timezone.now(), decision == "dismiss"
        flag.save()
        if not flag.proposal_id:
            others = memory.flags.filter(closed_at=None, proposal=None)
            others = others.filter(pk__lte=seen.latest_flag) if seen else others
            others.update(closed_at=flag.closed_at, dismissed=flag.dismissed)
    return flag
