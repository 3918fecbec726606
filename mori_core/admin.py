"""The admin's pages obey an `Actor`, and write through the same functions as everything else."""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.views.main import PAGE_VAR, SEARCH_VAR
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import SafeString

from mori_core.actors import Actor
from mori_core.errors import Invalid, NotFound, Refusal
from mori_core.paging import LookAheadPaginator
from mori_core.times import ago
from mori_core.views import require_actor, whole_number


def when(field: str, label: str = "when") -> Callable[[Any], SafeString | str]:
    @admin.display(description=label, ordering=field)
    def column(row: Any) -> SafeString | str:
        return ago(getattr(row, field))

    return column


def _unlinked(field: str) -> Callable[[Any], str]:
    return admin.display(description=field)(lambda row: str(getattr(row, field) or "None"))


class Step(NamedTuple):
    at: datetime
    by: str
    what: str
    link: str = ""


class MoriAdmin(admin.ModelAdmin[Any]):
    """Read-only, over the rows that the actor may see."""

    about = ""
    empty_message = ""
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

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        """Django would link a read-only project or person to a page that only an admin may open."""
        fields = super().get_fields(request, obj)
        if require_actor(request).can_administer:
            return fields
        return [_unlinked(name) if name in ("project", "owner") else name for name in fields]

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Only the filters on the page: any other field could be probed a letter at a time."""
        offered = [getattr(each, "parameter_name", each) for each in self.list_filter]
        return lookup.removesuffix("__exact") in offered

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        if None in map(whole_number, request.POST.getlist(ACTION_CHECKBOX_NAME)):
            raise Invalid("Those are not rows of this list.")
        title = str(self.opts.verbose_name_plural).capitalize()
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def history_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("admin:memories_auditentry_changelist")


class RecordAdmin(MoriAdmin):
    """For governed rows. Each has a read-only page and a history, and changes only by actions."""

    change_form_template = "admin/record.html"
    own_page = ""  # The label of the link to the row's `get_absolute_url`.

    @abstractmethod
    def history_of(self, actor: Actor, row: Any) -> Iterable[Step]:
        """Newest first."""

    def history_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        row = self.get_object(request, kwargs["object_id"])
        if row is None or not self.has_view_permission(request, row):
            raise NotFound(f"There is no such {self.opts.verbose_name}.")
        steps = self.history_of(require_actor(request), row)
        context = {"title": f"History of {row}", "row": row, "opts": self.opts, "steps": steps}
        return render(request, "admin/history.html", context)

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        context |= {"title": context["subtitle"], "subtitle": "", "own_page": self.own_page}
        return super().render_change_form(request, context, *args, **kwargs)

    def apply_to_each(
        self, request: HttpRequest, rows: QuerySet[Any], change: Callable[[Actor, Any], str]
    ) -> None:
        """`change` says what it did. One refusal does not stop the rest."""
        if request.POST.get("select_across") == "1":  # That would take in rows nobody has seen.
            messages.error(request, "Tick the rows that you mean.")
            return
        for row in rows:
            try:
                messages.success(request, f"{row}: {change(require_actor(request), row)}")
            except Refusal as refusal:
                messages.error(request, f"{row}: {refusal}")
