"""What the event routes take and answer."""

from typing import Any

from rest_framework import serializers

from ingest.models import Event
from mori.core.serializers import InProject, Input, number, optional_text, shape
from mori_client.common.events import MAX_BATCH
from mori_client.harnesses.base import CLAUDE_EVENTS

_HOOK_NAMES = {kind: name for name, kind in reversed(CLAUDE_EVENTS.items())}


class EventInput(Input):
    """For the schema. `store_events` checks each event itself, so that one cannot fail a batch."""

    id = serializers.CharField(max_length=200, help_text="Unique for the sender.")
    session_id = serializers.CharField(max_length=200)
    project = serializers.CharField()
    kind = serializers.ChoiceField(Event.Kind.values)
    text = serializers.CharField(required=False, allow_blank=True)
    at = serializers.DateTimeField(required=False)


class BatchInput(Input):
    events = serializers.ListField(child=EventInput(), max_length=MAX_BATCH)


class RawQuery(InProject):
    client = optional_text(help_text="The sending machine.")


HookInput = shape("Hook", session_id=str, hook_event_name=str, cwd=(str, None))
RawAnswer = shape("Raw", status=str, event_id=(int, None), reason=(str, None), project=(str, None))


class EventQuery(InProject):
    session_id = optional_text()
    client = optional_text()
    kind = serializers.ChoiceField(Event.Kind.values, required=False)
    since = optional_text()
    since_event_id = number(default=0)
    before_event_id = number(required=False, help_text="For the next page.")
    limit = number(1, 200, default=50)


def describe_event(event: Event) -> dict[str, Any]:
    session, failed = event.session, event.data.get("failed", False)

    def text_if(kind: str) -> str | None:
        return event.text if event.kind == kind else None

    return {
        **event.data,
        "id": event.pk,
        "uid": event.uid.partition(":")[2],
        "session_id": session.external_id,
        "project": session.project.identity,
        "kind": event.kind,
        "text": event.text,
        "at": event.at,
        "harness": session.harness,
        "client": session.client,
        "cwd": session.cwd,
        "event_name": "PostToolUseFailure" if failed else _HOOK_NAMES[event.kind],
        "timestamp": event.at,
        "tool_name": event.data.get("tool"),
        "tool_input": event.data.get("input"),
        "tool_response": None if failed else text_if("tool"),
        "tool_error": text_if("tool") if failed else None,
        "prompt": text_if("prompt"),
        "assistant_text": text_if("reply"),
        "stop_reason": event.data.get("source") if event.kind == "session_end" else None,
    }
