"""Review pages for flagged memories, and for writes that failed a check."""

from collections import Counter

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Exists, OuterRef, Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.curation.flags import SeenFlags, decide_flag
from governance.models import Flag
from memories.canon.anatomy import CHECKS
from memories.models import AuditEntry, Memory, Project
from memories.projects.lookups import find_project
from mori_core.actors import Actor
from mori_core.errors import Refusal
from mori_core.views import page, parameter, whole_number


@page
def flagged(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require_reviewer()
    if request.method == "POST":
        try:
            messages.success(request, _decide(request, actor))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return redirect(request.get_full_path())
    flags, kind = Flag.objects.to_review_by(actor), parameter(request, "kind")
    if project := parameter(request, "project"):
        flags = flags.filter(memory__project=find_project(actor, project) or 0)
    counts = dict(flags.values_list("kind").annotate(Count("memory", distinct=True)).order_by())
    chosen = (flags.filter(kind=kind) if kind else flags).values("memory")
    memories = Memory.objects.filter(pk__in=chosen).select_related("project").order_by("pk")
    memories = memories.annotate(
        is_reported=Exists(flags.filter(memory=OuterRef("pk"), proposal=None))
    )
    reports = Prefetch("flags", flags.order_by("pk"), to_attr="reports")
    context = {
        "title": "Flagged memories",
        "page": Paginator(memories.prefetch_related(reports), 30).get_page(
            parameter(request, "page")
        ),
        "tabs": [
            ("", "All", flags.memory_count()),
            *((k.value, k.label, counts.get(k.value, 0)) for k in Flag.Kind),
        ],
        "kind": kind,
        "projects": Project.objects.visible_to(actor),
    }
    return render(request, "review/flags.html", context)


def _decide(request: HttpRequest, actor: Actor) -> str:
    ids = [whole_number(given) or 0 for given in request.POST.getlist("flag")] or [0]
    version, decision = whole_number(request.POST.get("version")), request.POST.get("decision", "")
    seen = SeenFlags(version, max(ids)) if version else None
    flag = decide_flag(actor=actor, flag_id=max(ids), decision=decision, seen=seen)
    if flag.dismissed:
        return f"{flag.memory.title}: kept."
    gap = " What it replaced stays retired too." if flag.memory.supersedes.exists() else ""
    return f"{flag.memory.title}: retired; its page can restore it.{gap}"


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
