"""The routes for handoffs."""

import django_filters
from rest_framework.request import Request
from rest_framework.response import Response

from handoffs import actions
from handoffs.models import Handoff
from handoffs.serializers import (
    Addressee,
    Ending,
    HandoffDetail,
    HandoffInput,
    HandoffQuery,
    HandoffSerializer,
    Taker,
)
from memories.projects.filters import ProjectFilters
from mori_core.api import Route, documented
from mori_core.paging import one_page
from mori_core.serializers import shape


class HandoffFilters(ProjectFilters):
    time_field = "worked_at"
    state = django_filters.ChoiceFilter(choices=Handoff.State.choices)


class HandoffList(Route):
    @documented(
        shape("Handoffs", handoffs=[HandoffSerializer], count=int, more=bool),
        query=HandoffQuery,
        operation_id="handoffs_list",
    )
    def get(self, request: Request) -> Response:
        """The handoffs that you may see, newest first. `state=closed` adds finished work."""
        given = HandoffQuery.read(request.query_params)
        visible = actions.current_handoffs(self.actor)
        visible = visible if given.get("state") else visible.worth_listing()
        found = HandoffFilters.narrow(self.actor, request.query_params, visible)
        handoffs, more = one_page(found, given["limit"])
        return Response({"handoffs": handoffs, "count": len(handoffs), "more": more})

    @documented({201: HandoffSerializer}, body=HandoffInput)
    def post(self, request: Request) -> Response:
        """Write a handoff: for yourself, a teammate or the whole project."""
        given = HandoffInput.read(self.body)
        audience = {"to": given["to"], "shared": given["shared"]}
        handoff = actions.write_handoff(actor=self.actor, origin=given, content=given, **audience)
        return Response(handoff, 201)


class OneHandoff(Route):
    @documented(HandoffDetail)
    def get(self, request: Request, code: str) -> Response:
        """A handoff and its timeline."""
        return Response(actions.get_handoff(self.actor, code))


class AcceptHandoff(Route):
    @documented(HandoffSerializer, body=Taker)
    def post(self, request: Request, code: str) -> Response:
        """Take a handoff. Of several callers, one succeeds."""
        origin = Taker.read(self.body)
        return Response(actions.accept_handoff(actor=self.actor, code=code, origin=origin))


class SendHandoff(Route):
    @documented(HandoffSerializer, body=Addressee)
    def post(self, request: Request, code: str) -> Response:
        """Send a handoff of yours to a teammate, as it now stands."""
        to = Addressee.read(self.body)["to"]
        return Response(actions.send_handoff(actor=self.actor, code=code, to=to))


class CloseHandoff(Route):
    @documented(HandoffSerializer)
    def post(self, request: Request, code: str) -> Response:
        """Say that a handoff's work is done."""
        return Response(actions.close_handoff(actor=self.actor, code=code))


class ReopenHandoff(Route):
    @documented(HandoffSerializer)
    def post(self, request: Request, code: str) -> Response:
        """Offer a handoff again, whatever became of it."""
        return Response(actions.reopen_handoff(actor=self.actor, code=code))


class CancelHandoff(Route):
    @documented(HandoffSerializer)
    def post(self, request: Request, code: str) -> Response:
        """Withdraw a handoff."""
        return Response(actions.cancel_handoff(actor=self.actor, code=code))


class Finalize(Route):
    @documented(shape("Finalized", ended=int, handoffs=[HandoffSerializer]), body=Ending)
    def post(self, request: Request) -> Response:
        """End a session of yours, or all in a worktree, so that their handoffs pass on."""
        given = Ending.read(self.body)
        sessions = actions.finalize(actor=self.actor, origin=given, session_id=given["session_id"])
        handoffs = actions.current_handoffs(self.actor).live().filter(source__in=sessions)
        return Response({"ended": len(sessions), "handoffs": handoffs})
