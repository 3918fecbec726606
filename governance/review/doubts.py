"""What has come to light about a card since it was made. The desk shows it, and ranks it last."""

from django.db.models import F

from governance.models import Proposal
from governance.models.review import Doubt

REVERSED, TWIN, GONE, AGAINST_RULES = "reversed", "twin", "gone", "against_rules"


def note(proposal: Proposal, kind: str, doubt: Doubt | None) -> bool:
    """Inside the caller's governed write. None clears that kind. True if anything changed."""
    row = Proposal.objects.undecided().filter(pk=proposal.pk)
    before = row.values_list("doubts", flat=True).first()
    if before is None or before.get(kind) == doubt:
        return False
    others = {name: each for name, each in before.items() if name != kind}
    row.update(doubts={**others, kind: doubt} if doubt else others, revision=F("revision") + 1)
    return True
