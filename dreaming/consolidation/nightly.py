"""Each night, goes through what a project's dreams have left undecided.

It merges what adds nothing, and marks what seems to have been reversed or said twice. Those are
guesses about language, so they withdraw nothing: the desk shows both sides to a reviewer.
"""

import logging
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from dreaming.consolidation.model_review import Pair, ask_model
from dreaming.consolidation.reversals import Reversal, reversals_without_a_model
from dreaming.distillers.local import LocalDistiller
from dreaming.models import Consolidation, DreamRun
from dreaming.unmerged_branches import note_unmerged
from governance.models import Proposal
from governance.models.review import DISTILLED, Doubt
from governance.review import doubts, grouping, leads, tuning
from memories import audit
from memories.models import Project
from memories.search.vectors import fill_embeddings
from mori_common.language.statements import Statement
from mori_core.actors import Actor
from mori_core.errors import Refusal
from mori_core.jobs.leases import leased
from mori_core.runtime_settings import runtime_settings

_NEWEST = 300  # Of a project's undecided proposals and leads.

logger = logging.getLogger(__name__)


@dataclass
class Summary:
    merged: int = 0
    doubted: int = 0
    errors: list[str] = field(default_factory=list)


def due_projects() -> QuerySet[Project]:
    """Projects with undecided proposals from before last night, and no consolidation since."""
    now = timezone.now()
    night = datetime.combine(now.date(), time(runtime_settings.MORI_TIDY_HOUR, tzinfo=UTC))
    night -= timedelta(days=night > now)
    done = Consolidation.objects.filter(project=OuterRef("pk"), at__gte=night)
    undecided = Proposal.objects.undecided().filter(project=OuterRef("pk"), created_at__lt=night)
    due = Project.objects.filter(Exists(undecided), ~Exists(done))
    return due.none() if runtime_settings.MORI_DREAMS_PAUSED else due


def consolidate_now(actor: Actor) -> Summary:
    actor.require_reviewer()
    total = Summary()
    undecided = Proposal.objects.filter(actor.reviews()).undecided()
    for project in Project.objects.filter(pk__in=undecided.values("project")):
        summary = consolidate(project)
        total.merged += summary.merged
        total.doubted += summary.doubted
        total.errors += summary.errors
    return total


def consolidate(project: Project) -> Summary:
    """Safe to run twice. If the model fails, the rest is still done."""
    summary, state = Summary(), Consolidation.objects.get_or_create(project=project)[0]
    row = Consolidation.objects.filter(pk=project.pk)
    with leased(row) as ours:
        if ours is None:
            return summary
        began = timezone.now()
        fill_embeddings(wait=True)
        undecided = Proposal.objects.undecided().filter(project=project, source__in=DISTILLED)
        cards = [card for card in undecided.cards().order_by("-pk")[:_NEWEST] if card.is_new]
        reversals = reversals_without_a_model(project, cards, since=state.at)
        pairs = [
            (other, card)
            for card in cards
            for other in grouping.similar_proposals(card, by_meaning=True)
            if other.pk < card.pk
        ]
        dreams = DreamRun.objects.filter(session__project=project).exclude(
            distiller=LocalDistiller.name
        )
        if project.uses_model and (not state.at or dreams.filter(at__gt=state.at).exists()):
            try:
                more_pairs, more_reversals = ask_model(project, cards, since=state.at)
                pairs, reversals = pairs + more_pairs, reversals + more_reversals
            except Refusal as failure:
                logger.warning("%s was consolidated without the model: %s", project, failure)
                summary.errors.append(str(failure))
        actor = Actor.pipeline("consolidation", project.pk, None)
        with audit.governed_write(), audit.batch():
            summary.doubted = sum(_doubt(actor, reversal) for reversal in reversals)
            summary.merged = sum(_merge(actor, pair) for pair in pairs)
        note_unmerged(Proposal.objects.pending().filter(project=project))
        tuning.rerank(project.pk)
        ours.update(at=began)
    return summary


def _if_still_undecided(proposal: Proposal | None) -> Proposal | None:
    return proposal and Proposal.objects.undecided().filter(pk=proposal.pk).first()


def _doubt(actor: Actor, reversal: Reversal) -> bool:
    card, later = _if_still_undecided(reversal.card), _if_still_undecided(reversal.later)
    if card is None or doubts.REVERSED in card.doubts:
        return False
    doubt = Doubt(text="Something that came later may reverse this.", link=reversal.link)
    if later and later.is_lead and card.is_pending and reversal.is_plain:
        leads.promote(actor, later, "It seems to reverse an earlier proposal.")
    return doubts.note(card, doubts.REVERSED, {**doubt, "proposal": later.pk} if later else doubt)


def _merge(actor: Actor, pair: Pair) -> bool:
    """True if the two were merged or grouped, so that one stands for both."""
    found = list(filter(None, map(_if_still_undecided, pair)))
    if len({proposal.pk for proposal in found}) < 2:
        return False
    first, second = sorted(found, key=lambda proposal: (proposal.is_lead, proposal.pk))
    if Statement(first.body).may_conflict(Statement(second.body)):
        return False
    if second.is_lead:
        leads.settle(actor, first, [second])
        return Proposal.objects.filter(pk__in=[first.pk, second.pk]).count() == 1
    if second.duplicate_of_id or second.hand_picked:
        return False
    grouping.join_group(second, [first])
    if Proposal.objects.cards().filter(pk=second.pk).exists():
        twin = Doubt(text="Another card seems to say much the same.", proposal=first.pk)
        doubts.note(second, doubts.TWIN, second.doubts.get(doubts.TWIN, twin))
        return False
    return True
