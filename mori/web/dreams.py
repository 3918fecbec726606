"""The sessions that wait to be dreamed, and the schedule."""

from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dreaming.models import DreamRun
from dreaming.sessions.scheduling import dream_soon, follow_new_rest
from dreaming.status import dream_status
from ingest.capture.storing import rest_before_model
from ingest.models import UNDREAMED, Session
from memories.models import Project
from memories.projects.lookups import get_project
from mori.web.settings_forms import ScheduleForm
from mori_common.text import count
from mori_core.actors import Actor
from mori_core.runtime_settings import runtime_settings
from mori_core.views import page, parameter, whole_number

_SHOWN = 50


@page
def dreams_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    project = get_project(actor, name) if (name := parameter(request, "project")) else None
    sessions = Session.objects.visible_to(actor)
    sessions = sessions.filter(project=project) if project else sessions
    form = ScheduleForm(request.POST if "schedule" in request.POST else None)
    if "dream" in request.POST:
        one = whole_number(request.POST["dream"])
        number = dream_soon(actor, sessions.filter(pk=one) if one else sessions)
        done = f"Dreaming {count(number, 'session')} now." if number else "Nothing is waiting."
        messages.success(request, done)
        return redirect(request.get_full_path())
    if form.is_bound:
        actor.require_admin()
    if form.is_valid():
        rest = rest_before_model()
        messages.success(request, form.save(actor))
        follow_new_rest(rest)
        return redirect(request.get_full_path())
    waiting = sessions.filter(UNDREAMED).select_related("project", "owner", "dream")
    waiting = waiting.order_by(F("dream__failures").desc(nulls_last=True), "dream_due_at", "pk")
    runs = DreamRun.objects.visible_to(actor).select_related("session__project", "session__owner")
    context = {
        "title": "Dreams",
        "dream": dream_status(actor, project),
        "waiting": waiting[:_SHOWN],
        "runs": (runs.filter(session__project=project) if project else runs).order_by("-pk")[:5],
        "projects": Project.objects.visible_to(actor),
        "is_paused": runtime_settings.MORI_DREAMS_PAUSED,
        "form": form,
    }
    return render(request, "activity/dreams.html", context)
