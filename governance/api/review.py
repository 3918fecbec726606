"""Proposals and decisions."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import django_filters
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance import decisions
from governance.api.base import (
    InProject,
    Input,
    Route,
    documented,
    number,
    optional_text,
    shape,
    texts,
)
from governance.api.filters import ProjectFilters
from governance.api.memories import ContentInput
from governance.decisions import AlreadyDecided, Seen
from governance.models import Flag, Proposal
from governance.proposals import resulting_content
from governance.verdicts import ACTIONS, Verdict
from memories.content import Content, content_of
from memories.diffs import field_diffs, line_diff
from memories.errors import NotFound
from memories.models import AuditEntry


class ProposalFilters(ProjectFilters):
    time_field = "created_at"
    status = django_filters.ChoiceFilter(choices=Proposal.Status.choices)
    source = django_filters.CharFilter()


class ProposalQuery(InProject):
    status = serializers.ChoiceField(Proposal.Status.values, required=False)
    source = optional_text()  # type: ignore[assignment]
    since = optional_text()
    order = serializers.ChoiceField(["oldest", "worth"], default="oldest")
    limit = number(1, 1_000, default=500)
    offset = number(0, 10**9, default=0)


class SeenInput(Input):
    write_id = number()
    revision = number(required=False, help_text="Refuse if the proposal's card has changed.")
    live_version = number(required=False, help_text="The target's version that you have read.")
    with_duplicates = serializers.BooleanField(default=False)

    @staticmethod
    def as_seen(given: dict[str, Any]) -> Seen:
        versions = given.get("revision"), given.get("live_version")
        return Seen(given["write_id"], *versions, given["with_duplicates"])


class VerdictInput(Input):
    note = optional_text(2_000, default="")
    reason = optional_text(40, default="")
    tags = texts(100, 10)
    edits = ContentInput(required=False)
    scope = optional_text(default="", help_text="Another project, or `global`.")
    memory = optional_text(200, default="", help_text="To merge into, or to supersede.")
    days = number(0, 365, default=7)

    @staticmethod
    def as_verdict(action: str, given: dict[str, Any]) -> Verdict:
        plain = {name: given[name] for name in ("note", "reason", "scope", "memory", "days")}
        return Verdict(action, given.get("edits", {}), given.get("tags", []), **plain)


class Decision(SeenInput, VerdictInput):
    reviewer = optional_text(help_text="Ignored: the key is the reviewer.")


class BulkDecision(VerdictInput):
    action = serializers.ChoiceField(ACTIONS)
    items = serializers.ListField(child=SeenInput(), min_length=1, max_length=decisions.MAX_BULK)


def describe_proposal(proposal: Proposal) -> dict[str, Any]:
    content, target = resulting_content(proposal), proposal.target
    before: Content = content_of(target) if target else {}
    after: Content = {} if proposal.operation == Proposal.Operation.DELETE else content
    changes = field_diffs(before, after)
    return {
        **content,
        **{name: getattr(proposal, name) for name in _PLAIN_FIELDS},
        "name": proposal.name,
        "project": proposal.project.identity if proposal.project else None,
        "scope": "global" if proposal.scope_label == "global" else "project",
        "proposed_at": proposal.created_at,
        "existing_body": target.body if target else None,
        "target_version_id": proposal.target_version,
        "live_version": target.version if target else None,
        "replaces_id": None,
        "duplicate_of": proposal.lead_id,
        "focus_mode": proposal.provenance.get("focus", ""),
        "diff": {
            "kind": proposal.kind_label.lower(),
            "summary": ", ".join(change.field for change in changes) or "nothing differs",
            "current_body": before.get("body"),
            "fields": [asdict(change) for change in changes if change.field != "body"],
            "body_diff": line_diff(before.get("body", ""), after.get("body", "")),
        },
        "chain": [],
        "proposer_changed": False,
        "is_cd_canary": False,
    }


_PLAIN_FIELDS = (
    *("id", "source", "provenance", "confidence", "proposed_by", "status", "created_at"),
    *("operation", "evidence", "checks", "revision", "decided_by", "note"),
    *("worth", "remark", "unmerged_branch"),
)
Item = shape(
    "Proposal",
    id=int,
    name=str,
    title=str,
    description=str,
    body=str,
    tier=str,
    project=(str, None),
    operation=str,
    status=str,
    revision=int,
    evidence=[dict],
    checks=[str],
    worth=float,
    remark=str,
    unmerged_branch=str,
    diff=dict,
)


class ProposalRoute(Route):
    def proposals(self, request: Request, status: str, **conditions: Any) -> list[Proposal]:
        given = ProposalQuery.read(request.query_params)
        rows = Proposal.objects.visible_to(self.actor).filter(**conditions)
        rows = ProposalFilters.narrow(
            self.actor, {"status": status, **request.query_params.dict()}, rows
        )
        rows = rows.by_worth() if given["order"] == "worth" else rows.order_by("pk")
        rows = rows.select_related("project", "target")
        return list(rows[given["offset"] : given["offset"] + given["limit"]])


class Pending(ProposalRoute):
    @documented(
        shape("Pending", status=str, count=int, items=[Item], clusters=[dict]), query=ProposalQuery
    )
    def get(self, request: Request) -> Response:
        """Proposals with their evidence and diffs. Leads are listed only by `status=lead`."""
        self.actor.require_reviewer()
        proposals, groups = self.proposals(request, "pending"), defaultdict(list)
        for proposal in proposals:
            groups[proposal.lead_id or proposal.pk].append(proposal.name)
        clusters = [
            {"cluster_key": names[0], "size": len(names), "members": names}
            for names in sorted(groups.values(), key=len, reverse=True)
            if len(names) > 1
        ]
        items, status = (
            list(map(describe_proposal, proposals)),
            request.GET.get("status", "pending"),
        )
        return Response(
            {"status": status, "count": len(items), "items": items, "clusters": clusters}
        )


class PendingSummary(ProposalRoute):
    @documented(shape("PendingSummary", status=str, summary=str), query=ProposalQuery)
    def get(self, request: Request) -> Response:
        """The proposals that you may see, as Markdown."""
        self.actor.require_write()
        lines = [
            f"- {p.pk}: {p.title} ({p.scope_label})" for p in self.proposals(request, "pending")
        ]
        status = request.GET.get("status", "pending")
        return Response({"status": status, "summary": "\n".join(lines) or "No proposals."})


class MyProposals(ProposalRoute):
    @documented(
        shape("MyProposals", proposer=str, status=str, count=int, items=[Item]), query=ProposalQuery
    )
    def get(self, request: Request) -> Response:
        """This key's own proposals, whatever became of them."""
        self.actor.require_write()
        items = list(map(describe_proposal, self.proposals(request, "", key=self.actor.key_id)))
        for item in items:  # Others may have said the same, in sessions that are theirs alone.
            own = (None, self.actor.user_name)
            item["evidence"] = [quote for quote in item["evidence"] if quote.get("person") in own]
        status = request.GET.get("status", "all")
        return Response(
            {"proposer": self.actor.name, "status": status, "count": len(items), "items": items}
        )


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
        given = BulkDecision.read(self.body)
        verdict = BulkDecision.as_verdict(given["action"], given)
        items = [SeenInput.as_seen(item) for item in given["items"]]
        results = decisions.decide_each(
            self.actor, items, lambda seen: verdict.apply(self.actor, seen)
        )
        return Response({"results": [asdict(result) for result in results]})


class FlagList(Route):
    @documented(shape("Flags", count=int, items=[dict]))
    def get(self, request: Request) -> Response:
        """Stale, orphaned and contradicted memories."""
        self.actor.require_reviewer()
        flags = Flag.objects.visible_to(self.actor).open().select_related("memory__project")
        items = [
            {
                "queue_id": f.pk,
                "kind": f.kind,
                "name": f.memory.name,
                "project": f.memory.scope_label,
                "detail": f.detail,
            }
            for f in flags.order_by("pk")[:500]
        ]
        return Response({"count": len(items), "items": items})


class AuditFilters(ProjectFilters):
    memory_name = django_filters.CharFilter("subject")
    actor_name = django_filters.CharFilter("actor")
    op = django_filters.CharFilter()


class AuditQuery(InProject):
    memory_name = optional_text()
    actor = optional_text(default="")
    op = optional_text()
    since = optional_text()
    limit = number(1, 500, default=100)


class Audit(Route):
    @documented(shape("Audit", count=int, items=[dict]), query=AuditQuery)
    def get(self, request: Request) -> Response:
        """The audit log, newest first."""
        self.actor.require_reviewer()
        given = AuditQuery.read(request.query_params)
        parameters = {**request.query_params.dict(), "actor_name": given["actor"]}
        entries = AuditFilters.narrow(
            self.actor, parameters, AuditEntry.objects.visible_to(self.actor)
        )
        items = [
            {
                "id": entry.pk,
                "ts": entry.at,
                "actor_key_name": entry.actor,
                "op": entry.op,
                "memory_name": entry.subject,
                "project": entry.project.identity if entry.project else None,
                "content_hash": entry.content_hash,
                "detail": entry.detail,
            }
            for entry in entries.select_related("project")[: given["limit"]]
        ]
        return Response({"count": len(items), "items": items})
