"""Requirements and skills."""

from rest_framework.request import Request
from rest_framework.response import Response

from governance.review.serializers import Saved, describe
from governance.team import requirements, skills
from governance.team.serializers import (
    Checklist,
    DeviceReport,
    RequirementInput,
    RequirementQuery,
    StatusInput,
)
from mori.core.api import Route, documented
from mori.core.serializers import shape
from mori_client.common.text import clean


class RequirementList(Route):
    row = shape(
        "Requirement",
        name=str,
        title=str,
        body=str,
        project=(str, None),
        status=str,
        priority=str,
        functional=bool,
        last_change=str,
        text=str,
    )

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


class RequirementStatus(Route):
    @documented(dict.fromkeys((200, 202), Saved), body=StatusInput)
    def post(self, request: Request, name: str) -> Response:
        """Change a requirement's status, and nothing else."""
        given = StatusInput.read(self.body)
        return describe(requirements.set_status(actor=self.actor, name=clean(name), **given))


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


class ReportDevice(Route):
    @documented(shape("Reported", status=str), body=DeviceReport)
    def post(self, request: Request) -> Response:
        """Say what this machine has installed."""
        skills.report_device(actor=self.actor, **DeviceReport.read(self.body))
        return Response({"status": "ok"})
