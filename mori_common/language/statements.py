"""How two statements relate, judged without a language model. It errs towards "distinct"."""

import re
from functools import cached_property
from itertools import product

from mori_common.language.claims import Claim
from mori_common.language.cues import is_question
from mori_common.language.search_terms import terms_of
from mori_common.language.sentences import split_sentences

SAME_MEANING = 0.8  # Cosine. Loose paraphrases fall below it, but so do different facts on a topic.
_SAME_TOPIC = 0.5
_MAX_SENTENCES, _LONGEST = 12, 4_000
_MAX_RETIRED_SENTENCES = 3  # One statement cannot retire a longer memory.

_GIVES_UP = re.compile(
    r"(?i)(?<!n't )(?<!not )(?<!never )\b(?:scrap|ditch|drop|abandon|forget|revert|rip out"
    r"|get rid of|(?:mov|switch)\w* (?:away from|off))\w* ((?:\S+ ?){1,3})"
)


class Statement:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def claims(self) -> list[Claim]:
        return [claim for claim in self._sentences if claim.terms]

    @cached_property
    def _sentences(self) -> list[Claim]:
        return list(map(Claim.of, split_sentences(self.text[:_LONGEST])[:_MAX_SENTENCES]))

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*(claim.terms for claim in self.claims))

    @cached_property
    def denied(self) -> frozenset[str]:
        """What it says not to use or do: "npm" in "pnpm, not npm"."""
        return frozenset().union(*(claim.denied for claim in self.claims))

    @cached_property
    def specifics(self) -> frozenset[str]:
        """Numbers, names and identifiers: swap one, and it is another statement."""
        return frozenset().union(*(claim.specifics for claim in self.claims))

    def overlap(self, other: "Statement") -> float:
        return len(self.terms & other.terms) / (len(self.terms | other.terms) or 1)

    def repeats(self, other: "Statement") -> bool:
        """It adds nothing to `other`, so nothing is lost if that one stands for both."""
        if self.text.split() == other.text.split():
            return True
        is_read_whole = len(self.text) <= _LONGEST and len(self._sentences) < _MAX_SENTENCES
        if not (is_read_whole and self.claims) or is_question(self.text):
            return False
        limits = (theirs for theirs in other._sentences if theirs.sets_a_limit)
        if not all(any(ours.adds_nothing_to(each) for ours in self._sentences) for each in limits):
            return False  # Without its "only" or "except", the rest of it is a wider rule.
        unread = iter(other._sentences)  # Steps in another order are another procedure.
        return all(
            any(map(ours.adds_nothing_to, unread)) for ours in self._sentences if ours.wording
        )

    def resembles(self, other: "Statement", closeness: float = 0) -> bool:
        """Probably the same thing in other words. That is a guess, so it merges nothing."""
        if self.repeats(other) and other.repeats(self):
            return True
        near = self.overlap(other) >= 0.7 or closeness >= SAME_MEANING
        return near and not self._substitutes(other) and not self.may_conflict(other)

    def may_conflict(self, other: "Statement") -> bool:
        """There is some sign that they disagree. Then neither may absorb the other."""
        is_short = len(self.claims) == len(other.claims) == 1
        return any(
            (is_short or ours.overlap(theirs) >= 0.25) and ours.may_conflict(theirs)
            for ours, theirs in product(self.claims, other.claims)
            if not any(map(ours.adds_nothing_to, other.claims))
        )

    def contradicts(self, other: "Statement", closeness: float = 0) -> bool:
        """Whether it contradicts `other` clearly enough to propose retiring that."""
        on_topic = self.overlap(other) >= 0.25 or closeness >= _SAME_TOPIC
        if not on_topic or is_question(self.text) or len(other.claims) > _MAX_RETIRED_SENTENCES:
            return False
        return any(ours.contradicts(theirs) for ours, theirs in product(self.claims, other.claims))

    def casts_doubt_on(self, earlier: "Statement") -> bool:
        """It may be a change of mind: enough to show the two side by side."""
        if self.terms.isdisjoint(earlier.terms) or is_question(self.text) or self.repeats(earlier):
            return False
        chosen = earlier.terms - earlier.denied
        names_it = (self.denied | self._given_up) & chosen & earlier.specifics
        uses = {claim.scope for claim in self.claims} & {claim.scope for claim in earlier.claims}
        is_swapped = (self.overlap(earlier) >= 0.5 or any(uses)) and self._substitutes(earlier)
        return bool(names_it) or is_swapped or self.is_at_odds_with(earlier)

    def is_at_odds_with(self, other: "Statement") -> bool:
        """On one subject, and probably not both true."""
        if self.terms.isdisjoint(other.terms):
            return False
        is_near = self.overlap(other) >= 0.5 and self.may_conflict(other)
        return is_near or self.contradicts(other) or other.contradicts(self)

    def differs_from(self, other: "Statement") -> bool:
        """Clearly more than a rewording: it disagrees, swaps something, or adds to `other`."""
        extends = self.terms > other.terms or bool(self.specifics - other.terms)
        keeps_most = 5 * len(self.terms & other.terms) >= 3 * len(other.terms)
        extends |= keeps_most and len(self.terms - other.terms) > 1
        is_swapped = self.overlap(other) >= 0.4 and self._substitutes(other)
        is_varied = self.terms == other.terms and not self.repeats(other)
        return extends or is_swapped or is_varied or self.may_conflict(other)

    @cached_property
    def _given_up(self) -> set[str]:
        return set(terms_of(" ".join(_GIVES_UP.findall(self.text[:_LONGEST]))))

    def _substitutes(self, other: "Statement") -> bool:
        """One thing stands where the other has another: pnpm for Yarn, staging for production."""
        ours, theirs = self.terms - other.terms, other.terms - self.terms
        one_word = {term for term in ours | theirs if f"{term}e" in ours | theirs}  # Queued, queue.
        one_word |= {f"{term}e" for term in one_word}
        ours, theirs = ours - one_word, theirs - one_word
        in_one_place = sorted((len(ours), len(theirs))) in ([1, 1], [1, 2])
        return in_one_place or bool(self.specifics & ours and other.specifics & theirs)
