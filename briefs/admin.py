from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from briefs.models import BriefReceipt
from briefs.views import receipt_groups
from memories.models.usage import RECALLS, Use
from memories.projects.filters import ProjectFilter
from mori_core.admin import MoriAdmin, when
from mori_core.errors import NotFound
from mori_core.views import require_actor, whole_number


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
