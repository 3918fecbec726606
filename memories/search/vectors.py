"""Stored embeddings, searched exactly, one partition at a time."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from django.conf import settings
from django.db import transaction
from django.db.models import Count, Max
from numpy.typing import NDArray

from memories.models import Embedding, IndexedItem
from memories.search import sources
from memories.search.backends import partition
from memories.search.embeddings import DIMENSIONS, Vectors, embedder

Ids = NDArray[np.int64]
_filling = threading.Lock()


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
                    )
                    for item, vector in zip(items, vectors, strict=True)
                    if waiting.filter(pk=item.pk).update(awaits_embedding=False)
                ]
                Embedding.objects.bulk_create(stored)
                for item in (embedding.item for embedding in stored):
                    kinds[item.kind].embedded(item.object_id)
    finally:
        _filling.release()


def nearest(kind: str, scopes: list[int], text: str, limit: int) -> dict[int, float]:
    """The cosine similarity of the closest objects, by id. Empty while there is no model."""
    ids, closeness = similarities(kind, scopes, text)
    return {int(ids[row]): float(closeness[row]) for row in np.argsort(-closeness)[:limit]}


def similarities(kind: str, scopes: Sequence[int], text: str) -> tuple[Ids, Vectors]:
    """Every embedded object's id, and its cosine similarity to the text."""
    stored = Embedding.objects.filter(partition__in=[partition(kind, scope) for scope in scopes])
    states = stored.values_list("partition").annotate(Count("id"), Max("id")).order_by()
    partitions = [_load_partition(*state) for state in states] if embedder.is_ready() else []
    if not partitions:
        return np.zeros(0, np.int64), np.zeros(0, np.float32)
    query = _embed_query(text)
    ids = np.concatenate([object_ids for object_ids, _ in partitions])
    return ids, np.concatenate([matrix @ query for _, matrix in partitions])


@lru_cache(maxsize=8)
def _embed_query(text: str) -> Vectors:
    vector: Vectors = embedder.embed([text])[0]
    return vector


def _load_partition(name: str, count: int, newest: int) -> tuple[Ids, Vectors]:
    """Cached until the partition's count or newest row changes."""
    cached = _partitions.get(name)
    if cached is None or cached[0] != (count, newest):
        rows = list(
            Embedding.objects.filter(partition=name).values_list("item__object_id", "vector")
        )
        matrix = np.frombuffer(b"".join(vector for _, vector in rows), dtype=np.float32)
        if len(_partitions) >= 256:
            _partitions.clear()
        ids = np.array([object_id for object_id, _ in rows], np.int64)
        cached = _partitions[name] = (count, newest), ids, matrix.reshape(-1, DIMENSIONS)
    return cached[1], cached[2]


_partitions: dict[str, tuple[tuple[int, int], Ids, Vectors]] = {}
