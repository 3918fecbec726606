from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from memories.models import Project
from mori_core.actors import Actor
from mori_core.errors import Refusal
from mori_core.views import page, parameter, posted, whole_number, with_project
from teamwork.requirements import requirements


@page
def requirements_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    error = ""
    if request.method == "POST":
        try:
            messages.success(request, _change(request, actor))
            added_to = "" if "name" in request.POST else request.POST.get("project", "")
            return redirect(with_project(request, added_to))
        except Refusal as refusal:
            error = str(refusal)
    status = parameter(request, "status") or "open"
    found = requirements.list_requirements(actor, parameter(request, "project"), status)
    shown = Paginator(found, 50).get_page(parameter(request, "page"))
    context = {
        "title": "Requirements",
        "page": shown,
        "rows": [(requirement, requirements.facts_of(requirement)) for requirement in shown],
        "projects": Project.objects.visible_to(actor),
        "statuses": requirements.STATUSES,
        "priorities": requirements.PRIORITIES,
        "error": error,
    }
    return render(request, "requirements.html", context)


def _change(request: HttpRequest, actor: Actor) -> str:
    if "name" in request.POST:
        given = posted(request, "project", "name", "status", "reason")
        outcome = requirements.set_status(
            actor=actor, version=whole_number(request.POST.get("version")), **given
        )
        done = f"Now {given['status']}"
    else:
        given = posted(request, "project", "title", "priority")
        outcome = requirements.add_requirement(
            actor=actor, functional="nfr" not in request.POST, **given
        )
        done = f"Added to {given['project']}"
    return f"{done}: {outcome.memory.title}" if outcome.memory else outcome.detail
