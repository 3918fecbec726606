"""What the routes for messages take and answer."""

from typing import Any

from rest_framework import serializers

from handoffs.messaging import messages
from handoffs.models import Message
from mori.core.serializers import InProject, Input, Text, number, optional_text, shape, texts


def describe_message(message: Message) -> dict[str, Any]:
    return {
        "id": message.code,
        "from": message.sender.name,
        "to": message.recipient.name if message.recipient else messages.EVERYONE,
        "type": message.type,
        "ts": message.at,
        "body": message.body,
        "reply_to": message.thread.code if message.thread else None,
        "status": message.status,
        "project": message.project.identity if message.project else None,
        "text": messages.describe(message),
    }


One = shape("Message", id=str, to=str, type=str, body=str, status=str, project=(str, None))
Many = shape("Messages", messages=[One])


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


class NoticeRequest(Input):
    project = Text(max_length=2_000)
    session_id = Text(max_length=200)
    told = texts(36)
