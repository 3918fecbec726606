"""Live updates and the bus."""

from datetime import datetime

from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from governance.announcements import announced_since, describe_announcement
from mori_core.api import Route, documented
from mori_core.serializers import shape
from mori_core.times import parse_since
from teamwork.live_updates import nats_bus
from teamwork.live_updates.serializers import Note, UpdateQuery


class Updates(Route):
    row = shape("Update", id=int, type=str, project=(str, None), text=str, ts=str)

    @documented(shape("Updates", updates=[row], now=datetime), query=UpdateQuery)
    def get(self, request: Request) -> Response:
        """Messages, approvals and handoffs since a time. Overlap your polls, and skip known ids."""
        given, now = UpdateQuery.read(request.query_params), timezone.now()
        found = announced_since(self.actor, parse_since(given["since"]), given["project"])
        return Response({"updates": list(map(describe_announcement, found)), "now": now})


class Bus(Route):
    @documented(shape("Notes", notes=[str]))
    def get(self, request: Request) -> Response:
        """The last ten notes on the bus."""
        return Response({"notes": nats_bus.read_notes()})

    @documented(shape("Published", subject=str), body=Note)
    def post(self, request: Request) -> Response:
        """Publish a note, which every key can read."""
        return Response(
            {"subject": nats_bus.publish_note(actor=self.actor, **Note.read(self.body))}
        )


class PingBus(Route):
    @documented(shape("Pong", detail=str))
    def get(self, request: Request) -> Response:
        """Whether the server can use NATS."""
        return Response({"detail": nats_bus.ping()})
