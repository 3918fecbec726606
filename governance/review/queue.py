"""The desk's queue. Everything that selects it is in the URL."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, F, Q
from django.http import HttpRequest
from django.utils import timezone

from governance.models import Proposal
from governance.models.review import ProposalQuerySet
from governance.review import decisions
from governance.review.effects import caption_of, what_was_done
from memories.models import Project
from memories.projects.lookups import find_project
from mori_core.actors import Actor
from mori_core.views import parameter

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


def matching_cards(request: HttpRequest, actor: Actor) -> ProposalQuerySet:
    cards, view = Proposal.objects.filter(actor.reviews()).cards(), parameter(request, "view")
    if project := parameter(request, "project"):
        home = find_project(actor, project) or 0
        cards = cards.filter(Q(project=home) | Q(status="approved", outcome__project=home))
    if pack := parameter(request, "pack"):
        cards = cards.filter(provenance__pack=pack)
    if document := parameter(request, "document"):
        cards = cards.filter(provenance__document=document)
    if bundle := parameter(request, "bundle"):
        cards = cards.filter(bundle=bundle)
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
    cards = matching_cards(request, actor).select_related("project").defer("evidence")
    is_bundled = not any(parameter(request, n) for n in ("view", "q", "document", "bundle"))
    matches, cards = cards, cards.at_the_desk() if is_bundled else cards
    page = Paginator(cards, PAGE_SIZE).get_page(parameter(request, "page"))
    shown = list(page)
    grouped = Proposal.objects.pending().filter(duplicate_of__in=[card.pk for card in shown])
    sizes = dict(grouped.values_list("duplicate_of").annotate(Count("pk")).order_by())
    bundled = matches.exclude(bundle="") if is_bundled else matches.none()
    counts = bundled.values_list("project", "bundle").annotate(Count("pk")).order_by()
    sections = {(project, bundle): number for project, bundle, number in counts if number > 1}
    return {
        "is_bundled": is_bundled,
        "matching": page.paginator.count + sum(sections.values()) - len(sections),
        "title": "Proposals",
        "page": page,
        "cards": [
            (
                card,
                sizes.get(card.pk, 0) + 1,
                caption_of(card, what_was_done(actor, card)),
                sections.get((card.project_id, card.bundle)),
            )
            for card in shown
        ],
        "last_bulk": request.session.get("last_bulk"),
        "views": VIEWS.items(),
        "view": parameter(request, "view"),
        "orders": [(value, label) for value, (label, _) in ORDERS.items()],
        "projects": Project.objects.visible_to(actor),
        "filtered": any(
            parameter(request, name) for name in ("q", "project", "pack", "document", "bundle")
        ),
        "reasons": Proposal.Reason.choices,
        "max_bulk": decisions.MAX_BULK,
    }
