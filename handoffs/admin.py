from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from handoffs import actions
from handoffs.models import Handoff
from handoffs.wording import describe_work, goal_of
from ingest.models import Session
from memories.projects.filters import ProjectFilter
from mori_common.text import one_line
from mori_core.actors import Actor
from mori_core.admin import MoriAdmin, when
from mori_core.errors import Invalid, NotFound
from mori_core.views import require_actor, whole_number


@admin.register(Handoff)
class HandoffAdmin(MoriAdmin):
    about = "Who handed what to whom."
    empty_message = "No handoffs yet. One appears when an agent leaves work unfinished."
    list_display = (
        "goal",
        "project",
        "branch",
        "author",
        "fate",
        when("worked_at", "last worked on"),
    )
    list_filter = (ProjectFilter, "state")
    ordering = ("-worked_at",)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Handoff]:
        handoffs = actions.list_handoffs(require_actor(request))
        return handoffs if "state__exact" in request.GET else handoffs.worth_listing()

    def goal(self, handoff: Handoff) -> str:
        return one_line(goal_of(handoff.content), 80) or "No goal stated"

    def branch(self, handoff: Handoff) -> str:
        return one_line(handoff.content.get("branch", ""), 40)

    @admin.display(description="what became of it")
    def fate(self, handoff: Handoff) -> str:
        return handoff.status

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        actor = require_actor(request)
        handoff = actions.list_handoffs(actor).filter(pk=whole_number(object_id) or 0).first()
        if handoff is None:
            raise NotFound("There is no such handoff.")
        if request.method == "POST":
            _settle(actor, handoff, request.POST)
            return redirect(request.path)
        sessions = Session.objects.visible_to(actor)
        can_send = handoff.owner_id == actor.user_id and handoff.state != Handoff.State.ACCEPTED
        people = actions.people_in(handoff.project) if can_send else []
        context = {
            "title": str(handoff),
            "handoff": handoff,
            "work": describe_work(handoff.content),
            "source": sessions.filter(handoffs=handoff).first(),
            "holder": sessions.filter(received=handoff).exclude(handoffs=handoff).first(),
            "may_settle": actions.may_settle(actor, handoff),
            "teammates": [name for name in people if name != actor.user_name],
        }
        return render(request, "activity/handoff.html", context)


def _settle(actor: Actor, handoff: Handoff, form: QueryDict) -> None:
    match form.get("action", "cancel"):
        case "send":
            actions.send_handoff(actor=actor, code=handoff.code, to=form.get("to", ""))
        case "close":
            actions.close_handoff(actor=actor, code=handoff.code)
        case "reopen":
            actions.reopen_handoff(actor=actor, code=handoff.code)
        case "cancel":
            actions.cancel_handoff(actor=actor, code=handoff.code)
        case _:
            raise Invalid("The action must be send, close, reopen or cancel.")
