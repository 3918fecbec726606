"""What the routes for proposals and decisions take and answer."""

from dataclasses import asdict
from typing import Any, TypedDict, cast

from rest_framework import serializers
from rest_framework.response import Response

from governance.models import Proposal
from governance.models.review import Doubt
from governance.review import decisions
from governance.review.decision_input import ACTIONS, DecisionInput
from governance.review.decisions import Seen
from governance.review.plans import heir_of, plan_for
from governance.review.proposals import Outcome
from memories.canon.content import Content, Evidence, content_of
from memories.canon.diffs import field_diffs, line_diff
from memories.models import Memory
from memories.models.provenance import Provenance
from memories.serializers import ContentInput
from mori_common.types import Guard
from mori_core.actors import Actor
from mori_core.serializers import (
    Answer,
    InProject,
    Input,
    Moment,
    number,
    optional_text,
    project_identity,
    texts,
    typed,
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
    heir = serializers.ListField(
        child=number(), min_length=2, max_length=2, required=False, help_text="As the card gave it."
    )
    with_duplicates = serializers.BooleanField(
        default=None, allow_null=True, help_text="Default: yes, except when rejecting."
    )

    @staticmethod
    def as_seen(given: dict[str, Any]) -> Seen:
        versions = given.get("revision"), given.get("live_version")
        heir = (given["heir"][0], given["heir"][1]) if "heir" in given else None
        return Seen(given["write_id"], *versions, given["with_duplicates"], heir)


class VerdictInput(Input):
    note = optional_text(2_000, default="")
    reason = optional_text(40, default="")
    tags = texts(100, 10)
    edits = ContentInput(required=False)
    scope = optional_text(default="", help_text="Another project, or `global`.")
    memory = optional_text(200, default="", help_text="To merge into, or to supersede.")
    days = number(0, 365, default=7)

    @staticmethod
    def as_verdict(action: str, given: dict[str, Any]) -> DecisionInput:
        plain = {name: given[name] for name in ("note", "reason", "scope", "memory", "days")}
        return DecisionInput(action, given.get("edits", {}), given.get("tags", []), **plain)


class Decision(SeenInput, VerdictInput):
    reviewer = optional_text(help_text="Ignored: the key is the reviewer.")


class BulkDecision(VerdictInput):
    action = serializers.ChoiceField(ACTIONS)
    items = serializers.ListField(child=SeenInput(), min_length=1, max_length=decisions.MAX_BULK)

    @classmethod
    def decide(cls, actor: Actor, data: dict[str, Any]) -> list[decisions.BulkResult]:
        given = cls.read(data)
        verdict = cls.as_verdict(given["action"], given)
        items = [SeenInput.as_seen(item) for item in given["items"]]
        return decisions.decide_each(actor, items, verdict.apply)


class Saved(Answer):
    status = serializers.CharField()
    name = serializers.CharField()
    project = serializers.CharField(allow_null=True)
    detail = serializers.CharField()
    pending_id = serializers.IntegerField(required=False, help_text="If it became a proposal.")
    operation = serializers.CharField(required=False)
    proposed_by = serializers.CharField(required=False)


class FieldChange(TypedDict):
    field: str
    before: str
    after: str


class Diff(TypedDict):
    kind: str
    summary: str
    current_body: str | None
    fields: list[FieldChange]
    body_diff: str


class ProposalSerializer(serializers.ModelSerializer[Proposal]):
    """Its content is the memory's as it would be, were the proposal approved."""

    title = serializers.CharField(source="result.title")
    description = serializers.CharField(source="result.description")
    body = serializers.CharField(source="result.body")
    type = serializers.CharField(source="result.type")
    tier = serializers.CharField(source="result.tier")
    tags = typed(list[str], source="result.tags")
    paths = typed(list[str], source="result.paths")
    anchors = typed(list[str], source="result.anchors")
    pinned = serializers.BooleanField(source="result.pinned")
    guards = typed(list[Guard], source="result.guards")
    project = project_identity()
    scope = serializers.SerializerMethodField()
    evidence = typed(list[Evidence])
    provenance = typed(Provenance)
    checks = typed(list[str])
    doubts = typed(dict[str, Doubt])
    created_at = Moment()
    proposed_at = Moment(source="created_at")
    snoozed = serializers.BooleanField(source="is_snoozed")
    existing_body = serializers.CharField(source="target.body", allow_null=True)
    target_version_id = serializers.IntegerField(source="target_version", allow_null=True)
    live_version = serializers.IntegerField(source="target.version", allow_null=True)
    duplicate_of = serializers.IntegerField(source="duplicate_of_id", allow_null=True)
    focus_mode = serializers.CharField(source="provenance.focus", default="")
    diff = serializers.SerializerMethodField()
    # The original's clients read these four, which never vary here.
    replaces_id = serializers.IntegerField(default=None, allow_null=True)
    chain = typed(list[int], default=list)
    proposer_changed = serializers.BooleanField(default=False)
    is_cd_canary = serializers.BooleanField(default=False)

    class Meta:
        model = Proposal
        fields = [
            *("id", *Content.__annotations__, "project", "scope", "operation", "status", "diff"),
            *("source", "provenance", "proposed_by", "proposed_at", "created_at", "focus_mode"),
            *("evidence", "checks", "confidence", "worth", "remark", "unmerged_branch"),
            *("revision", "duplicate_of", "existing_body", "target_version_id", "live_version"),
            *("decided_by", "note", "replaces_id", "chain", "proposer_changed", "is_cd_canary"),
            *("snoozed", "doubts", "bundle"),
        ]

    def get_scope(self, proposal: Proposal) -> str:
        return "global" if proposal.is_global else "project"

    def get_diff(self, proposal: Proposal) -> Diff:
        before: Content = content_of(proposal.target) if proposal.target else {}
        after: Content = {} if proposal.operation == Proposal.Operation.DELETE else proposal.result
        changes = field_diffs(before, after)
        return Diff(
            kind=proposal.kind_label.lower(),
            summary=", ".join(change.field for change in changes) or "nothing differs",
            current_body=before.get("body"),
            fields=[cast(FieldChange, asdict(c)) for c in changes if c.field != "body"],
            body_diff=line_diff(before.get("body", ""), after.get("body", "")),
        )


class Card(ProposalSerializer):
    approving = serializers.SerializerMethodField(help_text="What approving it would do.")
    heir = serializers.SerializerMethodField(
        help_text="The id and version of what has replaced its target. Send it back to retire that."
    )

    class Meta(ProposalSerializer.Meta):
        fields = [*ProposalSerializer.Meta.fields, "approving", "heir"]

    def get_heir(self, proposal: Proposal) -> list[int] | None:
        return list(heir) if proposal.is_pending and (heir := heir_of(proposal)) else None

    def get_approving(self, proposal: Proposal) -> list[str]:
        return list(map(str, plan_for(proposal).steps())) if proposal.is_pending else []
