"""What the routes for proposals and decisions take and answer."""

from dataclasses import asdict
from typing import Any, cast

from rest_framework import serializers
from rest_framework.response import Response

from governance.models import Proposal
from governance.review import decisions
from governance.review.decisions import Seen
from governance.review.proposals import Outcome, resulting_content
from governance.review.verdicts import ACTIONS, Verdict
from memories.content import Content, content_of
from memories.diffs import field_diffs, line_diff
from memories.models import Memory
from memories.serializers import ContentInput
from mori.core.serializers import InProject, Input, number, optional_text, shape, texts

Saved = shape(
    "Saved", status=str, name=str, detail=str, project=(str, None), pending_id=(int, None)
)


def describe(outcome: Outcome, status: str = "") -> Response:
    if proposal := outcome.proposal:
        answer = {
            "status": "pending",
            "name": proposal.name,
            "pending_id": proposal.pk,
            "operation": proposal.operation,
            "proposed_by": proposal.proposed_by,
        }
        project = proposal.project
    else:
        memory = cast(Memory, outcome.memory)
        answer, project = {"status": status or outcome.status, "name": memory.name}, memory.project
    answer |= {"project": project.identity if project else None, "detail": outcome.detail}
    return Response(answer, {"created": 201, "pending": 202}.get(outcome.status, 200))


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
