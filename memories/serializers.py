"""What the routes for memories, search, export and the audit log take and answer."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from rest_framework import serializers

from memories.canon.content import BODY_BYTES
from memories.models import Memory, Tier
from memories.search.query import MAX_QUERY_CHARACTERS
from memories.search.sources import Filters
from memories.usage.report import COLUMNS
from mori_common.types import Guard
from mori_core.serializers import (
    Answer,
    InProject,
    Input,
    InZone,
    Moment,
    number,
    optional_text,
    project_identity,
    shape,
    texts,
    typed,
)
from mori_core.times import parse_since, parse_until, parse_zone


class MemorySummary(serializers.ModelSerializer[Memory]):
    project = project_identity()
    tags = typed(list[str])
    guards = typed(list[Guard])

    class Meta:
        model = Memory
        fields = [
            "name",
            "title",
            "type",
            "tier",
            "tags",
            "updated_at",
            "description",
            "project",
            "pinned",
            "guards",
        ]


class SearchFilters(InProject, InZone):
    type = optional_text(default="")
    tag = optional_text(default="")
    tier = serializers.ChoiceField(Tier.values, allow_blank=True, default="")
    client = optional_text(default="")
    since = optional_text(default="", help_text="30m, 6h, 7d or an ISO date.")
    until = optional_text(default="", help_text="The same. A date counts in full.")
    person = optional_text(200, default="", help_text="A user's name, or a commit's author.")

    @staticmethod
    def as_filters(given: Mapping[str, Any]) -> Filters:
        zone = parse_zone(given["tz"])
        since = parse_since(given["since"], zone) if given["since"] else None
        chosen = {name: given[name] for name in ("type", "tag", "tier", "client", "person")}
        until = parse_until(given["until"], zone)
        return Filters(kind=given.get("kind", ""), since=since, until=until, **chosen)


class MemoryQuery(SearchFilters):
    query = optional_text(2_000, default="")
    limit = number(1, 200, default=50)
    offset = number(0, 10**9, default=0)


class ContentInput(Input):
    title = optional_text()
    description = optional_text(4_000)
    body = optional_text(BODY_BYTES)
    type = optional_text(40)
    tier = serializers.ChoiceField([*Tier.values, "standard"], required=False)
    tags = texts(100)
    paths = texts()
    anchors = texts()
    pinned = serializers.BooleanField(required=False, help_text="In every brief. It implies canon.")
    guards = typed(list[Guard], required=False, help_text="Checks that bind once it is canon.")


class SearchQuery(SearchFilters):
    q = optional_text(MAX_QUERY_CHARACTERS, default="", help_text="Words, a question or a path.")
    kind = optional_text(
        20, default="", help_text="memory, session, document or lead; default: all but leads."
    )
    limit = number(1, 200, default=10)
    explain = serializers.BooleanField(default=False)


class ExportQuery(InProject):
    format = serializers.ChoiceField(["standard", "consult", "json"], default="standard")
    type = optional_text(40, default="")
    limit = number(1, 10_000, default=200)
    include_working = serializers.BooleanField(default=False)


class AuditQuery(InProject):
    memory_name = optional_text()
    actor = optional_text(default="")
    op = optional_text()
    since = optional_text()
    limit = number(1, 500, default=100)


class Hit(Answer):
    kind = serializers.CharField()
    id = serializers.CharField()
    title = serializers.CharField()
    snippet = serializers.CharField()
    score = serializers.FloatField()
    project = serializers.CharField(allow_null=True)
    tier = serializers.CharField()
    at = Moment()
    person = serializers.CharField()
    handle = serializers.CharField(help_text="For `/api/source`. A memory has none.")
    explain = serializers.DictField(required=False, help_text="What its score is made of.")


class AuditRow(Answer):
    id = serializers.IntegerField()
    ts = Moment(source="at")
    actor_key_name = serializers.CharField(source="actor")
    op = serializers.CharField()
    memory_name = serializers.CharField(source="subject")
    project = project_identity()
    content_hash = serializers.CharField()
    detail = serializers.CharField()


class Version(Answer):
    name = serializers.CharField()
    title = serializers.CharField()
    description = serializers.CharField()
    body = serializers.CharField()
    type = serializers.CharField()
    tier = serializers.CharField()
    tags = serializers.ListField(child=serializers.CharField())
    paths = serializers.ListField(child=serializers.CharField())
    anchors = serializers.ListField(child=serializers.CharField())
    pinned = serializers.BooleanField(default=False)
    guards = typed(list[Guard], default=list)
    version = serializers.IntegerField()
    at = Moment(source="updated_at")
    by = serializers.CharField(source="changed_by")
    change = serializers.CharField()


class UsageQuery(InProject):
    limit = number(1, 1_000, default=200)
    offset = number(0, 10**9, default=0)


UseCount = shape("UseCount", use=str, label=str, times=int, last_at=datetime, where=str)
Unused = shape("Unused", name=str, title=str, project=project_identity(), created_at=datetime)
MemoryUse = shape(
    "MemoryUse",
    name=str,
    title=str,
    project=project_identity(),
    pinned=bool,
    **dict.fromkeys(COLUMNS, int),
)
