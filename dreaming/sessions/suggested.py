"""How a dream treats the proposals that the session's own agent has already made."""

from collections.abc import Sequence
from datetime import timedelta

from dreaming.findings import Finding, Material, verify_quotes
from dreaming.sessions.summaries import provenance_of
from dreaming.unmerged_branches import note_unmerged
from governance.models import Proposal
from governance.models.review import ProposalQuerySet
from governance.review import leads
from ingest.models import Session
from memories.canon.content import Evidence, pool_evidence
from mori_core.actors import Actor

AGENT = "agent"  # Such a proposal's `source`.
RECENT = timedelta(hours=24)  # How long a session counts as the one that an agent is in.


def is_unverified(proposal: Proposal) -> bool:
    return leads.UNVERIFIED in proposal.signals


def _from_its_agent(session: Session) -> ProposalQuerySet:
    own = Proposal.objects.filter(project=session.project_id, proposer=session.owner_id)
    return own.filter(source=AGENT, created_at__gte=session.started_at - RECENT)


def verify_waiting(actor: Actor, session: Session, material: Material) -> list[Proposal]:
    """Promotes the agent's proposals whose quotes have arrived since. Inside a governed write."""
    promoted = []
    for lead in filter(is_unverified, _from_its_agent(session).leads()):
        if found := verify_quotes([lead.evidence[0]["quote"]], material.segments):
            quote: Evidence = {**found[0], "person": session.owner.username}
            lead.evidence = pool_evidence([quote], lead.evidence[1:])
            lead.provenance |= {**provenance_of(session), "branch": session.branch}
            lead.signals = [signal for signal in lead.signals if signal != leads.UNVERIFIED]
            leads.promote(actor, lead, "")
            promoted.append(lead)
    note_unmerged(promoted)
    return promoted


def without_suggested(session: Session, findings: Sequence[Finding]) -> list[Finding]:
    """Drop the findings that the session's agent has already proposed in its own words."""
    here = f"{session.get_absolute_url()}?"
    suggested = []
    for proposal in _from_its_agent(session):
        quotes = [i["quote"] for i in proposal.evidence if i.get("link", here).startswith(here)]
        if quotes:
            suggested.append((proposal.content.get("body", ""), quotes))
    return [f for f in findings if not any(f.is_covered_by(*one) for one in suggested)]
