"""Proposals and decisions."""

from collections import defaultdict
from typing import Any

import django_filters
from rest_framework.request import Request
from rest_framework.response import Response

from governance.models import Proposal
from governance.review import decisions
from governance.review.decisions import AlreadyDecided
from governance.review.serializers import (
    BulkDecision,
    Card,
    Decision,
    ProposalQuery,
    ProposalSerializer,
)
from memories.projects.filters import ProjectFilters
from mori_core.api import Route, documented
from mori_core.errors import NotFound
from mori_core.paging import one_page
from mori_core.serializers import shape


class ProposalFilters(ProjectFilters):
    time_field = "created_at"
    status = django_filters.ChoiceFilter(choices=Proposal.Status.choices)
    source = django_filters.CharFilter()
    document = django_filters.CharFilter("provenance__document")


class ProposalRoute(Route):
    def page(self, request: Request, status: str, **conditions: Any) -> tuple[list[Proposal], bool]:
        given = ProposalQuery.read(request.query_params)
        rows = Proposal.objects.visible_to(self.actor).filter(**conditions)
        rows = ProposalFilters.narrow(
            self.actor, {"status": status, **request.query_params.dict()}, rows
        )
        rows = rows.by_worth() if given["order"] == "worth" else rows.order_by("pk")
        rows = rows.select_related("project", "target")
        return one_page(rows, given["limit"], given["offset"])


Cluster = shape("Cluster", cluster_key=str, size=int, members=[str])


class Pending(ProposalRoute):
    @documented(
        shape(
            "Pending",
            status=str,
            count=int,
            more=bool,
            items=[ProposalSerializer],
            clusters=[Cluster],
        ),
        query=ProposalQuery,
    )
    def get(self, request: Request) -> Response:
        """Proposals with their evidence and diffs. Leads are listed only by `status=lead`."""
        self.actor.require_reviewer()
        (proposals, more), groups = self.page(request, "pending"), defaultdict(list)
        for proposal in proposals:
            groups[proposal.duplicate_of_id or proposal.pk].append(proposal.name)
        clusters = [
            {"cluster_key": names[0], "size": len(names), "members": names}
            for names in sorted(groups.values(), key=len, reverse=True)
            if len(names) > 1
        ]
        status = request.GET.get("status", "pending")
        return Response(
            {
                "status": status,
                "count": len(proposals),
                "more": more,
                "items": proposals,
                "clusters": clusters,
            }
        )


class PendingSummary(ProposalRoute):
    @documented(shape("PendingSummary", status=str, summary=str), query=ProposalQuery)
    def get(self, request: Request) -> Response:
        """The proposals that you may see, as Markdown."""
        self.actor.require_write()
        proposals, _ = self.page(request, "pending")
        lines = [f"- {p.pk}: {p.title} ({p.scope_label})" for p in proposals]
        status = request.GET.get("status", "pending")
        return Response({"status": status, "summary": "\n".join(lines) or "No proposals."})


class MyProposals(ProposalRoute):
    @documented(
        shape(
            "MyProposals",
            proposer=str,
            status=str,
            count=int,
            more=bool,
            items=[ProposalSerializer],
        ),
        query=ProposalQuery,
    )
    def get(self, request: Request) -> Response:
        """This key's own proposals, whatever became of them."""
        self.actor.require_write()
        items, more = self.page(request, "", key=self.actor.key_id)
        for item in items:  # Others may have said the same, in sessions that are theirs alone.
            own = (None, self.actor.user_name)
            item.evidence = [quote for quote in item.evidence if quote.get("person") in own]
        status = request.GET.get("status", "all")
        return Response(
            {
                "proposer": self.actor.name,
                "status": status,
                "count": len(items),
                "more": more,
                "items": items,
            }
        )


class OneProposal(Route):
    @documented(Card, operation_id="pending_card")
    def get(self, request: Request, write_id: int) -> Response:
        """One proposal, with what approving it would add and retire."""
        self.actor.require_reviewer()
        proposal = decisions.get_proposal(self.actor, write_id)
        self.actor.require_review(proposal.project_id)
        return Response(proposal)


class Decide(Route):
    verb = ""

    @documented(shape("Decided", status=str, name=str, detail=str), body=Decision)
    def post(self, request: Request, name: str) -> Response:
        """Approve or reject the proposal `write_id`."""
        self.actor.require_reviewer()
        given = Decision.read(self.body)
        if decisions.get_proposal(self.actor, given["write_id"]).name != name:
            raise NotFound(f"Proposal {given['write_id']} is not about that memory.")
        try:
            proposal = Decision.as_verdict(self.verb, given).apply(
                self.actor, Decision.as_seen(given)
            )
        except AlreadyDecided as error:
            raise NotFound(str(error), **error.extra) from error
        detail = f"Proposal {proposal.pk} is {proposal.status}."
        return Response({"status": proposal.status, "name": name, "detail": detail})


class DecideMany(Route):
    @documented(
        shape("Decisions", results=[shape("Result", id=int, title=str, error=str)]),
        body=BulkDecision,
    )
    def post(self, request: Request) -> Response:
        """Any of the desk's decisions, on one or many proposals, with a result for each."""
        self.actor.require_reviewer()
        return Response({"results": BulkDecision.decide(self.actor, self.body)})
