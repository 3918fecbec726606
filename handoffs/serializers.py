"""What the routes for handoffs take and answer."""

from datetime import datetime
from typing import Any, cast

from rest_framework import serializers

from handoffs import actions
from handoffs.models import Handoff
from handoffs.models.content import HandoffContent
from handoffs.wording import goal_of, handoff_text
from mori_core.serializers import (
    Answer,
    InProject,
    Input,
    Moment,
    Text,
    number,
    optional_text,
    project_identity,
    shape,
    texts,
)


class Origin(Input):
    project = Text(max_length=2_000)
    harness = optional_text(40)
    client = optional_text(100)
    machine = optional_text(64)
    cwd = optional_text(400)
    worktree = optional_text(400)
    branch = optional_text(200)


class HandoffInput(Origin):
    project = optional_text(2_000, default="")
    goal = Text(max_length=actions.TEXT_LIMIT)
    state = optional_text(actions.TEXT_LIMIT)
    decisions = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    failed_attempts = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    open_questions = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    next_steps = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    files = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    to = optional_text(150, default="", help_text="A teammate's user name.")
    shared = serializers.BooleanField(default=False)


class Taker(Input):
    """Where the caller is, so that the session at work there carries the handoff on."""

    machine = optional_text(64)
    worktree = optional_text(400)


class Addressee(Input):
    to = Text(max_length=150, help_text="A teammate's user name.")


class HandoffQuery(InProject):
    state = serializers.ChoiceField(Handoff.State.values, required=False)
    since = optional_text()
    limit = number(1, 200, default=50)


class Ending(Origin):
    session_id = optional_text(200, default="")


class HandoffSerializer(Answer):
    id = serializers.CharField(source="code")
    project = project_identity()
    state = serializers.CharField()
    status = serializers.CharField()
    stranded = serializers.SerializerMethodField()
    confirmed = serializers.BooleanField()
    to = serializers.CharField(source="recipient.username", allow_null=True)
    shared = serializers.BooleanField()
    url = serializers.CharField(source="get_absolute_url", help_text="Its page.")
    updated_at = Moment(source="worked_at")
    goal = serializers.SerializerMethodField()
    content = serializers.SerializerMethodField()
    text = serializers.SerializerMethodField()

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "from": serializers.CharField(source="author")}

    def get_goal(self, handoff: Handoff) -> str:
        return goal_of(handoff.content)

    def get_stranded(self, handoff: Handoff) -> str:
        return handoff.stranded if handoff.state == Handoff.State.OPEN else ""

    def get_content(self, handoff: Handoff) -> HandoffContent:
        parts = HandoffContent.__annotations__
        return cast(HandoffContent, {k: v for k, v in handoff.content.items() if k in parts})

    def get_text(self, handoff: Handoff) -> str:
        return handoff_text(handoff)


class HandoffDetail(HandoffSerializer):
    timeline = shape("Step", at=datetime, text=str)(source="steps", many=True)
