from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.api.base import Route, documented, number, optional_text, shape
from governance.api.memories import SearchFilters
from memories import usage
from memories.errors import Invalid
from memories.search.embeddings import embedder
from memories.search.query import MAX_QUERY_CHARACTERS, search


class SearchQuery(SearchFilters):
    q = optional_text(MAX_QUERY_CHARACTERS, default="", help_text="Words, a question or a path.")
    kind = optional_text(
        20, default="", help_text="memory, session, document or lead; default: all but leads."
    )
    limit = number(1, 200, default=10)
    explain = serializers.BooleanField(default=False)


Result = shape(
    "Hit", kind=str, id=str, title=str, snippet=str, score=float, project=(str, None), tier=str
)


class Search(Route):
    @documented(shape("Hits", results=[Result], mode=str), query=SearchQuery)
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
