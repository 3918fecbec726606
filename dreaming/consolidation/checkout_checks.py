"""Checks pending proposals against a checkout, for missing code and contradicting rules."""

import re
from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from dreaming.guards.broken_rules import answer_repeats_of_files
from governance.curation.anchors import AnchorFinding
from governance.models import Proposal
from governance.models.review import DISTILLED, Doubt
from governance.review import doubts
from memories import audit
from memories.models import Project
from mori_common.language.sentences import LONGEST_SENTENCE, sentences
from mori_common.language.statements import Statement
from mori_common.redaction import scrub
from mori_common.text import one_line
from mori_core.actors import Actor

MAX_CARDS = 300  # The newest.
_MAX_LINES, _MAX_LEADS, _FRESH = 600, 30, timedelta(days=7)
_NAMED_SYMBOL = re.compile(r"`(\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z])\w*)(?:\(\))?`")


def cards_to_check(actor: Actor, project: Project | None) -> list[Proposal]:
    """The newest pending proposals in the project. A write key sees only its owner's."""
    cards = Proposal.objects.visible_to(actor).pending().filter(source__in=DISTILLED)
    newest = cards.filter(project=project).exclude(project=None).order_by("-pk")[:MAX_CARDS]
    return [card for card in newest if card.body]


def fresh_leads(actor: Actor, project: Project | None) -> list[Proposal]:
    """The latest from the actor's own sessions. One may only repeat an instruction file."""
    own = Proposal.objects.leads().filter(
        project=project, proposer=actor.user_id or 0, source="dream"
    )
    return list(own.filter(created_at__gt=timezone.now() - _FRESH).order_by("-pk")[:_MAX_LEADS])


def named_by(card: Proposal) -> list[str]:
    """The files and symbols that a proposal names, as anchors."""
    symbols = [f"#{name}" for name in dict.fromkeys(_NAMED_SYMBOL.findall(card.body))]
    return [*card.content.get("anchors", []), *symbols[:3]]


def check_cards(
    *, actor: Actor, project: Project, findings: Sequence[AnchorFinding], instructions: str
) -> int:
    """Returns how many are in doubt. Of `instructions`, only a line about a card is stored."""
    actor.require_write()
    said = sentences(scrub(instructions, 100_000, project.extra_patterns))
    lines = [Statement(line) for line in said if len(line) <= LONGEST_SENTENCE][:_MAX_LINES]
    by_id, noted = {finding["id"]: finding for finding in findings}, []
    answer_repeats_of_files(
        actor, [*cards_to_check(actor, project), *fresh_leads(actor, project)], lines
    )
    for card in cards_to_check(actor, project):
        if not card.bundle:  # A rule file's own proposals are not checked against it.
            noted.append((card, doubts.AGAINST_RULES, _contradiction(card, lines)))
        if card.pk in by_id:
            noted.append((card, doubts.GONE, _gone(actor, card, by_id[card.pk])))
    if changed := [
        (card, kind, doubt) for card, kind, doubt in noted if card.doubts.get(kind) != doubt
    ]:
        with audit.governed_write():
            for card, kind, doubt in changed:
                doubts.note(card, kind, doubt)
    return len({card.pk for card, _, doubt in noted if doubt})


def _gone(actor: Actor, card: Proposal, finding: AnchorFinding) -> Doubt | None:
    gone = [anchor.lstrip("#") for anchor in named_by(card) if anchor in finding.get("gone", [])]
    where = "the default branch" if finding["default_branch"] else f"{actor.user_name}'s checkout"
    return Doubt(text=f"Gone from {where}: {', '.join(gone)}.") if gone else None


def _contradiction(card: Proposal, lines: Sequence[Statement]) -> Doubt | None:
    ours = Statement(card.body)
    at_odds = (line for line in lines if ours.is_at_odds_with(line) and not line.repeats(ours))
    line = next(at_odds, None)
    said = one_line(line.text, 200) if line else ""
    return Doubt(text=f"An instruction file says otherwise: “{said}”") if said else None
