"""Finding a precedent by its handle, and withdrawing one."""

import re

from briefs.models import Precedent
from governance.models import Proposal
from governance.review import leads, proposals
from memories import audit
from mori_core.actors import Actor
from mori_core.errors import NotFound

HANDLE = re.compile(r"(?i)\[?p([0-9]{1,18})\]?")


def get_precedent(actor: Actor, handle: str) -> Precedent:
    named = HANDLE.fullmatch(handle.strip())
    rows = Precedent.objects.visible_to(actor).select_related("project")
    if precedent := named and rows.filter(pk=int(named[1])).first():
        return precedent
    raise NotFound("No precedent that you may read has that handle. One looks like p42.")


def withdraw(*, actor: Actor, handle: str) -> Precedent:
    """Nobody is told it again. Its author may do that, or a reviewer; its source stays."""
    actor.require_write()
    precedent = get_precedent(actor, handle)
    if precedent.owner_id is None or precedent.owner_id != actor.user_id:
        actor.require_review(precedent.project_id)
    with audit.governed_write():
        same_words = Precedent.objects.filter(project=precedent.project, link=precedent.link)
        repeats = Precedent.objects.filter(
            project=precedent.project, owner=precedent.owner_id, said=precedent.said
        ).exclude(said="")
        links = {precedent.link, *repeats.values_list("link", flat=True)}
        (same_words | repeats).update(is_withdrawn=True)
        if precedent.owner_id == actor.user_id:
            _withdraw_proposals(actor, precedent, links)
        audit.record(actor, "precedent.withdraw", precedent.handle, project_id=precedent.project_id)
    return precedent


def _withdraw_proposals(actor: Actor, precedent: Precedent, links: set[str]) -> None:
    """Those that rest on these words alone."""
    own = Proposal.objects.undecided().filter(project=precedent.project, proposer=actor.user_id)
    for proposal in own.filter(hand_picked=False):
        if proposal.evidence and all(item.get("link") in links for item in proposal.evidence):
            if proposal.is_lead:
                leads.drop([proposal])
            else:
                proposal.status_before, proposal.note = proposal.status, "Its author withdrew it."
                proposals.withdraw(actor=actor, proposal=proposal)
