"""How likely a precedent is to bear on a prompt.

A match is not enough: most earlier turns on the same code only report progress. So the judge also
weighs whether the passage settles anything, and whether the prompt is routine. It is fitted by
`python -m benchmarks.fit_precedents`, on model-labelled pairs from the teams that it credits.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log1p, sqrt

from briefs.models import Precedent
from briefs.precedents.embedding import vector_of, vectors_of
from briefs.precedents.word_index import WordHit
from memories.search.embeddings import embedder
from mori_common.language.detection import is_english

# Log-odds for each signal.
WITH_MEANING = {
    "base": -4.18,
    "likeness": 0.76,
    "meaning": 1.33,
    "reasons": 0.25,
    "richness": 0.42,
    "rules": 0.49,
    "concludes": 1.08,
    "opens": -0.63,
    "lasts": 1.0,
    "order": 0.56,
    "written": 1.41,
    "chores": -0.36,
    "crowd": -0.49,
}
WORDS_ONLY = {
    "base": -3.58,
    "likeness": 0.86,
    "reasons": 0.22,
    "richness": 0.27,
    "rules": 0.32,
    "concludes": 0.9,
    "opens": -0.29,
    "lasts": 0.83,
    "order": 0.76,
    "written": 1.1,
    "chores": -0.17,
    "crowd": -0.26,
}
THRESHOLD = 0.25
_FOR_A_SECOND = 0.9  # The runner-up bears on a prompt much less often than its odds say.
SAME_MATTER = 2.8  # The least `likeness`. The judge has seen no pair that is less alike.
_MOST_LIKENESS = 6  # Beyond it the prompt is a copy of an earlier one, and that says nothing more.
_USUAL_MEANING, _MOST_MEANING = 2.6, 4.2  # What embeddings add to the likeness of a good match.
_REASONS = re.compile(
    r"(?i)\b(?:because|so that|instead|rather than|never|always|must|only|should|not|otherwise"
    r"|exactly)\b"
)
_CHORES = re.compile(
    r"(?i)\b(?:commit\w*|push\w*|PRs?|merged?|branch|review\w*|phase|issues?|comments?)\b"
)


@dataclass(frozen=True)
class Weighed:
    precedent: Precedent
    signals: Mapping[str, float]

    @property
    def odds(self) -> float:
        weights = WITH_MEANING if "meaning" in self.signals else WORDS_ONLY
        return weights["base"] + sum(weights.get(name, 0) * x for name, x in self.signals.items())

    @property
    def is_on_the_matter(self) -> bool:
        return self.signals["likeness"] >= SAME_MATTER


def may_be_alike(hit: WordHit) -> bool:
    """If none is, the prompt need not be embedded, nor any row be read."""
    return by_words(hit) + _MOST_MEANING >= SAME_MATTER


def by_words(hit: WordHit) -> float:
    return 2 * hit.words - 0.8 * hit.size + 0.5 * hit.lead


def weigh(prompt: str, hit: WordHit, precedent: Precedent) -> Weighed:
    Kind = Precedent.Kind
    signals = {
        "reasons": log1p(len(_REASONS.findall(precedent.text))),
        "richness": hit.richness - 4,
        "rules": precedent.rules,
        "concludes": precedent.concludes,
        "opens": precedent.opens,
        "lasts": sqrt(precedent.chance),
        "order": precedent.kind == Kind.ORDER,
        "written": precedent.kind in (Kind.COMMIT, Kind.THREAD),
        "chores": log1p(len(_CHORES.findall(prompt[:400]))),
        "crowd": hit.crowd,
        "by_words": min(by_words(hit) + _USUAL_MEANING, _MOST_LIKENESS),
    }
    likeness = signals["by_words"]
    can_compare = embedder.is_ready() and is_english(prompt) and is_english(precedent.said)
    if can_compare and (vectors := vectors_of(precedent)) is not None:
        meaning, of_its_subject = (vectors @ vector_of(prompt[:400])).tolist()
        likeness = by_words(hit) + 3 * meaning + 3 * max(meaning, of_its_subject)
        signals["meaning"] = meaning
    return Weighed(precedent, {**signals, "likeness": min(likeness, _MOST_LIKENESS)})


def that_bear(weighed: Sequence[Weighed]) -> list[Precedent]:
    """The likeliest first. An order gives way to its whole turn, if that is on the matter too."""
    alike = sorted((each for each in weighed if each.is_on_the_matter), key=lambda each: -each.odds)
    turns = {
        w.precedent.link: w.precedent for w in alike if w.precedent.kind == Precedent.Kind.TURN
    }
    bear = [w for n, w in enumerate(alike) if w.odds > THRESHOLD + _FOR_A_SECOND * bool(n)]
    return [turns.get(each.precedent.link, each.precedent) for each in bear]
