from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path, reverse
from django.utils.safestring import SafeString

from memories.audit import ACTIONS
from memories.audit_page.csv_export import csv_lines
from memories.audit_page.filters import DateRangeFilter, PersonFilter
from memories.audit_page.sentences import sentence
from memories.canon.lookups import versions_of
from memories.models import AuditEntry, Memory
from memories.projects.filters import ProjectFilter
from memories.rendering import preformatted, reveal
from mori_core.actors import Actor
from mori_core.admin import MoriAdmin, RecordAdmin, Step, when
from mori_core.views import require_actor

_STATES = {
    "current": Q(deleted_at=None, superseded_by=None),
    "superseded": Q(deleted_at=None, superseded_by__isnull=False),
    "deleted": Q(deleted_at__isnull=False),
}


class StateFilter(admin.SimpleListFilter):
    title = parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(name, name.capitalize()) for name in _STATES]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(_STATES.get(self.value() or "", Q()))


@admin.register(Memory)
class MemoryAdmin(RecordAdmin):
    """`governance` adds the actions, since some of them may become proposals."""

    about = "Every memory that you may see, retired ones too."
    empty_message = "No memories yet. Approve a proposal, or write one on the Memories page."
    own_page = "Open its page, to edit it"
    list_display = ("title", "scope", "tier", "state", when("updated_at", "changed"))
    list_filter = (ProjectFilter, "tier", "type", StateFilter, "protected", "pinned")
    list_select_related = ("project",)
    search_fields = ("name", "title", "body")
    ordering = ("-updated_at",)
    fields = (
        *("name", "text", "reason", "scope", "tier", "type", "state", "protected", "pinned"),
        *("version", "changed_by", "updated_at"),
    )

    def scope(self, memory: Memory) -> str:
        return memory.scope_label

    def state(self, memory: Memory) -> str:
        return "deleted" if memory.deleted_at else "current" if memory.is_current else "superseded"

    def text(self, memory: Memory) -> SafeString:
        return preformatted(memory.body)

    @admin.display(description="why it holds")
    def reason(self, memory: Memory) -> SafeString:
        return reveal(memory.description)

    def history_of(self, actor: Actor, row: Memory) -> Iterator[Step]:
        compare = reverse("compare-memory", args=[row.pk])
        for v in versions_of(actor, row)[:200]:
            what = f"Version {v.version}: {v.change}"
            yield Step(v.updated_at, v.changed_by, what, f"{compare}?to={v.version}")

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("new-memory")


class AreaFilter(admin.SimpleListFilter):
    title = parameter_name = "area"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        areas = dict.fromkeys(op.partition(".")[0] for op in ACTIONS)
        return [(area, area.capitalize()) for area in areas]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(op__startswith=f"{self.value()}.") if self.value() else queryset


@admin.register(AuditEntry)
class AuditAdmin(MoriAdmin):
    about = "Append-only and hash-chained. `mori audit verify` checks the chain."
    empty_message = "Nothing has been changed yet."
    change_list_template = "admin/audit_list.html"
    list_display = ("id", "moment", "project")
    list_display_links = None
    list_filter = (PersonFilter, ProjectFilter, AreaFilter, DateRangeFilter)
    list_select_related = ("project",)
    search_fields = ("=actor", "subject", "=batch")

    def is_open_to(self, request: HttpRequest) -> bool:
        return require_actor(request).reviews_anything

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        dates = ("at__gte", "at__lt", *DateRangeFilter.parameter_names)
        return lookup in dates or super().lookup_allowed(lookup, value, request)

    @admin.display(description="when (UTC)", ordering="at")
    def moment(self, entry: AuditEntry) -> str:
        return f"{entry.at:%Y-%m-%d %H:%M:%S}"

    def get_list_display(self, request: HttpRequest) -> Any:
        @admin.display(description="what happened")
        def summary(entry: AuditEntry) -> SafeString:
            return reveal(sentence(require_actor(request), entry))

        return [*self.list_display, summary]

    def get_urls(self) -> list[URLPattern]:
        return [
            path("export", self.admin_site.admin_view(self.export), name="export-audit"),
            *super().get_urls(),
        ]

    def export(self, request: HttpRequest) -> HttpResponse:
        require_actor(request).require_reviewer()
        entries = self.get_changelist_instance(request).get_queryset(request)
        headers = {"Content-Disposition": 'attachment; filename="mori-audit.csv"'}
        return HttpResponse(
            csv_lines(entries, require_actor(request)), "text/csv; charset=utf-8", headers=headers
        )
