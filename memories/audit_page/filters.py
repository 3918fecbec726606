"""The audit page's filters by person and by date."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from mori_common.text import clean
from mori_core.declarations import declared
from mori_core.errors import Invalid
from mori_core.times import parse_moment


class PersonFilter(admin.SimpleListFilter):
    title = parameter_name = "person"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(User.objects.order_by("username").values_list("username", "username"))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not (name := clean(self.value() or "")):
            return queryset
        by_keys = (entries_of(name) for entries_of in declared().audit_entries_by_keys_of)
        by_name = Q(Q(actor=name), *by_keys, _connector=Q.OR)  # For entries that name no person.
        return queryset.filter(Q(person=name) | Q(person="") & by_name)


class DateRangeFilter(admin.ListFilter):
    """Whole days in UTC, with both ends included."""

    title = "dates"
    template = "admin/date_range.html"
    parameter_names = ("from", "to")

    def __init__(self, request: HttpRequest, params: Any, model: Any, model_admin: Any) -> None:
        super().__init__(request, params, model, model_admin)
        self.days = {name: params.pop(name, [""])[-1] for name in self.parameter_names}
        self.used_parameters = {name: day for name, day in self.days.items() if day}

    def has_output(self) -> bool:
        return True

    def expected_parameters(self) -> list[str | None]:
        return list(self.parameter_names)

    def choices(self, changelist: Any) -> Iterator[Any]:
        others = {n: v for n, v in changelist.params.items() if n not in self.parameter_names}
        yield {
            "days": self.days,
            "others": others.items(),
            "query_string": changelist.get_query_string(remove=self.parameter_names),
        }

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        first, last = (parse_moment(day) if day else None for day in self.days.values())
        if first and last and first > last:
            raise Invalid("The first day comes after the last.")
        queryset = queryset.filter(at__gte=first) if first else queryset
        is_bounded = last and last.year < 9999
        return queryset.filter(at__lt=last + timedelta(days=1)) if last and is_bounded else queryset
