"""Search, export and the audit log."""

import json

import django_filters
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from rest_framework.request import Request
from rest_framework.response import Response

from memories import usage
from memories.exporting import export_canon
from memories.filters import ProjectFilters
from memories.models import AuditEntry
from memories.search.embeddings import embedder
from memories.search.query import search
from memories.serializers import AuditQuery, AuditRow, ExportQuery, Hit, SearchQuery
from mori.core.api import Route, documented
from mori.core.errors import Invalid
from mori.core.serializers import shape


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
        usage.note_retrieval(hit.object_id for hit in hits if hit.kind == "memory")
        results = [
            {
                "kind": hit.kind,
                "id": hit.id,
                "title": hit.title,
                "snippet": hit.snippet,
                "score": round(hit.score, 5),
                "project": hit.project or None,
                "tier": hit.tier,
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


class AuditFilters(ProjectFilters):
    memory_name = django_filters.CharFilter("subject")
    actor_name = django_filters.CharFilter("actor")
    op = django_filters.CharFilter()


class Audit(Route):
    @documented(shape("Audit", count=int, items=[AuditRow]), query=AuditQuery)
    def get(self, request: Request) -> Response:
        """The audit log, newest first."""
        self.actor.require_reviewer()
        given = AuditQuery.read(request.query_params)
        parameters = {**request.query_params.dict(), "actor_name": given["actor"]}
        entries = AuditFilters.narrow(
            self.actor, parameters, AuditEntry.objects.visible_to(self.actor)
        )
        items = list(entries.select_related("project")[: given["limit"]])
        return Response({"count": len(items), "items": items})
