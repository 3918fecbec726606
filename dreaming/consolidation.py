"""Each night, goes through what a project's dreams have left undecided.

It merges what says the same, withdraws what later work overturned, and notes unmerged branches.
A reviewer can undo each withdrawal, and nothing that a person proposed or picked is withdrawn.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from dreaming.branches import note_unmerged
from dreaming.models import Consolidation, DreamRun
from dreaming.second_look import Overturning, Pair, ask_model, said_at
from governance.models import Proposal
from governance.review import grouping, leads, proposals, tuning
from governance.review.statements import Statement
from memories import audit
from memories.content import Evidence
from memories.models import Project
from memories.search.vectors import fill_embeddings
from mori.core.actors import Actor
from mori.core.errors import Refusal
from mori.core.leases import leased
from mori.core.live import live
from mori_client.common.voices import Voice

_MACHINE_MADE = ("dream", "agent", "agent-memory", "ingest")
_NEWEST = 300  # Of a project's undecided proposals and leads.

logger = logging.getLogger(__name__)


@dataclass
class Summary:
    merged: int = 0
    withdrawn: int = 0
    errors: list[str] = field(default_factory=list)


def due_projects() -> QuerySet[Project]:
    """Those that were dreamed in before last night, and have not been consolidated since."""
    now = timezone.now()
    night = datetime.combine(now.date(), time(live.MORI_TIDY_HOUR, tzinfo=UTC))
    night -= timedelta(days=night > now)
    done = Consolidation.objects.filter(project=OuterRef("pk"), at__gte=night)
    undecided = Proposal.objects.undecided().filter(project=OuterRef("pk"), created_at__lt=night)
    due = Project.objects.filter(Exists(undecided), ~Exists(done))
    return due.none() if live.MORI_DREAMS_PAUSED else due


def consolidate_now(actor: Actor) -> Summary:
    actor.require_reviewer()
    total = Summary()
    undecided = Proposal.objects.filter(actor.reviews()).undecided()
    for project in Project.objects.filter(pk__in=undecided.values("project")):
        summary = consolidate(project)
        total.merged += summary.merged
        total.withdrawn += summary.withdrawn
        total.errors += summary.errors
    return total


def consolidate(project: Project) -> Summary:
    """Safe to run twice. If the model fails, the rest is still done."""
    summary, state = Summary(), Consolidation.objects.get_or_create(project=project)[0]
    row = Consolidation.objects.filter(pk=project.pk)
    with leased(row) as acquired:
        if not acquired:
            return summary
        began = timezone.now()
        fill_embeddings()
        undecided = Proposal.objects.undecided().filter(project=project, source__in=_MACHINE_MADE)
        cards = [card for card in undecided.cards().order_by("-pk")[:_NEWEST] if card.is_new]
        overturned = [found for card in cards for found in _overturned_by(card)]
        pairs = [
            Pair(other, card)
            for card in cards
            for other in grouping.similar_proposals(card, by_meaning=True)
            if other.pk < card.pk
        ]
        dreams = DreamRun.objects.filter(session__project=project)
        if project.uses_model and (not state.at or dreams.filter(at__gt=state.at).exists()):
            try:
                more_pairs, more_overturned = ask_model(project, cards, since=state.at)
                pairs, overturned = pairs + more_pairs, overturned + more_overturned
            except Refusal as failure:
                logger.warning("%s was consolidated without the model: %s", project, failure)
                summary.errors.append(str(failure))
        actor = Actor.pipeline("consolidation", project.pk, None)
        with audit.governed_write(), audit.batch():
            summary.withdrawn = sum(_withdraw(actor, found) for found in overturned)
            summary.merged = sum(_merge(actor, pair) for pair in pairs)
        note_unmerged(Proposal.objects.pending().filter(project=project))
        tuning.rerank(project.pk)
        row.update(at=began)
    return summary


def _overturned_by(card: Proposal) -> Iterator[Overturning]:
    """By words alone, only where a person changed their own mind, or canon now says otherwise."""
    statement, said = Statement(card.content["body"]), said_at(card)
    scopes, text = [card.project_id or 0], card.content["body"]
    for relative in grouping.related_canon(card.project_id, card.title, text):
        memory = relative.memory
        is_later = memory.created_at > max(said, card.created_at)
        if is_later and Statement(memory.body).contradicts(statement):
            yield Overturning(card, f"the memory at {memory.get_absolute_url()}")
    if len({item.get("person") for item in _all_evidence(card)} - {None}) > 1:
        return
    near = [
        pk
        for kind in ("proposal", grouping.LEAD_KIND)
        for pk in grouping.neighbours(kind, scopes, text, by_meaning=False)
    ]
    own = Proposal.objects.undecided().filter(pk__in=near, proposer=card.proposer_id)
    for later in own.filter(~Q(pk=card.pk)):
        is_their_word = any(item.get("voice") == Voice.USER for item in later.evidence)
        is_clear = is_their_word and leads.LEANS_ON_CONTEXT not in later.signals
        body = later.content["body"]
        if is_clear and said_at(later) > said and Statement(body).contradicts(statement):
            yield Overturning(card, f"proposal {later.pk}", later)


def _all_evidence(card: Proposal) -> list[Evidence]:
    return [item for member in (card, *card.duplicates.pending()) for item in member.evidence]


def _untouched(proposal: Proposal) -> Proposal | None:
    """As it is now, if no reviewer has had a hand in it."""
    return Proposal.objects.undecided().filter(pk=proposal.pk, hand_picked=False).first()


def _withdraw(actor: Actor, found: Overturning) -> bool:
    card = _untouched(found.card)
    if card is None or card.source == "ingest":  # A document is overturned by editing it.
        return False
    if any(i.get("voice") == Voice.USER and not i.get("link") for i in _all_evidence(card)):
        return False  # Someone has also proposed it by hand.
    successor = _untouched(found.successor) if found.successor and card.is_pending else None
    for member in (*card.duplicates.pending(), card):
        if member.source in _MACHINE_MADE:
            member.status_before = member.status
            member.note = f"Overturned later, by {found.by}"
            proposals.withdraw(actor=actor, proposal=member)
    if successor and successor.is_lead:
        leads.promote(actor, successor, "It overturns an earlier proposal.")
    return True


def _merge(actor: Actor, pair: Pair) -> bool:
    kept, other = _untouched(pair.kept), _untouched(pair.other)
    if kept is None or other is None or kept == other or kept.source not in _MACHINE_MADE:
        return False
    if Statement(kept.content["body"]).may_conflict(Statement(other.content["body"])):
        return False
    if kept.is_pending and other.is_pending:
        older, newer = sorted((kept, other), key=lambda proposal: proposal.pk)
        if newer.lead_id:
            return False
        grouping.join_group(newer, [older])
        return Proposal.objects.filter(pk=newer.pk).exclude(lead=None).exists()
    if other.is_pending or (kept.is_lead and leads.LEANS_ON_CONTEXT in kept.signals):
        kept, other = other, kept
    leads.absorb(kept, [other])
    leads.settle(actor, kept, [])
    return True
