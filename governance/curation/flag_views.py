"""The queues beside the desk: flagged memories, and writes that failed a check."""

from collections import Counter

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.curation.flags import decide_flag
from governance.models import Flag
from memories.anatomy import CHECKS
from memories.models import AuditEntry
from mori.core.actors import Actor
from mori.core.errors import Refusal
from mori.core.views import page, parameter, whole_number


@page
def flagged(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require_reviewer()
    if request.method == "POST":
        flag_id, decision = (
            whole_number(request.POST.get("flag")) or 0,
            request.POST.get("decision", ""),
        )
        try:
            flag = decide_flag(actor=actor, flag_id=flag_id, decision=decision)
            messages.success(
                request,
                f"{flag.memory.title}:"
                f" {'kept' if flag.dismissed else 'retired; its page can restore it'}.",
            )
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect(request.get_full_path())
    flags, kind = Flag.objects.visible_to(actor).open(), parameter(request, "kind")
    counts = dict(flags.values_list("kind").annotate(Count("pk")).order_by())
    chosen = (
        (flags.filter(kind=kind) if kind else flags)
        .select_related("memory__project")
        .order_by("pk")
    )
    context = {
        "title": "Flagged memories",
        "page": Paginator(chosen, 30).get_page(parameter(request, "page")),
        "tabs": [
            ("", "All", sum(counts.values())),
            *((k.value, k.label, counts.get(k.value, 0)) for k in Flag.Kind),
        ],
        "kind": kind,
    }
    return render(request, "review/flags.html", context)


@page
def checks(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require_reviewer()
    entries = (
        AuditEntry.objects.visible_to(actor).filter(op="memory.check").select_related("project")
    )
    # Such an entry's detail is the codes of the checks that failed.
    counted = entries.values_list("detail").annotate(Count("pk")).order_by()
    totals = sum((Counter(dict.fromkeys(codes.split(), n)) for codes, n in counted), Counter[str]())
    shown = Paginator(entries, 50).get_page(parameter(request, "page"))
    context = {
        "title": "Checks",
        "page": shown,
        "rows": [
            (entry, [CHECKS.get(code, code) for code in entry.detail.split()]) for entry in shown
        ],
        "totals": [(text, totals[code]) for code, text in CHECKS.items()],
        "mode": settings.MORI_ANATOMY_ENFORCE,
    }
    return render(request, "review/checks.html", context)
