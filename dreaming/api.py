from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from dreaming import consolidation, dreams, suggestions
from dreaming.consolidation import Summary
from dreaming.serializers import Dreamed, DreamQuery, RememberInput
from ingest.models import UNDREAMED, Session
from memories.projects import default_project, ensure_project, get_project
from mori.core.api import Route, documented
from mori.core.background import enqueue
from mori.core.serializers import shape
from mori.core.times import parse_since


class RunDream(Route):
    read_methods = ("OPTIONS",)  # Its GET dreams too.

    @documented(Dreamed, query=DreamQuery)
    def post(self, request: Request) -> Response:
        """Distil what has been captured. `memories` counts the new proposals that you may see."""
        self.actor.require_write()
        given, report = DreamQuery.read(request.query_params), dreams.Report()
        consolidates = given["consolidate"] and not given["dry_run"]
        if consolidates:
            self.actor.require_reviewer()
        if given["again"]:
            project = get_project(
                self.actor, default_project(self.actor, given["project"], required=True)
            )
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


class Remember(Route):
    @documented(shape("Remembered", status=str, detail=str, id=(int, None)), body=RememberInput)
    def post(self, request: Request) -> Response:
        """Propose a statement. `status` is pending, lead, known or rejected."""
        self.actor.require_write()
        given = RememberInput.read(self.body)
        project = ensure_project(
            self.actor, default_project(self.actor, given["project"], required=True)
        )
        if given["note"]:
            answer = suggestions.take_note(
                actor=self.actor, project=project, text=given["text"], origin=given["note"]
            )
        else:
            said = suggestions.Suggestion(given["text"], reason=given["reason"])
            answer = suggestions.remember(actor=self.actor, project=project, suggestion=said)
        proposal_id = answer.proposal.pk if answer.proposal else None
        return Response({"status": answer.status, "detail": answer.detail, "id": proposal_id})
