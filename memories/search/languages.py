"""Gives a project's memories a second, multilingual embedding, once its text calls for that.

The English one is kept, so search and recall go on meanwhile, and English projects never change.
"""

from collections import Counter

from django.db.models import Count

from memories.models import Embedding, IndexedItem, Project
from memories.models.search import GLOBAL_SCOPE
from memories.search import sources
from memories.search.embeddings import multilingual_embedder
from mori_common.language.detection import is_english

_SHARE = 0.1  # Of a project's memories and proposals that are not English.
_BATCH = 32


def fill_multilingual() -> None:
    unread = Embedding.objects.filter(is_foreign=None).select_related("item").defer("vector")
    while rows := list(unread[:500]):
        foreign = [row.pk for row in rows if not is_english(_text_of(row.item))]
        Embedding.objects.filter(pk__in=foreign).update(is_foreign=True)
        unread.filter(pk__in=[row.pk for row in rows]).update(is_foreign=False)
    if not (scopes := _scopes_that_need_it()):
        return
    waiting = Embedding.objects.filter(item__scope__in=scopes, multilingual=None)
    while (
        rows := list(waiting.select_related("item")[:_BATCH])
    ) and multilingual_embedder.is_ready():
        vectors = multilingual_embedder.embed([_text_of(row.item) for row in rows])
        for row, vector in zip(rows, vectors, strict=True):
            waiting.filter(pk=row.pk).update(multilingual=vector.tobytes())


def _scopes_that_need_it() -> set[int]:
    """With the groups and the global canon that those projects are told too."""
    if not (foreign := _by_scope(is_foreign=True)):
        return set()
    totals = _by_scope(item__scope__in=list(foreign))
    scopes = {scope for scope, number in foreign.items() if number >= _SHARE * totals[scope]}
    groups = Project.objects.filter(projects__in=scopes).values_list("pk", flat=True)
    return {*scopes, *groups, GLOBAL_SCOPE} if scopes else set()


def _by_scope(**which: object) -> Counter[int]:
    rows = Embedding.objects.filter(**which).values_list("item__scope")
    return Counter(dict(rows.annotate(Count("id")).order_by()))


def _text_of(item: IndexedItem) -> str:
    return sources.all_sources()[item.kind].meaning_of(item.object_id)
