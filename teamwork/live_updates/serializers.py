"""What the routes for live updates take and answer."""

from mori_core.serializers import InProject, Text, optional_text
from teamwork.live_updates import nats_bus


class UpdateQuery(InProject):
    since = optional_text(default="1h")


class Note(InProject):
    text = Text(max_length=nats_bus.NOTE_LIMIT)
    subject = optional_text(default="")
