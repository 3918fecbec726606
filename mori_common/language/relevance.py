"""How likely a memory is to bear on a piece of work, for the server and for a client alone.

The weights are fitted by `python -m benchmarks.fit_recall`, on prompts from entireio/cli
(MIT, © 2026 Entire Inc.) that are model-labelled.
"""

from __future__ import annotations

from math import log, sqrt

from mori_common.language.detection import language_of
from mori_common.language.keywords import keywords
from mori_common.text import cap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping

    from mori_common.types import CanonEntry, Json

MAX_MEMORIES = 50_000
QUESTION_CHARACTERS, CONTEXT_CHARACTERS = 3_000, 600
# Log-odds for each signal. `meaning` needs the server's embedding model.
WITH_MEANING = {"base": -6.9, "share": 2.1, "lead": 4.2, "title": 1.9, "meaning": 8.0}
WORDS_ONLY = {"base": -6.1, "share": 4.4, "lead": 4.1, "title": 1.9}
THRESHOLD = -2.0
_WORDS_PENALTY = 0.3  # Without it, one word of a title would be enough to match.
_FITTED_AMONG = 150  # Memories in the fitted set. With more, more match by chance.
_MIN_TOTAL = 50  # With fewer memories, a word's rarity says nothing.
_MIN_RARITY = 0.2
_MOST_POSTINGS = 30_000  # Read for one query, the highest-weighted words first.
_COMPOUNDING, _SHORTEST_PART = ("german", "russian"), 5  # Their words are built of others.
_PART = "~"  # Marks the start or the end of a longer word.
_SHIFT, _STEPS = 32, 90  # A posting is three characters, of which none may be a control.


def build_index(entries: Iterable[CanonEntry]) -> dict[str, str]:
    """For each word, its postings: an entry's row, its BM25 weight, and its share of the title."""
    from collections import Counter

    rows, holding = [], Counter[str]()
    for entry in entries:
        language = language_of(f"{entry['title']} {entry['text']}")
        headline = keywords(f"{entry['name'].replace('-', ' ')} {entry['title']}", language)
        counts = Counter(
            headline + keywords(" ".join([entry["text"], *entry["anchors"]]), language)
        )
        rows.append((counts, set(headline), sum(counts.values())))
        if language in _COMPOUNDING:
            counts.update({_PART + part for word in counts for part in _ends_of(word)})
        holding.update(counts.keys())
    rarities = {word: rarity(number, len(rows)) for word, number in holding.items()}
    postings: dict[str, list[str]] = {word: [] for word in holding}
    average = sum(length for _, _, length in rows) / max(len(rows), 1) or 1
    for row, (counts, titled, length) in enumerate(rows):
        damping, whole = 0.3 + 0.9 * length / average, sum(map(rarities.__getitem__, titled))
        usual = _posting(row, 1 / (1 + damping), 0)
        for word, number in counts.items():
            if number == 1 and word not in titled:
                postings[word].append(usual)
            else:
                share = rarities[word] / whole if word in titled else 0
                postings[word].append(_posting(row, number / (number + damping), share))
    return {word: "".join(found) for word, found in postings.items()}


def _ends_of(word: str) -> list[str]:
    """Where a compound's parts may be: each way to begin it or to end it, the longest first."""
    sizes = range(len(word) - 1, _SHORTEST_PART - 1, -1) if word.isalpha() else ()
    return [end for size in sizes for end in (word[:size], word[-size:])]


def _posting(row: int, weight: float, share: float) -> str:
    first, second = chr(_SHIFT + row), chr(_SHIFT + int(_STEPS * weight))
    return first + second + chr(_SHIFT + int(_STEPS * share))


def rarity(holding: int, total: int) -> float:
    """Inverse document frequency, scaled to 1 for a word that only one memory has."""
    total = max(total, _MIN_TOTAL)
    return log(1 + (total - holding + 0.5) / (holding + 0.5)) / log(1 + (total - 0.5) / 1.5)


def rows_in(postings: str) -> list[int]:
    return [ord(mark) - _SHIFT for mark in postings[::3]]


class WordMatch:
    """Scores a text against an index. The less the text says, the more its context counts."""

    def __init__(self, postings_of: Callable[[str], str], total: int) -> None:
        self.total = total
        self._postings_of = postings_of
        self._words: dict[str, tuple[float, float, str]] = {}  # Weight, rarity and postings.
        self._scores: dict[int, float] = {}
        self._titles: dict[int, float] = {}
        self._best = self._length = 0.0

    def ask(self, text: str, previous: str = "", place: str = "") -> None:
        said = self._add(cap(text, QUESTION_CHARACTERS), None)
        self._add(previous[:CONTEXT_CHARACTERS], 2 / (1 + said) ** 1.5)
        self._add(place[:CONTEXT_CHARACTERS], 1.2 / (1 + said) ** 1.5)
        scores, titles, effort = self._scores, self._titles, _MOST_POSTINGS
        for weight, rare, postings in sorted(self._words.values(), key=lambda w: -w[0] * w[1]):
            if rare < _MIN_RARITY or (effort := effort - len(postings) // 3) < 0:
                continue
            numbers = map(ord, postings)
            for mark, strength, share in zip(numbers, numbers, numbers):
                row = mark - _SHIFT
                scores[row] = scores.get(row, 0) + weight * rare * (strength - _SHIFT) / _STEPS
                if share > _SHIFT:
                    titles[row] = titles.get(row, 0) + weight * (share - _SHIFT) / _STEPS
        self._length = sqrt(sum((w * rare) ** 2 for w, rare, _ in self._words.values()))
        self._best = max(scores.values(), default=0)

    def _add(self, text: str, worth: float | None) -> float:
        """Returns how much the text says. With `worth`, its words share that much between them."""
        words = keywords(text, language := language_of(text))
        if language in _COMPOUNDING:
            words = [known for word in dict.fromkeys(words) for known in self._known_parts(word)]
        unseen = (word for word in dict.fromkeys(words) if word not in self._words)
        found = {word: postings for word in unseen if (postings := self._postings_of(word))}
        rarities = {word: rarity(len(each) // 3, self.total) for word, each in found.items()}
        said = sqrt(sum(rare**2 for rare in rarities.values()))
        weight = 1 if worth is None else min(worth / (1 + said), 1)
        self._words |= {word: (weight, rarities[word], found[word]) for word in found}
        return said

    def _known_parts(self, word: str) -> list[str]:
        """The word, and longer ones that hold it; or else the known words that it is made of."""
        if whole := [each for each in (word, _PART + word) if self._postings_of(each)]:
            return whole
        known = [end for end in _ends_of(word) if self._postings_of(end)]
        starts, ends = (
            [e for e in known if fits(e)][:1] for fits in (word.startswith, word.endswith)
        )
        return starts + ends

    def best_rows(self, limit: int) -> list[int]:
        return sorted(self._scores, key=self._scores.__getitem__, reverse=True)[:limit]

    def signals(self, row: int) -> dict[str, float]:
        """A row's share of the query, its score relative to the best, and its title's match."""
        score = self._scores.get(row, 0)
        share, lead = score / (self._length + 1), score / (self._best + 0.3)
        return {"share": share, "lead": lead, "title": self._titles.get(row, 0)}

    def explain(self, row: int, signals: Mapping[str, float]) -> Json:
        mark = chr(_SHIFT + row)
        words = [word for word, (_, _, postings) in self._words.items() if mark in postings[::3]]
        return {**{name: round(value, 2) for name, value in signals.items()}, "words": words}


def odds(signals: Mapping[str, float], total: int) -> float:
    """Log-odds, to set against `THRESHOLD`."""
    weights, doubt = (WITH_MEANING, 0.0) if "meaning" in signals else (WORDS_ONLY, _WORDS_PENALTY)
    doubt += log(max(total / _FITTED_AMONG, 1)) / 4
    return weights["base"] - doubt + sum(weights[name] * x for name, x in signals.items())
