"""Whether a proposal describes work that has not been merged."""

from collections.abc import Iterable

from governance.models import Proposal
from ingest.models import Event, Session
from memories.models import MemoryType
from mori_common.events import LIST_LIMIT

_TRUNKS = ("", "main", "master", "trunk", "develop")
_RECENT_SESSIONS = 20


def note_unmerged(proposals: Iterable[Proposal]) -> None:
    for proposal in proposals:
        branch = _unmerged_branch(proposal)
        if branch != proposal.unmerged_branch:
            Proposal.objects.filter(pk=proposal.pk).update(unmerged_branch=branch)


def _unmerged_branch(proposal: Proposal) -> str:
    branch = str(proposal.provenance.get("branch", ""))
    # A way of working holds wherever it was said, unless it cites code.
    is_habit = proposal.content.get("type") in (MemoryType.PATTERN, MemoryType.PROFILE)
    if branch in _TRUNKS or (is_habit and not proposal.content.get("anchors")):
        return ""
    unmerged = _latest_report(proposal)
    is_merged = unmerged is not None and len(unmerged) < LIST_LIMIT and branch not in unmerged
    return "" if is_merged else branch


def _latest_report(proposal: Proposal) -> list[str] | None:
    """The branches that its author's machine last said were unmerged, since that session began."""
    own = Session.objects.filter(project=proposal.project_id, owner=proposal.proposer_id)
    source = own.filter(external_id=proposal.provenance.get("session_id", "")).first()
    if source is None:
        return None
    since = own.filter(machine=source.machine, pk__gte=source.pk).order_by("-pk")
    reports = Event.objects.filter(
        session__in=list(since[:_RECENT_SESSIONS]),
        kind__in=[Event.Kind.SESSION_START, Event.Kind.SESSION_END],
        data__has_key="unmerged",
    ).exclude(session=source, kind=Event.Kind.SESSION_START)
    latest = reports.order_by("pk").last()
    return list(latest.data["unmerged"]) if latest else None
