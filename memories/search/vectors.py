"""Stored embeddings, searched exactly, one partition at a time."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Count, Max
from numpy.typing import NDArray

from memories.models import Embedding, IndexedItem
from memories.search import sources
from memories.search.backends import partition
from memories.search.embeddings import (
    DIMENSIONS,
    Embedder,
    Vectors,
    embedder,
    multilingual_embedder,
)
from memories.search.languages import fill_multilingual
from mori_common.language.detection import is_english

Ids = NDArray[np.int64]
_filling = threading.Lock()


class _Space(NamedTuple):
    ids: Ids
    matrix: Vectors


class _Shelf(NamedTuple):
    state: tuple[int, ...]
    of_english: _Space
    of_any: _Space


def fill_embeddings(*, wait: bool = False) -> None:
    """Embeds the waiting items. If another thread is doing so, returns at once, unless `wait`."""
    waiting = IndexedItem.objects.filter(awaits_embedding=True).order_by("id")
    if not (settings.MORI_EMBEDDINGS and _filling.acquire(blocking=wait)):
        return
    try:
        while (items := list(waiting[:32])) and embedder.is_ready(wait=5):
            kinds = sources.all_sources()
            texts = [kinds[item.kind].meaning_of(item.object_id) for item in items]
            vectors = embedder.embed(texts)
            with transaction.atomic():
                # An edit makes a new item, so a vector of the old text finds no row here.
                stored = [
                    Embedding(
                        item=item,
                        partition=partition(item.kind, item.scope),
                        vector=vector.tobytes(),
                        is_foreign=not is_english(text),
                    )
                    for item, text, vector in zip(items, texts, vectors, strict=True)
                    if waiting.filter(pk=item.pk).update(awaits_embedding=False)
                ]
                Embedding.objects.bulk_create(stored)
                for item in (embedding.item for embedding in stored):
                    kinds[item.kind].embedded(item.object_id)
        fill_multilingual()
    finally:
        _filling.release()


def nearest(kind: str, scopes: list[int], text: str, limit: int) -> dict[int, float]:
    """The cosine similarity of the closest objects, by id. Empty while there is no model."""
    ids, closeness, _ = similarities(kind, scopes, text)
    return {int(ids[row]): float(closeness[row]) for row in np.argsort(-closeness)[:limit]}


def similarities(kind: str, scopes: Sequence[int], text: str) -> tuple[Ids, Vectors, bool]:
    """The objects that can be compared, their cosine similarity, and whether it is multilingual.

    To the English model all other text looks alike, so it compares English with English alone.
    """
    stored = Embedding.objects.filter(partition__in=[partition(kind, scope) for scope in scopes])
    counts = Count("id"), Max("id"), Count("is_foreign"), Count("multilingual")
    states = stored.values_list("partition").annotate(*counts).order_by()
    shelves = [_shelf(name, tuple(state)) for name, *state in states] if embedder.is_ready() else []
    is_covered = all(len(shelf.of_any.ids) >= len(shelf.of_english.ids) for shelf in shelves)
    is_mixed = is_covered and any(
        len(each.of_any.ids) > len(each.of_english.ids) for each in shelves
    )
    has_any = any(len(shelf.of_any.ids) for shelf in shelves)
    if has_any and (is_mixed or not is_english(text)) and multilingual_embedder.is_ready():
        model, spaces = multilingual_embedder, [shelf.of_any for shelf in shelves]
    else:
        model, spaces = embedder, [shelf.of_english for shelf in shelves if is_english(text)]
    if not spaces:
        return np.zeros(0, np.int64), np.zeros(0, np.float32), False
    query = _embed_query(model, text)
    ids = np.concatenate([space.ids for space in spaces])
    return ids, np.concatenate([space.matrix @ query for space in spaces]), model is not embedder


@lru_cache(maxsize=8)
def _embed_query(model: Embedder, text: str) -> Vectors:
    vector: Vectors = model.embed([text])[0]
    return vector


def _shelf(name: str, state: tuple[int, ...]) -> _Shelf:
    """A partition, which is cached until its counts or its newest row change."""
    cached = _shelves.get(name)
    if cached is None or cached.state != state:
        stored = Embedding.objects.filter(partition=name)
        rows = list(stored.values_list("item__object_id", "is_foreign", "vector", "multilingual"))
        of_english = _space([(pk, vector) for pk, is_foreign, vector, _ in rows if not is_foreign])
        of_any = _space([(pk, vector) for pk, _, _, vector in rows if vector])
        if len(_shelves) >= 256:
            _shelves.clear()
        cached = _shelves[name] = _Shelf(state, of_english, of_any)
    return cached


def _space(rows: list[tuple[int, bytes | memoryview]]) -> _Space:
    matrix = np.frombuffer(b"".join(vector for _, vector in rows), dtype=np.float32)
    return _Space(np.array([pk for pk, _ in rows], np.int64), matrix.reshape(-1, DIMENSIONS))


_shelves: dict[str, _Shelf] = {}
