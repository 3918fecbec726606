"""The proposals and leads that were made from a document."""

import re
from collections.abc import Collection

from governance.models import Proposal

_LINK = re.compile(r"/documents/(\d+)\b")


def made_from(project_id: int, document_ids: Collection[int]) -> list[Proposal]:
    """The proposals and leads made from those documents, oldest first."""
    ingested = Proposal.objects.filter(project=project_id, source="ingest")
    links = ingested.values_list("pk", "evidence__0__link") if document_ids else []
    ids = [pk for pk, link in links if _document_in(link) in document_ids]
    found = Proposal.objects.select_related("target", "outcome").in_bulk(ids)
    return [found[pk] for pk in sorted(found)]


def source_of(proposal: Proposal) -> int | None:
    """The id of its document. The first piece of evidence is always a proposal's own."""
    return _document_in(proposal.evidence[0].get("link"))


def _document_in(link: str | None) -> int | None:
    return int(found[1]) if (found := _LINK.match(link or "")) else None
