"""The review desk. Every decision is a plain form; `desk.js` only spares the reloads."""

from dataclasses import replace
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from governance.models import Proposal
from governance.review import decisions
from governance.review.decisions import Seen
from governance.review.forms import ContentForm
from governance.review.queue import card_context, matching_cards, queue_context
from governance.review.verdicts import Verdict
from memories.models import Tier
from mori.core.actors import Actor
from mori.core.errors import Invalid, Refusal
from mori.core.views import page, whole_number
from mori_client.common.text import clean

_DONE = {
    "approve": "Approved",
    "supersede": "Approved",
    "reject": "Rejected",
    "merge": "Merged",
    "snooze": "Snoozed",
    "split": "Split off",
    "promote": "Promoted",
    "undo": "Undone",
}


@page
def desk(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require_reviewer()
    if request.method != "POST":
        return _render(
            request,
            actor,
            {
                "toast": (
                    request.session.pop("toast", None)
                    if "X-Prefetch" not in request.headers
                    else None
                )
            },
        )
    try:
        return (
            _decide_many(request, actor) if "bulk" in request.POST else _decide_one(request, actor)
        )
    except Refusal as refusal:
        # The card comes back as it is now, with whatever the reviewer had typed.
        seen_id = (
            whole_number(request.POST.get("seen", "").partition(":")[0])
            if "bulk" not in request.POST
            else None
        )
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


def _seen(token: str) -> Seen:
    """`id:revision`, and the target's version where its diff was on screen."""
    numbers = [whole_number(part) for part in token.split(":")]
    if len(numbers) < 2 or not numbers[0] or not numbers[1]:
        raise Invalid("This form does not say what you saw. Open the proposal again.")
    return Seen(
        numbers[0], numbers[1], numbers[2] if len(numbers) > 2 else None, with_duplicates=True
    )


def _verdict(request: HttpRequest, actor: Actor, action: str) -> Verdict:
    note, reason, memory = (
        clean(request.POST.get(name, "")) for name in ("note", "reason", "memory")
    )
    verdict = Verdict(action, note=note, reason=reason, memory=memory)
    if action in (Tier.CANONICAL, Tier.WORKING):
        return replace(verdict, action="approve", edits={"tier": action})
    if action == "pinned":
        return replace(verdict, action="approve", edits={"pinned": True})
    if action == "edit":
        form = ContentForm(actor, request.POST, {}, None)
        if not form.is_valid():
            raise Invalid(form.complaint())
        return replace(
            verdict, action="approve", edits=form.content(), scope=form.cleaned_data["scope"]
        )
    return verdict


def _decide_one(request: HttpRequest, actor: Actor) -> HttpResponse:
    verdict = _verdict(request, actor, request.POST.get("action", ""))
    proposal = verdict.apply(actor, _seen(request.POST.get("seen", "")))
    can_undo = verdict.action not in ("undo", "split")
    request.session["toast"] = {
        "text": f"{_DONE[verdict.action]}: {proposal.title}",
        "undo": f"{proposal.pk}:{proposal.revision}" if can_undo else "",
        "was_live": verdict.action == "undo" and "live" in request.POST,
        "is_live": proposal.status == Proposal.Status.APPROVED,
    }
    query = request.GET.copy()
    query["item"] = str(whole_number(request.POST.get("next")) or ("" if can_undo else proposal.pk))
    return redirect(f"{request.path}?{query.urlencode()}")


def _decide_many(request: HttpRequest, actor: Actor) -> HttpResponse:
    """First a list to confirm, by id and revision, so that a late arrival is never decided
    unseen."""
    action, tokens = request.POST["bulk"], request.POST.getlist("seen")
    if "everything" in request.POST:
        matches = matching_cards(request, actor).values_list("pk", "revision")
        tokens = [f"{pk}:{revision}" for pk, revision in matches[: decisions.MAX_BULK]]
    items, verdict = list(map(_seen, tokens)), _verdict(request, actor, action)
    if not 0 < len(items) <= decisions.MAX_BULK or verdict.action not in (
        "approve",
        "reject",
        "snooze",
        "promote",
        "undo",
    ):
        raise Invalid(
            f"Select from 1 to {decisions.MAX_BULK} proposals, then choose what to do with them."
        )
    chosen = (
        Proposal.objects.visible_to(actor)
        .filter(pk__in=[item.id for item in items])
        .select_related("project")
    )
    bulk: dict[str, Any] = {"action": action, "verb": verdict.action, "tokens": tokens}
    if "confirmed" not in request.POST:
        bulk["rows"] = [
            (p, not p.decided_at and actor.can_review(p.project_id)) for p in chosen.order_by("pk")
        ]
    else:
        results = decisions.decide_each(actor, items, lambda seen: verdict.apply(actor, seen))
        done = chosen.filter(pk__in=[result.id for result in results if not result.error])
        bulk |= {
            "results": sorted(results, key=lambda result: not result.error),
            "done": _DONE[verdict.action],
        }
        bulk["tokens"] = [f"{pk}:{revision}" for pk, revision in done.values_list("pk", "revision")]
    return _render(request, actor, {"bulk": bulk, "is_open": True})
