from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.team import requirements
from memories.models import Project
from mori.core.actors import Actor
from mori.core.errors import Refusal
from mori.core.views import page, parameter, posted


@page
def requirements_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    if request.method == "POST":
        try:
            _change(request, actor)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect(request.get_full_path())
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
    }
    return render(request, "requirements.html", context)


def _change(request: HttpRequest, actor: Actor) -> None:
    if "name" in request.POST:
        outcome = requirements.set_status(
            actor=actor, **posted(request, "project", "name", "status")
        )
    else:
        given = posted(request, "project", "title", "priority")
        outcome = requirements.add_requirement(
            actor=actor, functional="nfr" not in request.POST, **given
        )
    messages.success(request, outcome.detail if outcome.proposal else "Saved.")
