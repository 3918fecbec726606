from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from governance.models import Announcement
from memories.projects.filters import ProjectFilter
from mori_common.text import one_line
from mori_core.admin import MoriAdmin, when
from teamwork.models import Device, Message
from teamwork.skills.skills import team_skills


@admin.register(Announcement)
class AnnouncementAdmin(MoriAdmin):
    about = "A week of messages, approvals and handoffs: what `mori watch` and NATS carry."
    empty_message = "Nothing has happened this week."
    list_display = (when("at"), "project", "kind", "text")
    list_display_links = None
    list_filter = (ProjectFilter,)
    list_select_related = ("project",)
    fields = ("text",)
    ordering = ("-pk",)


@admin.register(Device)
class DeviceAdmin(MoriAdmin):
    about = (
        "What each machine had at its last `mori update`. `mori skill push FILE` proposes a skill."
    )
    empty_message = "No machine has run `mori update` yet."
    list_display_links = None
    list_select_related = ("owner",)
    fields = ("name",)
    ordering = ("name",)

    def get_list_display(self, request: HttpRequest) -> Any:
        current = dict(team_skills().values_list("name", "version"))

        def skills(device: Device) -> str:
            states = (_state(device, name, version) for name, version in current.items())
            return "; ".join(states) or "The team has none"

        return ("name", "owner", "client_version", skills, when("updated_at", "updated"))


def _state(device: Device, name: str, latest: int) -> str:
    if name in device.edited:
        return f"{name}: edited there"
    if name not in device.skills:
        return f"{name}: missing"
    behind = f" (the latest is {latest})" if device.skills[name] != latest else ""
    return f"{name}: version {device.skills[name]}{behind}"


@admin.register(Message)
class MessageAdmin(MoriAdmin):
    about = "Between agents' keys. An unread one arrives in the next brief, or at the next prompt."
    empty_message = "No messages yet. Try `mori msg send NAME task TEXT`."
    list_display = ("__str__", "sender", "to", "project", "opening", "status", when("at"))
    list_filter = (ProjectFilter, "type", "status")
    list_select_related = ("sender", "recipient", "project")
    fields = ("from_key", "to", "body", "status", "at")
    ordering = ("-pk",)

    @admin.display(description="from")
    def from_key(self, message: Message) -> str:
        return message.sender.name

    def to(self, message: Message) -> str:
        return message.recipient.name if message.recipient else "Everyone"

    @admin.display(description="text")
    def opening(self, message: Message) -> str:
        return one_line(message.body, 90)
