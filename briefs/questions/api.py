"""The routes for `why`, the digest and opening a source."""

from datetime import datetime
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from briefs.questions.answers import answer_digest, answer_why
from briefs.questions.opening import describe_part, open_source
from memories.models import Project
from memories.projects.lookups import default_project, find_project, get_project
from mori_core.actors import Actor
from mori_core.api import Route, documented
from mori_core.serializers import InProject, Input, InZone, Text, optional_text, shape
from mori_core.times import parse_zone


class LocalCommit(Input):
    sha = Text(max_length=64)
    author = optional_text(200, default="")
    timestamp = serializers.DateTimeField()
    subject = optional_text(300, default="")
    body = optional_text(3_000, default="")


class WhyQuery(InProject, InZone):
    path = Text(max_length=400, help_text="From the repository's root, perhaps with :LINE.")


class WhyInput(WhyQuery):
    commits = serializers.ListField(child=LocalCommit(), default=list, max_length=100)


class DigestQuery(InProject, InZone):
    since = optional_text(default="", help_text="6h, 30d or an ISO date. Default: a week.")
    until = optional_text(default="", help_text="A date counts in full.")


class SourceQuery(InProject):
    handle = Text(max_length=400, help_text="As in p42 or s12.40; or a result's `id`.")


def _project(actor: Actor, reference: str) -> Project:
    return get_project(actor, default_project(actor, reference, required=True))


_REASON = dict.fromkeys(("kind", "person", "title", "quote", "handle", "commit", "session"), str)
Reasons = shape("Reasons", reasons=[shape("Reason", at=datetime, **_REASON)], text=str)


class Why(Route):
    read_methods = (*Route.read_methods, "POST")

    @documented(Reasons, query=WhyQuery)
    def get(self, request: Request) -> Response:
        """The sessions, commits, review threads and canon behind a file, newest first."""
        return self._answer(WhyQuery.read(request.query_params))

    @documented(Reasons, body=WhyInput)
    def post(self, request: Request) -> Response:
        """The same, with the commits that a checkout has for that file or line. None is stored."""
        return self._answer(WhyInput.read(self.body))

    def _answer(self, given: dict[str, Any]) -> Response:
        project, zone = _project(self.actor, given["project"]), parse_zone(given["tz"])
        reasons, text = answer_why(self.actor, project, given["path"], zone, given.get("commits"))
        return Response({"reasons": reasons, "text": text})


class GetDigest(Route):
    line = shape("DigestLine", at=datetime, text=str, handle=str)
    work = shape("Work", person=str, done=[line], decided=[line], unfinished=[line], more=int)

    @documented(
        shape("Digest", since=datetime, until=datetime, people=[work], overview=str, text=str),
        query=DigestQuery,
    )
    def get(self, request: Request) -> Response:
        """What was done, decided and left unfinished, by person."""
        given = DigestQuery.read(request.query_params)
        window = given["since"], given["until"], parse_zone(given["tz"])
        return Response(answer_digest(self.actor, _project(self.actor, given["project"]), *window))


class OpenSource(Route):
    @documented(
        shape("SourcePart", title=str, text=str, next=(str, None), note=str), query=SourceQuery
    )
    def get(self, request: Request) -> Response:
        """A part of a session or a document. `next` is the handle of the part after it."""
        given = SourceQuery.read(request.query_params)
        project = find_project(self.actor, given["project"]) if given["project"] else None
        part = open_source(self.actor, given["handle"], project)
        answer = {"title": part.title, "text": part.text, "next": part.next or None}
        return Response({**answer, "note": describe_part(part)[1]})
