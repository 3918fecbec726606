"""How two statements relate, judged without a language model. It errs towards "distinct"."""

import re
from functools import cached_property
from itertools import product

from governance.review.claims import Claim

SAME_MEANING = 0.8  # Cosine. Loose paraphrases fall below it, but so do different facts on a topic.
_SAME_TOPIC = 0.5
_MAX_SENTENCES = 12
_ONE_POINT = 3  # Sentences. A longer memory says more than one new statement can retire.

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n\s*(?:\n|[-*] )")
_QUESTION = re.compile(
    r"(?i)\?[\W_]*$|[¿？]|^\W*(?:(?:so|and|but|wait|hmm+|ok|btw)\W+)*"
    r"(?:(?:(?:why|how|what|where) )?"
    r"(?:do|does|did|should|shall|can|could|would|are|is)(?:n['’]?t)? (?:we|you|i|it|there)\b"
    r"|i wonder|what if)"
)


def is_question(text: str) -> bool:
    """It only asks: no sentence of it states anything."""
    return all(_QUESTION.search(part) for part in _SENTENCE_END.split(text.strip()))


class Statement:
    def __init__(self, text: str) -> None:
        self.text = text[:4_000]

    @cached_property
    def claims(self) -> list[Claim]:
        """One for each sentence, without its reason."""
        claims = map(Claim.of, _SENTENCE_END.split(self.text)[:_MAX_SENTENCES])
        return [claim for claim in claims if claim.terms]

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
        """It claims nothing that `other` does not, though its reason may be worded otherwise."""
        if self.text == other.text:
            return True
        is_read_whole = len(_SENTENCE_END.split(self.text)) <= _MAX_SENTENCES
        can_tell = is_read_whole and self.claims and not is_question(self.text)
        return bool(can_tell) and all(any(map(c.is_same, other.claims)) for c in self.claims)

    def resembles(self, other: "Statement", closeness: float = 0) -> bool:
        """Near enough for one decision to serve both."""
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
            if not any(map(ours.is_same, other.claims))
        )

    def contradicts(self, other: "Statement", closeness: float = 0) -> bool:
        """Surely enough to propose retiring `other`."""
        on_topic = self.overlap(other) >= 0.25 or closeness >= _SAME_TOPIC
        if not on_topic or is_question(self.text) or len(other.claims) > _ONE_POINT:
            return False
        return any(ours.contradicts(theirs) for ours, theirs in product(self.claims, other.claims))

    def _substitutes(self, other: "Statement") -> bool:
        """One thing stands where the other has another: pnpm for Yarn, staging for production."""
        ours, theirs = self.terms - other.terms, other.terms - self.terms
        one_word = {term for term in ours | theirs if f"{term}e" in ours | theirs}  # Queued, queue.
        one_word |= {f"{term}e" for term in one_word}
        ours, theirs = ours - one_word, theirs - one_word
        in_one_place = sorted((len(ours), len(theirs))) in ([1, 1], [1, 2])
        return in_one_place or bool(self.specifics & ours and other.specifics & theirs)
