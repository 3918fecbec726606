"""Finding a precedent by its handle, and withdrawing one."""

import re

from django.db.models import Q, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from briefs.models import Precedent
from briefs.precedents.orders import is_a_repeat
from briefs.precedents.screening import rests_on
from governance.models import Proposal
from governance.review import leads, proposals
from memories import audit
from memories.cleanup.retention import days_ago
from mori_common.language.statements import Statement
from mori_core.actors import Actor
from mori_core.errors import NotFound

Kind = Precedent.Kind
_ORDERS = 300  # The latest, among which repeats are looked for.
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
        rows = Precedent.objects.filter(pk__in=[each.pk for each in _with_its_repeats(precedent)])
        rows.update(is_withdrawn=True, changed_at=timezone.now())
        audit.record(actor, "precedent.withdraw", precedent.handle, project_id=precedent.project_id)
    if precedent.owner_id == actor.user_id:
        _withdraw_proposals(actor, list(rows))
    return precedent


def _with_its_repeats(precedent: Precedent) -> list[Precedent]:
    """The same order in other words, and the turns that hold it. A turn takes its orders along."""
    theirs = Precedent.objects.filter(project=precedent.project, owner=precedent.owner_id).defer(
        "vector"
    )
    if precedent.kind != Kind.ORDER:
        return list(theirs.filter(link=precedent.link))
    said, latest = (
        Statement(precedent.said),
        theirs.filter(kind=Kind.ORDER).order_by("-at")[:_ORDERS],
    )
    repeats = [precedent, *(each for each in latest if is_a_repeat(said, Statement(each.said)))]
    return [*repeats, *theirs.filter(kind=Kind.TURN, link__in=[each.link for each in repeats])]


def withdraw_late_proposals() -> None:
    """A dream may read a session only after its author has withdrawn an order in it."""
    lately = Precedent.objects.filter(is_withdrawn=True, changed_at__gt=days_ago(2))
    for order in lately.filter(kind=Kind.ORDER).defer("vector"):
        _withdraw_proposals(Actor.pipeline("dream", order.project_id, order.owner_id), [order])


def _withdraw_proposals(actor: Actor, words: list[Precedent]) -> None:
    """Those that rest on these words alone. Where there are orders, not on the rest of a turn."""
    words = [each for each in words if each.kind == Kind.ORDER] or words
    own = Proposal.objects.undecided().filter(project=words[0].project_id, proposer=actor.user_id)
    citing = own.alias(cited=Cast("evidence", TextField())).filter(hand_picked=False)
    citing = citing.filter(Q(*(("cited__contains", w.link) for w in words), _connector=Q.OR))
    for pk in [proposal.pk for proposal in citing if rests_on(proposal, words)]:
        with audit.governed_write():
            if (proposal := own.filter(pk=pk).first()) and proposal.is_lead:
                leads.drop([proposal])
            elif proposal:
                proposal.status_before, proposal.note = proposal.status, "Its author withdrew it."
                proposals.withdraw(actor=actor, proposal=proposal)
