from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from briefs.questions.digest import digest
from briefs.questions.why import why
from memories.models import Project
from mori_core.actors import Actor
from mori_core.errors import Invalid, NotFound
from mori_core.times import parse_since
from mori_core.views import page, parameter

_WINDOWS = {"1d": "The last day", "7d": "The last week", "30d": "The last 30 days"}


def _project(actor: Actor, pk: int) -> Project:
    if project := Project.objects.visible_to(actor).filter(pk=pk).first():
        return project
    raise NotFound("There is no such project.")


@page
def why_page(request: HttpRequest, actor: Actor, pk: int) -> HttpResponse:
    project, path = _project(actor, pk), parameter(request, "path")
    context = {"title": "What is behind a file", "project": project, "path": path}
    try:
        context["reasons"] = why(actor, project, path) if path else []
    except Invalid as refusal:
        context["error"] = str(refusal)
    return render(request, "projects/why.html", context)


@page
def digest_page(request: HttpRequest, actor: Actor, pk: int) -> HttpResponse:
    """A page calls no model, since loading one must cost nothing."""
    project, chosen = _project(actor, pk), parameter(request, "since")
    since = chosen if chosen in _WINDOWS else "7d"
    context = {
        "title": "Digest",
        "project": project,
        "since": since,
        "windows": _WINDOWS,
        "people": digest(actor, project, parse_since(since), timezone.now()),
        "reads_all": project.shows_all_sessions_to(actor),
    }
    return render(request, "projects/digest.html", context)
