"""Which memories are true for a session, most pressing first."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from math import log2
from typing import Any

from django.conf import settings
from django.db.models import Q, Sum

from briefs.recall.catalogue import NOT_PROSE, RULES, Catalogue, catalogue_for, doubts_in
from briefs.recall.scoring import Query, weigh
from governance.models import Proposal
from memories.models import Memory, Project, Tier
from memories.models.memory import MemoryQuerySet
from memories.usage import counting
from mori_common.language.already_said import is_said
from mori_common.language.keywords import place_words
from mori_common.language.relevance import THRESHOLD, odds
from mori_common.path_scopes import applies_in, concerns
from mori_core.actors import Actor

MAX_CANDIDATES = 150  # More than a brief can even list.
MAX_RECALLED = 1_000
PINNED, STANDARDS, OWN = "Always", "Standards", "Approved"
GLOBAL, FOREIGN = "Approved for every project", "Other projects', and maybe not true here"
# A memory's rank is the sum of these bonuses, and of log2 of its recent use.
_TOPICAL, _NEAR, _RULE, _LOCAL = 4, 3, 1.5, 0.3
_UNCITED = 0.1  # One that cites a file will be recalled when that is touched.


@dataclass
class Selection:
    sections: dict[str, list[Memory]] = field(default_factory=dict)
    notes: list[Memory] = field(default_factory=list)
    total: int = 0  # All memories in scope, including those not fetched.
    others_notes: int = 0
    withheld: int = 0
    pending: int = 0
    doubts: dict[int, str] = field(default_factory=dict)
    ranks: dict[int, float] = field(default_factory=dict)
    known: set[int] = field(default_factory=set)  # The harness loads these from a file.
    elsewhere: int = 0  # Of the withheld: those that hold only in other folders.

    @property
    def memories(self) -> list[Memory]:
        return [*chain.from_iterable(self.sections.values()), *self.notes]

    def without_known(self) -> "Selection":
        sections = {h: [m for m in ms if m.pk not in self.known] for h, ms in self.sections.items()}
        return replace(self, sections=sections, total=self.total - len(self.known))


def canon_in_scope(actor: Actor, project: Project | None, scope: str) -> MemoryQuerySet:
    """Memories of every tier and state. `scope` can narrow MORI_BRIEF_SCOPE, never widen it."""
    memories = Memory.objects.visible_to(actor).exclude(type__in=NOT_PROSE)
    return memories if is_wide(scope) else memories.true_in(project)


def is_wide(scope: str) -> bool:
    return bool(settings.MORI_BRIEF_SCOPE == "all" and scope != "safe")


def select(
    actor: Actor,
    project: Project | None,
    folder: str,
    files: Sequence[str],
    scope: str = "",
    *,
    branch: str = "",
    task: str = "",
    loaded: Collection[str] = (),
) -> Selection:
    """`task` is a handoff's subject. `loaded` fingerprints the sentences the harness loads."""
    catalogue = catalogue_for(actor, project)
    query = Query(f"{place_words(branch, ())} {task}", folder=folder, files=files)
    ranks = _ranks(catalogue, query)
    selection = Selection(total=len(ranks), withheld=len(catalogue.entries) - len(ranks))
    selection.sections = {heading: [] for heading in (PINNED, STANDARDS, OWN, GLOBAL)}
    selection.elsewhere = selection.withheld
    selection.doubts = doubts_in(catalogue.scopes)
    best = sorted(ranks, key=ranks.__getitem__, reverse=True)
    pins = sum(placement.pinned for placement in catalogue.placements)
    limit = pins + MAX_CANDIDATES * (3 if loaded else 1)
    selection.ranks = {catalogue.entries[row]["id"]: ranks[row] for row in best[:limit]}
    memories = _slim(Memory.objects.canon().select_related("project")).in_bulk(selection.ranks)
    for memory in (memories[pk] for pk in selection.ranks if pk in memories):
        if memory.pk not in selection.doubts and is_said(memory.body, loaded):
            selection.known.add(memory.pk)
        selection.sections[_heading(memory)].append(memory)
    prose = Memory.objects.current().exclude(type__in=NOT_PROSE).order_by("-updated_at")
    others = Project.objects.visible_to(actor).exclude(pk__in=catalogue.scopes)
    if is_wide(scope):
        foreign = prose.filter(tier=Tier.CANONICAL, project__in=others).select_related("project")
        selection.sections[FOREIGN] = _first(foreign)
        selection.total += foreign.count()
    else:
        selection.withheld += others.aggregate(total=Sum("memory_count"))["total"] or 0
    if project:
        notes = prose.filter(project=project, tier=Tier.WORKING)
        _add_unreviewed(selection, actor, project, notes, folder)
    return selection


def _ranks(catalogue: Catalogue, query: Query) -> dict[int, float]:
    """The rank of each catalogue row that applies in the folder. In a tie, the newer is first."""
    wanted, places, ranks = counting.demand(catalogue.scopes), [query.folder, *query.files], {}
    for row, (entry, placement) in enumerate(
        zip(catalogue.entries, catalogue.placements, strict=True)
    ):
        cited = entry["paths"] + entry["anchors"]
        if placement.pinned:
            ranks[row] = float("inf")
        elif applies_in(entry["paths"], query.folder, query.files):
            ranks[row] = (
                log2(1 + wanted[entry["id"]])
                + _NEAR * bool(cited and any(places) and concerns(cited, places))
                + _RULE * placement.is_rule
                + _LOCAL * bool(placement.scope)
                + _UNCITED * (not cited)
            )
    if query.text.strip() and (indexed := catalogue.indexed()):
        for found, signals in weigh(indexed, query)[1].items():
            if (row := catalogue.rows.get(indexed.entries[found]["id"], -1)) in ranks:
                margin = odds(signals, len(catalogue.entries)) - THRESHOLD
                ranks[row] += max(min(_TOPICAL + 2 * margin, 2 * _TOPICAL), 0)
    return ranks


def _heading(memory: Memory) -> str:
    if memory.pinned:
        return PINNED
    if memory.type in RULES:
        return STANDARDS
    return OWN if memory.project_id else GLOBAL


def _slim(memories: MemoryQuerySet) -> MemoryQuerySet:
    return memories.defer("evidence", "provenance", "tags", "tag_line")


def _first(memories: MemoryQuerySet) -> list[Memory]:
    return list(_slim(memories)[:MAX_CANDIDATES])


def _add_unreviewed(
    selection: Selection, actor: Actor, project: Project, notes: MemoryQuerySet, folder: str
) -> None:
    listed = notes if project.share_notes else notes.filter(owner=actor.user_id)
    loaded = _first(listed)
    selection.notes = [note for note in loaded if applies_in(note.paths, folder)]
    listed_count, off_path = listed.count(), len(loaded) - len(selection.notes)
    selection.total += listed_count - off_path
    selection.withheld += off_path
    selection.others_notes = notes.count() - listed_count
    selection.pending = Proposal.objects.pending().filter(project=project).count()


def placed_canon(project: Project) -> list[dict[str, Any]]:
    """Canon that names files, in the form that clients without `/api/recall/canon` keep."""
    placed = project.memories.canon().filter(~Q(anchors=[]) | ~Q(paths=[])).order_by("-updated_at")
    rows = placed[:MAX_RECALLED].values("id", "name", "title", "body", "paths", "anchors")
    return [{**row, "body": row["body"][:600]} for row in rows]
