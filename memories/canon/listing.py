"""Lists of memories, as the browser, REST and MCP show them."""

from collections import Counter
from dataclasses import replace
from itertools import chain

from django.db.models import Case, Q, When

from memories.canon.scopes import Routing
from memories.models import Memory
from memories.models.memory import MemoryQuerySet
from memories.projects.lookups import find_project
from memories.search.memory_source import filter_memories
from memories.search.query import ranked
from memories.search.sources import Filters
from mori_core.actors import Actor

MAX_MATCHES = 1_000
_TEXT_FIELDS = ("name", "title", "body", "description", "tag_line")


def browse(actor: Actor, query: str, project: str, filters: Filters) -> MemoryQuerySet:
    """Newest first; or, given a query, best first. Listing is not counted as retrieval."""
    routing = Routing.of([filters.tag])
    project = next(iter(routing.projects), project)
    filters = replace(filters, tag="".join(routing.tags))
    memories = Memory.objects.visible_to(actor).current().select_related("project")
    if routing.is_global:
        memories = memories.filter(project=None)
    if query:
        filters = replace(filters, kind="memory")
        hits = ranked(actor, query, project, filters, MAX_MATCHES)
        places = [When(pk=hit.object_id, then=place) for place, hit in enumerate(hits)]
        found = memories.filter(pk__in=[hit.object_id for hit in hits])
        return found.order_by(Case(*places)) if hits else found.none()
    if project:
        memories = memories.true_in(find_project(actor, project))
    return filter_memories(memories, filters).order_by("-updated_at", "-pk")


def browse_retired(actor: Actor, query: str, project: str, filters: Filters) -> MemoryQuerySet:
    """Newest first. They are not in the search index, so each word is looked for in turn."""
    memories = Memory.objects.visible_to(actor).exclude(deleted_at=None, superseded_by=None)
    if project:
        memories = memories.true_in(find_project(actor, project))
    for word in query.split()[:12]:
        anywhere = [(f"{field}__icontains", word) for field in _TEXT_FIELDS]
        memories = memories.filter(Q(*anywhere, _connector=Q.OR))
    memories = filter_memories(memories, replace(filters, tier=""))
    return memories.select_related("project").order_by("-updated_at", "-pk")


def common_tags(actor: Actor) -> list[str]:
    """The most common tags of recent memories, as suggestions."""
    lasting = filter_memories(Memory.objects.visible_to(actor).current(), Filters())
    recent = lasting.order_by("-updated_at", "-pk").values_list("tags", flat=True)[:500]
    return sorted(tag for tag, _ in Counter(chain.from_iterable(recent)).most_common(100))
