"""The admin's pages obey an `Actor`, and write through the same functions as everything else."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import PAGE_VAR, SEARCH_VAR
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.safestring import SafeString

from mori.core.paging import LookAheadPaginator
from mori.core.times import ago
from mori.core.views import require_actor, whole_number


def when(field: str, label: str = "when") -> Callable[[Any], SafeString | str]:
    @admin.display(description=label, ordering=field)
    def column(row: Any) -> SafeString | str:
        return ago(getattr(row, field))

    return column


class MoriAdmin(admin.ModelAdmin[Any]):
    """Read-only, over the rows that the actor may see."""

    about = ""
    when_empty = ""
    actions: Any = None
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def is_open_to(self, request: HttpRequest) -> bool:
        return True

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        rows: QuerySet[Any] = self.model.objects.visible_to(require_actor(request))
        return rows

    def get_paginator(
        self,
        request: HttpRequest,
        queryset: QuerySet[Any],
        per_page: int,
        *args: Any,
        **kwargs: Any,
    ) -> Paginator[Any]:
        if request.GET.get(SEARCH_VAR):  # Django states the number of results as exact.
            return Paginator(queryset, per_page)
        return LookAheadPaginator(queryset, per_page, whole_number(request.GET.get(PAGE_VAR)))

    def has_module_permission(self, request: HttpRequest) -> bool:
        return request.user.is_active and self.is_open_to(request)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.has_module_permission(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Only the filters on the page: any other field could be probed a letter at a time."""
        return lookup.removesuffix("__exact") in [f for f in self.list_filter if isinstance(f, str)]

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        title = str(self.opts.verbose_name_plural).capitalize()
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def history_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:memories_auditentry_changelist")
