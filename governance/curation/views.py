"""A memory's own pages."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from governance.curation import editing, flags
from governance.review.forms import ContentForm
from governance.review.proposals import Ask, Outcome, evidence_for, submit
from governance.review.saving import name_for
from memories import lifecycle, pins, worth
from memories.content import Content, content_of
from memories.diffs import field_diffs
from memories.lookups import get_memory, get_memory_by_id, versions_of
from memories.models import Memory, MemoryType, Project, Tier
from memories.scopes import Routing, get_scope
from memories.search.query import LINK
from mori.core.actors import Actor
from mori.core.errors import Invalid, Refusal
from mori.core.views import page, whole_number


@page
def show(request: HttpRequest, actor: Actor, pk: int) -> HttpResponse:
    memory = get_memory_by_id(actor, pk)
    visible = Memory.objects.visible_to(actor)
    links = LINK.findall(f"{memory.body} {memory.description}")[:50]
    context = {
        "title": memory.title,
        "memory": memory,
        "evidence": evidence_for(actor, memory),
        "versions": versions_of(actor, memory)[:100],
        "flags": memory.flags.filter(closed_at=None),
        "successor": visible.filter(pk=memory.superseded_by_id or 0).first(),
        "predecessors": visible.filter(superseded_by=memory),
        "can_review": actor.can_review(memory.project_id),
        "counts": worth.counts_of(actor, memory),
        "can_pin": pins.can_be_pinned(memory),
        "linked": visible.current().true_in(memory.project).filter(name__in=links)[:20],
        "candidates": visible.canon()
        .true_in(memory.project)
        .exclude(pk=pk)
        .order_by("-updated_at")[:200],
    }
    return render(request, "memories/memory.html", context)


@page
def edit(request: HttpRequest, actor: Actor, pk: int | None = None) -> HttpResponse:
    actor.require_write()
    memory = get_memory_by_id(actor, pk) if pk else None
    blank = Content(tier=Tier.CANONICAL, type=MemoryType.DECISION)
    project = memory.project if memory else Project.objects.visible_to(actor).first()
    form = ContentForm(
        actor, request.POST or None, content_of(memory) if memory else blank, project
    )
    context = {
        "title": f"Edit {memory.name}" if memory else "New memory",
        "form": form,
        "memory": memory,
    }
    if not form.is_valid():
        return render(request, "memories/edit.html", context)
    content = form.content()
    routing = Routing.of(content["tags"])
    content["tags"] = routing.tags
    try:
        home = get_scope(actor, routing.scope(actor, form.cleaned_data["scope"]))
        named = memory.name if memory else name_for(actor, content["title"], home)
        content.setdefault("name", named)
        ask = Ask(
            project=home,
            content=content,
            target=_as_seen(request, actor, pk) if pk else None,
            makes_global=home is None and project is not None,
            source="browser",
        )
        return _report(request, submit(actor=actor, ask=ask), memory)
    except Refusal as refusal:
        # What was typed stays, beside what is there now.
        context |= {
            "error": str(refusal),
            "diffs": field_diffs(content_of(memory), content) if memory else [],
        }
        return render(request, "memories/edit.html", context, status=refusal.status)


def _as_seen(request: HttpRequest, actor: Actor, pk: int) -> Memory:
    memory = get_memory_by_id(actor, pk)
    memory.version = whole_number(request.POST.get("version")) or 0
    return memory


def _report(request: HttpRequest, outcome: Outcome, memory: Memory | None) -> HttpResponse:
    messages.success(request, outcome.detail if outcome.proposal else "Saved.")
    return redirect(outcome.memory or memory or "browser")


@require_POST
@page
def act(request: HttpRequest, actor: Actor, pk: int) -> HttpResponse:
    memory = _as_seen(request, actor, pk)
    try:
        result = _act(request, actor, memory)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(memory)
    back = request.POST.get("next", "")
    if isinstance(result, Outcome) and result.memory and back.startswith(reverse("usage")):
        messages.success(request, f"Retired: {memory.title}")
        return redirect(back)
    return _report(
        request, result if isinstance(result, Outcome) else Outcome("updated", ""), memory
    )


def _act(request: HttpRequest, actor: Actor, memory: Memory) -> Outcome | Memory:
    match action := request.POST.get("action"):
        case "rollback":
            return editing.roll_back(
                actor=actor, memory=memory, version=whole_number(request.POST.get("to")) or 0
            )
        case "protect" | "unprotect":
            return lifecycle.protect(actor=actor, memory=memory, protected=action == "protect")
        case "pin" | "unpin":
            return lifecycle.pin(actor=actor, memory=memory, pinned=action == "pin")
        case "delete":
            return editing.delete(actor=actor, memory=memory)
        case "restore":
            return editing.restore(actor=actor, memory=memory)
        case "keep":
            return editing.keep(actor=actor, memory=memory)
        case "unsupersede":
            return lifecycle.unsupersede(actor=actor, memory=memory)
        case "supersede":
            successor = get_memory(
                actor, request.POST.get("by", ""), memory.project.identity if memory.project else ""
            )
            return lifecycle.supersede(actor=actor, memory=memory, successor=successor)
        case "stale":
            flags.give_feedback(actor=actor, memory=memory, signal="stale")
            return memory
    raise Invalid("That is not something that can be done to a memory.")
