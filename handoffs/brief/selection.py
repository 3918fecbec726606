"""Which memories are true for a session, most pressing first."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.db.models import Q, Sum

from governance.models import Flag, Proposal
from memories.models import Memory, MemoryType, Project, Tier
from memories.models.memory import MemoryQuerySet
from mori.core.actors import Actor
from mori_client.common.identity import path_matches

MAX_CANDIDATES = 150  # More than a brief can even list.
MAX_RECALLED = 1_000
_NOT_PROSE = (MemoryType.SKILL, MemoryType.REQUIREMENT)
_PLACED = ~Q(anchors=[]) | ~Q(paths=[])


@dataclass
class Selection:
    sections: dict[str, list[Memory]] = field(default_factory=dict)
    notes: list[Memory] = field(default_factory=list)
    total: int = 0  # In scope, loaded or not.
    others_notes: int = 0
    withheld: int = 0
    pending: int = 0
    doubts: dict[int, str] = field(default_factory=dict)


def canon_in_scope(actor: Actor, project: Project | None, scope: str = "") -> MemoryQuerySet:
    """Every tier and state: callers narrow it. A request may tighten the setting, never widen
    it."""
    memories = Memory.objects.visible_to(actor).exclude(type__in=_NOT_PROSE)
    return memories if is_wide(scope) else memories.true_in(project)


def is_wide(scope: str) -> bool:
    return bool(settings.MORI_BRIEF_SCOPE == "all" and scope != "safe")


def applies_in(paths: Sequence[str], folder: str, files: Sequence[str] = ()) -> bool:
    """A memory scoped to `api/` is true at the root and inside `api/`, but not inside `web/`."""
    if not paths or not folder:
        return True
    reachable = any(path.startswith((f"{folder}/", "*")) for path in paths)
    return reachable or _concerns(paths, [folder, *files])


def _concerns(cited: Sequence[str], places: Sequence[str]) -> bool:
    paths = [path for anchor in cited if (path := anchor.partition("#")[0])]
    return any(
        path_matches(place, path) or path.startswith(f"{place}/")
        for path in paths
        for place in places
        if place
    )


def select(
    actor: Actor, project: Project | None, folder: str, files: Sequence[str], scope: str = ""
) -> Selection:
    prose = Memory.objects.current().exclude(type__in=_NOT_PROSE).order_by("-updated_at")
    canon = prose.filter(tier=Tier.CANONICAL)
    own = canon.filter(project=project) if project else canon.none()
    near, off_path = [], []
    for pk, paths, anchors in (
        own.filter(_PLACED).values_list("pk", "paths", "anchors") if folder or files else ()
    ):
        if not applies_in(paths, folder, files):
            off_path.append(pk)
        elif _concerns([*paths, *anchors], [folder, *files]):
            near.append(pk)
    own = own.exclude(pk__in=off_path)
    rules = Q(type__in=[MemoryType.STANDARD, MemoryType.PLAYBOOK])
    near, everywhere = near[:MAX_CANDIDATES], canon.filter(project=None)
    nearest = _first(own.exclude(rules).filter(pk__in=near))
    selection = Selection(withheld=len(off_path), total=own.count() + everywhere.count())
    selection.sections = {
        "Standards": _first(own.filter(rules)) + _first(everywhere.filter(rules)),
        "Approved for this project": nearest + _first(own.exclude(rules).exclude(pk__in=near)),
        "Approved for every project": _first(everywhere.exclude(rules)),
    }
    others = Project.objects.visible_to(actor).exclude(pk=project.pk if project else 0)
    if is_wide(scope):
        foreign = canon.filter(project__in=others).select_related("project")
        selection.sections["Approved for other projects, and maybe not true here"] = _first(foreign)
        selection.total += foreign.count()
    else:
        selection.withheld += others.aggregate(total=Sum("memory_count"))["total"] or 0
    if project:
        _add_unreviewed(
            selection, actor, project, prose.filter(project=project, tier=Tier.WORKING), folder
        )
    flags = Flag.objects.open().filter(
        Q(memory__project=project) | Q(memory__project=None), proposal=None
    )
    for memory_id, kind in flags.exclude(kind=Flag.Kind.ORPHANED).values_list("memory", "kind")[
        :500
    ]:
        selection.doubts[memory_id] = (
            f"reported {'stale' if kind == Flag.Kind.STALE else 'wrong'}; awaiting review"
        )
    return selection


def _first(memories: MemoryQuerySet) -> list[Memory]:
    return list(memories.defer("evidence", "provenance", "tags", "tag_line")[:MAX_CANDIDATES])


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
    """Canon that names files: what a client checks against its checkout, and recalls on touch."""
    memories = project.memories.canon().filter(_PLACED).order_by("-updated_at")[:MAX_RECALLED]
    rows = memories.values("id", "name", "title", "body", "paths", "anchors")
    return [{**row, "body": row["body"][:600]} for row in rows]
