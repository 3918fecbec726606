"""The desk's queue and its open card. Everything that selects them is in the URL."""

from contextlib import suppress
from typing import Any

from django.core.cache import cache
from django.core.paginator import Paginator
from django.db.models import Count, F, Q
from django.http import HttpRequest
from django.utils import timezone
from redis.exceptions import RedisError

from governance.models import Proposal
from governance.models.review import ProposalQuerySet
from governance.review import decisions, grouping
from governance.review.forms import ContentForm
from memories.anatomy import CHECKS
from memories.content import Content, content_of
from memories.diffs import field_diffs
from memories.models import Memory, Project
from memories.projects import find_project
from mori.core.actors import Actor
from mori.core.views import parameter, whole_number

PAGE_SIZE = 50
VIEWS = {"": "Waiting", "leads": "Leads", "snoozed": "Snoozed", "decided": "Decided"}
ORDERS: dict[str, tuple[str, list[Any]]] = {
    "": ("Best first", []),
    "oldest": ("Oldest first", ["pk"]),
    "confidence": ("Surest first", [F("confidence").desc(nulls_last=True), "pk"]),
    "origin": ("By session or document", ["provenance__session_id", "provenance__document", "pk"]),
    "proposer": ("By proposer", ["proposer", "proposed_by", "pk"]),
    "target": ("By target", ["name", "pk"]),
}
_PRESENCE_SECONDS = 45


def matching_cards(request: HttpRequest, actor: Actor) -> ProposalQuerySet:
    cards, view = Proposal.objects.filter(actor.reviews()).cards(), parameter(request, "view")
    if project := parameter(request, "project"):
        cards = cards.filter(project=find_project(actor, project) or 0)
    if pack := parameter(request, "pack"):
        cards = cards.filter(provenance__pack=pack)
    if words := parameter(request, "q"):
        cards = cards.filter(
            Q(title__icontains=words) | Q(content__body__icontains=words) | Q(proposed_by=words)
        )
    if view == "decided":
        return cards.exclude(decided_at=None).order_by("-decided_at")
    if view == "snoozed":
        cards = cards.pending().filter(snoozed_until__gt=timezone.now())
    else:
        cards = cards.leads() if view == "leads" else cards.awake()
    fields = ORDERS.get(parameter(request, "order"), ORDERS[""])[1]
    return cards.order_by(*fields) if fields else cards.by_worth()


def queue_context(request: HttpRequest, actor: Actor) -> dict[str, Any]:
    cards = (
        matching_cards(request, actor)
        .select_related("project")
        .defer("evidence", "content", "effects")
    )
    page = Paginator(cards, PAGE_SIZE).get_page(parameter(request, "page"))
    shown = list(page)
    grouped = Proposal.objects.pending().filter(lead__in=[card.pk for card in shown])
    sizes = dict(grouped.values_list("lead").annotate(Count("pk")).order_by())
    return {
        "title": "Proposals",
        "page": page,
        "cards": [(card, sizes.get(card.pk, 0) + 1) for card in shown],
        "views": VIEWS.items(),
        "view": parameter(request, "view"),
        "orders": [(value, label) for value, (label, _) in ORDERS.items()],
        "projects": Project.objects.visible_to(actor),
        "filtered": any(parameter(request, name) for name in ("q", "project", "pack")),
        "reasons": Proposal.Reason.choices,
        "max_bulk": decisions.MAX_BULK,
    }


def card_context(
    request: HttpRequest, actor: Actor, queue: dict[str, Any], item_id: int | None = None
) -> dict[str, Any]:
    ids = [card.pk for card, _ in queue["cards"]]
    item_id = item_id or whole_number(parameter(request, "item")) or next(iter(ids), None)
    if item_id is None:
        return {}
    item = decisions.get_proposal(actor, item_id)
    if item.is_pending and item.lead_id:
        item = decisions.get_proposal(actor, item.lead_id)
    content, target = item.result, item.target
    after: Content = {} if item.operation == Proposal.Operation.DELETE else content
    base = (
        target
        if item.is_pending or not target
        else target.history.filter(version=item.target_version).first()
    )
    diffs = field_diffs(content_of(base), after) if base else []
    place = ids.index(item.pk) if item.pk in ids else -1
    context = {
        "item": item,
        "content": content,
        "diffs": [diff for diff in diffs if not (item.creates and diff.field == "name")],
        "evidence": decisions.pooled_evidence(item),
        "checks": [CHECKS[code] for code in item.checks],
        "next_id": next(iter(ids[place + 1 :] or ids[:place][-1:]), ""),
        "is_open": bool(parameter(request, "item")),
    }
    return context | (_pending_context(request, actor, item, content) if item.is_pending else {})


def _pending_context(
    request: HttpRequest, actor: Actor, item: Proposal, content: Content
) -> dict[str, Any]:
    typed = request.POST if "title" in request.POST else None
    related = grouping.related_canon(item.project_id, content["title"], content["body"])
    similar = grouping.similar_proposals(item, by_meaning=True) if item.creates else []
    earlier = Proposal.objects.filter(
        project=item.project_id, name=item.name, key=item.key_id, status=Proposal.Status.REPLACED
    )
    previous = earlier.order_by("pk").last()
    return {
        "form": ContentForm(actor, typed, content, None if item.makes_global else item.project),
        "moved": decisions.target_has_moved(item),
        "duplicates": item.duplicates.pending().order_by("pk")[:20],
        "related": [relative for relative in related if relative.memory.pk != item.target_id],
        "rejected_before": [other for other in similar if other.status == Proposal.Status.REJECTED][
            :2
        ],
        "since_previous": field_diffs(previous.result, content) if previous else [],
        "canon": Memory.objects.visible_to(actor)
        .canon()
        .true_in(item.project)
        .order_by("-updated_at")
        .values_list("name", "title")[:100],
        "also_here": _presence(request, actor, item),
    }


def _presence(request: HttpRequest, actor: Actor, item: Proposal) -> str:
    """Another reviewer who has this card open. A hint, never a lock."""
    other = ""
    with suppress(RedisError):
        other = cache.get(f"viewing:{item.pk}", "")
        if "X-Prefetch" not in request.headers:
            cache.add(f"viewing:{item.pk}", actor.name, _PRESENCE_SECONDS)
    return "" if other == actor.name else other
