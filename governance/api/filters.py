"""django-filter, with the same cleaning and errors as the rest of the API."""

from collections.abc import Mapping
from typing import Any, TypeVar

import django_filters
from django.db.models import QuerySet
from rest_framework.exceptions import ValidationError

from memories.actors import Actor
from memories.projects import find_project
from memories.times import parse_since
from mori_client.common.text import clean

Rows = TypeVar("Rows", bound=QuerySet[Any])


class ProjectFilters(django_filters.FilterSet):
    project = django_filters.CharFilter(method="in_project", label="An identity or short name.")
    since = django_filters.CharFilter(method="newer", label="30m, 6h, 7d or an ISO date.")
    project_field = "project"
    time_field = "at"
    actor: Actor

    @classmethod
    def narrow(cls, actor: Actor, parameters: Mapping[str, Any], rows: Rows) -> Rows:
        filters = cls({name: clean(value) for name, value in parameters.items()}, rows)
        filters.actor = actor
        if not filters.is_valid():
            raise ValidationError(filters.errors)
        narrowed: Rows = filters.qs
        return narrowed

    def in_project(self, rows: Rows, name: str, value: str) -> Rows:
        project = find_project(self.actor, value)
        return rows.filter(**{self.project_field: project}) if project else rows.none()

    def newer(self, rows: Rows, name: str, value: str) -> Rows:
        return rows.filter(**{f"{self.time_field}__gte": parse_since(value)})
