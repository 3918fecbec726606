"""What the routes for one memory, and for flags, take and answer."""

from typing import Any

from rest_framework import serializers

from governance.curation import flags
from governance.models import Flag
from governance.review.proposals import evidence_for
from memories.canon.content import Evidence
from memories.models import Memory
from memories.models.provenance import Provenance
from memories.serializers import ContentInput, MemorySummary
from mori_core.serializers import (
    Answer,
    InProject,
    Input,
    Text,
    number,
    optional_text,
    texts,
    typed,
)


class MemoryDetail(MemorySummary):
    evidence = serializers.SerializerMethodField()
    origin_clients = serializers.SerializerMethodField()
    provenance = typed(Provenance)
    paths = typed(list[str])
    anchors = typed(list[str])
    retrieval_count = serializers.IntegerField(source="usage.retrievals", default=0)
    freshness_status = serializers.SerializerMethodField()
    superseded_by = serializers.CharField(
        source="superseded_by.name", default=None, allow_null=True
    )

    class Meta(MemorySummary.Meta):
        fields = [
            *MemorySummary.Meta.fields,
            *("body", "created_at", "origin_clients", "retrieval_count", "freshness_status"),
            "protected",
            "version",
            "paths",
            "anchors",
            "evidence",
            "provenance",
            "superseded_by",
        ]

    def to_representation(self, instance: Memory) -> dict[str, Any]:
        data = super().to_representation(instance)
        return {**data, "retrieval_count": data["retrieval_count"] or 0}

    def get_evidence(self, memory: Memory) -> list[Evidence]:
        return evidence_for(self.context["actor"], memory)

    def get_origin_clients(self, memory: Memory) -> list[str]:
        return list(memory.provenance.get("clients", []))

    def get_freshness_status(self, memory: Memory) -> str:
        return "stale" if memory.flags.filter(closed_at=None, kind=Flag.Kind.STALE) else "unknown"


class Quote(Input):
    quote = Text(max_length=2_000)
    source = optional_text()  # type: ignore[assignment]


class MemoryInput(ContentInput, InProject):
    name = serializers.RegexField(r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=200)
    scope = serializers.ChoiceField(["project", "global"], required=False)
    evidence = serializers.ListField(child=Quote(), required=False, max_length=20)
    origin_clients = texts(100)
    expected_version = number(1, required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if unknown := self.initial_data.keys() - self.fields.keys():
            raise serializers.ValidationError(
                f"Unknown fields: {', '.join(sorted(unknown))[:200]}."
            )
        return attrs


class Deletion(InProject):
    hard = serializers.BooleanField(default=False)


class Noted(InProject):
    note = optional_text(2_000, default="")


class Protection(InProject):
    protected = serializers.BooleanField(default=True)


class Pinning(InProject):
    pinned = serializers.BooleanField(default=True)


class Rollback(InProject):
    version = number(1, 2**31 - 1)


class Succession(InProject):
    by = Text(max_length=200)


class Feedback(InProject):
    signal = serializers.ChoiceField(flags.SIGNALS)
    reason = optional_text(1_000, default="")


class FlagDecision(Input):
    decision = serializers.ChoiceField(["apply", "dismiss"])
    note = optional_text(1_000, default="")


class FlagRow(Answer):
    queue_id = serializers.IntegerField(source="pk")
    kind = serializers.CharField()
    name = serializers.CharField(source="memory.name")
    project = serializers.CharField(source="memory.scope_label")
    detail = serializers.CharField()
