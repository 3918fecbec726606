from django.contrib import admin
from django.utils.html import format_html
from django.utils.safestring import SafeString

from dreaming.models import Consult, DreamRun, ModelCall
from memories.projects.filters import ProjectFilter
from memories.rendering import markdown
from mori_common.text import one_line
from mori_core.admin import MoriAdmin, when


class SessionProjectFilter(ProjectFilter):
    field = "session__project"


@admin.register(DreamRun)
class DreamRunAdmin(MoriAdmin):
    about = "Every attempt to dream a session."
    empty_message = "Nothing has been dreamed yet."
    list_display = (
        when("at"),
        "dreamed",
        "project",
        "distiller",
        "events",
        "proposals",
        "result",
    )
    list_display_links = None
    list_filter = (SessionProjectFilter,)
    list_select_related = ("session__project", "session__owner", "session__dream")
    ordering = ("-pk",)

    @admin.display(description="session")
    def dreamed(self, run: DreamRun) -> SafeString:
        return format_html(
            '<a href="{}">{}</a>', run.session.get_absolute_url(), one_line(str(run.session), 60)
        )

    @admin.display(ordering="session__project")
    def project(self, run: DreamRun) -> str:
        return str(run.session.project)

    def result(self, run: DreamRun) -> str:
        state = getattr(run.session, "dream", None)
        if run.error and state and state.set_aside:
            return f"Set aside. {run.error}"
        return run.error or "done"


@admin.register(ModelCall)
class ModelCallAdmin(MoriAdmin):
    about = (
        "Everything that has left this server for a model or a person's own agent, and its cost."
    )
    empty_message = "Nothing has left this server. It has no model until an admin sets one."
    list_display = (
        when("at"),
        "project",
        "purpose",
        "subject",
        "destination",
        "bytes_sent",
        "tokens",
        "cost",
        "outcome",
    )
    list_display_links = None
    list_filter = (ProjectFilter,)
    list_select_related = ("project",)
    ordering = ("-pk",)

    @admin.display(description="to")
    def destination(self, call: ModelCall) -> str:
        return f"{call.model} at {call.endpoint}"

    def tokens(self, call: ModelCall) -> str:
        return f"{call.input_tokens:,} in, {call.output_tokens:,} out"

    def cost(self, call: ModelCall) -> str:
        return "no price set" if call.dollars is None else f"${call.dollars:.4f}"


@admin.register(Consult)
class ConsultAdmin(MoriAdmin):
    about = "Advice from the model, grounded in canon and standards. It is never stored as memory."
    empty_message = "Nobody has asked yet. Try `mori consult QUESTION`."
    list_display = ("__str__", "project", "owner", "focus", "status", when("created_at"))
    list_filter = (ProjectFilter,)
    list_select_related = ("project", "owner")
    fields = ("question", "project", "focus", "status", "advice", "memories_used")
    ordering = ("-pk",)

    def advice(self, consult: Consult) -> SafeString | str:
        return markdown(consult.answer) if consult.answer else consult.error or "Not yet."

    def memories_used(self, consult: Consult) -> str:
        return ", ".join(consult.cited) or "None"
