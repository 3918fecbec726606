"""The last word on a precedent's matter. It is a guess, so it is told beside the precedent."""

from collections.abc import Sequence

from briefs.models import Precedent
from briefs.precedents.bearing import by_words
from briefs.precedents.embedding import vectors_of
from briefs.precedents.turns import sums_up
from briefs.precedents.word_index import WordHit
from mori_common.language.reversals import speaks_of_a_change, speaks_of_a_reversal

_IN_THE_SAME_TALK, _IN_ANOTHER = 0.4, 0.55  # Cosines at which two passages are on one matter.
_BY_WORDS_ALONE = 0.3


def in_the_same_talk(precedent: Precedent, later_turns: Sequence[Precedent]) -> list[Precedent]:
    """A discussion's later turns correct its earlier ones, and its last sums it up. Once files
    are being edited, a later turn is mostly the next piece of work."""
    ours = vectors_of(precedent)

    def goes_on_with_it(turn: Precedent) -> bool:
        if ours is None or (theirs := vectors_of(turn)) is None:
            return sums_up(turn.answer) or may_amend(turn)
        if sums_up(turn.answer) or speaks_of_a_reversal(turn.said):
            return bool((ours @ theirs[0]).max() >= _IN_THE_SAME_TALK)
        return bool(not turn.files and ours[0] @ theirs[0] >= _IN_ANOTHER)

    return list(filter(goes_on_with_it, later_turns))


def are_one_matter(earlier: Sequence[Precedent], other: Precedent, hit: WordHit) -> bool:
    """`hit` is the other's match for the words of the earlier ones."""
    ours, theirs = [v for p in earlier if (v := vectors_of(p)) is not None], vectors_of(other)
    if not ours or theirs is None:
        return by_words(hit) >= _BY_WORDS_ALONE
    return any((vectors[0] @ theirs.T).max() >= _IN_ANOTHER for vectors in ours)


def may_amend(precedent: Precedent) -> bool:
    return any(map(speaks_of_a_change, (precedent.subject, precedent.said, precedent.answer)))


def latest_after(precedent: Precedent, others: Sequence[Precedent]) -> Precedent | None:
    """Of an order and its whole turn, the turn."""
    later = (p for p in others if p.link != precedent.link and p.place > precedent.place)
    return max(later, key=lambda p: (p.place, p.kind == Precedent.Kind.TURN), default=None)
