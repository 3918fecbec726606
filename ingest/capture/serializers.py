"""What the event routes take and answer."""

from datetime import datetime
from typing import Any, get_type_hints

from rest_framework import serializers

from ingest.models import Event
from mori_common.events import MAX_BATCH
from mori_common.harnesses.base import CLAUDE_EVENTS
from mori_common.types import EventData
from mori_core.serializers import Answer, InProject, Input, number, optional_text, shape, typed

_OF_THE_SESSION = ("harness", "client", "cwd")
_HOOK_NAMES = {kind: name for name, kind in reversed(CLAUDE_EVENTS.items())}


class EventInput(Input):
    """For the schema. `store_events` checks each event itself, so that one cannot fail a batch."""

    id = serializers.CharField(max_length=200, help_text="Unique for the sender.")
    session_id = serializers.CharField(max_length=200)
    project = serializers.CharField()
    kind = serializers.ChoiceField(Event.Kind.values)
    text = serializers.CharField(required=False, allow_blank=True)
    at = serializers.DateTimeField(required=False)


class Dispatch(Input):
    sent_at = serializers.DateTimeField(
        required=False, help_text="By the sender's clock, so that its error can be corrected."
    )


class BatchInput(Dispatch):
    events = serializers.ListField(child=EventInput(), max_length=MAX_BATCH)


class RawQuery(InProject):
    client = optional_text(help_text="The sending machine.")


HookInput = shape("Hook", session_id=str, hook_event_name=str, cwd=(str, None))


class EventQuery(InProject):
    session_id = optional_text()
    client = optional_text()
    kind = serializers.ChoiceField(Event.Kind.values, required=False)
    since = optional_text()
    since_event_id = number(default=0)
    before_event_id = number(required=False, help_text="For the next page.")
    limit = number(1, 200, default=50)


def describe_event(event: Event) -> dict[str, Any]:
    """An event's fields, and the same again under the original Mori's names for them."""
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


class RawAnswer(Answer):
    status = serializers.CharField()
    reason = serializers.CharField(required=False, help_text="Why it was skipped.")
    event_id = serializers.IntegerField(required=False)
    project = serializers.CharField(required=False)


class Compacted(RawAnswer):
    session_id = serializers.CharField(required=False)
    memories = serializers.IntegerField(required=False)


EventRow = shape(
    "Event",
    **{
        name: typed(hint, required=False)
        for name, hint in get_type_hints(EventData).items()
        if name not in _OF_THE_SESSION
    },
    **dict.fromkeys(("uid", "session_id", "project", "kind", "text", "event_name"), str),
    **dict.fromkeys(_OF_THE_SESSION, str),
    **dict.fromkeys(("tool_name", "tool_input", "tool_response", "tool_error"), (str, None)),
    **dict.fromkeys(("prompt", "assistant_text", "stop_reason"), (str, None)),
    id=int,
    at=datetime,
    timestamp=datetime,
)
