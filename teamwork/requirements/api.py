from rest_framework.request import Request
from rest_framework.response import Response

from governance.review.serializers import Saved, describe
from mori_common.text import clean
from mori_core.api import Route, documented
from mori_core.serializers import shape
from teamwork.requirements import requirements
from teamwork.requirements.serializers import (
    Checklist,
    RequirementInput,
    RequirementQuery,
    StatusInput,
)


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
