from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from ingest.models import Session, harness_title
from memories.projects.filters import ProjectFilter
from mori_common.text import one_line
from mori_core.admin import MoriAdmin, when
from mori_core.views import whole_number


@admin.register(Session)
class SessionAdmin(MoriAdmin):
    about = "Yours, and those of the projects that you review."
    empty_message = "No sessions yet. Connect an agent, and start it in a repository."
    list_display = (
        "opening",
        "project",
        "owner",
        "agent",
        "client",
        "event_count",
        "activity",
        when("last_at", "last active"),
    )
    list_display_links = None
    list_filter = (ProjectFilter, "activity")
    list_select_related = ("project", "owner")
    search_fields = ("title", "=external_id")
    ordering = ("-pk",)

    @admin.display(description="first prompt")
    def opening(self, session: Session) -> SafeString:
        return format_html(
            '<a href="{}">{}</a>',
            session.get_absolute_url(),
            one_line(session.title, 80) or "No prompt",
        )

    def agent(self, session: Session) -> str:
        return harness_title(session.harness)

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, *args: Any, **kwargs: Any
    ) -> Any:
        return redirect(reverse("session", args=[whole_number(object_id) or 0]))
