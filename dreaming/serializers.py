"""What the routes for dreams take and answer."""

from rest_framework import serializers

from dreaming import suggestions
from dreaming.consolidation import checkout_checks
from governance.review.reports import Proposed
from mori_core.serializers import InProject, Input, Text, number, optional_text, shape, texts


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
    doubted=int,
    withdrawn=int,
)


class CardFinding(Input):
    id = number()
    gone = texts(400, 100)
    default_branch = serializers.BooleanField(default=False)


class CheckoutReport(InProject):
    findings = serializers.ListField(
        child=CardFinding(), default=list, max_length=checkout_checks.MAX_CARDS
    )
    instructions = optional_text(
        100_000, default="", help_text="AGENTS.md and its like; not stored."
    )


class RememberInput(InProject):
    text = Text(max_length=suggestions.MAX_TEXT)
    reason = optional_text(1_000, default="")
    note = optional_text(
        suggestions.MAX_TEXT,
        default="",
        help_text="If the text is an entry in an agent's own memory: a lasting name for it.",
    )
