import logging

from django.db import OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from mori.web.errors import error_page, failure
from mori_core.errors import Refusal

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src"
    " 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

logger = logging.getLogger(__name__)


class PageMiddleware(MiddlewareMixin):
    """A strict content policy on every answer, and a page for a refusal that no view caught."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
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
            return error_page(request, error.status, error.title.capitalize(), str(error))
        return None
