"""Leads: things that may last, kept out of the queue until they earn a reviewer's time.

Each function here runs inside its caller's governed write.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations, count

from governance.models import Proposal
from governance.review import grouping
from memories import audit
from memories.content import Evidence, pool_evidence
from memories.models import Memory, Project
from memories.search.ranking import Match
from memories.search.sources import Filters, Hit
from mori.core.actors import Actor
from mori_client.common.voices import Voice

# A signal: a part is missing. Saying "always do that" twice does not say what "that" is.
LEANS_ON_CONTEXT = "leans on its context"
UNVERIFIED = "its quote has not been found"  # A signal too.
_TEMPLATE_WORDS = 20  # Around a quote.


def settle(actor: Actor, proposal: Proposal, similar: Sequence[Proposal]) -> None:
    """It takes over the leads that say the same, and if it is one itself, may then be promoted."""
    alike = [other for other in similar if other.is_lead]
    if proposal.is_lead and any(not other.is_lead for other in similar):
        return  # A reviewer has, or has had, much the same in front of them.
    if proposal.is_lead and LEANS_ON_CONTEXT in proposal.signals:
        return
    evidence = pool_evidence(proposal.evidence, *(other.evidence for other in alike))
    if proposal.is_pending or recurs(evidence):
        absorb(proposal, alike)
        if proposal.is_lead:
            promote(actor, proposal, _how_it_recurred(evidence))


def is_completed_by(lead: Proposal, later: Proposal) -> bool:
    return lead.is_lead and LEANS_ON_CONTEXT in set(lead.signals) - set(later.signals)


def recurs(evidence: Sequence[Evidence]) -> bool:
    """It came up in two places, and not merely because one is a copy of the other."""
    heard = [item for item in evidence if item.get("link") and item.get("voice") != Voice.AGENT]
    places: dict[str, list[Evidence]] = {}
    for item in heard:
        # A manual repeats itself from page to page, so all documents are one place.
        is_written = item.get("voice") == Voice.DOCUMENT
        places.setdefault("" if is_written else item["link"].partition("?")[0], []).append(item)
    return any(
        not any(_is_copy(one, other) for one in here for other in there)
        for here, there in combinations(places.values(), 2)
    )


def _is_copy(one: Evidence, other: Evidence) -> bool:
    """A forked session replays its parent's turns, and a saved prompt is sent again unchanged."""
    ours, theirs = (set(item.get("context", "").split()) for item in (one, other))
    is_long = len(ours - set(one["quote"].split())) > _TEMPLATE_WORDS
    is_alike = len(ours & theirs) > 0.8 * len(ours | theirs)
    is_template = is_long and is_alike and one.get("voice") == Voice.USER
    is_replay = bool(one.get("at")) and one.get("at") == other.get("at")
    return one["quote"] == other["quote"] and (is_replay or is_template)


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
    lead.status, lead.status_before, lead.remark = Proposal.Status.PENDING, lead.status, why
    lead.revision += 1
    lead.save()
    grouping.index_proposal(lead)
    detail = f"{lead.pk}: {why}"
    audit.record(actor, "proposal.promote", lead.name, project_id=lead.project_id, detail=detail)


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
                text=lead.content["body"],
            )
            for lead in leads.filter(pk__in=[match.object_id for match in matches])
        ]

    def object_ids(self) -> Iterable[int]:
        return Proposal.objects.leads().values_list("pk", flat=True)

    def embedded(self, object_id: int) -> None:
        """Now its meaning is known, and a lead in other words may turn out to be the same."""
        row = Proposal.objects.leads().filter(pk=object_id)
        lead = row.first()
        if lead and (similar := grouping.similar_proposals(lead, by_meaning=True)):
            with audit.governed_write():
                still = Proposal.objects.filter(pk__in=[other.pk for other in similar])
                if lead := row.first():
                    settle(Actor.console("dream"), lead, list(still))
