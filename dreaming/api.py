from django.utils import timezone
from rest_framework.request import Request
from rest_framework.response import Response

from dreaming import suggestions
from dreaming.consolidation import checkout_checks, nightly
from dreaming.consolidation.nightly import Summary
from dreaming.serializers import CheckoutReport, Dreamed, DreamQuery, RememberInput
from dreaming.sessions import scheduling
from dreaming.sessions.pipeline import Report
from ingest.models import UNDREAMED, Session
from memories.projects.lookups import default_project, ensure_project, find_project, get_project
from mori_core.api import Route, documented
from mori_core.jobs.queues import enqueue
from mori_core.serializers import InProject, shape
from mori_core.times import parse_since


class RunDream(Route):
    read_methods = ("OPTIONS",)  # Its GET dreams too.

    @documented(Dreamed, query=DreamQuery)
    def post(self, request: Request) -> Response:
        """Distil what has been captured. `memories` counts the new proposals that you may see."""
        self.actor.require_write()
        given, report = DreamQuery.read(request.query_params), Report()
        consolidates = given["consolidate"] and not given["dry_run"]
        if consolidates:
            self.actor.require_reviewer()
        if given["again"]:
            project = get_project(
                self.actor, default_project(self.actor, given["project"], required=True)
            )
            scheduling.dream_again(self.actor, project, parse_since(given["again"]))
        if given["wait"] or given["dry_run"] or consolidates:
            report = scheduling.dream_now(self.actor, dry_run=given["dry_run"])
        else:
            Session.objects.filter(self.actor.sees(), UNDREAMED).update(dream_due_at=timezone.now())
            enqueue("dreaming.sweep")
        tidied = nightly.consolidate_now(self.actor) if consolidates else Summary()
        errors = list(dict.fromkeys([*report.errors, *tidied.errors]))
        answer = {
            "memories": len(report.proposals),
            "proposals": report.proposals,
            "errors": errors,
            "merged": tidied.merged,
            "doubted": tidied.doubted,
            "withdrawn": report.withdrawn,
        }
        return Response({"status": "error" if errors else "ok", **answer})

    @documented(Dreamed, query=DreamQuery)
    def get(self, request: Request) -> Response:
        """The same as POST."""
        return self.post(request)


class CheckCards(Route):
    @documented(
        shape("CardsToCheck", cards=[shape("Named", id=int, anchors=[str])], has_leads=bool),
        query=InProject,
    )
    def get(self, request: Request) -> Response:
        """What your waiting cards name, for a client to look for in its checkout."""
        reference = default_project(self.actor, InProject.read(request.query_params)["project"])
        project = find_project(self.actor, reference)
        cards = checkout_checks.cards_to_check(self.actor, project)
        named = [{"id": card.pk, "anchors": checkout_checks.named_by(card)} for card in cards]
        has_leads = bool(checkout_checks.fresh_leads(self.actor, project))
        return Response({"cards": named, "has_leads": has_leads})

    @documented(shape("CardsChecked", doubted=int), body=CheckoutReport)
    def post(self, request: Request) -> Response:
        """What it found. A card says so if what it names is gone, or is ruled otherwise there."""
        self.actor.require_write()
        given = CheckoutReport.read(self.body)
        reference = default_project(self.actor, given.pop("project"), required=True)
        project = get_project(self.actor, reference)
        return Response(
            {"doubted": checkout_checks.check_cards(actor=self.actor, project=project, **given)}
        )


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
