from django.contrib import admin

from handoffs.models import Message
from memories.filters import ProjectFilter
from mori.core.admin import MoriAdmin, when
from mori_client.common.text import one_line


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
