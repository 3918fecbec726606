"""What the routes for requirements take and answer."""

from rest_framework import serializers

from memories.canon.content import BODY_BYTES
from mori_core.serializers import InProject, Input, Text, optional_text
from teamwork.requirements import requirements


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
