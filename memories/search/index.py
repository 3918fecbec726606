"""Writes to the search index, always inside the transaction that stores the text."""

from collections import deque
from collections.abc import Iterable, Sequence

from django.conf import settings

from memories.models import IndexedItem
from memories.models.search import GLOBAL_SCOPE
from memories.search import backends
from mori_common.language.search_terms import terms_of
from mori_core.jobs.queues import enqueue
from mori_core.raw_sql import find_row, save_row

WINDOW = 3  # Passages. An answer often spans a prompt, a reply and the next prompt.
HEADING = -1
_CHARACTERS_IN_HAND = 500_000  # Terms can be ten times the size of their text.


def replace(
    kind: str,
    object_id: int,
    project_id: int | None,
    texts: Sequence[str],
    *,
    embed: bool = False,
    audience: str = "",
) -> None:
    remove(kind, [object_id])
    scope = project_id or GLOBAL_SCOPE
    item = IndexedItem(
        kind=kind, object_id=object_id, scope=scope, audience=audience, awaits_embedding=embed
    )
    _add(item, enumerate(texts))
    if embed and settings.MORI_EMBEDDINGS:
        enqueue("memories.embed")


def append(
    kind: str,
    object_id: int,
    project_id: int,
    texts: Iterable[tuple[int, str]],
    *,
    audience: str = "",
) -> None:
    """Add passages, each with its position. The caller holds a lock on the object."""
    item = find_row(IndexedItem, kind=kind, object_id=object_id)
    new = IndexedItem(kind=kind, object_id=object_id, scope=project_id, audience=audience)
    _add(item or new, texts)


def remove(kind: str, object_ids: Iterable[int]) -> None:
    IndexedItem.objects.filter(kind=kind, object_id__in=object_ids).delete()


def _add(item: IndexedItem, texts: Iterable[tuple[int, str]]) -> None:
    partition, passages, size = backends.partition(item.kind, item.scope), [], 0
    mark = f" {backends.audience_token(item.audience, partition)}." if item.audience else ""
    recent = deque(item.recent_lengths, WINDOW)
    for position, text in texts:
        terms = terms_of(text)
        if position != HEADING:
            recent.append(len(terms))
            item.passage_count += 1
        item.length += len(terms)
        if terms:
            encoded = backends.encode(terms, partition) + mark
            passages.append((position, sum(recent), encoded))
            size += len(encoded)
        if size > _CHARACTERS_IN_HAND:
            save_row(item)
            backends.insert_passages(item.pk, passages)
            passages, size = [], 0
    item.recent_lengths = list(recent)
    save_row(item)
    backends.insert_passages(item.pk, passages)
