"""Bundles: a rule file or a folder of decision records is agreed already, so it is one card.

Each section is still a proposal of its own, and becomes a memory of its own.
"""

from typing import Any

from governance.models import Proposal
from governance.models.review import ProposalQuerySet
from governance.review import decisions
from memories.canon.anatomy import CHECKS


def members_of(item: Proposal) -> ProposalQuerySet:
    """The pending proposals of the item's bundle, in their file's order."""
    waiting = Proposal.objects.awake().cards().filter(project=item.project_id, bundle=item.bundle)
    return waiting.order_by("pk") if item.bundle else waiting.none()


def bundle_context(item: Proposal) -> dict[str, Any]:
    """Template context for a bundle of two or more. A section with a warning starts unticked."""
    members = list(members_of(item)[: decisions.MAX_BULK])
    if len(members) < 2 or item not in members:
        return {}
    warnings = (
        [*(doubt["text"] for doubt in each.doubts.values()), *map(CHECKS.get, each.checks)]
        for each in members
    )
    return {
        "item": members[0],
        "bundled": list(zip(members, warnings, strict=True)),
        "has_guards": any(each.content.get("guards") for each in members),
    }
