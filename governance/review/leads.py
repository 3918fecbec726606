"""Leads: things that may last, kept out of the queue until they earn a reviewer's time.

Each function here runs inside its caller's governed write.
"""

from collections.abc import Iterable, Sequence
from itertools import count
from math import prod

from governance.models import Proposal
from governance.review import grouping, recurrence
from governance.review.tuning import THRESHOLD
from memories import audit
from memories.canon.content import Evidence, pool_evidence
from memories.models import Memory, Project
from memories.search.ranking import Match
from memories.search.sources import Filters, Hit
from mori_core.actors import Actor

# A signal: a part is missing. Saying "always do that" twice does not say what "that" is.
LEANS_ON_CONTEXT = "leans on its context"
STATES_A_FACT = "states a fact"  # A signal: it was all of a prompt, and no order.
UNVERIFIED = "its quote has not been found"  # A signal too.
_A_TEMPLATE = "It returns word for word, as a template does."


def settle(actor: Actor, proposal: Proposal, similar: Sequence[Proposal]) -> None:
    """It takes over the leads that add nothing to it. A lead that was said before is promoted."""
    alike = [other for other in similar if other.is_lead]
    if proposal.is_pending:
        absorb(proposal, [lead for lead in alike if grouping.adds_nothing(lead, proposal)])
    elif len(alike) == len(similar):  # Or a reviewer has, or has had, much the same before them.
        _promote_if_it_recurs(actor, [proposal, *alike])


def _promote_if_it_recurs(actor: Actor, alike: Sequence[Proposal]) -> None:
    """The best worded goes to the queue with all their quotes. An order that is only habitual
    does not: unless they state a fact, together they must be worth as much as one proposal."""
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
    """A dream took it for the user's own words, before it had come back."""
    is_judged = proposal.source == "dream" and proposal.signals and not proposal.hand_picked
    is_plain = proposal.is_pending and proposal.target is None
    if is_judged and is_plain and recurrence.is_a_template(proposal.evidence):
        grouping.regroup_without(proposal)
        _move(actor, proposal, Proposal.Status.LEAD, "proposal.demote", _A_TEMPLATE)


def _how_it_recurred(evidence: Sequence[Evidence]) -> str:
    people = {item["person"] for item in evidence if item.get("person")}
    return f"It came up {'with more than one person' if len(people) > 1 else 'in another session'}."


def absorb(proposal: Proposal, leads: Sequence[Proposal]) -> None:
    """Their quotes become its own, and they go."""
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


def _move(actor: Actor, proposal: Proposal, status: str, op: str, why: str) -> None:
    proposal.status, proposal.remark = status, why
    proposal.revision += 1
    proposal.save()
    grouping.index_proposal(proposal)
    detail = f"{proposal.pk}: {why}"
    audit.record(actor, op, proposal.name, project_id=proposal.project_id, detail=detail)


def free_name(project: Project | None, wanted: str) -> str:
    """One that no memory has, and no waiting proposal asks for."""
    memories = Memory.objects.undeleted().filter(project=project)
    pending = Proposal.objects.pending().filter(project=project)
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(
        n
        for n in names
        if not memories.filter(name=n).exists() and not pending.filter(name=n).exists()
    )


class LeadSource(grouping.ProposalSource):
    """Leads are searched only when asked for by kind, and by those who may read their sessions."""

    kind = grouping.LEAD_KIND
    searchable = True
    by_default = False

    def hits(self, actor: Actor, matches: list[Match], filters: Filters) -> list[Hit]:
        leads = Proposal.objects.visible_to(actor).leads().select_related("project")
        leads = leads.filter(created_at__gte=filters.since) if filters.since else leads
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
        """Now its meaning is known, and a lead in other words may turn out to be the same."""
        row = Proposal.objects.leads().filter(pk=object_id)
        lead = row.first()
        similar = grouping.similar_proposals(lead, by_meaning=True) if lead else []
        # Only earlier ones, or the outcome would depend on how many were embedded at a time.
        if earlier := [other.pk for other in similar if other.pk < object_id]:
            with audit.governed_write():
                still = Proposal.objects.filter(pk__in=earlier).order_by("pk")
                if lead := row.first():
                    settle(Actor.console("dream"), lead, list(still))
