from collections.abc import Callable, Iterator

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from governance.models import Proposal
from governance.review.decision_input import DecisionInput
from governance.review.decisions import Seen
from memories import audit
from memories.models import AuditEntry
from memories.projects.filters import ProjectFilter
from memories.rendering import preformatted, reveal
from mori_core.actors import Actor
from mori_core.admin import RecordAdmin, Step, when
from mori_core.views import require_actor, whole_number


def _action(verdict: DecisionInput, description: str) -> Callable[..., None]:
    def decide(model_admin: RecordAdmin, request: HttpRequest, rows: QuerySet[Proposal]) -> None:
        def change(actor: Actor, proposal: Proposal) -> str:
            seen = Seen(proposal.pk, whole_number(request.POST.get(f"revision-{proposal.pk}")))
            return f"{verdict.apply(actor, seen).get_status_display().lower()}."

        with audit.batch():
            model_admin.apply_to_each(request, rows.order_by("pk"), change)

    return admin.action(description=description)(decide)


@admin.register(Proposal)
class ProposalAdmin(RecordAdmin):
    about = "Every proposal and lead, whatever became of it. The desk shows each with its diff."
    empty_message = "Nothing has been proposed yet."
    own_page = "Open it at the desk"
    list_display = ("title", "kind", "scope", "status", when("created_at"), "desk")
    list_filter = (ProjectFilter, "status", "operation")
    list_select_related = ("project",)
    search_fields = ("name", "title", "content__body", "=proposed_by")
    ordering = ("-pk",)
    fields = (
        "text",
        "quotes",
        "kind",
        "scope",
        "status",
        "source",
        "proposed_by",
        "decided_by",
        "note",
        "memory",
    )
    actions = ("approve", "reject", "promote", "undo")

    approve = _action(DecisionInput("approve"), "Approve the selected proposals")
    reject = _action(
        DecisionInput("reject", reason=Proposal.Reason.LOW_VALUE),
        "Reject them as not worth keeping",
    )
    promote = _action(DecisionInput("promote"), "Promote the selected leads")
    undo = _action(DecisionInput("undo"), "Undo their decisions")

    def is_open_to(self, request: HttpRequest) -> bool:
        return require_actor(request).reviews_anything

    def kind(self, proposal: Proposal) -> str:
        return proposal.kind_label

    def scope(self, proposal: Proposal) -> str:
        return proposal.scope_label

    def desk(self, proposal: Proposal) -> SafeString:
        """The link, and a hidden revision with which the actions detect a stale page."""
        html = '<a href="{}">Review</a><input type="hidden" name="revision-{}" value="{}">'
        return format_html(html, proposal.get_absolute_url(), proposal.pk, proposal.revision)

    def text(self, proposal: Proposal) -> SafeString:
        return preformatted(proposal.result["body"])

    def quotes(self, proposal: Proposal) -> SafeString | str:
        quotes = ([reveal(item["quote"])] for item in proposal.evidence)
        return format_html_join("", "<div>“{}”</div>", quotes) or "None"

    def memory(self, proposal: Proposal) -> SafeString | str:
        memory = proposal.outcome or proposal.target
        return format_html('<a href="{}">Open</a>', memory.get_absolute_url()) if memory else "-"

    def history_of(self, actor: Actor, row: Proposal) -> Iterator[Step]:
        """Audit entries match by name, so others of that name show too, each with its id."""
        entries = AuditEntry.objects.visible_to(actor).filter(
            subject=row.name, project=row.project_id
        )
        for entry in entries.filter(op__startswith="proposal.", at__gte=row.created_at)[:200]:
            yield Step(
                entry.at, entry.actor, f"{audit.label_of(entry.op).capitalize()} ({entry.detail})"
            )
