"""Agent intake: a claim from an agent with no hooks. It is only ever a proposal."""

import re
import unicodedata
from datetime import datetime
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.access.keys import sha256
from governance.models import Proposal
from governance.review.proposals import Ask, propose
from memories import audit
from memories.canon.content import BODY_BYTES, Content, Evidence
from memories.models import Memory, MemoryType, Tier
from memories.projects.lookups import default_project, ensure_project
from mori_common.redaction import scrub
from mori_common.text import one_line
from mori_core.actors import Actor
from mori_core.api import Route, documented
from mori_core.errors import Unprocessable
from mori_core.serializers import InProject, Input, Text, number, optional_text, shape

SOURCE = "agent-intake"
_PREFIXES = {"memory": ("learned-", "fact-"), "user": ("preference-", "accessibility-")}
_PERSONAL = "psychology|health|mood|medical|diagnos|secret|credential|passw|token|apikey|ssn"


def _objection(given: dict[str, Any]) -> str:
    key, text = given["stable_key"], given["content"]
    objections = {
        "retraction-requires-human": given["action"] == "remove",
        "invalid-stable-key-format": not re.fullmatch(r"[a-z0-9-]{1,128}", key),
        "namespace-not-allowlisted": (
            not key.startswith(_PREFIXES[given["target"]]) or re.search(_PERSONAL, key)
        ),
        "not-a-proposition": len(text.split()) < 3
        or len("".join(text.split())) < 12
        or text[-1] == "?",
    }
    return next((reason for reason, applies in objections.items() if applies), "")


def submit_claim(actor: Actor, given: dict[str, Any]) -> Proposal | None:
    """None if this key has sent it before, in this session."""
    actor.require_write()
    if reason := _objection(given):
        raise Unprocessable(f"The claim was refused: {reason}.", status="rejected", reason=reason)
    reference = default_project(actor, given["project"], required=bool(actor.confined_to))
    project = ensure_project(actor, reference) if reference else None
    text = unicodedata.normalize("NFKC", given["content"])
    sending = [actor.key_id, given["session_id"], given["stable_key"]]
    receipt = f"#{sha256(repr([*sending, text * (given['action'] == 'replace')]))[:24]}"
    content = Content(
        name=f"agent-intake-{sha256(text)[:16]}",
        title=one_line(scrub(text, 2_000), 100),
        body=text,
        type=MemoryType.INTAKE,
        tier=Tier.WORKING,
    )
    source = f"{given['agent_id']}, through {actor.name}"
    evidence = [Evidence(quote=text[:2_000], source=source, voice="reply", link=receipt)]
    with audit.governed_write():
        earlier = Proposal.objects.filter(source=SOURCE, evidence__icontains=receipt)
        namesakes = Memory.objects.filter(project=project, name=content["name"])
        if earlier.exists() or namesakes.exists():
            return None
        return propose(actor=actor, ask=Ask(project, content, evidence=evidence, source=SOURCE))


class Claim(InProject):
    session_id = Text(max_length=200)
    agent_id = Text(max_length=100)
    target = serializers.ChoiceField(list(_PREFIXES))
    action = serializers.ChoiceField(["add", "replace", "remove"])
    stable_key = Text(max_length=1_000)
    content = Text(max_length=BODY_BYTES)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs["content"]:
            raise serializers.ValidationError("content may not be blank.")
        return attrs


class Submissions(Route):
    answer = shape("Submitted", status=str, submission_id=number(required=False), duplicate=bool)

    @documented({202: answer}, body=Claim)
    def post(self, request: Request) -> Response:
        """Propose a claim. Equal claims pool into one proposal."""
        proposal = submit_claim(self.actor, Claim.read(self.body))
        outcome = {"submission_id": proposal.pk} if proposal else {}
        return Response({"status": "accepted", "duplicate": not proposal, **outcome}, 202)


class CandidateQuery(Input):
    status = optional_text(40, default="pending")
    limit = number(1, 500, default=50)


class Candidates(Route):
    row = shape(
        "Candidate",
        id=int,
        canonicalized_body=str,
        content_hash=str,
        status=str,
        reinforcement_count=int,
        created_at=datetime,
        promoted_canon_name=(str, None),
    )

    @documented(row(many=True), query=CandidateQuery)
    def get(self, request: Request) -> Response:
        """The claims that you may see."""
        self.actor.require_write()
        given = CandidateQuery.read(request.query_params)
        claims = Proposal.objects.visible_to(self.actor).filter(
            source=SOURCE, status=given["status"]
        )
        return Response(
            [
                {
                    "id": claim.pk,
                    "canonicalized_body": claim.content.get("body", ""),
                    "content_hash": sha256(claim.content.get("body", "")),
                    "status": claim.status,
                    "reinforcement_count": claim.repeats + 1,
                    "created_at": claim.created_at,
                    "promoted_canon_name": claim.name if claim.outcome_id else None,
                }
                for claim in claims.order_by("pk")[: given["limit"]]
            ]
        )
