"""Leads: weak proposals, kept out of the review queue until they recur or are picked.

Each function here runs inside its caller's governed write.
"""

from collections.abc import Iterable, Sequence
from itertools import count
from math import prod

from governance.models import Proposal
from governance.review import grouping, recurrence
from governance.review.tuning import THRESHOLD
from memories import audit
from memories.canon.content import Content, Evidence, pool_evidence
from memories.models import Memory, Project
from memories.search.ranking import Match
from memories.search.sources import Filters, Hit
from mori_core.actors import Actor

# Values of `Proposal.signals`. This one marks an incomplete statement, such as "always do that".
LEANS_ON_CONTEXT = "leans on its context"
STATES_A_FACT = "states a fact"  # It was a whole prompt, and not an instruction.
UNVERIFIED = "its quote has not been found"
_A_TEMPLATE = "It returns word for word, as a template does."


def settle(actor: Actor, proposal: Proposal, similar: Sequence[Proposal]) -> None:
    """A pending proposal absorbs the leads that repeat it. A lead that recurs is promoted."""
    alike = [other for other in similar if other.is_lead]
    if proposal.is_pending:
        absorb(proposal, [lead for lead in alike if grouping.adds_nothing(lead, proposal)])
    elif len(alike) == len(similar):  # Otherwise a similar one is pending or was rejected.
        _promote_if_it_recurs(actor, [proposal, *alike])


def _promote_if_it_recurs(actor: Actor, alike: Sequence[Proposal]) -> None:
    """Promotes the best lead, with all their quotes. To keep out habitual instructions, their
    combined worth must reach `THRESHOLD`, unless they all state a fact."""
    heard = [lead for lead in alike if UNVERIFIED not in lead.signals]
    heard = [lead for lead in heard if not recurrence.is_a_template(lead.evidence)]
    whole = [lead for lead in heard if LEANS_ON_CONTEXT not in lead.signals]
    evidence = pool_evidence(*(lead.evidence for lead in heard))
    sayings = [lead.worth for lead in heard for _ in range(1 + recurrence.recurs(lead.evidence))]
    is_worth_it = 1 - prod(1 - worth for worth in sayings) >= THRESHOLD
    is_worth_it |= all(STATES_A_FACT in lead.signals for lead in heard)
    if whole and is_worth_it and recurrence.recurs(evidence):
        best = max(whole, key=lambda lead: (lead.worth, lead.body))
        absorb(best, [lead for lead in heard if lead != best and grouping.adds_nothing(lead, best)])
        best.evidence = pool_evidence(best.evidence, evidence)
        promote(actor, best, _how_it_recurred(evidence))


def demote_a_template(actor: Actor, proposal: Proposal) -> None:
    """Moves a dream's proposal to the leads once its quote proves to be from a prompt template."""
    is_judged = proposal.source == "dream" and proposal.signals and not proposal.hand_picked
    is_plain = proposal.is_pending and proposal.target is None
    if is_judged and is_plain and recurrence.is_a_template(proposal.evidence):
        grouping.regroup_without(proposal)
        _move(actor, proposal, Proposal.Status.LEAD, "proposal.demote", _A_TEMPLATE)


def _how_it_recurred(evidence: Sequence[Evidence]) -> str:
    people = {item["person"] for item in evidence if item.get("person")}
    return f"It came up {'with more than one person' if len(people) > 1 else 'in another session'}."


def absorb(proposal: Proposal, leads: Sequence[Proposal]) -> None:
    """Moves the leads' quotes to the proposal, and deletes the leads."""
    if not leads:
        return
    verified = [lead for lead in leads if UNVERIFIED not in lead.signals]
    proposal.evidence = pool_evidence(proposal.evidence, *(lead.evidence for lead in verified))
    proposal.repeats += sum(lead.repeats + 1 for lead in verified)
    proposal.save(update_fields=["evidence", "repeats"])
    drop(leads)


def drop(leads: Sequence[Proposal]) -> None:
    ids = [lead.pk for lead in leads]
    grouping.unindex(ids)
    Proposal.objects.leads().filter(pk__in=ids).delete()


def promote(actor: Actor, lead: Proposal, why: str) -> None:
    lead.name = lead.content["name"] = free_name(lead.project, lead.name)
    lead.status_before = lead.status
    _move(actor, lead, Proposal.Status.PENDING, "proposal.promote", why)


def strengthen(actor: Actor, proposal: Proposal, more: Content, why: str) -> None:
    """It asks for more, in the queue. Its revision rises, so nobody approves that unseen."""
    proposal.content |= more
    if proposal.is_lead:
        promote(actor, proposal, why)
    else:
        _move(actor, proposal, proposal.status, "proposal.strengthen", why)


def _move(actor: Actor, proposal: Proposal, status: str, op: str, why: str) -> None:
    proposal.status, proposal.remark = status, why
    proposal.revision += 1
    proposal.save()
    grouping.index_proposal(proposal)
    detail = f"{proposal.pk}: {why}"
    audit.record(actor, op, proposal.name, project_id=proposal.project_id, detail=detail)


def free_name(project: Project | None, wanted: str) -> str:
    """`wanted`, numbered if a memory or a pending proposal already has that name."""
    memories = Memory.objects.undeleted().filter(project=project)
    pending = Proposal.objects.pending().filter(project=project)
    name, suffixes = wanted, count(2)
    while memories.filter(name=name).exists() or pending.filter(name=name).exists():
        name = f"{wanted}-{next(suffixes)}"
    return name


class LeadSource(grouping.ProposalSource):
    """Leads are searched only when asked for by kind, and by those who may read their sessions."""

    kind = grouping.LEAD_KIND
    searchable = True
    by_default = False

    def hits(self, actor: Actor, matches: list[Match], filters: Filters) -> list[Hit]:
        leads = Proposal.objects.visible_to(actor).leads().select_related("project")
        leads = leads.filter(created_at__gte=filters.since) if filters.since else leads
        leads = leads.filter(created_at__lt=filters.until) if filters.until else leads
        leads = leads.filter(proposer__username__iexact=filters.person) if filters.person else leads
        return [
            Hit(
                self.kind,
                lead.pk,
                str(lead.pk),
                lead.title,
                lead.project.identity if lead.project else "",
                lead.get_absolute_url(),
                lead.created_at,
                text=lead.body,
            )
            for lead in leads.filter(pk__in=[match.object_id for match in matches])
        ]

    def object_ids(self) -> Iterable[int]:
        return Proposal.objects.leads().values_list("pk", flat=True)

    def embedded(self, object_id: int) -> None:
        """Uses the new embedding to find earlier leads that say the same in other words."""
        row = Proposal.objects.leads().filter(pk=object_id)
        lead = row.first()
        similar = grouping.similar_proposals(lead, by_meaning=True) if lead else []
        # Only earlier ones, or the outcome would depend on how many were embedded at a time.
        if earlier := [other.pk for other in similar if other.pk < object_id]:
            with audit.governed_write():
                still = Proposal.objects.filter(pk__in=earlier).order_by("pk")
                if lead := row.first():
                    settle(Actor.console("dream"), lead, list(still))
