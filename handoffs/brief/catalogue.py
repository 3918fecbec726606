"""The canon that holds in a project, kept in this process, since every prompt consults it."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db.models import Count, Max, Q

from governance.models import Flag
from governance.review.proposals import DISTILLED
from memories import wording
from memories.models import AuditHead, Memory, MemoryType, Project, Tier
from memories.models.search import GLOBAL_SCOPE
from mori.core.actors import Actor
from mori_client.common.home import fingerprint
from mori_client.common.relevance import MAX_MEMORIES, build_index
from mori_client.common.shapes import CanonEntry

NOT_PROSE = (MemoryType.SKILL, MemoryType.REQUIREMENT)
_CHARACTERS = 2_000  # Of a memory's text, to be matched. A brief reads the whole from the store.
_MOST_CATALOGUES = 200
_COLUMNS = ("project", "version", "name", "title", "description", "body", "type", "pinned")


@dataclass(frozen=True)
class Standing:
    scope: int
    is_rule: bool
    pinned: bool


@dataclass
class Catalogue:
    scopes: Sequence[int]
    stamp: str
    entries: list[CanonEntry] = field(default_factory=list)  # The pinned, then the newest.
    standings: list[Standing] = field(default_factory=list)
    rows: dict[int, int] = field(default_factory=dict)  # By id.
    _index: dict[str, str] | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def index(self) -> dict[str, str]:
        with self._lock:
            if self._index is None:
                self._index = build_index(self.entries)
            return self._index


_catalogues: dict[tuple[int, ...], Catalogue] = {}
_loading = threading.Lock()


def catalogue_for(actor: Actor, project: Project | None) -> Catalogue:
    """The project's own canon, that of its groups which the actor may read, and the global."""
    names = _scopes(actor, project)
    key, stamp = tuple(names), _stamp(names)
    if (known := _catalogues.get(key)) and known.stamp == stamp:
        return known
    with _loading:
        if not (known := _catalogues.pop(key, None)) or known.stamp != stamp:
            known = _load(names, stamp)
        held = sum(len(each.entries) for each in _catalogues.values())
        while held > MAX_MEMORIES or len(_catalogues) >= _MOST_CATALOGUES:
            held -= len(_catalogues.pop(next(iter(_catalogues))).entries)
        _catalogues[key] = known
    return known


def stamp_for(actor: Actor, project: Project | None) -> str:
    """Changes whenever a client's copy of the canon is out of date."""
    scopes = _scopes(actor, project)
    return _stamp(scopes) + fingerprint(str(doubts_in(list(scopes))))


def doubts_in(scopes: Sequence[int]) -> dict[int, str]:
    """What an agent is told of each flagged memory."""
    in_scope = Q(memory__project__in=scopes) | Q(memory__project=None)
    flags = Flag.objects.filter(closed_at=None, proposal=None).exclude(kind=Flag.Kind.ORPHANED)
    flagged = Flag.objects.filter(in_scope, pk__in=list(flags.values_list("pk", flat=True)))
    return {
        pk: f"reported {'stale' if kind == Flag.Kind.STALE else 'wrong'}; awaiting review"
        for pk, kind in flagged.order_by("pk").values_list("memory", "kind")
    }


def _scopes(actor: Actor, project: Project | None) -> dict[int, str]:
    """Each with the words that say where its memories come from."""
    groups = Project.objects.groups_of(project).readable_by(actor).values_list("pk", "name")
    own = {project.pk: ""} if project else {}
    return {**own, **{pk: f"group {name}" for pk, name in groups}, GLOBAL_SCOPE: ""}


def _stamp(scopes: dict[int, str]) -> str:
    """Every write moves its memory's `updated_at`, or takes it out of the count."""
    canon = Memory.objects.filter(tier=Tier.CANONICAL)
    states = [
        canon.filter(project=scope or None).aggregate(n=Count("*"), at=Max("updated_at"))
        for scope in scopes
    ]
    return fingerprint(str([scopes, states, list(AuditHead.objects.values_list("purges"))]))


def _load(scopes: dict[int, str], stamp: str) -> Catalogue:
    catalogue = Catalogue(list(scopes), stamp)
    canon = Memory.objects.canon().filter(Q(project__in=scopes) | Q(project=None))
    canon = canon.exclude(type__in=NOT_PROSE).only(*_COLUMNS, "paths", "anchors", "provenance")
    for memory in canon.order_by("-pinned", "-updated_at")[:MAX_MEMORIES]:
        scope = memory.project_id or GLOBAL_SCOPE
        is_rule = memory.type in (MemoryType.STANDARD, MemoryType.PLAYBOOK)
        catalogue.rows[memory.pk] = len(catalogue.entries)
        catalogue.standings.append(Standing(scope, is_rule, memory.pinned))
        catalogue.entries.append(
            CanonEntry(
                id=memory.pk,
                version=memory.version,
                name=memory.name,
                title=memory.title,
                body=memory.body[:_CHARACTERS],
                text=wording.statement(memory)[:_CHARACTERS],
                label=wording.label(memory, source=scopes[scope]),
                doubt="",
                paths=memory.paths,
                anchors=memory.anchors,
                is_own=bool(scope) and not scopes[scope],
                distilled=memory.provenance.get("source") in DISTILLED,
            )
        )
    return catalogue
