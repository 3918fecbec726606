import logging
from collections.abc import Callable

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from mori.web.errors import failure
from mori_core.errors import Refusal

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src"
    " 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

logger = logging.getLogger(__name__)


class PageMiddleware:
    """A strict content policy on every answer, and a page for a refusal that no view caught."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if response.status_code == 405 and not response.content:
            allowed = response["Allow"]
            response = failure(request, 405, "Not allowed", f"This address takes only {allowed}.")
            response["Allow"] = allowed
        # Swagger UI sets styles inline.
        relaxed = request.path == "/api/docs"
        response["Content-Security-Policy"] = (
            POLICY.replace("style-src", "style-src 'unsafe-inline'") if relaxed else POLICY
        )
        response.setdefault("Cache-Control", "no-store")
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, OperationalError):
            logger.error("The database failed: %s", error)
            detail = "The database is down, busy or full. Nothing was stored."
            response = failure(request, 503, "Unavailable", detail)
            response["Retry-After"] = "2"
            return response
        if isinstance(error, Refusal):
            context = {"title": error.title.capitalize(), "detail": str(error)}
            return render(request, "refusal.html", context, status=error.status)
        return None
