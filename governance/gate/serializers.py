"""What the gate's routes take and answer."""

from datetime import datetime

from rest_framework import serializers

from governance.gate import policy
from governance.models import GateRun
from mori_core.serializers import Input, Text, number, optional_text, shape, texts

WaiverShape = shape(
    "Waiver",
    id=int,
    package=str,
    version=str,
    memory_id=(int, None),
    path=str,
    reason=str,
    granted_by=str,
    expires_at=datetime,
)


class OfProject(Input):
    project = Text(max_length=2_000)


class VerdictReport(OfProject):
    commit = optional_text(64, default="")
    result = serializers.ChoiceField(GateRun.Result.values)
    findings = texts(1_000)


class WaiverInput(OfProject):
    package = optional_text(214)
    version = optional_text(100)
    memory = optional_text(
        200, help_text="In place of a package: a name, or a handle such as m:17."
    )
    path = optional_text(help_text="With a memory: only for the files that match this.")
    reason = Text(max_length=500)
    days = number(1, policy.MAX_WAIVER_DAYS)
