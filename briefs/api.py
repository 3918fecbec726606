"""Briefs, and the canon that a client recalls."""

from rest_framework.request import Request
from rest_framework.response import Response

from briefs import related_projects
from briefs.brief import composing, handoff_section, team_sections
from briefs.brief.selection import placed_canon
from briefs.precedents import finding
from briefs.precedents.wording import as_told
from briefs.recall import scoring
from briefs.recall.catalogue import catalogue_for, purge_count, stamp_for
from briefs.serializers import (
    BRIEF,
    BriefQuery,
    CanonQuery,
    HandoffWanted,
    Kin,
    MarksInput,
    NoticeRequest,
    Recalled,
    RecallInput,
    Start,
    context_in,
    describe_brief,
)
from memories.canon.bindings import bindings_of, guarded_in
from memories.projects.lookups import default_project, find_project, is_refused
from mori_common.language.relevance import QUESTION_CHARACTERS, THRESHOLD
from mori_common.language.voices import request_in
from mori_common.redaction import redact_name
from mori_common.text import cap
from mori_common.types import Binding, Candidate, CanonEntry, Json, ProjectPolicy, ToldPrecedent
from mori_core.api import Route, documented
from mori_core.serializers import InProject, shape
from mori_core.times import parse_since
from teamwork.messages import messages


class GetBrief(Route):
    @documented(shape("Brief", **BRIEF), query=BriefQuery)
    def get(self, request: Request) -> Response:
        """What a new session would be told. Claims no handoff."""
        given = BriefQuery.read(request.query_params)
        brief = composing.brief_on_request(
            self.actor,
            given["project"],
            folder=given["path"].strip("/"),
            branch=given["branch"],
            scope=given["scope"],
            delta=given["post_compact"],
            since=parse_since(given["since"]) if given["since"] else None,
        )
        return Response(describe_brief(brief))


class StartSession(Route):
    @documented(
        shape(
            "Started",
            **BRIEF,
            handoff=str,
            other_handoffs=int,
            keeps_spelling=bool,
            reusable_text=str,
            messages=[str],
            policy=ProjectPolicy,
            told=[[int]],
            reusable_told=[[int]],
            precedents=[int],
        ),
        body=Start,
    )
    def post(self, request: Request) -> Response:
        """The brief for a starting session, with the handoff that it is offered."""
        given = Start.read(self.body)
        keeps_spelling = related_projects.keeps_spelling(
            self.actor, given["project"], given["plain_spelling"]
        )
        if keeps_spelling:
            given["relatives"][given["project"]] = "spelling"
            given["project"] = given["plain_spelling"]
        brief = composing.start_session(
            actor=self.actor,
            origin=given,
            session_id=redact_name(given["session_id"])[:200],
            compacted=given["reason"] == "compact",
            folder=given["path"],
            findings=given["anchors"],
            loaded=frozenset(given["loaded"].split()),
            context=context_in(given),
            pointers=related_projects.pointers(self.actor, given, given["relatives"]),
        )
        catalogue_for(self.actor, brief.project).indexed()  # Ready for the first prompt.
        versions = brief.page.versions
        return Response(
            {
                **describe_brief(brief),
                "handoff": brief.handoff.code if brief.handoff else "",
                "other_handoffs": brief.others,
                "keeps_spelling": keeps_spelling,
                "reusable_text": brief.reusable_text,
                "told": [[pk, versions[pk]] for pk in brief.page.shown],
                "reusable_told": [[pk, versions[pk]] for pk in brief.reusable_shown],
                "messages": brief.page.messages,
                "precedents": brief.page.precedents,
                "policy": brief.project.capture_policy() if brief.project else {},
            }
        )


class HandOver(Route):
    @documented(shape("HandedOver", text=str, handoff=str, other_handoffs=int), body=HandoffWanted)
    def post(self, request: Request) -> Response:
        """For a running session: the handoff that its start missed, or its prompt asks for."""
        given = HandoffWanted.read(self.body)
        brief = handoff_section.leave_for_agent(
            actor=self.actor,
            origin=given,
            session_id=redact_name(given["session_id"])[:200],
            context=context_in(given),
            missed=given["missed"],
            told=given["told"],
        )
        code = brief.handoff.code if brief.handoff else ""
        return Response({"text": brief.text, "handoff": code, "other_handoffs": brief.others})


class Relatives(Route):
    read_methods = (*Route.read_methods, "POST")
    relative = shape("Relative", how=str, text=str, command=str, memories=int, handoffs=int)

    @documented(shape("Relatives", relatives=[relative], is_refused=bool), body=Kin)
    def post(self, request: Request) -> Response:
        """Other projects that may hold a checkout's memory. Nothing is stored."""
        given = Kin.read(self.body)
        named = given["relatives"] | (
            {given["plain_spelling"]: "spelling"} if given["plain_spelling"] else {}
        )
        relatives = related_projects.relatives_of(self.actor, given, named)
        return Response(
            {"relatives": relatives, "is_refused": is_refused(self.actor, given["project"])}
        )


class Recall(Route):
    read_methods = (*Route.read_methods, "POST")

    @documented(shape("Recall", memories=[Recalled], purges=int), query=InProject)
    def get(self, request: Request) -> Response:
        """The canon that cites files. When `purges` changes, drop all caches."""
        given = InProject.read(request.query_params)["project"]
        project = find_project(self.actor, default_project(self.actor, given, required=True))
        return Response(
            {"memories": placed_canon(project) if project else [], "purges": purge_count()}
        )

    @documented(
        shape(
            "Candidates",
            memories=list[Candidate],
            threshold=float,
            request=str,
            precedents=list[ToldPrecedent],
        ),
        body=RecallInput,
    )
    def post(self, request: Request) -> Response:
        """The approved memories that bear on a text, likeliest first, and any precedents.

        `request` is the text as it was matched: without what a harness had put in it. Nothing
        is stored.
        """
        given = RecallInput.read(self.body)
        reference = default_project(self.actor, given["project"], required=True)
        place = given["branch"], given["path"].strip("/"), given.get("files", [])
        said = cap(request_in(given["text"]).strip(), QUESTION_CHARACTERS)
        project = find_project(self.actor, reference)
        query = scoring.Query(said, given["previous"], *place)
        found = scoring.recall(self.actor, project, query, explain=given["explain"]) if said else []
        precedents = []
        if project and said and given["precedents"]:
            asker = finding.Asker(self.actor, project, redact_name(given["session_id"])[:200])
            precedents = as_told(finding.for_prompt(asker, said))
        answer = {"memories": found, "threshold": THRESHOLD, "request": said}
        return Response({**answer, "precedents": precedents})


class PrecedentsForMarks(Route):
    read_methods = (*Route.read_methods, "POST")

    @documented(shape("Precedents", precedents=list[ToldPrecedent]), body=MarksInput)
    def post(self, request: Request) -> Response:
        """The precedents for a file or a failure. Nothing is stored."""
        given, found = MarksInput.read(self.body), []
        if project := find_project(self.actor, given["project"]):
            asker = finding.Asker(self.actor, project, redact_name(given["session_id"])[:200])
            found = finding.for_marks(asker, given.get("marks", []), given["text"])
        return Response({"precedents": as_told(found)})


class Canon(Route):
    @documented(
        shape(
            "Canon",
            stamp=str,
            purges=int,
            is_open=bool,
            marks=str,
            total=(int, None),
            memories=(list[CanonEntry], None),
            guards=(list[Binding], None),
        ),
        query=CanonQuery,
    )
    def get(self, request: Request) -> Response:
        """All that can be recalled, for a client to keep; or nothing, if its copy is current."""
        given = CanonQuery.read(request.query_params)
        reference = default_project(self.actor, given["project"], required=True)
        project = find_project(self.actor, reference)
        answer: Json = {"stamp": stamp_for(self.actor, project), "purges": purge_count()}
        answer["is_open"] = project is not None
        answer["marks"] = finding.marks_for(self.actor, project) if project else ""
        if answer["stamp"] != given["known"]:
            catalogue = catalogue_for(self.actor, project)
            answer["memories"] = scoring.canon_for_client(catalogue, given["limit"])
            answer["total"] = len(catalogue.entries)
            answer["guards"] = bindings_of(guarded_in(project).visible_to(self.actor))
        return Response(answer)


class Notices(Route):
    @documented(shape("Notices", messages=dict[str, str], edits=dict[str, str]), body=NoticeRequest)
    def post(self, request: Request) -> Response:
        """What a running session may need to be told. The messages in `told` count as read."""
        given = NoticeRequest.read(self.body)
        messages.mark_read(self.actor, given.get("told", []))
        project = find_project(self.actor, given["project"])
        return Response(team_sections.for_running_session(self.actor, project, given["session_id"]))
