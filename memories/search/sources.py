"""The interface through which an app makes its rows searchable."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction

from memories.models import IndexedItem
from memories.search import backends
from memories.search.audiences import Audiences
from memories.search.ranking import Match
from mori_core.actors import Actor
from mori_core.declarations import declared


@dataclass(frozen=True)
class Filters:
    kind: str = ""
    type: str = ""
    tag: str = ""
    tier: str = ""
    client: str = ""
    since: datetime | None = None
    until: datetime | None = None
    person: str = ""

    def covers(self, moment: datetime) -> bool:
        return (self.since or moment) <= moment and not (self.until and moment >= self.until)

    @property
    def only_memories(self) -> bool:
        return bool(self.type or self.tag or self.tier)


@dataclass
class Hit:
    kind: str
    object_id: int
    id: str  # The name that callers know it by.
    title: str
    project: str
    url: str
    updated_at: datetime
    text: str = ""  # What the snippet is cut from.
    tier: str = ""
    type: str = ""
    person: str = ""
    handle: str = ""  # Opens a session or a document at the match.
    snippet: str = ""
    score: float = 0
    explain: dict[str, object] = field(default_factory=dict)


class Source(ABC):
    kind: str  # Its first letter must be its own: see `backends.partition`.
    searchable = True
    by_default = True  # In a search that names no kind.

    @abstractmethod
    def hits(self, actor: Actor, matches: list[Match], filters: Filters) -> list[Hit]:
        """A hit for each match that the actor may see and the filters let through."""

    def audiences(self, actor: Actor, scopes: list[int], filters: Filters) -> Audiences | None:
        """Whose items are worth reading for this search. None: everyone's."""
        return None

    def add_texts(self, hits: list[Hit], matches: dict[int, Match]) -> None:
        """Fill in `text`, for a source that finds it too costly to load for every candidate."""

    @abstractmethod
    def object_ids(self) -> Iterable[int]: ...

    @abstractmethod
    def reindex(self, object_id: int) -> None:
        """Index one object afresh, from the store."""

    @abstractmethod
    def indexed_as(self, row: object) -> int | None:
        """The id of the object whose index entry holds this row's text, if there is one."""

    def meaning_of(self, object_id: int) -> str:
        """The text to embed, for a source that asks for embeddings."""
        return ""

    def embedded(self, object_id: int) -> None:
        """Called once an object's embedding is stored."""


def all_sources() -> dict[str, Source]:
    return {source.kind: source for source in declared().search_sources}


def reindex_everything() -> int:
    """One object at a time, so that search and capture carry on meanwhile."""
    backends.rebuild()
    total = 0
    for kind, source in all_sources().items():
        indexed = IndexedItem.objects.filter(kind=kind).values_list("object_id", flat=True)
        for object_id in sorted({*indexed, *source.object_ids()}):
            with transaction.atomic():
                source.reindex(object_id)
            total += 1
    return total
