"""The memory browser, and a memory's versions side by side."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from memories.canon.diffs import field_diffs, state_of
from memories.canon.listing import MAX_MATCHES, browse, browse_retired, common_tags
from memories.canon.lookups import get_memory_by_id, get_version, versions_of
from memories.models import MemoryType, Project, Tier
from memories.projects.lookups import get_project
from memories.search.embeddings import embedder
from memories.search.query import search
from memories.search.sources import Filters
from memories.usage import report as usage_report
from mori_core.actors import Actor
from mori_core.paging import LookAheadPaginator
from mori_core.views import page, parameter, whole_number

TIER_CHOICES = {
    "": "Canon and notes",
    Tier.CANONICAL: "Canonical",
    Tier.WORKING: "Working",
    Tier.EPHEMERAL: "Ephemeral",
    "retired": "Superseded or deleted",
}


@page
def browser(request: HttpRequest, actor: Actor) -> HttpResponse:
    query, project, tier, kind, tag = (
        parameter(request, name) for name in ("q", "project", "tier", "type", "tag")
    )
    filters = Filters(type=kind, tag=tag, tier=tier)
    memories = (browse_retired if tier == "retired" else browse)(actor, query, project, filters)
    elsewhere = []
    if query and not filters.only_memories:
        elsewhere = [
            hit for hit in search(actor, query, project=project, limit=30) if hit.kind != "memory"
        ]
    number = whole_number(parameter(request, "page"))
    paginator = LookAheadPaginator(memories, 30, number, cut_at=MAX_MATCHES if query else None)
    context = {
        "title": "Memories",
        "page": paginator.get_page(number),
        "elsewhere": elsewhere[:8],
        "projects": Project.objects.visible_to(actor),
        "tiers": TIER_CHOICES.items(),
        "types": MemoryType.choices,
        "tags": common_tags(actor),
        "filtered": any((query, project, tier, kind, tag)),
        "mode": embedder.status(),
    }
    return render(request, "memories/browser.html", context)


@page
def compare(request: HttpRequest, actor: Actor, pk: int) -> HttpResponse:
    memory = get_memory_by_id(actor, pk)
    newer = whole_number(parameter(request, "to")) or memory.version
    older = whole_number(parameter(request, "from")) or max(newer - 1, 1)
    before, after = get_version(actor, memory, older), get_version(actor, memory, newer)
    context = {
        "title": f"Versions of {memory.title}",
        "memory": memory,
        "before": before,
        "after": after,
        "diffs": field_diffs(state_of(before), state_of(after)),
        "versions": versions_of(actor, memory).values_list("version", flat=True),
    }
    return render(request, "memories/compare.html", context)


@page
def usage_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    reference, number = parameter(request, "project"), whole_number(parameter(request, "page"))
    report = usage_report.Report(actor, get_project(actor, reference) if reference else None)
    never, shows_unused = report.never_recalled(), "never" in request.GET
    rows = never if shows_unused else report.memories()
    shown = Paginator(rows, 50).get_page(number)
    context = {
        "title": "Usage",
        "projects": Project.objects.visible_to(actor),
        "uses": report.uses(),
        "guarded": report.guarded()[:50],
        "page": shown,
        "retirable": {memory.pk for memory in shown if actor.can_review(memory.project_id)},
        "shows_unused": shows_unused,
        "never_count": never.count(),
    }
    return render(request, "memories/usage.html", context)
