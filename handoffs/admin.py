from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from handoffs.brief.views import receipt_groups
from handoffs.handoff import actions
from handoffs.handoff.wording import describe_work, goal_of
from handoffs.models import BriefReceipt, Handoff
from ingest.models import Session
from memories.filters import ProjectFilter
from memories.models.usage import RECALLS, Use
from mori.core.actors import Actor
from mori.core.admin import MoriAdmin, when
from mori.core.errors import Invalid, NotFound
from mori.core.views import require_actor, whole_number
from mori_client.common.text import one_line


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
        context = {
            "title": str(handoff),
            "handoff": handoff,
            "work": describe_work(handoff.content),
            "source": sessions.filter(handoffs=handoff).first(),
            "holder": sessions.filter(received=handoff).exclude(handoffs=handoff).first(),
            "briefs": BriefReceipt.objects.visible_to(actor).filter(handoff=handoff)[:20],
            "may_settle": actions.may_settle(actor, handoff),
            "teammates": [
                name for name in actions.people_in(handoff.project) if name != actor.user_name
            ]
            if handoff.owner_id == actor.user_id and handoff.state != Handoff.State.ACCEPTED
            else [],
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


class MemoryFilter(admin.SimpleListFilter):
    title = parameter_name = "memory"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(value, "The one chosen")] if (value := request.GET.get("memory")) else []

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.showing(whole_number(self.value()) or 0) if self.value() else queryset


class OccasionFilter(admin.SimpleListFilter):
    title = parameter_name = "occasion"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(use.value, use.label) for use in (Use.BRIEF, *RECALLS)]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.filter(use=self.value()) if self.value() in Use.values else queryset


@admin.register(BriefReceipt)
class BriefReceiptAdmin(MoriAdmin):
    about = (
        "What each session was told: its brief, with what was cut or withheld, and what was"
        " recalled as it worked."
    )
    empty_message = "No session has been briefed yet."
    change_list_template = "admin/brief_list.html"
    list_display = (
        "reader",
        "project",
        "occasion",
        "in_full",
        "cut_count",
        "withheld",
        "size",
        when("at"),
    )
    list_filter = (ProjectFilter, OccasionFilter, MemoryFilter)
    list_select_related = ("project",)
    ordering = ("-pk",)

    @admin.display(ordering="use")
    def occasion(self, receipt: BriefReceipt) -> str:
        return receipt.occasion

    @admin.display(description="shown")
    def in_full(self, receipt: BriefReceipt) -> int:
        return len(receipt.shown.split())

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        receipt = self.get_queryset(request).filter(pk=whole_number(object_id) or 0).first()
        if receipt is None:
            raise NotFound("There is no such brief.")
        actor = require_actor(request)
        siblings = self.get_queryset(request).filter(session=receipt.session_id or 0)
        receipts = list(siblings.order_by("pk")[:200])
        receipts += [] if receipt in receipts else [receipt]
        context = {
            "title": f"Told to {receipt.reader}",
            "receipt": receipt,
            "tellings": [(each, receipt_groups(actor, each)) for each in receipts],
        }
        return render(request, "activity/receipt.html", context)
