"""What the routes for briefs take and answer."""

from typing import Any

from rest_framework import serializers

from handoffs.brief import briefs
from handoffs.brief.selection import MAX_RECALLED
from handoffs.handoff.serializers import (
    Origin,
)
from handoffs.handoff.wording import size
from mori.core.serializers import (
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
    scope = serializers.ChoiceField(
        ["safe", "all"], default="all", help_text="Can only narrow MORI_BRIEF_SCOPE."
    )
    post_compact = serializers.BooleanField(
        default=False, help_text="Only changes since your last brief."
    )
    since = optional_text(default="", help_text="Only changes since then.")


def describe_brief(brief: briefs.Brief) -> dict[str, Any]:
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

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        return {"gone": [], **attrs}


class Start(Origin):
    session_id = Text(max_length=200)
    reason = serializers.ChoiceField(["start", "compact"], default="start")
    path = optional_text(400, default="")
    anchors = serializers.ListField(child=Finding(), default=list, max_length=MAX_RECALLED)


Recalled = shape("Recalled", id=int, name=str, title=str, body=str, paths=[str], anchors=[str])
