"""The routes by which a person's machine takes dreams for their own agent."""

from datetime import datetime

from django.utils import timezone
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from dreaming.own_agent import jobs, offers
from governance.review.reports import Proposed, proposed
from mori_common.harnesses.base import AGENTS
from mori_core.api import Route, documented
from mori_core.serializers import Input, Text, number, optional_text, shape


class Machine(Input):
    machine = Text(max_length=64, help_text="The client's own id for its machine.")


class Offer(Machine):
    client = optional_text(100, default="", help_text="That machine's name.")
    harness = serializers.ChoiceField(AGENTS)
    calls_a_day = number(1, 1_000)


class JobRequest(Offer):
    is_frugal = serializers.BooleanField(default=False, help_text="Let small sessions gather.")
    at_once = serializers.BooleanField(default=False, help_text="Also sessions that still run.")


class JobOutcome(Input):
    text = optional_text(1_000_000, default="")
    input_tokens = number(0, 10**8, default=0)
    output_tokens = number(0, 10**8, default=0)
    error = optional_text(10_000, default="")
    is_out_of_use = serializers.BooleanField(default=False, help_text="At a usage limit, say.")


Done = shape("AgentOffered", status=str)


class OwnAgent(Route):
    @documented(Done, body=Offer)
    def post(self, request: Request) -> Response:
        """Your sessions now wait for this machine's agent, unless the server has a model."""
        offers.offer(self.actor, **Offer.read(self.body))
        return Response({"status": "offered"})

    @documented(Done, query=Machine)
    def delete(self, request: Request) -> Response:
        """They no longer do."""
        offers.withdraw(self.actor, **Machine.read(request.query_params))
        return Response({"status": "withdrawn"})


class Jobs(Route):
    job = shape("DreamJob", id=int, instructions=str, material=str, max_tokens=int)

    @documented(shape("NextDreamJob", job=(job, None), wait=(float, None)), body=JobRequest)
    def post(self, request: Request) -> Response:
        """Take a job from your own sessions. If there is none, ask again in `wait` seconds."""
        given = JobRequest.read(self.body)
        pace = {name: given.pop(name) for name in ("is_frugal", "at_once")}
        taken = jobs.take(self.actor, offers.offer(self.actor, **given), **pace)
        if taken is None or isinstance(taken, datetime):
            wait = max((taken - timezone.now()).total_seconds(), 0) if taken else None
            return Response({"job": None, "wait": wait})
        return Response({"job": {"id": taken[0].pk, **vars(taken[1])}, "wait": None})


class OneJob(Route):
    done = shape("DreamJobDone", proposals=[Proposed])

    @documented(done, body=JobOutcome, operation_id="dream_jobs_answer")
    def post(self, request: Request, job_id: int) -> Response:
        """The agent's answer, or why it gave none. Each quote must be in the session."""
        filed = jobs.finish(self.actor, job_id, jobs.Outcome(**JobOutcome.read(self.body)))
        return Response({"proposals": list(map(proposed, filed))})
