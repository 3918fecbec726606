"""What the routes for briefs take and answer."""

from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from briefs.brief.layout import Brief
from briefs.brief.selection import MAX_RECALLED
from briefs.related_projects import HOW
from handoffs.offering import SessionContext
from handoffs.serializers import Origin
from handoffs.wording import size
from mori_common.events import LIST_LIMIT, TEXT_LIMITS
from mori_common.language.already_said import MAX_SENTENCES
from mori_common.language.relevance import CONTEXT_CHARACTERS, MAX_MEMORIES
from mori_common.language.voices import request_in
from mori_core.serializers import (
    InProject,
    Input,
    Text,
    number,
    optional_text,
    shape,
    texts,
)


class BriefQuery(InProject):
    path = optional_text(400, default="", help_text="The session's folder inside the repository.")
    branch = optional_text(200, default="", help_text="Memories about it come first.")
    scope = serializers.ChoiceField(
        ["safe", "all"], default="all", help_text="Can only narrow MORI_BRIEF_SCOPE."
    )
    post_compact = serializers.BooleanField(
        default=False, help_text="Only changes since your last brief."
    )
    since = optional_text(default="", help_text="Only changes since then.")


def describe_brief(brief: Brief) -> dict[str, Any]:
    return {
        "text": brief.text,
        "project": brief.project.identity if brief.project else None,
        "bytes": size(brief.text),
        "shown": len(brief.page.shown),
        "listed": len(brief.page.listed),
        "cut": brief.cut_count,
        "withheld": brief.withheld,
        "pending": brief.pending,
    }


BRIEF: dict[str, Any] = {
    "text": str,
    "project": (str, None),
    "bytes": int,
    "shown": int,
    "listed": int,
    "cut": int,
    "pending": int,
    "withheld": int,
}


class Finding(Input):
    id = number()
    gone = texts()
    default_branch = serializers.BooleanField(default=False)
    moved = serializers.DictField(child=Text(max_length=300), required=False)
    unsure = texts()
    unproven = texts()
    head_at = number(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return {"gone": [], **attrs}


class Situated(Origin):
    session_id = Text(max_length=200)
    prompt = optional_text(
        TEXT_LIMITS["prompt"], default="", help_text="Its prompt, if it has one."
    )
    changed = texts(400, LIST_LIMIT)
    merged = texts(200, LIST_LIMIT)


def context_in(given: Mapping[str, Any]) -> SessionContext:
    request = request_in(given["prompt"]).strip()
    return SessionContext(request, given.get("changed", ()), given.get("merged", ()))


class HandoffWanted(Situated):
    missed = serializers.BooleanField(default=False, help_text="Its start had no answer.")
    told = optional_text(40, default="", help_text="The handoff that it has been given.")


class Kin(Origin):
    relatives = serializers.DictField(
        child=serializers.ChoiceField(list(HOW)),
        default=dict,
        help_text="Other identities that the checkout may be known by, and how each is related.",
    )
    plain_spelling = optional_text(
        2_000,
        default="",
        help_text="Its remote's host and path, if `project` spells them otherwise.",
    )

    def validate_relatives(self, relatives: dict[str, str]) -> dict[str, str]:
        if len(relatives) > LIST_LIMIT:
            raise serializers.ValidationError(f"Name at most {LIST_LIMIT}.")
        return relatives


class Start(Situated, Kin):
    reason = serializers.ChoiceField(["start", "compact"], default="start")
    path = optional_text(400, default="")
    anchors = serializers.ListField(child=Finding(), default=list, max_length=MAX_RECALLED)
    loaded = optional_text(
        MAX_SENTENCES * 20,
        default="",
        help_text="Fingerprints of the sentences that the harness loads, with spaces between.",
    )


class RecallInput(InProject):
    text = Text(max_length=TEXT_LIMITS["prompt"], allow_blank=True, help_text="A prompt or a task.")
    previous = optional_text(CONTEXT_CHARACTERS, default="", help_text="The prompt before it.")
    branch = optional_text(200, default="")
    path = optional_text(400, default="", help_text="The session's folder inside the repository.")
    files = texts(400)
    explain = serializers.BooleanField(default=False, help_text="Add scores, and near misses.")
    precedents = serializers.BooleanField(default=False, help_text="Look for those too.")
    session_id = optional_text(200, default="", help_text="Whose own words are no precedent.")


class MarksInput(Input):
    project = Text(max_length=2_000)
    session_id = optional_text(200, default="")
    marks = texts(10, 20)
    text = optional_text(CONTEXT_CHARACTERS, default="", help_text="The latest prompt.")


class CanonQuery(InProject):
    known = optional_text(100, default="", help_text="The stamp of the copy that you have.")
    limit = number(1, MAX_MEMORIES, default=MAX_MEMORIES)


Recalled = shape("Recalled", id=int, name=str, title=str, body=str, paths=[str], anchors=[str])


class NoticeRequest(Input):
    project = Text(max_length=2_000)
    session_id = Text(max_length=200)
    told = texts(36)
