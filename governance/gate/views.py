from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.gate import policy
from governance.models import GateRun, Waiver
from memories.models import Memory, MemoryType, Project
from memories.projects.lookups import find_project
from mori_core.actors import Actor
from mori_core.errors import Refusal
from mori_core.views import page, parameter, posted, whole_number, with_project


@page
def gate_page(request: HttpRequest, actor: Actor) -> HttpResponse:
    error, status = "", 200
    if request.method == "POST":
        try:
            messages.success(request, _change_waiver(request, actor))
            return redirect(with_project(request, request.POST.get("project", "")))
        except Refusal as refusal:
            error, status = str(refusal), refusal.status
    runs = GateRun.objects.visible_to(actor).filter(commit__startswith=parameter(request, "commit"))
    waivers = Waiver.objects.visible_to(actor).in_force()
    playbooks = Memory.objects.visible_to(actor).canon().filter(type=MemoryType.PLAYBOOK)
    guarded = Memory.objects.visible_to(actor).canon().exclude(guards=[])
    if reference := parameter(request, "project"):
        project = find_project(actor, reference)
        runs, waivers = runs.filter(project=project), waivers.true_in(project)
        playbooks, guarded = playbooks.true_in(project), guarded.true_in(project)
    latest = runs.select_related("project").order_by("-pk")
    context = {
        "title": "Gate",
        "page": Paginator(latest, 30).get_page(parameter(request, "page")),
        "waivers": waivers.select_related("project"),
        "playbooks": playbooks.select_related("project").order_by("name")[:100],
        "guarded": guarded.select_related("project").order_by("pk")[:100],
        "projects": Project.objects.visible_to(actor),
        "error": error,
    }
    return render(request, "gate.html", context, status=status)


def _change_waiver(request: HttpRequest, actor: Actor) -> str:
    if waiver_id := whole_number(request.POST.get("revoke")):
        return f"The waiver of {policy.revoke_waiver(actor=actor, waiver_id=waiver_id)} has ended."
    terms = posted(request, "project", "package", "version", "memory", "path", "reason")
    days = whole_number(request.POST.get("days")) or 0
    waiver = policy.grant_waiver(actor=actor, days=days, **terms)
    if waiver.package and not policy.ecosystems_ruling(actor, waiver.project, waiver.package):
        return f"Stored, but no playbook has a rule for {waiver.package} yet. Check its spelling."
    return f"{waiver} is waived until {waiver.expires_at:%Y-%m-%d}."
