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


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = "This address or form has something that the page does not take, or too much."
    page = render_to_string("refusal.html", {"title": "Invalid request", "detail": detail})
    is_api = request.path.startswith("/api/")
    return (
        failure(request, 400, "Invalid request", detail)
        if is_api
        else HttpResponse(page, status=400)
    )


def form_expired(request: HttpRequest, reason: str = "") -> HttpResponse:
    detail = "This page is from before you last signed in, so nothing was done. Load it again."
    return render(request, "refusal.html", {"title": "Out of date", "detail": detail}, status=403)
