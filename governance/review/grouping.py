"""Finds what a proposal resembles. Only one that adds nothing to another shares its card."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.db.models import F

from governance.models import Proposal
from governance.models.review import DISTILLED
from memories.models import Memory, Project
from memories.models.search import GLOBAL_SCOPE
from memories.search import index, vectors
from memories.search.memory_source import meaning
from memories.search.ranking import Match, rank
from memories.search.sources import Filters, Hit, Source
from mori_common.language.search_terms import query_terms
from mori_common.language.statements import Statement
from mori_core.actors import Actor

_CANDIDATES = 8
LEAD_KIND = "lead"  # Leads have an index of their own, or they would crowd out proposals.
_RELATIONS = ("contradicts", "repeats", "may conflict", "resembles", "similar")
Row = TypeVar("Row", Memory, Proposal)


@dataclass(frozen=True)
class Relative(Generic[Row]):
    row: Row
    relation: str  # One of `_RELATIONS`.

    @property
    def is_alike(self) -> bool:
        return self.relation in ("repeats", "resembles")


def neighbours(kind: str, scopes: list[int], text: str, *, by_meaning: bool) -> dict[int, float]:
    """The ids of the nearest, each with its closeness in meaning (0 if unknown)."""
    matches = sorted(rank(kind, scopes, query_terms(text)[:24]), key=lambda match: -match.words)
    closeness = vectors.nearest(kind, scopes, text, _CANDIDATES) if by_meaning else {}
    return {**{match.object_id: 0.0 for match in matches[:_CANDIDATES]}, **closeness}


def _relation(ours: Statement, theirs: Statement, closeness: float) -> str:
    if ours.repeats(theirs):
        return "repeats"
    if ours.contradicts(theirs, closeness):
        return "contradicts"
    if ours.resembles(theirs, closeness) or theirs.repeats(ours):
        return "resembles"
    is_a_part = ours.terms < theirs.terms or theirs.terms < ours.terms
    if is_a_part and ours.overlap(theirs) >= 0.5 and not ours.may_conflict(theirs):
        return "resembles"
    if closeness >= 0.55 or ours.overlap(theirs) >= 0.3:
        return "may conflict" if ours.may_conflict(theirs) else "similar"
    return ""


def _related(body: str, bodies: dict[Row, str], nearest: dict[int, float]) -> list[Relative[Row]]:
    """The related rows: contradictions first, and then the closest."""
    statement, rows = Statement(body), sorted(bodies, key=lambda row: (-nearest[row.pk], row.pk))
    found = (Relative(r, _relation(statement, Statement(bodies[r]), nearest[r.pk])) for r in rows)
    return sorted((r for r in found if r.relation), key=lambda r: _RELATIONS.index(r.relation))


def related_canon(project_id: int | None, title: str, body: str) -> list[Relative[Memory]]:
    """Embeds the text, so it is never called inside a write."""
    scopes = Project.objects.open_scopes_of(project_id)
    nearest = neighbours("memory", scopes, meaning(title, body), by_meaning=True)
    canon = Memory.objects.canon().filter(pk__in=nearest).select_related("project")
    return _related(body, {memory: memory.body for memory in canon}, nearest)[:4]


def _can_group(proposal: Proposal) -> bool:
    """Two playbooks, skills or standards can be much alike, and both be needed."""
    is_document = proposal.content.get("type") in ("playbook", "skill", "standard")
    return (proposal.creates or proposal.has_landed) and not is_document


def _aim(proposal: Proposal) -> tuple[int | None, bool]:
    return None if proposal.is_new else proposal.target_id, proposal.makes_global


def related_proposals(proposal: Proposal, *, by_meaning: bool) -> list[Relative[Proposal]]:
    """Searches the leads, and the pending and rejected proposals."""
    if not _can_group(proposal):
        return []
    scopes, text = [proposal.project_id or GLOBAL_SCOPE], meaning(proposal.title, proposal.body)
    nearest = neighbours("proposal", scopes, text, by_meaning=by_meaning)
    nearest |= neighbours(LEAD_KIND, scopes, text, by_meaning=by_meaning)
    others = Proposal.objects.filter(pk__in=nearest).exclude(pk=proposal.pk)
    bodies = {other: other.body for other in others if _is_for_the_same_files(proposal, other)}
    return _related(proposal.body, bodies, nearest)


def similar_proposals(proposal: Proposal, *, by_meaning: bool) -> list[Proposal]:
    """Those that seem to say the same; oldest first."""
    related = related_proposals(proposal, by_meaning=by_meaning)
    return sorted((each.row for each in related if each.is_alike), key=lambda other: other.pk)


def adds_nothing(proposal: Proposal, other: Proposal) -> bool:
    """Whether it only repeats `other`. A written reason or guard is new; a derived one is not."""
    reason = "" if proposal.source in DISTILLED else proposal.content.get("description", "")
    is_reason_known = reason in ("", other.content.get("description", ""))
    guards = [] if proposal.source in DISTILLED else proposal.content.get("guards", [])
    are_guards_known = all(guard in other.content.get("guards", []) for guard in guards)
    return (
        is_reason_known
        and are_guards_known
        and Statement(proposal.body).repeats(Statement(other.body))
    )


def _is_for_the_same_files(one: Proposal, other: Proposal) -> bool:
    """One rule in `api/` and in `web/` is two, and a decision on one would lose the other."""
    return set(one.content.get("paths", [])) == set(other.content.get("paths", []))


def join_group(proposal: Proposal, similar: list[Proposal]) -> None:
    for other in similar:
        is_a_peer = other.is_pending and other.pk < proposal.pk and _aim(other) == _aim(proposal)
        if is_a_peer and adds_nothing(proposal, other.duplicate_of or other):
            duplicate_of_id = other.duplicate_of_id or other.pk
            Proposal.objects.filter(pk=proposal.pk).update(duplicate_of=duplicate_of_id)
            proposal.duplicates.pending().update(duplicate_of=duplicate_of_id)
            Proposal.objects.filter(pk=duplicate_of_id).update(revision=F("revision") + 1)
            return


def regroup_without(proposal: Proposal) -> None:
    """It has left the queue on its own, so its pending duplicates find their own groups."""
    left = list(proposal.duplicates.pending().order_by("pk"))
    proposal.duplicates.pending().update(duplicate_of=None, revision=F("revision") + 1)
    for member in left[1:]:
        heads = Proposal.objects.cards().filter(pk__in=[each.pk for each in left])
        join_group(member, list(heads.order_by("pk")))
    if proposal.duplicate_of_id:
        Proposal.objects.filter(pk=proposal.duplicate_of_id).update(revision=F("revision") + 1)
        proposal.duplicate_of = None


def index_proposal(proposal: Proposal) -> None:
    """Rejected ones stay indexed, so that they are known when they return."""
    unindex([proposal.pk])
    is_known = proposal.status in (Proposal.Status.PENDING, Proposal.Status.REJECTED)
    if _can_group(proposal) and (is_known or proposal.is_lead):
        text = meaning(proposal.title, proposal.body)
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
        return meaning(proposal.title, proposal.body) if proposal else ""


def move_proposals(source: Project, target: Project) -> None:
    for proposal in source.proposals.all():
        proposal.project = target
        proposal.save(update_fields=["project"])
        index_proposal(proposal)
