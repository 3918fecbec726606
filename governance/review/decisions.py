"""A reviewer's decisions. Each checks, under the write lock, that the card has not changed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from governance.announcements import announce
from governance.models import Flag, Proposal
from governance.review import effects, grouping, leads
from governance.review.plans import Plan, Scope, plan_for
from governance.review.proposals import report_repetition
from memories import audit
from memories.canon import lifecycle, private_details
from memories.canon.content import Content, Evidence, Fields, as_fields, pool_evidence
from memories.canon.writes import write_memory
from memories.models import Memory, Tier
from memories.models.provenance import Provenance
from mori_common.redaction import scrub
from mori_common.text import ago
from mori_core.actors import Actor
from mori_core.errors import Conflict, Invalid, NotFound, Refusal, Unprocessable
from mori_core.jobs.queues import enqueue

MAX_BULK = 500
Status = Proposal.Status


@dataclass(frozen=True)
class Seen:
    """What was on the reviewer's screen."""

    id: int
    revision: int | None = None
    live_version: int | None = None  # Of the target. Giving it accepts a target that has moved.
    with_duplicates: bool | None = None
    heir: tuple[int, int] | None = None  # The id and version of what has replaced the target.

    def takes_duplicates(self, status: str) -> bool:
        """By default duplicates follow the card unless it is rejected, so canon gets no copies."""
        return status != Status.REJECTED if self.with_duplicates is None else self.with_duplicates


class AlreadyDecided(Conflict):
    pass


def get_proposal(actor: Actor, proposal_id: int) -> Proposal:
    proposals = Proposal.objects.visible_to(actor).select_related("project", "target")
    if proposal := proposals.filter(pk=proposal_id).first():
        return proposal
    raise NotFound(f"There is no proposal {proposal_id}.")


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
            fate, when = proposal.get_status_display().lower(), ago(proposal.decided_at.timestamp())
            detail = f"{proposal.decided_by} {fate} this {when}."
            raise AlreadyDecided(detail, reason="already-decided")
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
    scope: Scope = None,
    supersedes: Memory | None = None,
    note: str = "",
    keep_both: bool = False,
) -> Proposal:
    if not (edits or add_tags or scope or supersedes) and (card := _approved_with(actor, seen)):
        return card
    with _deciding(actor, seen) as proposal:
        plan = plan_for(proposal, edits, scope, supersedes=supersedes, keep_both=keep_both)
        _require_as_seen(proposal, seen, plan, supersedes)
        memory = _carry_out(actor, proposal, seen, plan, add_tags)
        _close(actor, proposal, seen, Status.APPROVED, "proposal.approve", note)
        if memory and memory.tier != Tier.EPHEMERAL:
            what = f"{proposal.kind_label.lower()}: {memory.title}"
            announce("approval", memory.project_id, f"{actor.name} approved ({what})")
    return proposal


def _require_as_seen(proposal: Proposal, seen: Seen, plan: Plan, named: Memory | None) -> None:
    target = proposal.target
    if plan.spares and proposal.operation == Proposal.Operation.DELETE:
        raise Invalid(f"{plan.spares.memory.name} stays. {plan.spares.why}")
    heir = next((old for old in plan.retires if old not in (target, named)), None)
    if target and heir and seen.heir != (heir.pk, heir.version):
        detail = f"{heir.name} has replaced {target.name} since. Supersede that, or keep both."
        raise Conflict(detail, reason="stale-proposal")
    rests_on_target = not proposal.creates or target in plan.retires
    has_moved = rests_on_target and seen.live_version is None and proposal.target_has_moved
    if target and (has_moved or seen.live_version not in (None, target.version)):
        detail = f"{target.changed_by} has changed {target.name} since. Look at the new diff."
        raise Conflict(detail, reason="stale-proposal")
    if plan.clash:
        raise Conflict(
            f"A memory named {plan.clash.name} already exists in {plan.clash.scope_label}."
            " Keep both, supersede it, or choose another name.",
            reason="name-taken",
        )


def _carry_out(
    actor: Actor, proposal: Proposal, seen: Seen, plan: Plan, add_tags: Sequence[str]
) -> Memory | None:
    existing = plan.deletes or plan.changes
    if plan.deletes:
        deletion: Fields = {"deleted_at": timezone.now()}
        memory = write_memory(actor=actor, memory=existing, fields=deletion, op="memory.delete")
    elif plan.adds or plan.changes:
        fields = _approved_fields(actor, proposal, seen, plan)
        fields["tags"] = [*fields["tags"], *add_tags]
        is_rollback = existing and proposal.operation == Proposal.Operation.ROLLBACK
        memory = write_memory(
            actor=actor,
            memory=existing,
            fields=fields,
            op="memory.rollback" if is_rollback else "",
            note=f"approved; proposed by {proposal.proposed_by}",
        )
    else:
        return None
    if existing:
        Flag.objects.answer(existing, memory)
    before = existing.version if existing else 0
    proposal.outcome, proposal.effects = memory, [[memory.pk, before, memory.version]]
    for old in plan.retires:
        version = lifecycle.supersede(actor=actor, memory=old, successor=memory).version
        proposal.effects.append([old.pk, old.version, version])
        memory.refresh_from_db()
    if any(old.pinned for old in plan.retires):  # It took the pin, so it is undone first.
        proposal.effects = [*proposal.effects[1:], [memory.pk, before, memory.version]]
    return memory


def _approved_with(actor: Actor, seen: Seen) -> Proposal | None:
    """The approved card that this duplicate was merged into, so approving both is no error."""
    taken = Proposal.objects.filter(actor.reviews(), pk=seen.id, status=Status.MERGED)
    return Proposal.objects.filter(
        pk__in=taken.values("duplicate_of"), status=Status.APPROVED
    ).first()


def _approved_fields(actor: Actor, proposal: Proposal, seen: Seen, plan: Plan) -> Fields:
    fields = as_fields(plan.content)
    fields["project"] = plan.project
    is_pooled = seen.takes_duplicates(Status.APPROVED)
    evidence = pooled_evidence(proposal) if is_pooled else proposal.evidence
    existing = plan.changes
    origin: Provenance = {
        **proposal.provenance,
        "source": proposal.source,
        "author": proposal.proposed_by,
    }
    if plan.leaves:
        evidence, origin = [], private_details.without_origin(origin)
    fields["evidence"] = pool_evidence(existing.evidence if existing else [], evidence)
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
        stays_behind = private_details.leaves_closed(proposal.project, into.project)
        evidence = pool_evidence(into.evidence, [] if stays_behind else own)
        memory = write_memory(
            actor=actor, memory=into, fields={"evidence": evidence}, op="memory.evidence"
        )
        proposal.outcome, proposal.effects = memory, [[memory.pk, into.version, memory.version]]
        _close(actor, proposal, seen, Status.MERGED, "proposal.merge", note or f"into {into.name}")
        report_repetition(memory, own)
    return proposal


def snooze(*, actor: Actor, seen: Seen, days: int) -> Proposal:
    """0 days wakes it."""
    with _deciding(actor, seen) as proposal:
        if not 0 <= days <= 365:
            raise Invalid("A snooze lasts from 0 to 365 days.")
        proposal.snoozed_until = timezone.now() + timedelta(days=days) if days else None
        proposal.revision += 1
        proposal.save()
        _record(actor, "proposal.snooze", proposal, f"for {days} days" if days else "woken")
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
        if closed.outcome_id != closed.target_id:
            effects.remove_landed_note(actor, closed)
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
        if proposal.duplicate_of_id or seen.revision not in (None, proposal.revision):
            raise Conflict("This is not the decision that you saw, or it was its group's.")
        group = [proposal, *proposal.duplicates.filter(decided_at=proposal.decided_at)]
        for member in reversed(group):
            effects.revert(actor, member)
        if was_promoted:
            grouping.regroup_without(proposal)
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


@dataclass(frozen=True)
class BulkResult:
    id: int
    title: str
    error: str = ""


def decide_each(
    actor: Actor, items: Sequence[Seen], decide: Callable[[Actor, Seen], Proposal]
) -> list[BulkResult]:
    """One transaction an item, so that one conflict does not stop the rest.

    Those that are decided already go latest first, which is the order in which they can be undone.
    """
    if not 0 < len(items) <= MAX_BULK:
        raise Invalid(f"Choose from 1 to {MAX_BULK} proposals.")
    proposals = Proposal.objects.visible_to(actor).filter(pk__in=[seen.id for seen in items])
    titles, results = dict(proposals.values_list("pk", "title")), {}
    decided = proposals.exclude(decided_at=None).order_by("-decided_at")
    turns = {pk: turn for turn, pk in enumerate(decided.values_list("pk", flat=True))}
    with audit.batch():
        for place, seen in sorted(enumerate(items), key=lambda pair: turns.get(pair[1].id, -1)):
            try:
                results[place] = BulkResult(seen.id, decide(actor, seen).title)
            except Refusal as refusal:
                results[place] = BulkResult(seen.id, titles.get(seen.id, ""), str(refusal))
    return [results[place] for place in sorted(results)]
