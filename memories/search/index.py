"""Writes to the search index, always inside the transaction that stores the text."""

from collections.abc import Iterable, Sequence

from django.conf import settings

from memories.models import IndexedItem
from memories.models.search import GLOBAL_SCOPE
from memories.search import backends
from memories.search.tokens import terms_of
from mori.core.background import enqueue

WINDOW = 3  # Passages. An answer often spans a prompt, a reply and the next prompt.
HEADING = -1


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
    item = IndexedItem.objects.filter(kind=kind, object_id=object_id).first()
    new = IndexedItem(kind=kind, object_id=object_id, scope=project_id, audience=audience)
    _add(item or new, texts)


def remove(kind: str, object_ids: Iterable[int]) -> None:
    IndexedItem.objects.filter(kind=kind, object_id__in=object_ids).delete()


def _add(item: IndexedItem, texts: Iterable[tuple[int, str]]) -> None:
    partition, passages = backends.partition(item.kind, item.scope), []
    mark = f" {backends.audience_token(item.audience, partition)}." if item.audience else ""
    for position, text in texts:
        terms = terms_of(text)
        if position != HEADING:
            item.recent_lengths = [*item.recent_lengths, len(terms)][-WINDOW:]
            item.passage_count += 1
        item.length += len(terms)
        if terms:
            encoded = backends.encode(terms, partition) + mark
            passages.append((position, sum(item.recent_lengths), encoded))
    item.save()
    backends.insert_passages(item.pk, passages)
