"""A memory's own pages."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from governance.curation import editing, flags
from governance.review.forms import ContentForm
from governance.review.proposals import Ask, Outcome, evidence_for, submit
from governance.review.saving import name_for
from memories import audit
from memories.canon import lifecycle, pins
from memories.canon.content import Content, content_of
from memories.canon.diffs import field_diffs, state_of
from memories.canon.guards import read_guards
from memories.canon.lookups import get_memory, get_memory_by_id, linked_from, versions_of
from memories.canon.scopes import Routing, get_scope
from memories.models import Memory, MemoryType, Project, Tier
from memories.projects.lookups import find_project
from memories.usage import report
from mori_common.path_scopes import in_words
from mori_core.actors import Actor
from mori_core.errors import Conflict, Invalid, Refusal
from mori_core.views import page, parameter, whole_number


@page
def show(request: HttpRequest, actor: Actor, pk: int) -> HttpResponse:
    memory = get_memory_by_id(actor, pk)
    visible = Memory.objects.visible_to(actor)
    context = {
        "title": memory.title,
        "memory": memory,
        "evidence": evidence_for(actor, memory),
        "versions": versions_of(actor, memory)[:100],
        "flags": memory.flags.filter(closed_at=None),
        "successor": visible.filter(pk=memory.superseded_by_id or 0).first(),
        "predecessors": visible.undeleted().filter(superseded_by=memory),
        "can_review": actor.can_review(memory.project_id),
        "counts": report.counts_of(actor, memory),
        "can_pin": pins.can_be_pinned(memory),
        "linked": linked_from(actor, f"{memory.body} {memory.description}", memory.project),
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
    form = _form(request, actor, memory)
    context: dict[str, Any] = {
        "title": "Edit a memory" if memory else "New memory",
        "memory": memory,
        "is_echo": form.is_bound,
    }
    status = 200
    try:
        if memory and memory.deleted_at and form.is_bound:
            raise Conflict(f"{memory.changed_by} has deleted this memory. Restore it, then save.")
        if form.is_valid():
            outcome = submit(actor=actor, ask=_ask(request, actor, form, memory))
            messages.success(request, _what_changed(memory, outcome))
            return redirect(outcome.memory or memory or "browser")
    except Refusal as refusal:
        context["error"], status = str(refusal), refusal.status
    if memory and form.is_bound:  # What was typed stays, on top of what is there now.
        now, chosen = state_of(memory), form.new_scope()
        scope = {"scope": str(get_scope(actor, chosen) or "global")} if chosen else {}
        context["diffs"] = field_diffs(now, {**now, **form.edits(), **scope})
        form = form.carried_onto(content_of(memory), memory.project)
    return render(request, "memories/edit.html", {**context, "form": form}, status=status)


def _form(request: HttpRequest, actor: Actor, memory: Memory | None) -> ContentForm:
    if memory:
        opened_at = whole_number(request.POST.get("version"))
        then = versions_of(actor, memory).filter(version=opened_at).first() or memory
        return ContentForm(actor, request.POST or None, content_of(then), then.project)
    chosen = parameter(request, "project")
    project = (chosen and find_project(actor, chosen)) or Project.objects.visible_to(actor).first()
    blank = Content(tier=Tier.CANONICAL, type=MemoryType.DECISION)
    return ContentForm(actor, request.POST or None, blank, project)


def _ask(request: HttpRequest, actor: Actor, form: ContentForm, memory: Memory | None) -> Ask:
    content = form.edits() if memory else form.content()
    routing = Routing.take_from(content)
    scope = routing.scope(actor, form.new_scope() if memory else form.cleaned_data["scope"])
    home = memory.project if memory and not scope else get_scope(actor, scope)
    if not content.get("name"):
        content["name"] = memory.name if memory else name_for(actor, content["title"], home)
    return Ask(
        project=home,
        content=content,
        target=_as_seen(request, actor, memory.pk) if memory else None,
        makes_global=home is None and bool(not memory or memory.project),
        source="browser",
    )


def _as_seen(request: HttpRequest, actor: Actor, pk: int) -> Memory:
    memory = get_memory_by_id(actor, pk)
    memory.version = whole_number(request.POST.get("version")) or 0
    return memory


def _what_changed(before: Memory | None, outcome: Outcome) -> str:
    after = outcome.memory
    if after is None:
        return outcome.detail
    if before is None:
        return f"Saved as {after.name}: {after.tier}, in {after.scope_label}."
    changes = [
        f"{diff.label.lower()} from {diff.before} to {diff.after}"
        if diff.field in ("tier", "scope", "name")
        else diff.label.lower()
        for diff in field_diffs(state_of(before), state_of(after))
    ]
    if not changes:
        return f"Nothing changed: it is still version {after.version}."
    answered = after.flags.filter(closed_at=after.updated_at).exists()
    closing = " It is no longer flagged." if answered else ""
    closing += "" if after.is_current else " It is retired, so agents are not told it."
    return f"Saved as version {after.version}. Changed: {', '.join(changes)}.{closing}"


@require_POST
@page
def act(request: HttpRequest, actor: Actor, pk: int) -> HttpResponse:
    memory, back = _as_seen(request, actor, pk), request.POST.get("next", "")
    try:
        messages.success(request, _act(request, actor, memory))
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect(memory)
    return redirect(back if back.startswith(reverse("usage")) else memory)


def _act(request: HttpRequest, actor: Actor, memory: Memory) -> str:
    """Runs the posted action, and returns the message to show."""
    match action := request.POST.get("action"):
        case "rollback":
            version = whole_number(request.POST.get("to")) or 0
            outcome = editing.roll_back(actor=actor, memory=memory, version=version)
            kept = " A rollback leaves the name and the pin as they are." * bool(outcome.memory)
            return _what_changed(memory, outcome) + kept
        case "protect":
            lifecycle.protect(actor=actor, memory=memory, protected=True)
            return "Protected. Only a trusted dreamer can change it now."
        case "unprotect":
            lifecycle.protect(actor=actor, memory=memory, protected=False)
            return "It is no longer protected."
        case "pin" | "unpin":
            lifecycle.pin(actor=actor, memory=memory, pinned=action == "pin")
            if action == "pin":
                return "Pinned. It is in every brief of its scope."
            return "Unpinned. Agents are told it when it bears on their work."
        case "guard":
            guards = read_guards(request.POST.get("suggested", ""))
            ask = Ask(memory.project, {"guards": guards}, memory, source="browser")
            return _what_changed(memory, submit(actor=actor, ask=ask))
        case "delete":
            return editing.delete(actor=actor, memory=memory).detail
        case "delete-and-revive":
            with audit.governed_write(), audit.batch():
                editing.delete(actor=actor, memory=memory)
                older = list(memory.supersedes.undeleted())
                for each in older:
                    lifecycle.unsupersede(actor=actor, memory=each)
            return f"Deleted. Current again: {', '.join(each.title for each in older)}"
        case "restore":
            restored = editing.restore(actor=actor, memory=memory)
            state = "" if restored.is_current else " It is still superseded."
            return f"Restored as {restored.name}.{state}"
        case "keep":
            outcome = editing.keep(actor=actor, memory=memory)
            kept = "Saved as a working note. It will not expire, and its project can read it."
            return outcome.detail if outcome.proposal else kept
        case "unsupersede":
            lifecycle.unsupersede(actor=actor, memory=memory)
            return "It is current again."
        case "supersede":
            home = memory.project.identity if memory.project else ""
            successor = get_memory(actor, request.POST.get("by", ""), home)
            lifecycle.supersede(actor=actor, memory=memory, successor=successor)
            only = f", but {in_words(successor.paths)}" * bool(successor.paths)
            return f"Retired. Agents are told {successor.name} in its place{only}."
        case "stale":
            flags.give_feedback(actor=actor, memory=memory, signal="stale")
            return "Flagged as stale. Agents are told so until a reviewer keeps or corrects it."
    raise Invalid("That is not something that can be done to a memory.")
