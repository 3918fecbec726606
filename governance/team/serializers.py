"""What the routes for requirements and skills take and answer."""

from rest_framework import serializers

from governance.team import requirements
from memories.content import BODY_BYTES
from mori.core.serializers import InProject, Input, Text, number, optional_text, texts
from mori_client.common.text import clean


class RequirementQuery(InProject):
    status = serializers.ChoiceField(["open", "all", *requirements.STATUSES], default="open")
    priority = serializers.ChoiceField(requirements.PRIORITIES, allow_blank=True, default="")
    tag = optional_text(default="")


class RequirementInput(Input):
    project = optional_text(2_000, default="")
    title = Text(max_length=300)
    body = optional_text(BODY_BYTES, default="")
    priority = serializers.ChoiceField(requirements.PRIORITIES, default="medium")
    functional = serializers.BooleanField(default=True)


class StatusInput(InProject):
    status = serializers.ChoiceField(requirements.STATUSES)
    reason = optional_text(250, default="")


class Checklist(Input):
    project = Text(max_length=2_000)
    markdown = Text(max_length=1_000_000)


class DeviceReport(Input):
    machine = Text(max_length=64)
    name = Text(max_length=100)
    client_version = Text(max_length=40)
    skills = serializers.DictField(child=number())
    edited = texts(200, 500)

    def validate_skills(self, versions: dict[str, int]) -> dict[str, int]:
        return {clean(name)[:200]: version for name, version in list(versions.items())[:500]}
