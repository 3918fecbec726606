"""Requirements, skills, live updates and the bus."""

from django.utils import timezone
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance import bus, requirements, skills
from governance.announcements import announced_since, describe_announcement
from governance.api.base import (
    InProject,
    Input,
    Route,
    Text,
    documented,
    number,
    optional_text,
    shape,
    texts,
)
from governance.api.memories import Saved, describe
from memories.content import BODY_BYTES
from memories.times import parse_since
from mori_client.common.text import clean


class RequirementQuery(InProject):
    status = serializers.ChoiceField(["open", "all", *requirements.STATUSES], default="open")
    priority = serializers.ChoiceField(requirements.PRIORITIES, allow_blank=True, default="")
    tag = optional_text(default="")


class RequirementInput(Input):
    project = Text(max_length=2_000)
    title = Text(max_length=300)
    body = optional_text(BODY_BYTES, default="")
    priority = serializers.ChoiceField(requirements.PRIORITIES, default="medium")
    functional = serializers.BooleanField(default=True)


class RequirementList(Route):
    row = shape("Requirement", name=str, title=str, status=str, priority=str, functional=bool)

    @documented(shape("Requirements", requirements=[row]), query=RequirementQuery)
    def get(self, request: Request) -> Response:
        """The first 500 requirements, most pressing first."""
        found = requirements.list_requirements(
            self.actor, **RequirementQuery.read(request.query_params)
        )
        rows = [
            {**requirements.facts_of(r), "text": requirements.describe_requirement(r)}
            for r in found[:500]
        ]
        return Response({"requirements": rows})

    @documented(dict.fromkeys((201, 202), Saved), body=RequirementInput)
    def post(self, request: Request) -> Response:
        """Add a requirement."""
        return describe(
            requirements.add_requirement(actor=self.actor, **RequirementInput.read(self.body))
        )


class StatusInput(InProject):
    status = serializers.ChoiceField(requirements.STATUSES)
    reason = optional_text(250, default="")


class RequirementStatus(Route):
    @documented(dict.fromkeys((200, 202), Saved), body=StatusInput)
    def post(self, request: Request, name: str) -> Response:
        """Change a requirement's status, and nothing else."""
        given = StatusInput.read(self.body)
        return describe(requirements.set_status(actor=self.actor, name=clean(name), **given))


class Checklist(Input):
    project = Text(max_length=2_000)
    markdown = Text(max_length=1_000_000)


class ImportRequirements(Route):
    @documented(shape("Imported", added=int, known=int), body=Checklist)
    def post(self, request: Request) -> Response:
        """Add each item of a Markdown checklist that is not there yet."""
        return Response(
            requirements.import_checklist(actor=self.actor, **Checklist.read(self.body))
        )


class SkillList(Route):
    row = shape("Skill", name=str, title=str, description=str, body=str, version=int)

    @documented(shape("Skills", skills=[row]))
    def get(self, request: Request) -> Response:
        """The team's approved skills."""
        rows = skills.team_skills().values("name", "title", "description", "body", "version")
        return Response({"skills": list(rows)})


class DeviceReport(Input):
    machine = Text(max_length=64)
    name = Text(max_length=100)
    client_version = Text(max_length=40)
    skills = serializers.DictField(child=number())
    edited = texts(200, 500)

    def validate_skills(self, versions: dict[str, int]) -> dict[str, int]:
        return {clean(name)[:200]: version for name, version in list(versions.items())[:500]}


class ReportDevice(Route):
    @documented(shape("Reported", status=str), body=DeviceReport)
    def post(self, request: Request) -> Response:
        """Say what this machine has installed."""
        skills.report_device(actor=self.actor, **DeviceReport.read(self.body))
        return Response({"status": "ok"})


class UpdateQuery(InProject):
    since = optional_text(default="1h")


class Updates(Route):
    row = shape("Update", id=int, type=str, project=(str, None), text=str, ts=str)

    @documented(shape("Updates", updates=[row], now=str), query=UpdateQuery)
    def get(self, request: Request) -> Response:
        """Messages, approvals and handoffs since a time. Overlap your polls, and skip known ids."""
        given, now = UpdateQuery.read(request.query_params), timezone.now()
        found = announced_since(self.actor, parse_since(given["since"]), given["project"])
        return Response({"updates": list(map(describe_announcement, found)), "now": now})


class Note(InProject):
    text = Text(max_length=bus.NOTE_LIMIT)
    subject = optional_text(default="")


class Bus(Route):
    @documented(shape("Notes", notes=[str]))
    def get(self, request: Request) -> Response:
        """The last ten notes on the bus."""
        return Response({"notes": bus.read_notes()})

    @documented(shape("Published", subject=str), body=Note)
    def post(self, request: Request) -> Response:
        """Publish a note, which every key can read."""
        return Response({"subject": bus.publish_note(actor=self.actor, **Note.read(self.body))})


class PingBus(Route):
    @documented(shape("Pong", detail=str))
    def get(self, request: Request) -> Response:
        """Whether the server can use NATS."""
        return Response({"detail": bus.ping()})
