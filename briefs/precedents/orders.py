"""The standing orders in what a person typed, and the later words that may take one back."""

import re
from collections.abc import Sequence

from briefs.models import Precedent
from briefs.precedents.quoting import shortened
from briefs.precedents.turns import Turn
from dreaming.distillers.local.prompts import Remark, asks_to_remember, read_remarks
from dreaming.findings import Segment
from dreaming.judge.scoring import Setting
from governance.models.review import ASKED_FOR
from mori_common.language.cues import PASSING
from mori_common.language.phrasing import goes_on, stands_alone
from mori_common.language.preferences import is_personal
from mori_common.language.reversals import speaks_of_a_reversal
from mori_common.language.search_terms import terms_of
from mori_common.language.sentences import short_sentences
from mori_common.language.statements import Statement
from mori_common.language.voices import Voice
from mori_common.redaction.private_tags import PLACEHOLDER

THRESHOLD = 0.15  # Lower than a proposal's: it costs no reviewer's time, and only five are told.
LONGEST = 360
_MOST = 5  # In one prompt.
_SAYS_NOTHING = frozenset(terms_of("always never use make keep now must need go back said"))
_PERSONAL = 0.6  # The least chance of a preference, which the judge was not fitted on.


def remarks_in(turn: Turn) -> list[Remark]:
    setting = Setting(len(short_sentences(turn.said)) or 1, turn.is_first, bool(turn.objected_to))
    return read_remarks(turn.said, setting)


def orders_in(remarks: Sequence[Remark], earlier: Sequence[Precedent]) -> list[Precedent]:
    """The sentences of one prompt that may outlast their task, or take back an earlier order."""
    chances = list(map(_chance_of, remarks))
    standing = [(order, Statement(order.said)) for order in earlier]
    found: list[Precedent] = []
    quoted: set[int] = set()
    for place in sorted(range(len(remarks)), key=lambda place: -chances[place]):
        if place in quoted or len(found) == _MOST:
            continue
        remark, lasts = remarks[place], chances[place] >= THRESHOLD
        later = Statement(remark.core)
        taken_back = (order for order, said in standing if _takes_back(remark, later, said, lasts))
        amends = next(taken_back, None)
        if not (lasts or amends):
            continue
        places = _with_its_context(remarks, place)
        quoted.update(places)
        said = " ".join(" ".join(remarks[each].sentence for each in places).split())
        order = Precedent(kind=Precedent.Kind.ORDER, position=place, amends=amends, rules=True)
        order.said, order.chance = shortened(said, LONGEST), chances[place] * lasts
        order.is_personal = is_personal(remark.sentence)
        found.append(order)
    return found


def _with_its_context(remarks: Sequence[Remark], place: int) -> list[int]:
    """The sentence that its "it" points to, and one that goes on from it, if they fit."""
    places, own = [place], remarks[place].sentence
    beside = [place - 1] * (place > 0 and not stands_alone(remarks[place].core))
    following = remarks[place + 1 : place + 2]
    if following and (goes_on(following[0].core) or own.endswith(":")):
        beside.append(place + 1)
    for other in beside:
        is_alike = is_personal(remarks[other].sentence) == is_personal(own)
        if is_alike and sum(len(remarks[n].sentence) + 1 for n in (*places, other)) <= LONGEST:
            places.append(other)
    return sorted(places)


def _chance_of(remark: Remark) -> float:
    if PLACEHOLDER in remark.sentence:
        return 0
    if asks_to_remember(Segment(Voice.USER, remark.sentence, "", "")):
        return max(remark.chance, ASKED_FOR)
    if is_personal(remark.sentence) and not remark.signals & PASSING:
        return max(remark.chance, _PERSONAL)
    return remark.chance


def _takes_back(remark: Remark, later: Statement, order: Statement, lasts: bool) -> bool:
    """It only seems to, so the two are told side by side."""
    shared = later.terms & order.terms - _SAYS_NOTHING
    if not shared or "question" in remark.signals:
        return False
    numbers = [set(re.findall(r"\b\d+", each.text)) for each in (later, order)]
    has_another_number = (
        later.overlap(order) >= 0.3 and all(numbers) and numbers[0].isdisjoint(numbers[1])
    )
    is_brief = len(later.terms) < 6  # It names little but what it takes back.
    is_a_reversal = later.overlap(order) >= (0.1 if is_brief else 0.15) and speaks_of_a_reversal(
        remark.sentence
    )
    # Among all that a person says, some sentence always seems at odds with an order by chance.
    is_plain = is_brief or (lasts and bool(later.denied or order.denied))
    is_a_rival = is_plain and later.overlap(order) >= 0.2 and later.casts_doubt_on(order)
    return bool(is_a_reversal or has_another_number or is_a_rival)


def is_a_repeat(ours: Statement, theirs: Statement) -> bool:
    return ours.overlap(theirs) > 0.4 and ours.resembles(theirs)
