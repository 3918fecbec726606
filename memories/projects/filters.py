"""Narrowing a list to a project, in the API and in the admin."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import django_filters
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from rest_framework.exceptions import ValidationError

from memories.models import Project
from memories.projects.lookups import find_project
from mori_common.text import clean
from mori_core.actors import Actor
from mori_core.times import parse_since
from mori_core.views import require_actor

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


class ProjectFilter(admin.SimpleListFilter):
    """Lists only the projects that the actor may see; Django's own filter would list all."""

    title = parameter_name = "project"
    field = "project"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(Project.objects.visible_to(require_actor(request)).values_list("name", "name"))

    def choices(self, changelist: Any) -> Iterator[Any]:
        everything, *projects = super().choices(changelist)
        # An explicit `?project=`, or the project remembered in the session would apply again.
        yield {**everything, "query_string": changelist.get_query_string({"project": ""})}
        yield from projects

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not (reference := self.value()):
            return queryset
        project = find_project(require_actor(request), reference)
        # Audit entries stay under a project that has been merged into this one.
        ids = [project.pk, *project.aliases.values_list("pk", flat=True)] if project else []
        return queryset.filter(**{f"{self.field}__in": ids})
