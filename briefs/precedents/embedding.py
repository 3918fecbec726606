"""A precedent's two embeddings: of its passage, and of the work that it was a part of."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from briefs.models import Precedent
from memories.search.embeddings import DIMENSIONS, Vectors, embedder

_BATCH = 200


def embed(precedents: Iterable[Precedent]) -> None:
    """With no model loaded they are left for `fill_vectors`."""
    for precedent in precedents if embedder.is_ready() else ():
        words = f"{precedent.said[: 400 if precedent.answer else 900]} {precedent.answer[:600]}"
        texts = words.strip(), precedent.subject[:400] or words.strip()
        precedent.vector = np.array([*map(vector_of, texts)], np.float16).tobytes()


@lru_cache(16)  # The turns of a session share their subject.
def vector_of(text: str) -> Vectors:
    vector: Vectors = embedder.embed([" ".join(text.split())])[0]
    return vector


def vectors_of(precedent: Precedent) -> Vectors | None:
    if precedent.vector is None:
        return None
    return np.frombuffer(precedent.vector, np.float16).reshape(2, DIMENSIONS).astype(np.float32)


def fill_vectors() -> None:
    waiting = Precedent.objects.filter(vector=None)
    while (rows := list(waiting[:_BATCH])) and embedder.is_ready(wait=5):
        embed(rows)
        for row in rows:  # Unless its words have changed meanwhile.
            waiting.filter(pk=row.pk, said=row.said, answer=row.answer).update(vector=row.vector)
