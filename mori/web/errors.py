"""What a failure looks like: a page in Mori's look for a browser, and JSON for a program."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string


def failure(request: HttpRequest, status: int, title: str, detail: str) -> HttpResponse:
    """It needs neither the database nor a session, since either may be what failed."""
    if "text/html" not in request.headers.get("Accept", "") or request.path.startswith("/api/"):
        return JsonResponse({"error": title, "detail": detail}, status=status)
    page = render_to_string("refusal.html", {"title": title, "detail": detail})
    return HttpResponse(page, status=status)


def error_page(request: HttpRequest, status: int, title: str, detail: str) -> HttpResponse:
    """With the navigation, so it needs the database and the session."""
    return render(request, "refusal.html", {"title": title, "detail": detail}, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "This address or form has something that the page does not take, or too much."
    if request.path.startswith("/api/"):
        return failure(request, 400, "Invalid request", detail)
    page = render_to_string("refusal.html", {"title": "Invalid request", "detail": detail})
    return HttpResponse(page, status=400)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "You may not open this page. An admin can change your rights."
    return error_page(request, 403, "Forbidden", detail)


def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    detail = "This page is from before you last signed in, so nothing was done. Load it again."
    return error_page(request, 403, "Out of date", detail)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith(("/api/", "/intake/", "/.well-known/")):
        detail = "There is no such route. See /api/docs."
        return JsonResponse({"error": "not found", "detail": detail}, status=404)
    return error_page(request, 404, "Not found", "There is no such page.")


def server_error(request: HttpRequest) -> HttpResponse:
    return failure(request, 500, "Internal error", "The server's log has the cause.")
