"""Finds what a proposal resembles, and folds near-duplicates into one card."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import F

from governance.models import Proposal
from governance.review.statements import Statement
from memories import audit
from memories.models import Memory, Project
from memories.models.search import GLOBAL_SCOPE
from memories.search import index, vectors
from memories.search.memory_source import meaning
from memories.search.ranking import Match, rank
from memories.search.sources import Filters, Hit, Source
from memories.search.tokens import query_terms
from mori.core.actors import Actor

_CANDIDATES = 8
LEAD_KIND = "lead"  # Leads have an index of their own, or they would crowd out proposals.


@dataclass(frozen=True)
class Relative:
    memory: Memory
    relation: str  # "repeats", "contradicts", "may conflict" or "similar".


def neighbours(kind: str, scopes: list[int], text: str, *, by_meaning: bool) -> dict[int, float]:
    """The ids of the nearest, each with its closeness in meaning (0 if unknown)."""
    matches = sorted(rank(kind, scopes, query_terms(text)[:24]), key=lambda match: -match.words)
    closeness = vectors.nearest(kind, scopes, text, _CANDIDATES) if by_meaning else {}
    return {**{match.object_id: 0.0 for match in matches[:_CANDIDATES]}, **closeness}


def related_canon(project_id: int | None, title: str, body: str) -> list[Relative]:
    """Contradictions first. Embeds the text, so it is never called inside a write."""
    scopes = Project.objects.open_scopes_of(project_id)
    nearest = neighbours("memory", scopes, meaning(title, body), by_meaning=True)
    statement, found = Statement(body), []
    for memory in Memory.objects.canon().filter(pk__in=nearest).select_related("project"):
        other, closeness = Statement(memory.body), nearest[memory.pk]
        if statement.repeats(other):
            found.append((1, -closeness, Relative(memory, "repeats")))
        elif statement.contradicts(other, closeness):
            found.append((0, -closeness, Relative(memory, "contradicts")))
        elif closeness >= 0.55 or statement.overlap(other) >= 0.3:
            relation = "may conflict" if statement.may_conflict(other) else "similar"
            found.append((2, -closeness, Relative(memory, relation)))
    return [relative for *_, relative in sorted(found, key=lambda entry: entry[:2])][:4]


def _can_group(proposal: Proposal) -> bool:
    """Two playbooks, skills or standards can be much alike, and both be needed."""
    is_document = proposal.content.get("type") in ("playbook", "skill", "standard")
    return (proposal.creates or proposal.has_landed) and not is_document


def _aim(proposal: Proposal) -> tuple[int | None, bool]:
    return None if proposal.is_new else proposal.target_id, proposal.makes_global


def similar_proposals(proposal: Proposal, *, by_meaning: bool) -> list[Proposal]:
    """The leads, and pending and rejected proposals, that say much the same; oldest first."""
    if not _can_group(proposal):
        return []
    body = proposal.content.get("body", "")
    scopes = [proposal.project_id or GLOBAL_SCOPE]
    text = meaning(proposal.title, body)
    nearest = neighbours("proposal", scopes, text, by_meaning=by_meaning)
    nearest |= neighbours(LEAD_KIND, scopes, text, by_meaning=by_meaning)
    others = Proposal.objects.filter(pk__in=nearest).exclude(pk=proposal.pk).order_by("pk")
    statement = Statement(body)
    return [
        other
        for other in others
        if _is_for_the_same_files(proposal, other)
        and (
            statement.resembles(
                theirs := Statement(other.content.get("body", "")), nearest[other.pk]
            )
            or statement.repeats(theirs)
        )
    ]


def _is_for_the_same_files(one: Proposal, other: Proposal) -> bool:
    """One rule in `api/` and in `web/` is two, and a decision on one would lose the other."""
    return set(one.content.get("paths", [])) == set(other.content.get("paths", []))


def join_group(proposal: Proposal, similar: list[Proposal]) -> None:
    for other in similar:
        same_aim = _aim(other) == _aim(proposal)
        lead = Statement((other.lead or other).content.get("body", ""))
        agrees = not Statement(proposal.content.get("body", "")).may_conflict(lead)
        if other.is_pending and other.pk < proposal.pk and same_aim and agrees:
            lead_id = other.lead_id or other.pk
            Proposal.objects.filter(pk=proposal.pk).update(lead=lead_id)
            proposal.duplicates.pending().update(lead=lead_id)
            Proposal.objects.filter(pk=lead_id).update(revision=F("revision") + 1)
            return


def regroup_without(proposal: Proposal) -> None:
    """It has left the queue on its own, so the oldest of its pending duplicates leads."""
    if heir := proposal.duplicates.pending().order_by("pk").first():
        proposal.duplicates.pending().update(lead=heir)
        Proposal.objects.filter(pk=heir.pk).update(lead=None, revision=F("revision") + 1)
    if proposal.lead_id:
        Proposal.objects.filter(pk=proposal.lead_id).update(revision=F("revision") + 1)
        proposal.lead = None


def index_proposal(proposal: Proposal) -> None:
    """Rejected ones stay indexed, so that they are known when they return."""
    unindex([proposal.pk])
    is_known = proposal.status in (Proposal.Status.PENDING, Proposal.Status.REJECTED)
    if _can_group(proposal) and (is_known or proposal.is_lead):
        text = meaning(proposal.title, proposal.content.get("body", ""))
        kind = LEAD_KIND if proposal.is_lead else "proposal"
        index.replace(kind, proposal.pk, proposal.project_id, [text], embed=True)


def unindex(proposal_ids: list[int]) -> None:
    for kind in ("proposal", LEAD_KIND):
        index.remove(kind, proposal_ids)


class ProposalSource(Source):
    """Indexed only to find duplicates: a proposal is in no one's search."""

    kind = "proposal"
    searchable = False

    def hits(self, actor: Actor, matches: list[Match], filters: Filters) -> list[Hit]:
        return []

    def object_ids(self) -> Iterable[int]:
        return Proposal.objects.values_list("pk", flat=True)

    def reindex(self, object_id: int) -> None:
        unindex([object_id])
        if proposal := Proposal.objects.filter(pk=object_id).first():
            index_proposal(proposal)

    def indexed_as(self, row: object) -> int | None:
        return row.pk if isinstance(row, Proposal) else None

    def meaning_of(self, object_id: int) -> str:
        proposal = Proposal.objects.filter(pk=object_id).first()
        return meaning(proposal.title, proposal.content.get("body", "")) if proposal else ""

    def embedded(self, object_id: int) -> None:
        # Only one that nobody has handled: a reviewer's split must not be undone.
        untouched = Proposal.objects.pending().cards().filter(pk=object_id, revision=1)
        proposal = untouched.first()
        if proposal and (similar := similar_proposals(proposal, by_meaning=True)):
            with audit.governed_write():
                if untouched.exists():
                    still = Proposal.objects.filter(pk__in=[other.pk for other in similar])
                    join_group(proposal, list(still.order_by("pk")))


def move_proposals(source: Project, target: Project) -> None:
    for proposal in source.proposals.all():
        proposal.project = target
        proposal.save(update_fields=["project"])
        index_proposal(proposal)
