"""An in-process cache of the canon that applies in a project, since every prompt reads it."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import Count, Max, Q

from governance.models import Flag
from governance.models.review import DISTILLED
from memories.canon import wording
from memories.models import AuditHead, Memory, MemoryType, Project, Tier
from memories.models.search import GLOBAL_SCOPE
from mori_common.home import fingerprint
from mori_common.language.relevance import MAX_MEMORIES, build_index
from mori_common.types import CanonEntry
from mori_core.actors import Actor

NOT_PROSE = (MemoryType.SKILL, MemoryType.REQUIREMENT)
RULES = (MemoryType.STANDARD, MemoryType.PLAYBOOK)
_CHARACTERS = 2_000  # Of a memory's text, to be matched. A brief reads the whole from the store.
_MOST_CATALOGUES = 200
_INDEXED_AT_ONCE = 1_000
_AFTER_THE_ANSWER = 0.2  # Seconds. The build competes for the interpreter with its own request.
_COLUMNS = (
    *("pk", "project_id", "version", "name", "title", "description", "body", "type", "pinned"),
    *("paths", "anchors", "provenance__source", "updated_at"),
)


@dataclass(frozen=True)
class Placement:
    """What decides a memory's place in a brief, apart from its words."""

    scope: int
    is_rule: bool
    pinned: bool
    updated_at: datetime


@dataclass
class Catalogue:
    sources: dict[int, str]  # By scope: the words that say where its memories come from.
    stamp: str
    entries: list[CanonEntry] = field(default_factory=list)  # The pinned, then the newest.
    placements: list[Placement] = field(default_factory=list)
    rows: dict[int, int] = field(default_factory=dict)  # Each entry's position, by its memory's id.
    purges: int = 0
    head: str = ""  # The audit chain's head when this was last found up to date.
    # The last catalogue that has an index. It is searched while a large index is being built.
    _earlier: "Catalogue | None" = None
    _index: dict[str, str] | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def scopes(self) -> list[int]:
        return list(self.sources)

    def index(self) -> dict[str, str]:
        with self._lock:
            if self._index is None:
                self._index, self._earlier = build_index(self.entries), None
            return self._index

    def indexed(self) -> "Catalogue | None":
        """A catalogue that can be searched without a noticeable wait: this, the last, or None."""
        if self._index is not None or len(self.entries) <= _INDEXED_AT_ONCE:
            return self
        if not self._lock.locked():
            later = threading.Timer(_AFTER_THE_ANSWER, self.index)
            later.daemon = True
            later.start()
        return self._earlier


_catalogues: dict[tuple[int, ...], Catalogue] = {}
_loading = threading.Lock()


def catalogue_for(actor: Actor, project: Project | None) -> Catalogue:
    """The project's own canon, that of its groups which the actor may read, and the global."""
    names = _scopes(actor, project)
    key, head = tuple(names), str(AuditHead.objects.first())
    known = _catalogues.get(key)
    if known and (known.head, known.sources) == (head, names):  # Nothing at all has been written.
        return known
    stamp = _stamp(names)
    if known and known.stamp == stamp:
        known.head = head
        return known
    with _loading:
        if not (known := _catalogues.pop(key, None)) or known.stamp != stamp:
            known = _load(names, stamp, known)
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
    doubting = Flag.Kind.STALE, Flag.Kind.CONTRADICTED
    flags = Flag.objects.filter(closed_at=None, proposal=None, kind__in=doubting)
    flagged = Flag.objects.filter(in_scope, pk__in=list(flags.values_list("pk", flat=True)))
    return {
        pk: f"reported {'stale' if kind == Flag.Kind.STALE else 'wrong'}; awaiting review"
        for pk, kind in flagged.order_by("pk").values_list("memory", "kind")
    }


def _scopes(actor: Actor, project: Project | None) -> dict[int, str]:
    groups = Project.objects.groups_of(project).readable_by(actor).values_list("pk", "name")
    own = {project.pk: ""} if project else {}
    return {**own, **{pk: f"group {name}" for pk, name in groups}, GLOBAL_SCOPE: ""}


def _stamp(scopes: dict[int, str]) -> str:
    """A cache key. Every write changes a memory's `updated_at`, or the count of memories."""
    canon = Memory.objects.filter(tier=Tier.CANONICAL)
    states = [
        canon.filter(project=scope or None).aggregate(n=Count("*"), at=Max("updated_at"))
        for scope in scopes
    ]
    return fingerprint(str([scopes, states, purge_count()]))


def purge_count() -> int:
    return AuditHead.objects.values_list("purges", flat=True).first() or 0


def _load(scopes: dict[int, str], stamp: str, earlier: Catalogue | None) -> Catalogue:
    """Fetch only what changed since `earlier`, or all if a purge has rewritten old versions."""
    catalogue = Catalogue(scopes, stamp, purges=purge_count())
    known: dict[tuple[int, datetime], tuple[CanonEntry, Placement]] = {}
    if earlier and (earlier.sources, earlier.purges) == (scopes, catalogue.purges):
        pairs = zip(earlier.entries, earlier.placements, strict=True)
        known = {(entry["id"], place.updated_at): (entry, place) for entry, place in pairs}
        catalogue._earlier = earlier._earlier if earlier._index is None else earlier
    canon = Memory.objects.canon().filter(Q(project__in=scopes) | Q(project=None))
    canon = canon.exclude(type__in=NOT_PROSE).order_by("-pinned", "-updated_at")
    wanted = list(canon.values_list("pk", "updated_at")[:MAX_MEMORIES])
    since = min((key[1] for key in wanted if key not in known), default=None)
    changed = canon.filter(updated_at__gte=since) if since else canon.none()
    fresh = {row.pk: row for row in changed.values_list(*_COLUMNS, named=True)[:MAX_MEMORIES]}
    for key in (key for key in wanted if key in known or key[0] in fresh):
        entry, placement = known.get(key) or _describe(fresh[key[0]], scopes)
        catalogue.rows[entry["id"]] = len(catalogue.entries)
        catalogue.entries.append(entry)
        catalogue.placements.append(placement)
    return catalogue


def _describe(memory: Any, sources: dict[int, str]) -> tuple[CanonEntry, Placement]:
    """`memory` is a named `values_list` row: 10,000 model instances take three times as long."""
    scope = memory.project_id or GLOBAL_SCOPE
    entry = CanonEntry(
        id=memory.pk,
        version=memory.version,
        name=memory.name,
        title=memory.title,
        body=memory.body[:_CHARACTERS],
        text=wording.statement(memory)[:_CHARACTERS],
        label=wording.label(memory, source=sources[scope]),
        doubt="",
        paths=memory.paths,
        anchors=memory.anchors,
        is_own=bool(scope) and not sources[scope],
        distilled=memory.provenance__source in DISTILLED,
    )
    return entry, Placement(scope, memory.type in RULES, memory.pinned, memory.updated_at)
