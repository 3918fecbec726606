"""Search, export and the audit log."""

import json

import django_filters
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework.request import Request
from rest_framework.response import Response

from memories.canon import pins
from memories.canon.exporting import export_canon
from memories.canon.wording import statement
from memories.models import AuditEntry, Memory
from memories.projects.filters import ProjectFilters
from memories.projects.lookups import default_project, get_project
from memories.search.embeddings import embedder
from memories.search.query import search
from memories.serializers import (
    AuditQuery,
    AuditRow,
    ExportQuery,
    Hit,
    MemoryUse,
    SearchQuery,
    Unused,
    UsageQuery,
    UseCount,
)
from memories.usage import counting
from memories.usage import report as usage_report
from mori_core.actors import Access
from mori_core.api import Route, documented
from mori_core.errors import Invalid
from mori_core.paging import one_page
from mori_core.serializers import InProject, shape


class Search(Route):
    @documented(shape("Hits", results=[Hit], mode=str), query=SearchQuery)
    def get(self, request: Request) -> Response:
        """One ranked search over memories, sessions and documents."""
        given = SearchQuery.read(request.query_params)
        if "q" not in request.query_params:
            raise Invalid("Say what to search for, with `q`.")
        filters, limit = SearchQuery.as_filters(given), given["limit"]
        hits = search(
            self.actor, given["q"], project=given["project"], filters=filters, limit=limit
        )
        counting.note_retrieval(hit.object_id for hit in hits if hit.kind == "memory")
        results = [
            {
                "kind": hit.kind,
                "id": hit.id,
                "title": hit.title,
                "snippet": hit.snippet,
                "score": round(hit.score, 5),
                "project": hit.project or None,
                "tier": hit.tier,
                "at": hit.updated_at,
                "person": hit.person,
                "handle": hit.handle,
                **({"explain": hit.explain} if given["explain"] else {}),
            }
            for hit in hits
        ]
        return Response({"results": results, "mode": embedder.status()})


class Export(Route):
    answers = {(200, "application/json"): OpenApiTypes.OBJECT, (200, "text/markdown"): str}

    @documented(answers, query=ExportQuery)
    def get(self, request: Request) -> HttpResponse:
        """Canon as one Markdown or JSON document."""
        given = ExportQuery.read(request.query_params)
        terms = (given[name] for name in ("project", "type", "format", "limit"))
        text = export_canon(self.actor, *terms, include_working=given["include_working"])
        if given["format"] == "json":
            return Response(json.loads(text))
        return HttpResponse(text, "text/markdown; charset=utf-8")


class UsageReport(Route):
    @documented(
        shape(
            "Usage",
            uses=[UseCount],
            memories=[MemoryUse],
            more=bool,
            never_recalled=[Unused],
            never_recalled_count=int,
        ),
        query=UsageQuery,
    )
    def get(self, request: Request) -> Response:
        """How canon has been used: in all, for each memory, and what has never been recalled."""
        given = UsageQuery.read(request.query_params)
        reference = default_project(self.actor, given["project"])
        counting.count_retrievals()  # The caller's own session may have just ended.
        report = usage_report.Report(
            self.actor, get_project(self.actor, reference) if reference else None
        )
        memories, more = one_page(report.memories(), given["limit"], given["offset"])
        never = report.never_recalled()
        return Response(
            {
                "uses": report.uses(),
                "memories": memories,
                "more": more,
                "never_recalled": one_page(never, given["limit"], given["offset"])[0],
                "never_recalled_count": never.count(),
            }
        )


class Pins(Route):
    @documented(
        shape(
            "Pins",
            memories=[shape("Pin", name=str, text=str, paths=[str], is_open=bool)],
            bytes=int,
            budget=int,
        ),
        query=InProject,
    )
    def get(self, request: Request) -> Response:
        """The pinned memories that hold in a project, as an agent is told them, oldest first."""
        reference = InProject.read(request.query_params)["project"]
        project = get_project(self.actor, default_project(self.actor, reference, required=True))
        pinned = Memory.objects.visible_to(self.actor).true_in(project).filter(pinned=True)
        memories = list(pinned.select_related("project").order_by("pk"))
        rows = [
            {
                "name": memory.name,
                "text": statement(memory),
                "paths": memory.paths,
                "is_open": memory.project is None or memory.project.access == Access.OPEN,
            }
            for memory in memories
        ]
        used = sum(map(pins.size_of, memories))
        return Response({"memories": rows, "bytes": used, "budget": pins.BUDGET})


class AuditFilters(ProjectFilters):
    memory_name = django_filters.CharFilter("subject")
    actor_name = django_filters.CharFilter("actor")
    op = django_filters.CharFilter()


class Audit(Route):
    @documented(shape("Audit", count=int, more=bool, items=[AuditRow]), query=AuditQuery)
    def get(self, request: Request) -> Response:
        """The audit log, newest first."""
        self.actor.require_reviewer()
        given = AuditQuery.read(request.query_params)
        parameters = {**request.query_params.dict(), "actor_name": given["actor"]}
        entries = AuditFilters.narrow(
            self.actor, parameters, AuditEntry.objects.visible_to(self.actor)
        )
        items, more = one_page(entries.select_related("project"), given["limit"])
        return Response({"count": len(items), "more": more, "items": items})
