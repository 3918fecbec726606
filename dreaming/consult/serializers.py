"""What a consult's routes take and answer."""

from rest_framework import serializers

from dreaming.consult import consulting
from mori_core.serializers import InProject, Input, Text, optional_text, shape


class Attachment(Input):
    name = optional_text(default="")
    content = optional_text(10**6, default="")


class ConsultInput(InProject):
    question = Text(max_length=consulting.FILE_BYTES)
    context = optional_text(10**6, default="")  # type: ignore[assignment]
    file_contents = serializers.ListField(child=Attachment(), default=list, max_length=100)
    focus = serializers.ChoiceField(consulting.FOCUSES, default="general")
    depth = serializers.ChoiceField(list(consulting.DEPTHS), default="balanced")


Advice = shape("Advice", job_id=str, status=str, result=str, cited=[str], error=str)
