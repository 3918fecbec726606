"""The standing orders in what a person typed, and the later words that may take one back."""

from collections.abc import Iterator, Sequence

from briefs.models import Precedent
from briefs.precedents.quoting import GAP, shortened
from briefs.precedents.turns import Turn
from dreaming.distillers.local.prompts import Remark, asks_to_remember, read_remarks
from dreaming.findings import Segment
from dreaming.judge.scoring import Setting
from governance.models.review import ASKED_FOR
from mori_common.language.cues import PASSING
from mori_common.language.phrasing import stands_alone
from mori_common.language.preferences import is_personal
from mori_common.language.sentences import short_sentences
from mori_common.language.statements import Statement
from mori_common.language.voices import Voice
from mori_common.redaction.private_tags import PLACEHOLDER

THRESHOLD = 0.15  # Lower than a proposal's: it costs no reviewer's time, and only five are told.
LONGEST = 360
_PERSONAL = 0.6  # The least chance of a preference, which the judge was not fitted on.


def remarks_in(turn: Turn) -> list[Remark]:
    setting = Setting(len(short_sentences(turn.said)) or 1, turn.is_first, bool(turn.objected_to))
    return read_remarks(turn.said, setting)


def order_in(turn: Turn, remarks: Sequence[Remark]) -> Precedent | None:
    """The sentences of one prompt that may outlast their task, as one quote."""
    chances = {place: _chance_of(remark) for place, remark in enumerate(remarks)}
    best = sorted((p for p in chances if chances[p] >= THRESHOLD), key=lambda p: -chances[p])[:3]
    if not best:
        return None
    personal = is_personal(remarks[best[0]].sentence)
    places = {place for place in best if is_personal(remarks[place].sentence) == personal}
    if not stands_alone(remarks[min(places)].core):  # What "it" means is in the sentence before.
        places.add(max(min(places) - 1, 0))
    while len(quote := _joined(remarks, sorted(places))) > LONGEST and len(places) > 1:
        places.remove(min(places, key=chances.__getitem__))
    return Precedent(
        kind=Precedent.Kind.ORDER,
        said=shortened(quote, LONGEST),
        chance=chances[best[0]],
        is_personal=personal,
        rules=True,
    )


def _chance_of(remark: Remark) -> float:
    if PLACEHOLDER in remark.sentence:
        return 0
    if asks_to_remember(Segment(Voice.USER, remark.sentence, "", "")):
        return max(remark.chance, ASKED_FOR)
    if is_personal(remark.sentence) and not remark.signals & PASSING:
        return max(remark.chance, _PERSONAL)
    return remark.chance


def _joined(remarks: Sequence[Remark], places: Sequence[int]) -> str:
    gaps = (f"{GAP} " * (n > 0 and place - 1 not in places) for n, place in enumerate(places))
    said = (" ".join(remarks[place].sentence.split()) for place in places)
    return " ".join(map("".join, zip(gaps, said, strict=True)))


def taking_back(remarks: Sequence[Remark], earlier: Sequence[Precedent]) -> Iterator[Precedent]:
    """Sentences that seem to say otherwise than an earlier order. They only stand beside it."""
    orders = [(order, Statement(order.said)) for order in earlier]
    for remark in remarks:
        later = Statement(remark.core)
        for order in (order for order, said in orders if later.casts_doubt_on(said)):
            quote = shortened(" ".join(remark.sentence.split()), LONGEST)
            yield Precedent(kind=Precedent.Kind.ORDER, said=quote, amends=order, rules=True)
