"""What the routes for messages take and answer."""

from typing import Any

from rest_framework import serializers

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
)
from teamwork.messages import messages
from teamwork.models import Message


class MessageInput(InProject):
    to = optional_text(100, default="", help_text="A key's name, or `broadcast`.")
    type = serializers.ChoiceField(Message.Type.values)
    body = optional_text(messages.BODY_LIMIT, default="")
    reply_to = optional_text(36, default="")


class InboxQuery(Input):
    types = optional_text(default="", help_text="With commas between.")
    sender = optional_text(100, default="")
    unacked = serializers.BooleanField(default=False)
    limit = number(1, 200, default=50)


class TaskClaim(Input):
    project = Text(max_length=2_000)
    senders = serializers.ListField(child=Text(max_length=100), max_length=100)
    seconds = number(1, 90_000)


class TaskOutcome(Input):
    outcome = Text(max_length=messages.BODY_LIMIT)
    succeeded = serializers.BooleanField()


class MessageSerializer(Answer):
    id = serializers.CharField(source="code")
    to = serializers.CharField(source="recipient.name", default=messages.EVERYONE)
    type = serializers.CharField()
    ts = Moment(source="at")
    body = serializers.CharField()
    reply_to = serializers.CharField(source="thread.code", allow_null=True)
    status = serializers.CharField()
    project = project_identity()
    text = serializers.SerializerMethodField()

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "from": serializers.CharField(source="sender.name")}

    def get_text(self, message: Message) -> str:
        return messages.describe(message)


Many = shape("Messages", messages=[MessageSerializer])
