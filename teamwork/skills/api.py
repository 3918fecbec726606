from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from mori_common.text import clean
from mori_core.api import Route, documented
from mori_core.serializers import Input, Text, number, shape, texts
from teamwork.skills import skills


class DeviceReport(Input):
    machine = Text(max_length=64)
    name = Text(max_length=100)
    client_version = Text(max_length=40)
    skills = serializers.DictField(child=number())
    edited = texts(200, 500)

    def validate_skills(self, versions: dict[str, int]) -> dict[str, int]:
        return {clean(name)[:200]: version for name, version in list(versions.items())[:500]}


class SkillList(Route):
    row = shape("Skill", name=str, title=str, description=str, body=str, version=int)

    @documented(shape("Skills", skills=[row]))
    def get(self, request: Request) -> Response:
        """The team's approved skills."""
        rows = skills.team_skills().values("name", "title", "description", "body", "version")
        return Response({"skills": list(rows)})


class ReportDevice(Route):
    @documented(shape("Reported", status=str), body=DeviceReport)
    def post(self, request: Request) -> Response:
        """Say what this machine has installed."""
        skills.report_device(actor=self.actor, **DeviceReport.read(self.body))
        return Response({"status": "ok"})
