"""Briefs and handoffs."""

from typing import Any

import django_filters
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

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
from governance.api.filters import ProjectFilters
from handoffs import actions, briefs
from handoffs.models import Handoff
from handoffs.selection import MAX_RECALLED, placed_canon
from handoffs.wording import handoff_text, size
from memories.models import AuditHead
from memories.projects import find_project
from memories.times import parse_since
from mori_client.common.redaction import redact


class Origin(Input):
    project = Text(max_length=2_000)
    harness = optional_text(40)
    client = optional_text(100)
    machine = optional_text(64)
    cwd = optional_text(400)
    worktree = optional_text(400)
    branch = optional_text(200)


class BriefQuery(InProject):
    path = optional_text(400, default="", help_text="The session's folder inside the repository.")
    scope = serializers.ChoiceField(
        ["safe", "all"], default="all", help_text="Can only narrow MORI_BRIEF_SCOPE."
    )
    post_compact = serializers.BooleanField(
        default=False, help_text="Only changes since your last brief."
    )
    since = optional_text(default="", help_text="Only changes since then.")


def describe_brief(brief: briefs.Brief) -> dict[str, Any]:
    return {
        "text": brief.text,
        "project": brief.project.identity if brief.project else None,
        "bytes": size(brief.text),
        "shown": len(brief.page.shown),
        "listed": len(brief.page.listed),
        "cut": brief.cut_count,
        "withheld": brief.withheld,
        "pending": brief.pending,
    }


BRIEF: dict[str, Any] = {
    "text": str,
    "project": (str, None),
    "bytes": int,
    "shown": int,
    "cut": int,
    "withheld": int,
}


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


class Finding(Input):
    id = number()
    gone = texts()
    default_branch = serializers.BooleanField(default=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return {"gone": [], **attrs}


class Start(Origin):
    session_id = Text(max_length=200)
    reason = serializers.ChoiceField(["start", "compact"], default="start")
    path = optional_text(400, default="")
    anchors = serializers.ListField(child=Finding(), default=list, max_length=MAX_RECALLED)


class StartSession(Route):
    @documented(shape("Started", **BRIEF, handoff=str, reusable_text=str, policy=dict), body=Start)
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
    @documented(shape("Recall", memories=[dict], purges=int), query=InProject)
    def get(self, request: Request) -> Response:
        """The canon that cites files, for a client to cache. When `purges` changes, drop all
        caches."""
        project = find_project(self.actor, InProject.read(request.query_params)["project"])
        purges = AuditHead.objects.values_list("purges", flat=True).first() or 0
        return Response({"memories": placed_canon(project) if project else [], "purges": purges})


def describe_handoff(handoff: Handoff) -> dict[str, Any]:
    content = handoff.content
    return {
        "id": handoff.code,
        "project": handoff.project.identity,
        "state": handoff.state,
        "status": handoff.status,
        "stranded": handoff.stranded if handoff.state == Handoff.State.OPEN else "",
        "confirmed": handoff.confirmed,
        "from": handoff.author,
        "to": handoff.recipient.username if handoff.recipient else None,
        "shared": handoff.shared,
        "updated_at": handoff.worked_at,
        "goal": content.get("goal", ""),
        "content": {
            name: value for name, value in content.items() if name not in ("inherited", "may_leave")
        },
        "text": handoff_text(handoff),
    }


HandoffShape = shape(
    "Handoff", id=str, project=str, state=str, status=str, goal=str, content=dict, text=str
)


class HandoffInput(Origin):
    goal = Text(max_length=actions.TEXT_LIMIT)
    state = optional_text(actions.TEXT_LIMIT)
    decisions = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    failed_attempts = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    open_questions = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    next_steps = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    files = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    to = optional_text(150, default="", help_text="A teammate's user name.")
    shared = serializers.BooleanField(default=False)


class HandoffFilters(ProjectFilters):
    time_field = "worked_at"
    state = django_filters.ChoiceFilter(choices=Handoff.State.choices)


class HandoffQuery(InProject):
    state = serializers.ChoiceField(Handoff.State.values, required=False)
    since = optional_text()
    limit = number(1, 200, default=50)


class HandoffList(Route):
    @documented(
        shape("Handoffs", handoffs=[HandoffShape], count=int),
        query=HandoffQuery,
        operation_id="handoffs_list",
    )
    def get(self, request: Request) -> Response:
        """The handoffs that you may see, newest first."""
        limit = HandoffQuery.read(request.query_params)["limit"]
        found = HandoffFilters.narrow(
            self.actor, request.query_params, actions.list_handoffs(self.actor)
        )
        handoffs = list(map(describe_handoff, found[:limit]))
        return Response({"handoffs": handoffs, "count": len(handoffs)})

    @documented({201: HandoffShape}, body=HandoffInput)
    def post(self, request: Request) -> Response:
        """Write a handoff: for yourself, a teammate or the whole project."""
        given = HandoffInput.read(self.body)
        audience = {"to": given["to"], "shared": given["shared"]}
        handoff = actions.write_handoff(actor=self.actor, origin=given, content=given, **audience)
        return Response(describe_handoff(handoff), 201)


class OneHandoff(Route):
    @documented(HandoffShape)
    def get(self, request: Request, code: str) -> Response:
        """A handoff and its timeline."""
        handoff = actions.get_handoff(self.actor, code)
        return Response(
            {**describe_handoff(handoff), "timeline": list(handoff.steps.values("at", "text"))}
        )


class AcceptHandoff(Route):
    @documented(HandoffShape)
    def post(self, request: Request, code: str) -> Response:
        """Take a handoff. Of several callers, one succeeds."""
        return Response(describe_handoff(actions.accept_handoff(actor=self.actor, code=code)))


class CancelHandoff(Route):
    @documented(HandoffShape)
    def post(self, request: Request, code: str) -> Response:
        """Withdraw a handoff."""
        return Response(describe_handoff(actions.cancel_handoff(actor=self.actor, code=code)))


class Ending(Origin):
    session_id = optional_text(200, default="")


class Finalize(Route):
    @documented(shape("Finalized", ended=int, handoffs=[HandoffShape]), body=Ending)
    def post(self, request: Request) -> Response:
        """End a session of yours, or all in a worktree, so that their handoffs pass on."""
        given = Ending.read(self.body)
        sessions = actions.finalize(actor=self.actor, origin=given, session_id=given["session_id"])
        handoffs = actions.list_handoffs(self.actor).live().filter(source__in=sessions)
        return Response({"ended": len(sessions), "handoffs": list(map(describe_handoff, handoffs))})
