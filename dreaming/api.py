from django.utils import timezone
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from dreaming import consolidation, consulting, dreams, suggestions
from dreaming.consolidation import Summary
from governance.api.base import InProject, Input, Route, Text, documented, optional_text, shape
from ingest.models import UNDREAMED, Session
from memories.background import enqueue
from memories.projects import ensure_project, get_project, sole_project
from memories.times import parse_since


class DreamQuery(InProject):
    wait = serializers.BooleanField(default=False, help_text="Answer once all is distilled.")
    again = optional_text(
        default="", help_text="With `project`: send your sessions since then (30d) to the model."
    )
    dry_run = serializers.BooleanField(default=False, help_text="Show the proposals; store none.")
    consolidate = serializers.BooleanField(
        default=False, help_text="Wait, then consolidate the queue. For trusted dreamers."
    )


Dreamed = shape(
    "Dreamed", status=str, memories=int, proposals=[dict], errors=[str], merged=int, withdrawn=int
)


class RunDream(Route):
    @documented(Dreamed, query=DreamQuery)
    def post(self, request: Request) -> Response:
        """Distil what has been captured. `memories` counts the new proposals that you may see."""
        self.actor.require_write()
        given, report = DreamQuery.read(request.query_params), dreams.Report()
        consolidates = given["consolidate"] and not given["dry_run"]
        if consolidates:
            self.actor.require_reviewer()
        if given["again"]:
            project = get_project(self.actor, given["project"])
            dreams.dream_again(self.actor, project, parse_since(given["again"]))
        if given["wait"] or given["dry_run"] or consolidates:
            report = dreams.dream_now(self.actor, dry_run=given["dry_run"])
        else:
            Session.objects.filter(self.actor.sees(), UNDREAMED).update(dream_due_at=timezone.now())
            enqueue("dreaming.sweep")
        tidied = consolidation.consolidate_now(self.actor) if consolidates else Summary()
        errors = list(dict.fromkeys([*report.errors, *tidied.errors]))
        answer = {
            "memories": len(report.proposals),
            "proposals": report.proposals,
            "errors": errors,
            "merged": tidied.merged,
            "withdrawn": tidied.withdrawn,
        }
        return Response({"status": "error" if errors else "ok", **answer})

    @documented(Dreamed, query=DreamQuery)
    def get(self, request: Request) -> Response:
        """The same as POST."""
        return self.post(request)


class RememberInput(InProject):
    text = Text(max_length=suggestions.MAX_TEXT)
    reason = optional_text(1_000, default="")
    note = optional_text(
        suggestions.MAX_TEXT,
        default="",
        help_text="If the text is an entry in an agent's own memory: a lasting name for it.",
    )


class Remember(Route):
    @documented(shape("Remembered", status=str, detail=str, id=(int, None)), body=RememberInput)
    def post(self, request: Request) -> Response:
        """Propose a statement. `status` is pending, lead, known or rejected."""
        self.actor.require_write()
        given = RememberInput.read(self.body)
        project = ensure_project(self.actor, given["project"] or sole_project(self.actor))
        if given["note"]:
            answer = suggestions.take_note(
                actor=self.actor, project=project, text=given["text"], origin=given["note"]
            )
        else:
            said = suggestions.Suggestion(given["text"], reason=given["reason"])
            answer = suggestions.remember(actor=self.actor, project=project, suggestion=said)
        proposal_id = answer.proposal.pk if answer.proposal else None
        return Response({"status": answer.status, "detail": answer.detail, "id": proposal_id})


class Attachment(Input):
    name = optional_text(default="")
    content = optional_text(10**6, default="")


class ConsultInput(InProject):
    question = Text(max_length=consulting.FILE_BYTES)
    context = optional_text(10**6, default="")  # type: ignore[assignment]
    file_contents = serializers.ListField(child=Attachment(), default=list, max_length=100)
    focus = serializers.ChoiceField(consulting.FOCUSES, default="general")
    depth = serializers.ChoiceField(list(consulting.DEPTHS), default="balanced")


Advice = shape("Advice", job_id=str, status=str, result=str, cited=[str], error=str)


class StartConsult(Route):
    @documented({202: Advice}, body=ConsultInput)
    def post(self, request: Request) -> Response:
        """Ask for advice that is grounded in the project's canon and standards."""
        given = ConsultInput.read(self.body)
        given["project"] = given["project"] or sole_project(self.actor)
        consult = consulting.ask_advisor(
            actor=self.actor, files=given.pop("file_contents"), **given
        )
        return Response(consulting.describe_consult(consult), 202)


class OneConsult(Route):
    @documented(Advice)
    def get(self, request: Request, code: str) -> Response:
        """A consult: pending, done or error."""
        return Response(consulting.describe_consult(consulting.get_consult(self.actor, code)))
