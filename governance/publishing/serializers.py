"""What the routes for live updates take and answer."""

from governance.publishing import bus
from mori.core.serializers import InProject, Text, optional_text


class UpdateQuery(InProject):
    since = optional_text(default="1h")


class Note(InProject):
    text = Text(max_length=bus.NOTE_LIMIT)
    subject = optional_text(default="")
