"""A proposal, as the report of a dream or an ingestion lists it."""

from governance.models import Proposal
from memories.canon.content import Content, Evidence


class Proposed(Content, total=False):
    """A proposal in a report: its id and title; or, in a dry run, what it would have said."""

    id: int
    project: str
    source: str  # The ingested file.
    kind: str  # New, Change, Supersede or Delete.
    ranked: bool  # It is among the best from ordinary documents, of which there is a limit.
    evidence: list[Evidence]


def proposed(proposal: Proposal) -> Proposed:
    return {"id": proposal.pk, "title": proposal.title, "project": proposal.scope_label}
