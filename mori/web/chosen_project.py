"""The project that someone has chosen stays chosen, on each page that can be narrowed to one.

`?project=shop` chooses it and `?project=` clears it. With neither, the page gets the last choice.
"""

from contextlib import suppress
from typing import Any

from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin

from memories.models import Project
from memories.projects.filters import ProjectFilter
from memories.projects.lookups import find_project
from mori_core.errors import Refusal
from mori_core.views import actor_of, parameter

_PAGES = (
    *("browser", "usage", "new-memory", "requirements", "upload"),
    *("review", "flags", "gate", "dreams", "preview-brief"),
)


def chosen(request: HttpRequest) -> Project | None:
    actor, pk = actor_of(request), request.session.get("project")
    return Project.objects.visible_to(actor).filter(pk=pk).first() if actor and pk else None


def choose(request: HttpRequest, project: Project | None) -> None:
    pk = project.pk if project else None
    if request.session.session_key and request.session.get("project") != pk:
        request.session["project"] = pk


def can_be_narrowed(request: HttpRequest) -> bool:
    match = request.resolver_match
    if match is None or not (match.url_name or "").endswith("_changelist"):
        return bool(match and match.view_name in _PAGES)
    filters = match.func.model_admin.list_filter  # type: ignore[attr-defined]
    return any(isinstance(each, type) and issubclass(each, ProjectFilter) for each in filters)


class ChosenProjectMiddleware(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_: Any) -> None:
        query = request.GET.copy()
        if can_be_narrowed(request) and (actor := actor_of(request)):
            if "project" not in query:
                query["project"] = project.name if (project := chosen(request)) else ""
            elif "X-Prefetch" not in request.headers:
                reference = parameter(request, "project")
                with suppress(Refusal):  # The page says what is wrong with it.
                    project = find_project(actor, reference) if reference else None
                    choose(request, project)
                    query["project"] = project.name if project else reference
        if query.get("project") == "" and request.path.startswith("/admin/"):
            del query["project"]  # The admin would take it for a filter.
        request.GET = query  # type: ignore[assignment]
