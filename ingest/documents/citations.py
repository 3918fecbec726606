"""The proposals and leads that were made from a document."""

import re
from collections.abc import Collection

from governance.models import Proposal

_LINK = re.compile(r"/documents/(\d+)\b")


def made_from(project_id: int, document_ids: Collection[int]) -> list[Proposal]:
    """By the first piece of evidence, which is always a proposal's own. Oldest first."""
    ingested = Proposal.objects.filter(project=project_id, source="ingest")
    links = ingested.values_list("pk", "evidence__0__link") if document_ids else []
    ids = [pk for pk, link in links if (n := _LINK.match(link or "")) and int(n[1]) in document_ids]
    found = Proposal.objects.select_related("target", "outcome").in_bulk(ids)
    return [found[pk] for pk in sorted(found)]
