from rest_framework.request import Request
from rest_framework.response import Response

from governance.gate import policy
from governance.gate.serializers import OfProject, VerdictReport, WaiverInput, WaiverShape
from mori_common.types import Binding
from mori_core.api import Route, documented
from mori_core.serializers import shape


class Policy(Route):
    playbook = shape("Playbook", name=str, version=int, approver=str, body=str)
    placed = shape("Placed", id=int, title=str, anchors=[str], paths=[str])

    @documented(
        shape(
            "Policy",
            project=str,
            playbooks=[playbook],
            guards=list[Binding],
            canon=[placed],
            waivers=[WaiverShape],
        ),
        query=OfProject,
    )
    def get(self, request: Request) -> Response:
        """The playbooks and guards that bind a project, its waivers, and its canon about files."""
        return Response(
            policy.policy_of(self.actor, OfProject.read(request.query_params)["project"])
        )


class Verdicts(Route):
    @documented({201: shape("Recorded", id=int)}, body=VerdictReport)
    def post(self, request: Request) -> Response:
        """Record what the gate decided."""
        run = policy.record_verdict(actor=self.actor, **VerdictReport.read(self.body))
        return Response({"id": run.pk}, 201)


class Waivers(Route):
    @documented({201: WaiverShape}, body=WaiverInput)
    def post(self, request: Request) -> Response:
        """Let one version of a package, or a breach of a guard, past the gate for some days."""
        waiver = policy.grant_waiver(actor=self.actor, **WaiverInput.read(self.body))
        return Response(waiver, 201)


class RevokeWaiver(Route):
    @documented(WaiverShape)
    def post(self, request: Request, pk: int) -> Response:
        """End a waiver now."""
        return Response(policy.revoke_waiver(actor=self.actor, waiver_id=pk))
