from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from briefs.brief.composing import compose
from briefs.brief.layout import BUDGET, Brief
from briefs.models import BriefReceipt
from briefs.receipts import Told, as_told
from handoffs.wording import size
from memories.models import Memory, Project
from mori_core.actors import Actor
from mori_core.views import page, parameter


def _preview_groups(actor: Actor, brief: Brief) -> dict[str, list[Memory]]:
    shown, listed, cut = brief.page.shown, brief.page.listed + brief.page.requirements, brief.cut
    memories = Memory.objects.visible_to(actor).only("title").in_bulk([*shown, *listed, *cut])
    groups = {"Shown in full": shown, "Listed by name": listed, "Cut for space": cut}
    return {title: [memories[pk] for pk in ids if pk in memories] for title, ids in groups.items()}


def receipt_groups(actor: Actor, receipt: BriefReceipt) -> dict[str, list[Told]]:
    groups = {"In full": receipt.shown, "By name": receipt.listed, "Cut for space": receipt.cut}
    ids = {title: list(map(int, text.split())) for title, text in groups.items() if text.strip()}
    return {title: as_told(actor, receipt, pks) for title, pks in ids.items()}


@page
def preview_brief(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Claims no handoff and leaves no receipt."""
    projects = Project.objects.visible_to(actor)
    chosen = parameter(request, "project") or projects.values_list("name", flat=True).first() or ""
    brief = compose(actor, chosen, folder=parameter(request, "path").strip("/"))
    context = {
        "title": "Preview a brief",
        "projects": projects,
        "chosen": chosen,
        "brief": brief,
        "size": size(brief.text),
        "budget": BUDGET,
        "groups": _preview_groups(actor, brief),
    }
    return render(request, "activity/preview.html", context)
