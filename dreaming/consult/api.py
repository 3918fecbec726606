"""Asking for advice, and fetching it."""

from rest_framework.request import Request
from rest_framework.response import Response

from dreaming.consult import consulting
from dreaming.consult.serializers import Advice, ConsultInput
from memories.projects.lookups import default_project
from mori_core.api import Route, documented


class StartConsult(Route):
    @documented({202: Advice}, body=ConsultInput)
    def post(self, request: Request) -> Response:
        """Ask for advice that is grounded in the project's canon and standards."""
        given = ConsultInput.read(self.body)
        given["project"] = default_project(self.actor, given["project"], required=True)
        consult = consulting.ask_advisor(
            actor=self.actor, files=given.pop("file_contents"), **given
        )
        return Response(consulting.describe_consult(consult), 202)


class OneConsult(Route):
    @documented(Advice)
    def get(self, request: Request, code: str) -> Response:
        """A consult: pending, done or error."""
        return Response(consulting.describe_consult(consulting.get_consult(self.actor, code)))
