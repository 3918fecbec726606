"""Briefs, and the canon that a client recalls."""

from rest_framework.request import Request
from rest_framework.response import Response

from handoffs.brief import briefs
from handoffs.brief.selection import placed_canon
from handoffs.brief.serializers import BRIEF, BriefQuery, Recalled, Start, describe_brief
from memories.models import AuditHead
from memories.projects import default_project, find_project
from mori.core.api import Route, documented
from mori.core.serializers import InProject, shape
from mori.core.times import parse_since
from mori_client.common.redaction import redact
from mori_client.common.shapes import ProjectPolicy


class GetBrief(Route):
    @documented(shape("Brief", **BRIEF), query=BriefQuery)
    def get(self, request: Request) -> Response:
        """What a new session would be told. Claims no handoff."""
        given = BriefQuery.read(request.query_params)
        brief = briefs.brief_on_request(
            self.actor,
            given["project"],
            folder=given["path"].strip("/"),
            scope=given["scope"],
            delta=given["post_compact"],
            since=parse_since(given["since"]) if given["since"] else None,
        )
        return Response(describe_brief(brief))


class StartSession(Route):
    @documented(
        shape(
            "Started", **BRIEF, handoff=str, reusable_text=str, messages=[str], policy=ProjectPolicy
        ),
        body=Start,
    )
    def post(self, request: Request) -> Response:
        """The brief for a starting session, with the handoff that it is offered."""
        given = Start.read(self.body)
        brief = briefs.start_session(
            actor=self.actor,
            origin=given,
            session_id=redact(given["session_id"])[:200],
            compacted=given["reason"] == "compact",
            folder=given["path"],
            findings=given["anchors"],
        )
        return Response(
            {
                **describe_brief(brief),
                "handoff": brief.handoff.code if brief.handoff else "",
                "reusable_text": brief.reusable_text,
                "messages": brief.messages,
                "policy": brief.project.capture_policy() if brief.project else {},
            }
        )


class Recall(Route):
    @documented(shape("Recall", memories=[Recalled], purges=int), query=InProject)
    def get(self, request: Request) -> Response:
        """The canon that cites files, for a client to cache. When `purges` changes, drop all
        caches."""
        given = InProject.read(request.query_params)["project"]
        project = find_project(self.actor, default_project(self.actor, given, required=True))
        purges = AuditHead.objects.values_list("purges", flat=True).first() or 0
        return Response({"memories": placed_canon(project) if project else [], "purges": purges})
