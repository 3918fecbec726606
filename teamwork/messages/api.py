from rest_framework.request import Request
from rest_framework.response import Response

from memories.projects.lookups import default_project, get_project
from mori_common.front_matter import as_list
from mori_core.api import Route, documented
from mori_core.serializers import InProject, shape
from teamwork.messages import messages
from teamwork.messages.serializers import (
    InboxQuery,
    Many,
    MessageInput,
    MessageSerializer,
    TaskClaim,
    TaskOutcome,
)
from teamwork.presence import colleagues


class MessageList(Route):
    @documented(Many, query=InboxQuery, operation_id="messages_list")
    def get(self, request: Request) -> Response:
        """This key's inbox, oldest first. What it returns counts as read."""
        given = InboxQuery.read(request.query_params)
        inbox = messages.receive(self.actor, **{**given, "types": as_list(given["types"])})
        return Response({"messages": inbox})

    @documented({201: MessageSerializer}, body=MessageInput)
    def post(self, request: Request) -> Response:
        """Send a message. A decision also becomes a proposal."""
        message = messages.send(actor=self.actor, **MessageInput.read(self.body))
        return Response(message, 201)


class Thread(Route):
    @documented(Many)
    def get(self, request: Request, code: str) -> Response:
        """The thread that a message is in. Its first 8 characters are enough."""
        thread = messages.thread_of(self.actor, code)
        return Response({"messages": thread})


class ClaimTask(Route):
    @documented(shape("Claimed", task=(MessageSerializer, None)), body=TaskClaim)
    def post(self, request: Request) -> Response:
        """Take the oldest task from those senders, to run unattended."""
        task = messages.claim_task(actor=self.actor, **TaskClaim.read(self.body))
        return Response({"task": task})


class FinishTask(Route):
    @documented(MessageSerializer, body=TaskOutcome)
    def post(self, request: Request, code: str) -> Response:
        """Reply to a claimed task with its outcome."""
        task = messages.finish_task(actor=self.actor, code=code, **TaskOutcome.read(self.body))
        return Response(task)


class LiveSessions(Route):
    row = shape("Colleague", label=str, branch=str, files=[str], text=str)

    @documented(shape("Live", sessions=[row]), query=InProject)
    def get(self, request: Request) -> Response:
        """Who has worked in a project in the last 15 minutes, on which branch and files."""
        given = InProject.read(request.query_params)["project"]
        project = get_project(self.actor, default_project(self.actor, given, required=True))
        live = [{**vars(each), "text": str(each)} for each in colleagues(project, None)]
        return Response({"sessions": live})
