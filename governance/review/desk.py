"""The review desk. Every decision is a plain form; `desk.js` only spares the reloads."""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.models import Proposal
from governance.review import decisions
from governance.review.card import card_context, posted_form, seen_in
from governance.review.decision_input import DecisionInput
from governance.review.effects import Done, caption_of, what_was_done
from governance.review.plans import plan_for
from governance.review.queue import matching_cards, queue_context
from memories.canon.content import Content
from memories.models import Tier
from mori_common.text import clean, one_line
from mori_core.actors import Actor
from mori_core.errors import Invalid, Refusal
from mori_core.views import page, whole_number

_DONE = {
    "approve": "Approved",
    "supersede": "Approved",
    "keep-both": "Approved",
    "unguarded": "Approved",
    "reject": "Rejected",
    "merge": "Merged",
    "snooze": "Snoozed",
    "split": "Split off",
    "promote": "Promoted",
    "undo": "Undone",
}
# The desk's buttons that approve, with what each changes on the way.
_APPROVALS: dict[str, Content] = {
    "approve": {},
    "edit": {},
    Tier.CANONICAL: {"tier": Tier.CANONICAL},
    Tier.WORKING: {"tier": Tier.WORKING},
    "pinned": {"pinned": True},
}
_IN_BULK = ("approve", "unguarded", "reject", "snooze", "promote", "undo")


@page
def desk(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require_reviewer()
    if request.method != "POST":
        toast = None if "X-Prefetch" in request.headers else request.session.pop("toast", None)
        return _render(request, actor, {"toast": toast})
    is_bulk = "bulk" in request.POST or "adopt" in request.POST
    try:
        return _decide_many(request, actor) if is_bulk else _decide_one(request, actor)
    except Refusal as refusal:
        # The card comes back as it is now, with whatever the reviewer had typed.
        seen_id = None if is_bulk else whole_number(request.POST.get("seen", "").partition(":")[0])
        context = {"error": str(refusal), "typed": request.POST}
        return _render(request, actor, context, item_id=seen_id, status=refusal.status)


def _render(
    request: HttpRequest,
    actor: Actor,
    extra: dict[str, Any],
    *,
    item_id: int | None = None,
    status: int = 200,
) -> HttpResponse:
    queue = queue_context(request, actor)
    card = {} if "bulk" in extra else card_context(request, actor, queue, item_id)
    return render(request, "review/desk.html", queue | card | extra, status=status)


def _verdict(request: HttpRequest, action: str) -> DecisionInput:
    note, reason, memory = (
        clean(request.POST.get(name, "")) for name in ("note", "reason", "memory")
    )
    verdict = DecisionInput(action, note=note, reason=reason, memory=memory)
    if action in _APPROVALS:
        return replace(verdict, action="approve", edits=_APPROVALS[action])
    return replace(verdict, action="snooze", days=0) if action == "wake" else verdict


def _label(verdict: DecisionInput) -> str:
    return _DONE[verdict.action] if verdict.days else "Woken"


def _decide_one(request: HttpRequest, actor: Actor) -> HttpResponse:
    seen, action = seen_in(request.POST.get("seen", "")), request.POST.get("action", "")
    verdict = _verdict(request, action)
    if "instead_of" in request.POST:
        name, _, version = clean(request.POST["instead_of"]).partition("@")
        verdict = DecisionInput("supersede", memory=name, memory_version=whole_number(version))
    form = posted_form(request, actor, decisions.get_proposal(actor, seen.id))
    if form and _DONE.get(verdict.action) == "Approved":
        if not form.is_valid():
            raise Invalid(form.complaint())
        verdict = replace(verdict, edits={**form.edits(), **verdict.edits}, scope=form.new_scope())
    proposal = verdict.apply(actor, seen)
    can_undo = verdict.action not in ("undo", "split") and action != "wake"
    done = what_was_done(actor, proposal)
    request.session["toast"] = {
        "text": f"{_label(verdict)}: {caption_of(proposal, done).title}",
        "fallout": _side_effects(proposal, done),
        "undo": f"{proposal.pk}:{proposal.revision}" if can_undo else "",
        "was_live": verdict.action == "undo" and "live" in request.POST,
        "is_live": proposal.status == Proposal.Status.APPROVED,
        "settled": proposal.pk if proposal.decided_at else "",
    }
    query = request.GET.copy()
    query["item"] = str(whole_number(request.POST.get("next")) or ("" if can_undo else proposal.pk))
    return redirect(f"{request.path}?{query.urlencode()}")


def _side_effects(proposal: Proposal, done: list[Done]) -> str:
    """What the decision did to other memories, which a reviewer's edit can change."""
    target = proposal.target
    others = [each for each in done if each.memory.pk != proposal.outcome_id]
    said = [f"{each.verb}: {one_line(each.memory.title, 60)}" for each in others]
    is_spared = target and target.is_current and all(each.memory != target for each in done)
    if target and is_spared and proposal.outcome_id not in (None, target.pk):
        said.append(f"Still in force: {one_line(target.title, 60)}")
    return "; ".join(said)


def _decide_many(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Asks to confirm a list of ids and revisions first, so nothing newer is decided unseen."""
    is_adopted = "adopt" in request.POST  # A bundle's card already lists its proposals.
    action = request.POST["adopt" if is_adopted else "bulk"]
    tokens = list(dict.fromkeys(request.POST.getlist("seen")))
    if "everything" in request.POST:
        matches = matching_cards(request, actor).values_list("pk", "revision")
        tokens = [f"{pk}:{revision}" for pk, revision in matches[: decisions.MAX_BULK]]
    items, verdict = list(map(seen_in, tokens)), _verdict(request, action)
    if not 0 < len(items) <= decisions.MAX_BULK or verdict.action not in _IN_BULK:
        raise Invalid(
            f"Select from 1 to {decisions.MAX_BULK} proposals, then choose what to do with them."
        )
    chosen = Proposal.objects.visible_to(actor).filter(pk__in=[item.id for item in items])
    verb = action if action == "wake" else verdict.action
    bulk: dict[str, Any] = {"action": action, "verb": verb, "tokens": tokens}
    lacks_reason = verb == "reject" and verdict.reason == "other" and not verdict.note.strip()
    if not (is_adopted or "confirmed" in request.POST) or lacks_reason:
        proposals = chosen.select_related("project", "target").order_by("pk")
        bulk["rows"] = [_to_confirm(actor, proposal, verdict) for proposal in proposals]
        error = "Say why they are rejected, in a note." if lacks_reason else ""
        context = {"bulk": bulk, "is_open": True, "error": error, "typed": request.POST}
        return _render(request, actor, context)
    results = decisions.decide_each(actor, items, verdict.apply)
    done = chosen.filter(pk__in=[result.id for result in results if not result.error])
    bulk["tokens"] = [f"{pk}:{revision}" for pk, revision in done.values_list("pk", "revision")]
    bulk |= {"done": _label(verdict), "can_undo": verb not in ("undo", "wake")}
    if bulk["tokens"]:
        request.session["last_bulk"] = bulk if bulk["can_undo"] else None
    results.sort(key=lambda result: not result.error)
    return _render(request, actor, {"bulk": {**bulk, "results": results}, "is_open": True})


def _to_confirm(actor: Actor, proposal: Proposal, verdict: DecisionInput) -> dict[str, Any]:
    is_ready = verdict.action == "undo" or not proposal.decided_at
    is_allowed = is_ready and actor.can_review(proposal.project_id)
    does_more = not proposal.is_new or bool(proposal.content.get("guards"))
    has_a_plan = is_allowed and verdict.action == "approve" and does_more
    plan = plan_for(proposal, verdict.edits) if has_a_plan else None
    return {"proposal": proposal, "is_allowed": is_allowed, "plan": plan}
