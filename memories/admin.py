from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path

from memories.audit import ACTIONS
from memories.audit_export import csv_lines
from memories.filters import ProjectFilter
from memories.models import AuditEntry
from mori.core.admin import MoriAdmin, when
from mori.core.views import require_actor


class AreaFilter(admin.SimpleListFilter):
    title = parameter_name = "area"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [
            (area, area.capitalize())
            for area in dict.fromkeys(op.partition(".")[0] for op in ACTIONS)
        ]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(op__startswith=f"{self.value()}.") if self.value() else queryset


@admin.register(AuditEntry)
class AuditAdmin(MoriAdmin):
    about = "Append-only and hash-chained. `mori audit verify` checks the chain."
    when_empty = "Nothing has been changed yet."
    change_list_template = "admin/audit_list.html"
    list_display = ("id", when("at"), "actor", "did", "subject", "project", "summary")
    list_display_links = None
    list_filter = (AreaFilter, ProjectFilter, ("at", admin.DateFieldListFilter))
    list_select_related = ("project",)
    search_fields = ("=actor", "subject", "=batch")

    def is_open_to(self, request: HttpRequest) -> bool:
        return require_actor(request).reviews_anything

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup in ("at__gte", "at__lt")

    def did(self, entry: AuditEntry) -> str:
        return ACTIONS.get(entry.op, entry.op)

    @admin.display(description="detail")
    def summary(self, entry: AuditEntry) -> str:
        return "" if entry.op == "store.purge" else entry.detail

    def get_urls(self) -> list[URLPattern]:
        return [
            path("export", self.admin_site.admin_view(self.export), name="export-audit"),
            *super().get_urls(),
        ]

    def export(self, request: HttpRequest) -> HttpResponse:
        require_actor(request).require_reviewer()
        entries = self.get_changelist_instance(request).get_queryset(request)
        headers = {"Content-Disposition": 'attachment; filename="mori-audit.csv"'}
        return HttpResponse(csv_lines(entries), "text/csv; charset=utf-8", headers=headers)
