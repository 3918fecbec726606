"""A reviewer's decisions. Each checks, under the lock, that it is about what the reviewer saw."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from django.db.models import F
from django.utils import timezone

from governance.announcements import announce
from governance.models import Flag, Proposal
from governance.review import grouping, leads, repetitions
from memories import audit, lifecycle
from memories.content import Content, Evidence, Fields, as_fields, content_of, pool_evidence
from memories.models import Memory, Project, Tier
from memories.models.provenance import Provenance
from memories.writes import write_memory
from mori.core.actors import Actor
from mori.core.background import enqueue
from mori.core.errors import Conflict, Invalid, NotFound, Refusal, Unprocessable
from mori_client.common.redaction import scrub
from mori_client.common.text import ago

MAX_BULK = 500
Status = Proposal.Status


@dataclass(frozen=True)
class Seen:
    """What was on the reviewer's screen."""

    id: int
    revision: int | None = None
    live_version: int | None = None  # Of the target. Giving it accepts a target that has moved.
    with_duplicates: bool | None = None

    def takes_duplicates(self, status: str) -> bool:
        """Unless the caller says: yes when the card is kept, so that canon gets no twins."""
        return status != Status.REJECTED if self.with_duplicates is None else self.with_duplicates


class AlreadyDecided(Conflict):
    pass


def get_proposal(actor: Actor, proposal_id: int) -> Proposal:
    proposals = Proposal.objects.visible_to(actor).select_related("project", "target")
    if proposal := proposals.filter(pk=proposal_id).first():
        return proposal
    raise NotFound(f"There is no proposal {proposal_id}.")


def target_has_moved(proposal: Proposal) -> bool:
    """A new version that says the same (more evidence, say) is no move."""
    target = proposal.target
    if target is None or target.version == proposal.target_version:
        return False
    then = target.history.get(version=proposal.target_version)
    same_place = (then.project_id, then.superseded_by_id) == (
        target.project_id,
        target.superseded_by_id,
    )
    return content_of(then) != content_of(target) or bool(target.deleted_at) or not same_place


def pooled_evidence(proposal: Proposal) -> list[Evidence]:
    others = proposal.duplicates.pending().order_by("pk").values_list("evidence", flat=True)
    return pool_evidence(proposal.evidence, *others)


@contextmanager
def _deciding(actor: Actor, seen: Seen, *, leads_too: bool = False) -> Iterator[Proposal]:
    actor.require_reviewer()
    with audit.governed_write(), audit.batch():
        proposal = get_proposal(actor, seen.id)
        actor.require_review(proposal.project_id)
        if proposal.decided_at:
            fate = (
                f"{proposal.get_status_display().lower()} this"
                f" {ago(proposal.decided_at.timestamp())}"
            )
            raise AlreadyDecided(f"{proposal.decided_by} {fate}.", reason="already-decided")
        if seen.revision not in (None, proposal.revision):
            detail = "This card has changed since you opened it. Look at it again."
            raise Conflict(detail, reason="stale-proposal")
        if proposal.is_lead and not leads_too:
            raise Conflict("This is only a lead. Promote it first.", reason="lead")
        yield proposal


def approve(
    *,
    actor: Actor,
    seen: Seen,
    edits: Content | None = None,
    add_tags: Sequence[str] = (),
    scope: Project | Literal["global"] | None = None,
    supersedes: Memory | None = None,
    note: str = "",
) -> Proposal:
    if not (edits or add_tags or scope or supersedes) and (card := _approved_with(actor, seen)):
        return card
    with _deciding(actor, seen) as proposal:
        target = proposal.target
        if target and (
            seen.live_version not in (None, target.version)
            or target.deleted_at
            or (seen.live_version is None and target_has_moved(proposal))
        ):
            detail = f"{target.changed_by} has changed {target.name} since. Look at the new diff."
            raise Conflict(detail, reason="stale-proposal")
        if target and proposal.operation == Proposal.Operation.DELETE:
            deletion: Fields = {"deleted_at": timezone.now()}
            memory = write_memory(actor=actor, memory=target, fields=deletion, op="memory.delete")
        else:
            fields = _approved_fields(actor, proposal, seen, edits or {}, scope)
            fields["tags"] = [*fields["tags"], *add_tags]
            memory = write_memory(
                actor=actor,
                memory=None if proposal.creates else target,
                fields=fields,
                op="memory.rollback" if proposal.operation == Proposal.Operation.ROLLBACK else "",
                note=f"approved; proposed by {proposal.proposed_by}",
            )
        before = 0 if proposal.creates or not target else target.version
        proposal.outcome, proposal.effects = memory, [[memory.pk, before, memory.version]]
        replaced = {
            old.pk: old for old in (target if proposal.creates else None, supersedes) if old
        }
        for old in replaced.values():
            if memory.tier != Tier.CANONICAL and old.tier == Tier.CANONICAL:
                raise Invalid("A working note cannot supersede canon. Approve it as canonical.")
            version = lifecycle.supersede(actor=actor, memory=old, successor=memory).version
            proposal.effects.append([old.pk, old.version, version])
        if any(old.pinned for old in replaced.values()):  # It took the pin, so it is undone first.
            memory.refresh_from_db()
            proposal.effects = [*proposal.effects[1:], [memory.pk, before, memory.version]]
        _close(actor, proposal, seen, Status.APPROVED, "proposal.approve", note)
        what = f"{proposal.kind_label.lower()}: {memory.title}"
        if memory.tier != Tier.EPHEMERAL:
            announce("approval", memory.project_id, f"{actor.name} approved ({what})")
    return proposal


def _approved_with(actor: Actor, seen: Seen) -> Proposal | None:
    """The card that took this duplicate along, so that a script may approve all that it listed."""
    taken = Proposal.objects.filter(actor.reviews(), pk=seen.id, status=Status.MERGED)
    return Proposal.objects.filter(pk__in=taken.values("lead"), status=Status.APPROVED).first()


def _approved_fields(
    actor: Actor,
    proposal: Proposal,
    seen: Seen,
    edits: Content,
    scope: Project | Literal["global"] | None,
) -> Fields:
    fields = as_fields({**proposal.result, **edits})
    if fields["tier"] != Tier.CANONICAL and "pinned" not in edits:
        fields["pinned"] = False
    scope = scope or ("global" if proposal.makes_global else proposal.project or "global")
    fields["project"] = None if scope == "global" else scope
    is_pooled = seen.takes_duplicates(Status.APPROVED)
    evidence = pooled_evidence(proposal) if is_pooled else proposal.evidence
    existing = proposal.target if not proposal.creates else None
    fields["evidence"] = pool_evidence(existing.evidence if existing else [], evidence)
    origin: Provenance = {
        **proposal.provenance,
        "source": proposal.source,
        "author": proposal.proposed_by,
    }
    fields["provenance"] = {**(existing.provenance if existing else origin), "approver": actor.name}
    if not existing:
        fields["owner_id"] = proposal.proposer_id
    if proposal.provenance.get("protected"):
        fields["protected"] = True
    return fields


def reject(*, actor: Actor, seen: Seen, reason: str = "", note: str = "") -> Proposal:
    with _deciding(actor, seen, leads_too=True) as proposal:
        if not note.strip() and reason in ("", Proposal.Reason.OTHER):
            raise Unprocessable("Say why it is rejected, in a note.", write_id=seen.id)
        proposal.reason = reason if reason in Proposal.Reason.values else Proposal.Reason.OTHER
        note = note.strip() or proposal.get_reason_display()
        _close(actor, proposal, seen, Status.REJECTED, "proposal.reject", note)
    return proposal


def promote(*, actor: Actor, seen: Seen) -> Proposal:
    with _deciding(actor, seen, leads_too=True) as lead:
        if not lead.is_lead:
            raise Conflict("This is in the queue already.", reason="already-decided")
        lead.hand_picked = True
        leads.promote(actor, lead, f"{actor.name} picked it from the leads.")
    return lead


def merge(*, actor: Actor, seen: Seen, into: Memory, note: str = "") -> Proposal:
    """Close it as a duplicate of a memory, which gains its evidence."""
    with _deciding(actor, seen) as proposal:
        if not into.is_current or not into.is_true_in(proposal.project_id):
            raise Invalid(f"{into.name} is not a current memory of this proposal's project.")
        actor.require_review(into.project_id)
        is_pooled = seen.takes_duplicates(Status.MERGED)
        own = pooled_evidence(proposal) if is_pooled else proposal.evidence
        evidence = pool_evidence(into.evidence, own)
        memory = write_memory(
            actor=actor, memory=into, fields={"evidence": evidence}, op="memory.evidence"
        )
        proposal.outcome, proposal.effects = memory, [[memory.pk, into.version, memory.version]]
        _close(actor, proposal, seen, Status.MERGED, "proposal.merge", note or f"into {into.name}")
        repetitions.report(memory, own)
    return proposal


def snooze(*, actor: Actor, seen: Seen, days: int) -> Proposal:
    """0 days wakes it."""
    with _deciding(actor, seen) as proposal:
        if not 0 <= days <= 365:
            raise Invalid("A snooze lasts from 0 to 365 days.")
        proposal.snoozed_until = timezone.now() + timedelta(days=days) if days else None
        proposal.revision += 1
        proposal.save()
        _record(actor, "proposal.snooze", proposal, f"for {days} days")
    return proposal


def split(*, actor: Actor, seen: Seen) -> Proposal:
    """Give a supposed duplicate a card of its own."""
    with _deciding(actor, seen) as proposal:
        grouping.regroup_without(proposal)
        proposal.revision, proposal.hand_picked = proposal.revision + 1, True
        proposal.save()
        _record(actor, "proposal.split", proposal, "not a duplicate")
    return proposal


def _close(actor: Actor, proposal: Proposal, seen: Seen, status: str, op: str, note: str) -> None:
    now, note = timezone.now(), scrub(note, 2_000)
    duplicates = list(proposal.duplicates.pending()) if seen.takes_duplicates(status) else []
    if not duplicates:
        grouping.regroup_without(proposal)
    for closed in (proposal, *duplicates):
        follows = closed is not proposal and status == Status.APPROVED
        closed.status_before = closed.status
        closed.status, closed.outcome = Status.MERGED if follows else status, proposal.outcome
        closed.decided_by, closed.decided_at = actor.name, now
        closed.reason, closed.note = proposal.reason, note
        closed.revision += 1
        closed.save()
        closed.flags.update(closed_at=now)
        if status != Status.REJECTED or closed.status_before == Status.LEAD:
            grouping.index_proposal(closed)
        _record(actor, "proposal.merge" if follows else op, closed, note)
    _retune(proposal)


def _retune(proposal: Proposal) -> None:
    if proposal.signals and proposal.project_id:
        enqueue("governance.rerank", proposal.project_id)


def _record(actor: Actor, op: str, proposal: Proposal, note: str) -> None:
    detail = f"{proposal.pk}, proposed by {proposal.proposed_by}" + (f": {note}" if note else "")
    audit.record(actor, op, proposal.name, project_id=proposal.project_id, detail=detail)


def undo(*, actor: Actor, seen: Seen) -> Proposal:
    """Put a decided card back in the queue. Adds versions; refused if a memory has changed
    since."""
    with audit.governed_write(), audit.batch():
        proposal = get_proposal(actor, seen.id)
        actor.require_review(proposal.project_id)
        if proposal.is_pending and proposal.snoozed_until:
            return snooze(actor=actor, seen=seen, days=0)
        was_promoted = proposal.is_pending and proposal.status_before == Status.LEAD
        if not (proposal.can_be_undone or was_promoted):
            raise Conflict("There is no decision here to undo.")
        if proposal.lead_id or seen.revision not in (None, proposal.revision):
            raise Conflict("This is not the decision that you saw, or it was its group's.")
        for memory_id, before, after in reversed(proposal.effects):
            _revert(actor, memory_id, before, after)
        if was_promoted:
            grouping.regroup_without(proposal)
        group = [proposal, *proposal.duplicates.filter(decided_at=proposal.decided_at)]
        reopened = Proposal.objects.filter(pk__in=[member.pk for member in group])
        status = proposal.status_before or Status.PENDING
        reopened.update(status=status, decided_by="", decided_at=None, reason="", note="")
        reopened.update(status_before="", hand_picked=status == Status.PENDING)
        reopened.update(outcome=None, effects=[], revision=F("revision") + 1)
        Flag.objects.filter(proposal__in=reopened).update(closed_at=None)
        for member in reopened:
            grouping.index_proposal(member)
        _record(actor, "proposal.undo", proposal, f"it had been {proposal.status}")
        _retune(proposal)
    return get_proposal(actor, seen.id)


def _revert(actor: Actor, memory_id: int, before: int, after: int) -> None:
    memory = Memory.objects.filter(pk=memory_id).first()
    if memory is None or memory.version != after:
        raise Conflict("The memory has changed since that decision, so it cannot be undone.")
    fields: Fields = {"deleted_at": timezone.now(), "protected": False}
    if before:
        then = memory.history.get(version=before)
        fields = as_fields(content_of(then))
        fields |= {
            "evidence": then.evidence,
            "provenance": then.provenance,
            "project": then.project,
            "protected": then.protected,
        }
        fields |= {"deleted_at": then.deleted_at, "superseded_by_id": then.superseded_by_id}
    write_memory(actor=actor, memory=memory, fields=fields, op="memory.undo")


@dataclass(frozen=True)
class BulkResult:
    id: int
    title: str
    error: str = ""


def decide_each(
    actor: Actor, items: Sequence[Seen], decide: Callable[[Seen], Proposal]
) -> list[BulkResult]:
    """One transaction an item, so that one conflict does not stop the rest."""
    if not 0 < len(items) <= MAX_BULK:
        raise Invalid(f"Choose from 1 to {MAX_BULK} proposals.")
    proposals = Proposal.objects.visible_to(actor).filter(pk__in=[seen.id for seen in items])
    titles, results = dict(proposals.values_list("pk", "title")), []
    with audit.batch():
        for seen in items:
            try:
                results.append(BulkResult(seen.id, decide(seen).title))
            except Refusal as refusal:
                results.append(BulkResult(seen.id, titles.get(seen.id, ""), str(refusal)))
    return results
