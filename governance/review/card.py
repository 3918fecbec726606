"""The desk's open card, and what its forms send back."""

from contextlib import suppress
from typing import Any

from django.core.cache import cache
from django.db.models import QuerySet
from django.http import HttpRequest

from governance.models import Proposal
from governance.review import decisions, doubts, grouping
from governance.review.bundles import bundle_context
from governance.review.decisions import Seen
from governance.review.effects import as_approved, what_was_done
from governance.review.forms import ContentForm
from governance.review.plans import Scope, current_target, heir_of, plan_for
from memories.canon.anatomy import CHECKS
from memories.canon.content import content_of
from memories.canon.diffs import field_diffs, state_of
from memories.canon.lookups import linked_from
from memories.canon.scopes import get_scope
from memories.models import Memory
from mori_core.actors import Actor
from mori_core.caching import cache_errors
from mori_core.errors import Invalid
from mori_core.views import parameter, whole_number

_PRESENCE_SECONDS = 45


def token_for(item: Proposal) -> str:
    """The form's `seen` token: `id:revision`, the target's version, then `heir_of`."""
    numbers = [item.pk, item.revision, *([item.target.version] if item.target else [])]
    return ":".join(map(str, [*numbers, *(heir_of(item) or ())]))


def seen_in(token: str) -> Seen:
    pk, revision, version, heir, heirs_version = map(whole_number, f"{token}::::".split(":")[:5])
    if not pk or not revision:
        raise Invalid("This form does not say what you saw. Open the proposal again.")
    return Seen(pk, revision, version, True, (heir, heirs_version or 0) if heir else None)


def posted_form(request: HttpRequest, actor: Actor, item: Proposal) -> ContentForm | None:
    """The posted edit form, with the initial values that it had when it was opened."""
    if "title" not in request.POST:
        return None
    version = seen_in(request.POST.get("seen", "")).live_version
    then = item.target and (item.target.history.filter(version=version).first() or item.target)
    return ContentForm(actor, request.POST, item.result_on(then), item.scope_on(then))


def card_context(
    request: HttpRequest, actor: Actor, queue: dict[str, Any], item_id: int | None = None
) -> dict[str, Any]:
    ids = [card.pk for card, *_ in queue["cards"]]
    asked_for = item_id or whole_number(parameter(request, "item")) or next(iter(ids), None)
    if asked_for is None:
        return {}
    item, sent = decisions.get_proposal(actor, asked_for), None
    with suppress(Invalid):
        sent = posted_form(request, actor, item) if item_id else None
    typed = [(sent[name].label, value) for name, value in sent.typed().items()] if sent else []
    if item.is_pending and item.duplicate_of_id and not typed:
        item, sent = decisions.get_proposal(actor, item.duplicate_of_id), None
    if queue["is_bundled"] and not item_id and (bundle := bundle_context(item)):
        return bundle | {"linked": {}, "is_open": bool(parameter(request, "item"))}
    place = ids.index(item.pk) if item.pk in ids else -1
    context = _pending(request, actor, item, sent) if item.is_pending else _decided(actor, item)
    return context | {
        "item": item,
        "token": token_for(item),
        "typed_fields": typed,
        "linked": linked_from(actor, context["content"]["body"], context["scope"]),
        "evidence": decisions.pooled_evidence(item),
        "checks": [CHECKS[code] for code in item.checks],
        "next_id": next(iter(ids[place + 1 :] or ids[:place][-1:]), ""),
        "is_open": bool(parameter(request, "item")),
    }


def _decided(actor: Actor, item: Proposal) -> dict[str, Any]:
    """Context for a card that is not pending: as it was approved, or else as it was proposed."""
    done = what_was_done(actor, item)
    if made := as_approved(item, done):
        content, scope = content_of(made.version), made.version.project
        diffs = field_diffs(state_of(made.before), state_of(made.version)) if made.before else []
        return {"done": done, "content": content, "scope": scope, "diffs": diffs}
    then = item.target and item.target.history.filter(version=item.target_version).first()
    content = item.result_on(then or item.target)
    diffs = field_diffs(content_of(then), content) if then and not item.is_new else []
    newer = _by_its_author(item).filter(pk__gt=item.pk).order_by("pk")
    return {
        "done": done,
        "content": content,
        "scope": item.scope_on(item.target),
        "diffs": diffs,
        "replacement": newer.last() if item.status == Proposal.Status.REPLACED else None,
    }


def _by_its_author(item: Proposal) -> QuerySet[Proposal]:
    return Proposal.objects.filter(project=item.project_id, name=item.name, key=item.key_id)


def _pending(
    request: HttpRequest, actor: Actor, item: Proposal, sent: ContentForm | None
) -> dict[str, Any]:
    proposed = item.result, item.scope_on(item.target)
    form = sent.carried_onto(*proposed) if sent else ContentForm(actor, None, *proposed)
    chosen = sent.new_scope() if sent else ""
    scope: Scope = (get_scope(actor, chosen) or "global") if chosen else None
    plan = plan_for(item, sent.edits() if sent else None, scope)
    compared = plan.changes or plan.deletes or current_target(item)
    compared = compared or (plan.spares.memory if plan.spares else None)
    before, after = state_of(compared) if compared else {}, {}
    if compared and not plan.deletes:
        after = {**before, **plan.content, "scope": str(plan.project or "global")}
    unsaid = {"name"} if plan.adds else {"scope", "state"} if plan.deletes else set()
    unsaid |= {"tier"} if item.has_landed else set()
    related = grouping.related_canon(item.project_id, item.result["title"], item.result["body"])
    others = grouping.related_proposals(item, by_meaning=True)
    previous = _by_its_author(item).filter(status=Proposal.Status.REPLACED).order_by("pk").last()
    canon = Memory.objects.visible_to(actor).canon().true_in(item.project).order_by("-updated_at")
    return {
        "form": form,
        "plan": plan,
        "content": plan.content,
        "scope": plan.project,
        "compared": compared,
        "diffs": [diff for diff in field_diffs(before, after) if diff.field not in unsaid],
        "moved": item.target_has_moved,
        "duplicates": item.duplicates.pending().order_by("pk")[:20],
        "related": [each for each in related if each.row not in (item.target, compared)],
        "rejected_before": [
            each.row
            for each in others
            if each.is_alike and each.row.status == Proposal.Status.REJECTED
        ][:2],
        "beside": _related_cards(item, others),
        "since_previous": field_diffs(previous.result, item.result) if previous else [],
        "canon": canon.values_list("name", "title")[:100],
        "also_here": _other_viewer(request, actor, item),
    }


def _related_cards(
    item: Proposal, others: list[grouping.Relative[Proposal]]
) -> list[grouping.Relative[Proposal]]:
    """The other waiting cards that a reviewer should read with this one. Each is decided alone."""
    waiting = Proposal.objects.pending().cards().filter(project=item.project_id)
    relations = {doubts.REVERSED: "reverses", doubts.TWIN: "resembles"}
    named = {doubt.get("proposal"): relations.get(kind, "") for kind, doubt in item.doubts.items()}
    linked = {other: named[other.pk] for other in waiting.filter(pk__in=filter(None, named))}
    linked |= dict.fromkeys(waiting.filter(doubts__reversed__proposal=item.pk), "is reversed")
    for each in others:
        is_a_card = each.row.is_pending and not each.row.duplicate_of_id
        is_a_sibling = item.bundle and each.row.bundle == item.bundle
        if is_a_card and not is_a_sibling and each.relation != "similar":
            linked.setdefault(each.row, each.relation)
    return [grouping.Relative(*pair) for pair in linked.items()][:4]


def _other_viewer(request: HttpRequest, actor: Actor, item: Proposal) -> str:
    """Another reviewer who has this card open. A hint, never a lock."""
    other = ""
    with suppress(*cache_errors()):
        other = cache.get(f"viewing:{item.pk}", "")
        if "X-Prefetch" not in request.headers:
            cache.add(f"viewing:{item.pk}", actor.name, _PRESENCE_SECONDS)
    return "" if other == actor.name else other
