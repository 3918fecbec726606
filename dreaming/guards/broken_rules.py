"""A user who repeats what is written down already shows that it is being broken.

Saying it once more will not help, so the reviewer is offered a guard for it, or else a pin.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from django.db.models import Q

from dreaming.guards import suggest
from governance.models import Proposal
from governance.models.review import ASKED_FOR
from governance.review import leads, proposals
from governance.review.proposals import Ask
from memories import audit
from memories.canon import pins, private_details
from memories.canon.content import Content, Evidence
from memories.models import Memory
from mori_common.language.statements import Statement
from mori_common.language.voices import Voice
from mori_common.text import one_line
from mori_common.types import Guard
from mori_core.actors import Actor

_LONGEST_PIN = pins.BUDGET // 5
_COMPARED = 500


def canon_with_the_guards(ask: Ask) -> Memory | None:
    """However it is worded, a rule whose guards canon has, or could have, is that rule again."""
    if not (guards := ask.content.get("guards")) or "paths" in ask.content:
        return None
    named = (guards[0].get("after") or guards[0].get("command") or guards[0]["edit"]).split()
    likely = ~Q(guards=[]) | Q(body__icontains=named[-1].strip("-*/"))
    for memory in Memory.objects.canon().true_in(ask.project).filter(likely, paths=[])[:_COMPARED]:
        theirs = memory.guards or suggest(memory.body)
        if all(guard in theirs for guard in guards):
            return memory
    return None


def answer_a_repeat(actor: Actor, ask: Ask, memory: Memory) -> Proposal | None:
    """Proposes a guard or a pin for canon that has neither. Call inside `governed_write`."""
    said = [item for item in _users(ask.evidence) if not _is_its_origin(item, memory)]
    is_private = private_details.leaves_closed(ask.project, memory.project)
    memory = Memory.objects.get(pk=memory.pk)  # It was found before the lock was taken.
    if not said or memory.guards or not pins.can_be_pinned(memory):
        return None
    guards = suggest(memory.body) or ([] if is_private else ask.content.get("guards", []))
    if not guards and (memory.pinned or pins.size_of(memory) > _LONGEST_PIN):
        return None
    change = replace(
        ask,
        content=_remedy(guards),
        target=memory,
        evidence=[] if is_private else said,
        provenance={} if is_private else ask.provenance,
        is_lead=False,
        insisted=False,
        signals=(),
        worth=max(ask.worth, ASKED_FOR),
    )
    proposal = proposals.propose(actor=actor, ask=change)
    if proposal.is_pending and not proposal.remark:
        proposal.remark = f"A user had to say this again, though it is canon. {_offer(guards)}"
        proposal.save(update_fields=["remark"])
    return proposal


def answer_repeats_of_files(
    actor: Actor, cards: Sequence[Proposal], lines: Sequence[Statement]
) -> None:
    """Adds a guard or a pin to each card or lead that says what one of these lines says."""
    guards_of = cache(suggest)
    for card in filter(_may_repeat_a_file, cards):
        own, ours = card.content.get("guards", []), Statement(card.body)
        alike = (line for line in lines if not ours.terms.isdisjoint(line.terms))
        if line := next(
            (each for each in alike if _says_the_same(ours, own, each, guards_of)), None
        ):
            guards, written = own or suggest(line.text), one_line(line.text, 120)
            why = f"A user had to say what an instruction file says: “{written}” {_offer(guards)}"
            with audit.governed_write():
                unchanged = Proposal.objects.undecided().filter(pk=card.pk, revision=card.revision)
                if current := unchanged.first():
                    leads.strengthen(actor, current, _remedy(guards), why)


def _may_repeat_a_file(card: Proposal) -> bool:
    is_untouched = not (card.remark or card.hand_picked or card.target_id)
    return is_untouched and bool(_users(card.evidence)) and leads.UNVERIFIED not in card.signals


def _says_the_same(
    ours: Statement,
    guards: Sequence[Guard],
    line: Statement,
    guards_of: Callable[[str], list[Guard]],
) -> bool:
    if ours.repeats(line) or ours.resembles(line):
        return True
    return bool(guards) and any(guard in guards for guard in guards_of(line.text))


def _users(evidence: Sequence[Evidence]) -> list[Evidence]:
    return [item for item in evidence if item.get("voice") == Voice.USER]


def _is_its_origin(item: Evidence, memory: Memory) -> bool:
    """A session that is forked, imported or dreamed again shows the very words that made it."""
    return any(
        item.get(key) and item.get(key) == first.get(key)
        for first in memory.evidence
        for key in ("at", "link")
    )


def _remedy(guards: list[Guard]) -> Content:
    return {"guards": guards} if guards else {"pinned": True}


def _offer(guards: Sequence[Guard]) -> str:
    return "A guard would hold agents to it." if guards else "A pin would put it in every brief."
