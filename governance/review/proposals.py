"""Chooses between a write and a proposal, and makes proposals."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from governance.access.keys import sha256
from governance.models import Flag, Proposal
from governance.models.review import ASKED_FOR, DISTILLED
from governance.review import effects, grouping, leads, recurrence
from memories import audit
from memories.canon.anatomy import failed_checks
from memories.canon.content import (
    Content,
    Evidence,
    as_fields,
    clean_fields,
    content_of,
    pool_evidence,
)
from memories.canon.formats import validate_body
from memories.canon.wording import with_what_follows_the_body
from memories.canon.writes import write_memory
from memories.models import Memory, Project, Tier
from memories.models.provenance import Provenance
from mori_core.actors import Access, Actor
from mori_core.declarations import declared
from mori_core.errors import Conflict, Forbidden, NeedsReview


@dataclass(frozen=True)
class Ask:
    """A change that someone, or something, wants."""

    project: Project | None
    content: Content
    target: Memory | None = None
    operation: str = Proposal.Operation.WRITE
    makes_global: bool = False
    evidence: list[Evidence] = field(default_factory=list)
    provenance: Provenance = field(default_factory=Provenance)
    source: str = "rest"
    confidence: float | None = None
    is_lead: bool = False
    insisted: bool = False  # A person explicitly asked for it, so no old rejection stops it.
    prior: float = ASKED_FOR
    worth: float = ASKED_FOR
    signals: Sequence[str] = ()
    identity: str = ""  # A key by which to find duplicates, in place of the text.
    may_leave: bool = True  # False if it was made from material that a model may not see.
    bundle: str = ""


@dataclass(frozen=True)
class Outcome:
    status: str  # "created", "updated" or "pending".
    detail: str
    memory: Memory | None = None
    proposal: Proposal | None = None


_OPS = {"delete": "memory.delete", "rollback": "memory.rollback"}


def submit(*, actor: Actor, ask: Ask, note: str = "") -> Outcome:
    """Make the change if the actor may; otherwise propose it."""
    if ask.target and ask.operation not in (
        Proposal.Operation.ROLLBACK,
        Proposal.Operation.SUPERSEDE,
    ):
        ask = replace(ask, content=with_what_follows_the_body(content_of(ask.target), ask.content))
    fields = as_fields(ask.content)
    if ask.operation == Proposal.Operation.DELETE:
        fields["deleted_at"] = timezone.now()
    else:
        fields["project"] = None if ask.makes_global else ask.project
    if ask.target is None:
        fields["provenance"] = {**ask.provenance, "source": ask.source, "author": actor.name}
    if ask.evidence:
        fields["evidence"] = pool_evidence(ask.target.evidence if ask.target else [], ask.evidence)
    try:
        op = _OPS.get(ask.operation, "")
        memory = write_memory(actor=actor, memory=ask.target, fields=fields, op=op, note=note)
    except NeedsReview as reason:
        if ask.target and not ask.makes_global and ask.project != ask.target.project:
            raise Forbidden(
                "Only a trusted dreamer of both moves a memory to another project."
            ) from reason
        proposal = propose(actor=actor, ask=ask)
        if not proposal.is_pending:
            detail = f"{proposal.decided_by} has rejected this already: {proposal.note}"
            raise refusal(proposal.name, detail, "rejected-before", proposal) from reason
        return Outcome("pending", f"Proposal {proposal.pk} awaits review. {reason}", None, proposal)
    if ask.target:
        Flag.objects.answer(ask.target, memory)
    status = "updated" if ask.target else "created"
    detail = (
        f"{memory.name} is at version {memory.version}, {memory.tier}, in {memory.scope_label}."
    )
    return Outcome(status, detail, memory)


def refusal(name: str, detail: str, reason: str, proposal: Proposal | None = None) -> Conflict:
    pending_id = proposal.pk if proposal else None
    return Conflict(detail, status="refused", name=name, reason=reason, pending_id=pending_id)


def propose(*, actor: Actor, ask: Ask) -> Proposal:
    """A new proposal or lead; or the undecided or rejected one that this only repeats."""
    actor.require_write()
    proposal = _draft(actor, ask)
    with audit.governed_write():
        similar = grouping.similar_proposals(proposal, by_meaning=False) if proposal.creates else []
        if earlier := _repeated(proposal, similar, ask):
            guards = proposal.content.get("guards")
            if guards and earlier.is_pending and not earlier.content.get("guards"):
                leads.strengthen(actor, earlier, {"guards": guards}, "A repeat came with a guard.")
            return add_evidence(actor=actor, proposal=earlier, evidence=proposal.evidence)
        if actor.key_id and proposal.is_pending:
            _replace_own_earlier(actor, proposal)
            _check_cap(actor, proposal)
        proposal.save()
        grouping.index_proposal(proposal)
        if ask.source in DISTILLED:
            leads.settle(actor, proposal, similar)
        if ask.is_lead:
            return proposal
        grouping.join_group(proposal, similar)
        if ask.target and ask.operation == Proposal.Operation.SUPERSEDE:
            Flag.objects.create(
                memory=ask.target,
                kind=Flag.Kind.CONTRADICTED,
                detail="A proposal says otherwise.",
                proposal=proposal,
                raised_by=actor.name,
            )
        detail = f"{proposal.pk}: {proposal.operation}, from {proposal.source}"
        body = proposal.content.get("body")
        scope = proposal.project_id
        audit.record(
            actor, "proposal.create", proposal.name, project_id=scope, detail=detail, body=body
        )
    return proposal


def is_known(actor: Actor, ask: Ask, *, unless: Sequence[Proposal] = ()) -> bool:
    """Whether `propose` would find it proposed or rejected already. This writes nothing."""
    proposal = _draft(actor, ask)
    similar = grouping.similar_proposals(proposal, by_meaning=False) if proposal.creates else []
    return _repeated(proposal, similar, ask) not in (None, *unless)


def land_as_note(*, actor: Actor, proposal: Proposal) -> None:
    """For a project that has opted in: a working note at once, while its promotion awaits
    review."""
    fields = as_fields({**proposal.result, "tier": Tier.WORKING})
    fields |= {"project": proposal.project, "evidence": proposal.evidence}
    fields["provenance"] = {**proposal.provenance, "source": proposal.source, "author": actor.name}
    note = write_memory(actor=actor, memory=None, fields=fields)
    Proposal.objects.filter(pk=proposal.pk).update(target=note, target_version=note.version)


def note_repetition(*, actor: Actor, ask: Ask, memory: Memory) -> None:
    """Records that canon was said again: the quote shows as evidence, with no new version."""
    proposal = _draft(actor, ask)
    proposal.status, proposal.outcome = Proposal.Status.MERGED, memory
    proposal.decided_by, proposal.decided_at = actor.name, timezone.now()
    proposal.note = "It repeats canon."
    with audit.governed_write():
        proposal.save()
        report_repetition(memory, proposal.evidence)
        detail = f"{proposal.pk}: repeats it"
        audit.record(
            actor, "memory.evidence", memory.name, project_id=proposal.project_id, detail=detail
        )


def evidence_for(actor: Actor, memory: Memory) -> list[Evidence]:
    """Its own evidence, then what only the actor may read: later repetitions, and the quotes that
    stayed behind in a closed project."""
    left_behind = Q(status=Proposal.Status.APPROVED) & ~Q(project__access=Access.OPEN)
    left_behind &= Q(project__isnull=False) & ~Q(project=memory.project_id)
    decided = memory.decisions.filter(Q(status=Proposal.Status.MERGED) | left_behind)
    readable = Proposal.objects.visible_to(actor).filter(pk__in=decided).order_by("pk")
    return pool_evidence(memory.evidence, *readable.values_list("evidence", flat=True)[:20])


def report_repetition(memory: Memory, evidence: Sequence[Evidence]) -> None:
    for listener in declared().on_canon_repeated:
        listener(memory, evidence)


def _draft(actor: Actor, ask: Ask) -> Proposal:
    patterns = ask.project.extra_patterns if ask.project else ()
    cleaned = clean_fields({**as_fields(ask.content), "evidence": ask.evidence}, patterns)
    evidence = cleaned.pop("evidence")
    content = cast(dict[str, Any], cleaned)
    proposal = Proposal(
        project=ask.target.project if ask.target and ask.operation != "supersede" else ask.project,
        operation=ask.operation,
        target=ask.target,
        target_version=ask.target.version if ask.target else None,
        makes_global=ask.makes_global or not (ask.project or ask.target),
        evidence=evidence,
        confidence=ask.confidence,
        status=Proposal.Status.LEAD if ask.is_lead else Proposal.Status.PENDING,
        prior=ask.prior,
        worth=ask.worth,
        signals=list(ask.signals),
        may_leave=bool(ask.project and ask.project.may_send(may_leave=ask.may_leave)),
        source=ask.source,
        bundle=ask.bundle[:500],
        provenance=ask.provenance,
        proposed_by=actor.name,
        proposer_id=actor.user_id,
        key_id=actor.key_id,
    )
    if proposal.makes_global:
        content["tier"] = Tier.CANONICAL
    if ask.target and not proposal.creates:
        content = {
            key: value for key, value in content.items() if getattr(ask.target, key) != value
        }
    proposal.content = content
    proposal.name = content.get("name") or (ask.target.name if ask.target else "")
    proposal.title = content.get("title") or (ask.target.title if ask.target else proposal.name)
    result = proposal.result
    validate_body(result["type"], result["body"])
    if ask.operation != Proposal.Operation.DELETE:
        proposal.checks = failed_checks(result, evidence)
    # A dream may word one fact under many names; a caller that chose a name means that name.
    is_matched_by_text = proposal.creates and ask.source in DISTILLED
    aim = [proposal.project_id, proposal.operation, proposal.target_id, proposal.makes_global]
    words = re.findall(r"\w+|[^\w\s.,;:!]", result["body"].casefold())
    what = (ask.identity or words) if is_matched_by_text else [content, proposal.target_version]
    aim += sorted(content.get("paths", [])) if is_matched_by_text else []
    proposal.fingerprint = sha256(json.dumps([aim, what], sort_keys=True))
    return proposal


def _repeated(proposal: Proposal, similar: list[Proposal], ask: Ask) -> Proposal | None:
    """The earlier proposal that this one repeats. A pending one absorbs a lead instead."""
    statuses = {Proposal.Status.PENDING, proposal.status}
    if not ask.insisted:
        statuses.add(Proposal.Status.REJECTED)
    if proposal.is_lead:  # A failure that has been approved must not start again as a lead.
        statuses.add(Proposal.Status.APPROVED)
    known = Proposal.objects.filter(status__in=statuses)
    for same in known.filter(fingerprint=proposal.fingerprint).order_by("pk"):
        # A fingerprint ignores case and punctuation, which tell `-d` from `-D`, and 1.5 from 1,5.
        if ask.identity or _spelling(same.body) == _spelling(proposal.body):
            return same
    copies = Proposal.objects.leads().filter(fingerprint=proposal.fingerprint)
    for lead in copies if proposal.signals else ():
        if recurrence.is_a_template([*lead.evidence, *proposal.evidence]):
            return lead
    for other in similar if proposal.source in DISTILLED else ():
        # A rewording of one with the same status joins its group instead, so both are seen.
        is_peer = other.status == proposal.status
        can_stand_in = other.status in statuses and not is_peer
        if can_stand_in and grouping.adds_nothing(proposal, other):
            return other
    return None


def _spelling(body: str) -> list[str]:
    words = (word.rstrip(".,;:!") for word in body.split())
    return [word.casefold() if re.fullmatch(r"\w[\w'’]*", word) else word for word in words if word]


def add_evidence(*, actor: Actor, proposal: Proposal, evidence: list[Evidence]) -> Proposal:
    """Adds quotes to a proposal that has come up again. Call inside `governed_write`."""
    pooled = pool_evidence(proposal.evidence, evidence)
    if pooled != proposal.evidence:
        proposal.evidence, proposal.repeats = pooled, proposal.repeats + 1
        proposal.save(update_fields=["evidence", "repeats"])
    if proposal.is_lead:
        leads.settle(actor, proposal, [])
    leads.demote_a_template(actor, proposal)
    return proposal


def _replace_own_earlier(actor: Actor, proposal: Proposal) -> None:
    own = Proposal.objects.pending().filter(key=actor.key_id, name=proposal.name)
    for earlier in own.filter(project=proposal.project_id):
        withdraw(actor=actor, proposal=earlier, status=Proposal.Status.REPLACED)


def withdraw(*, actor: Actor, proposal: Proposal, status: str = Proposal.Status.WITHDRAWN) -> None:
    """Lets the code that made a proposal take it back. Call inside `governed_write`."""
    grouping.regroup_without(proposal)
    proposal.status, proposal.decided_by, proposal.decided_at = status, actor.name, timezone.now()
    effects.remove_landed_note(actor, proposal)
    proposal.save()
    proposal.flags.update(closed_at=timezone.now())
    grouping.index_proposal(proposal)
    detail = f"{proposal.pk}: {proposal.get_status_display().lower()}"
    audit.record(
        actor, "proposal.withdraw", proposal.name, project_id=proposal.project_id, detail=detail
    )


def reopen(*, actor: Actor, proposal: Proposal) -> None:
    """Returns a withdrawn proposal to the queue, when the reason for that no longer holds."""
    if proposal.effects:  # Its note has gone, so it asks for a new memory again.
        proposal.target, proposal.target_version, proposal.effects = None, None, []
    proposal.status, proposal.note = Proposal.Status.PENDING, ""
    proposal.decided_by, proposal.decided_at = "", None
    proposal.revision += 1
    proposal.save()
    proposal.flags.update(closed_at=None)
    grouping.index_proposal(proposal)
    detail = f"{proposal.pk}, proposed by {proposal.proposed_by}: it had been replaced"
    audit.record(
        actor, "proposal.undo", proposal.name, project_id=proposal.project_id, detail=detail
    )


def _check_cap(actor: Actor, proposal: Proposal) -> None:
    cap = settings.MORI_MAX_OPEN_PROPOSALS
    if Proposal.objects.pending().filter(key=actor.key_id).count() >= cap:
        detail = (
            f"This key has {cap} open proposals, the most allowed. Some must be reviewed first."
        )
        raise refusal(proposal.name, detail, "too-many-open")
