"""The event routes."""

from typing import Any

import django_filters
from rest_framework.request import Request
from rest_framework.response import Response

from ingest.capture.raw import event_from_hook
from ingest.capture.serializers import (
    BatchInput,
    Compacted,
    Dispatch,
    EventQuery,
    EventRow,
    HookInput,
    RawAnswer,
    RawQuery,
    describe_event,
)
from ingest.capture.storing import Rejection, store_events
from ingest.models import Event
from memories.projects.filters import ProjectFilters
from mori_core.api import Route, documented
from mori_core.errors import Invalid
from mori_core.paging import one_page
from mori_core.serializers import shape


class Batch(Route):
    answer = shape("Stored", accepted=int, duplicates=int, skipped=int, rejected=[Rejection])

    @documented({202: answer}, body=BatchInput)
    def post(self, request: Request) -> Response:
        """Store events, each once. Answers after they are committed."""
        self.actor.require_write()
        if not isinstance(events := self.body.get("events"), list):
            raise Invalid('The body must be {"events": [...]}.')
        sent_at = Dispatch.read(self.body).get("sent_at")
        receipt = store_events(actor=self.actor, events=events, sent_at=sent_at)
        counts = {"accepted": len(receipt.stored), "duplicates": receipt.duplicates}
        return Response({**counts, "skipped": receipt.skipped, "rejected": receipt.rejected}, 202)


class Raw(Route):
    @documented({200: RawAnswer, 202: RawAnswer}, query=RawQuery, body=HookInput)
    def post(self, request: Request) -> Response:
        """Store a hook's payload as it is."""
        return self.store(request, self.body)

    def store(self, request: Request, payload: dict[str, Any]) -> Response:
        self.actor.require_write()
        if not self.body or not payload.get("session_id"):
            reason = "no session_id" if self.body else "empty body"
            return Response({"status": "skipped", "reason": reason})
        event = event_from_hook(self.actor, payload, RawQuery.read(request.query_params))
        if event is None:
            return Response({"status": "skipped", "reason": "nothing to keep in this event"})
        receipt = store_events(actor=self.actor, events=[event])
        if receipt.rejected:
            raise Invalid(receipt.rejected[0]["error"])
        if not receipt.stored:
            reason = "stored already" if receipt.duplicates else "the project does not capture this"
            return Response({"status": "skipped", "reason": reason})
        stored = receipt.stored[0]
        project = stored.session.project.identity
        return Response({"status": "accepted", "event_id": stored.pk, "project": project}, 202)


class PreCompact(Raw):
    @documented(Compacted, query=RawQuery, body=HookInput)
    def post(self, request: Request) -> Response:
        """Store the event and start its session's dream. Nobody waits, so `memories` is 0."""
        answer = self.store(request, {**self.body, "hook_event_name": "PreCompact"}).data
        if answer["status"] == "accepted":
            answer |= {"status": "dreamed", "session_id": self.body["session_id"], "memories": 0}
        return Response(answer)


class EventFilters(ProjectFilters):
    project_field = "session__project"
    session_id = django_filters.CharFilter("session__external_id")
    client = django_filters.CharFilter("session__client")
    kind = django_filters.ChoiceFilter(choices=Event.Kind.choices)


class EventList(Raw):
    @documented(shape("Events", events=[EventRow], count=int, more=bool), query=EventQuery)
    def get(self, request: Request) -> Response:
        """The events that you may read, newest first."""
        given = EventQuery.read(request.query_params)
        events = Event.objects.visible_to(self.actor).filter(pk__gt=given["since_event_id"])
        if "before_event_id" in given:
            events = events.filter(pk__lt=given["before_event_id"])
        events = EventFilters.narrow(self.actor, request.query_params, events)
        page, more = one_page(
            events.select_related("session__project").order_by("-pk"), given["limit"]
        )
        return Response(
            {"events": list(map(describe_event, page)), "count": len(page), "more": more}
        )

    @documented({200: RawAnswer, 202: RawAnswer}, query=RawQuery, body=HookInput)
    def post(self, request: Request) -> Response:
        """As `/api/events/raw`, but an empty object is refused."""
        if not self.body:
            raise Invalid("The body is empty.")
        return self.store(request, self.body)


class EventHealth(Route):
    @documented(shape("EventHealth", status=str, total_events=int))
    def get(self, request: Request) -> Response:
        """How many events you may read."""
        return Response(
            {"status": "ok", "total_events": Event.objects.visible_to(self.actor).count()}
        )
