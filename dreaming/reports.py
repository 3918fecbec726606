from typing import TypedDict

from governance.models import Proposal
from memories.content import Content, Evidence


class Proposed(Content, total=False):
    """A proposal in a report: its id and title; or, in a dry run, what it would have said."""

    id: int
    project: str
    source: str  # The ingested file.
    kind: str  # New, Change, Supersede or Delete.
    ranked: bool  # It is among the best from ordinary documents, of which there is a limit.
    evidence: list[Evidence]


class AgentUse(TypedDict):
    """What a person's own agent has done for Mori today."""

    agent: str
    calls: int
    calls_a_day: int
    tokens: int
    waiting: int  # Sessions.
    trouble: str  # With its last job.


def proposed(proposal: Proposal) -> Proposed:
    return {"id": proposal.pk, "title": proposal.title, "project": proposal.scope_label}
