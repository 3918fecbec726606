from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from governance.models import Announcement, Device
from governance.team.skills import team_skills
from memories.filters import ProjectFilter
from mori.core.admin import MoriAdmin, when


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
