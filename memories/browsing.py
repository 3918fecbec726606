"""Lists of memories, as the browser, REST and MCP show them."""

from dataclasses import replace

from django.db.models import Case, When

from memories.models import Memory
from memories.models.memory import MemoryQuerySet
from memories.projects import find_project
from memories.scopes import Routing
from memories.search.memory_source import filter_memories
from memories.search.query import ranked
from memories.search.sources import Filters
from mori.core.actors import Actor

MAX_MATCHES = 1_000


def browse(actor: Actor, query: str, project: str, filters: Filters) -> MemoryQuerySet:
    """Newest first; or, given a query, best first. Listing is not counted as retrieval."""
    routing = Routing.of([filters.tag])
    project, filters = (
        next(iter(routing.projects), project),
        replace(filters, tag="".join(routing.tags)),
    )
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
