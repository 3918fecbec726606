"""What the routes for dreams take and answer."""

from rest_framework import serializers

from dreaming import suggestions
from dreaming.reports import Proposed
from mori.core.serializers import InProject, Text, optional_text, shape


class DreamQuery(InProject):
    wait = serializers.BooleanField(default=False, help_text="Answer once all is distilled.")
    again = optional_text(
        default="", help_text="With `project`: send your sessions since then (30d) to the model."
    )
    dry_run = serializers.BooleanField(default=False, help_text="Show the proposals; store none.")
    consolidate = serializers.BooleanField(
        default=False, help_text="Wait, then consolidate the queue. For trusted dreamers."
    )


Dreamed = shape(
    "Dreamed",
    status=str,
    memories=int,
    proposals=[Proposed],
    errors=[str],
    merged=int,
    withdrawn=int,
)


class RememberInput(InProject):
    text = Text(max_length=suggestions.MAX_TEXT)
    reason = optional_text(1_000, default="")
    note = optional_text(
        suggestions.MAX_TEXT,
        default="",
        help_text="If the text is an entry in an agent's own memory: a lasting name for it.",
    )
