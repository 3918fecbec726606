"""Warnings found after a proposal was made. The desk shows them, and ranks that card last."""

from django.db.models import F

from governance.models import Proposal
from governance.models.review import Doubt

REVERSED, TWIN, GONE, AGAINST_RULES = "reversed", "twin", "gone", "against_rules"


def note(proposal: Proposal, kind: str, doubt: Doubt | None) -> bool:
    """Sets a doubt, or clears it for None; True if it changed. Call inside `governed_write`."""
    row = Proposal.objects.undecided().filter(pk=proposal.pk)
    before = row.values_list("doubts", flat=True).first()
    if before is None or before.get(kind) == doubt:
        return False
    others = {name: each for name, each in before.items() if name != kind}
    row.update(doubts={**others, kind: doubt} if doubt else others, revision=F("revision") + 1)
    return True
