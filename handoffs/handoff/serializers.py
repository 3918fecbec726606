"""What the routes for handoffs take and answer."""

from typing import Any

from rest_framework import serializers

from handoffs.handoff import actions
from handoffs.handoff.wording import handoff_text
from handoffs.models import Handoff
from mori.core.serializers import InProject, Input, Text, number, optional_text, shape, texts


class Origin(Input):
    project = Text(max_length=2_000)
    harness = optional_text(40)
    client = optional_text(100)
    machine = optional_text(64)
    cwd = optional_text(400)
    worktree = optional_text(400)
    branch = optional_text(200)


def describe_handoff(handoff: Handoff) -> dict[str, Any]:
    content = handoff.content
    return {
        "id": handoff.code,
        "project": handoff.project.identity,
        "state": handoff.state,
        "status": handoff.status,
        "stranded": handoff.stranded if handoff.state == Handoff.State.OPEN else "",
        "confirmed": handoff.confirmed,
        "from": handoff.author,
        "to": handoff.recipient.username if handoff.recipient else None,
        "shared": handoff.shared,
        "updated_at": handoff.worked_at,
        "goal": content.get("goal", ""),
        "content": {
            name: value for name, value in content.items() if name not in ("inherited", "may_leave")
        },
        "text": handoff_text(handoff),
    }


HandoffShape = shape(
    "Handoff", id=str, project=str, state=str, status=str, goal=str, content=dict, text=str
)


class HandoffInput(Origin):
    goal = Text(max_length=actions.TEXT_LIMIT)
    state = optional_text(actions.TEXT_LIMIT)
    decisions = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    failed_attempts = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    open_questions = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    next_steps = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    files = texts(actions.ITEM_LIMIT, actions.MAX_ITEMS)
    to = optional_text(150, default="", help_text="A teammate's user name.")
    shared = serializers.BooleanField(default=False)


class HandoffQuery(InProject):
    state = serializers.ChoiceField(Handoff.State.values, required=False)
    since = optional_text()
    limit = number(1, 200, default=50)


class Ending(Origin):
    session_id = optional_text(200, default="")
