"""Helpers for page views: the request's `Actor`, and cleaned parameters."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.module_loading import import_string

from mori_common.text import clean
from mori_core.actors import Actor
from mori_core.errors import Unauthorized


def actor_of(request: HttpRequest) -> Actor | None:
    if "mori.actor" not in request.META:
        request.META["mori.actor"] = import_string(settings.ACTOR_FINDER)(request)
    actor: Actor | None = request.META["mori.actor"]
    return actor


def require_actor(request: HttpRequest) -> Actor:
    if actor := actor_of(request):
        return actor
    raise Unauthorized("Sign in first.")


def page(
    view: Callable[Concatenate[HttpRequest, Actor, ...], HttpResponse],
) -> Callable[..., HttpResponse]:
    @wraps(view)
    def with_actor(request: HttpRequest, **arguments: Any) -> HttpResponse:
        if actor := actor_of(request):
            return view(request, actor, **arguments)
        return redirect_to_login(request.get_full_path())

    return with_actor


def parameter(request: HttpRequest, name: str) -> str:
    return clean(request.GET.get(name, "")).strip()[:2_000]


def whole_number(text: str | None) -> int | None:
    return int(text) if text and text.isdecimal() and len(text) < 10 else None


def public_url(request: HttpRequest) -> str:
    return str(settings.MORI_INSTANCE_URL or request.build_absolute_uri("/").rstrip("/"))


def posted(request: HttpRequest, *names: str) -> dict[str, Any]:
    return {name: clean(request.POST.get(name, "")).strip() for name in names}


def with_project(request: HttpRequest, project: str) -> str:
    """This page again, for the project that its form has just named."""
    query = request.GET.copy()
    if project:
        query["project"] = project
    return f"{request.path}?{query.urlencode()}" if query else request.path
