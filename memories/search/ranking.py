"""BM25 over whole items and over windows of passages, from one set of postings."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from django.db import connection

from memories.search.audiences import Audiences
from memories.search.backends import MAX_POSTINGS, Posting
from memories.search.index import HEADING, WINDOW
from memories.search.postings import read

K1, B = 1.2, 0.75
WINDOW_WEIGHT = 0.7  # The rest goes to the whole item. See docs/search.md.
QUOTED = 0.5  # Bonus for an exact phrase match, when thousands of items have its words.
# A window is known by `item * _SPAN + the position of its last passage`: a pair hashes slowly.
_SPAN = 2**32


@dataclass
class Match:
    object_id: int
    words: float = 0  # BM25, as a share of the best that any text could score for the query.
    position: int = WINDOW - 1  # Where its best window ends; by default, its first.
    terms: list[str] = field(default_factory=list)


def rank(
    kind: str, scopes: list[int], terms: list[str], *, audiences: Audiences | None = None
) -> list[Match]:
    if not scopes or not terms:
        return []
    reading = read(kind, scopes, terms, audiences)
    found = reading.postings
    items = _items({posting[0] for postings in found.values() for posting in postings})
    if not items:
        return []
    item_count, length, passage_count = reading.items, reading.length, reading.passages
    matches = {item: Match(object_id) for item, (object_id, _) in items.items()}
    found = {term: [p for p in postings if p[0] in items] for term, postings in found.items()}
    lengths = {item: size for item, (_, size) in items.items()}
    share = 1.0 if passage_count <= item_count else 1 - WINDOW_WEIGHT
    _score_items(matches, found, lengths, item_count, length / item_count, share)
    if share < 1:
        _score_windows(matches, found, passage_count, item_count, length / passage_count)
    for item in reading.quoted.keys() & matches.keys():
        matches[item].words += QUOTED
        matches[item].position = max(reading.quoted[item], 0)
    return list(matches.values())


def _items(ids: set[int]) -> dict[int, tuple[int, int]]:
    if not ids:
        return {}
    with connection.cursor() as cursor:
        listed = ", ".join(map(str, map(int, ids)))
        cursor.execute(
            f"SELECT id, object_id, length FROM memories_indexeditem WHERE id IN ({listed})"
        )
        return {item: (object_id, length) for item, object_id, length in cursor.fetchall()}


def _rarity(holding: int, total: int, postings: list[Posting]) -> float:
    count = float(holding)
    if len(postings) >= MAX_POSTINGS:  # Only the newest were read: the truth lies in between.
        count = math.sqrt(holding * total)
    return math.log(1 + max(total - count + 0.5, 0.5) / (count + 0.5))


def _score_items(
    matches: dict[int, Match],
    found: dict[str, list[Posting]],
    lengths: dict[int, int],
    total: int,
    average: float,
    share: float,
) -> None:
    best_possible = 0.0
    for term, postings in found.items():
        frequencies: dict[int, int] = defaultdict(int)
        for item, _, _, frequency in postings:
            frequencies[item] += frequency
        rarity = _rarity(max(len(frequencies), 1), total, postings)
        best_possible += rarity
        for item, frequency in frequencies.items():
            damping = K1 * (1 - B + B * lengths[item] / average)
            matches[item].words += rarity * frequency / (frequency + damping)
            matches[item].terms.append(term)
    for match in matches.values():
        match.words *= share / best_possible


def _score_windows(
    matches: dict[int, Match],
    found: dict[str, list[Posting]],
    total: int,
    items: int,
    average: float,
) -> None:
    """Only windows that end at a hit are scored: no other can hold more of the query."""
    floor, slope = K1 * (1 - B), K1 * B / (WINDOW * average)
    damping = {
        item * _SPAN + position: floor + slope * window_length
        for postings in found.values()
        for item, position, window_length, _ in postings
        if position != HEADING
    }
    scores = dict.fromkeys(damping, 0.0)
    headings: dict[int, float] = defaultdict(float)
    best_possible = 0.0
    for postings in found.values():
        frequencies: dict[int, int] = {}
        headed = set()
        for item, position, _, frequency in postings:
            if position == HEADING:
                headed.add(item)
            else:
                first = item * _SPAN + position
                for window in range(first, first + WINDOW):
                    frequencies[window] = frequencies.get(window, 0) + frequency
        holding = len(frequencies) + len(headed) * total // items
        rarity = _rarity(max(holding, 1), total, postings)
        best_possible += rarity
        for item in headed:
            headings[item] += rarity / (1 + K1)
        for window, frequency in frequencies.items():
            if window in damping:
                scores[window] += rarity * frequency / (frequency + damping[window])
    # Each item's best window comes last, and so stays; of two as good, the later.
    best = {window // _SPAN: window for window in sorted(sorted(scores), key=scores.__getitem__)}
    for item, match in matches.items():
        window = best.get(item, item * _SPAN + match.position)
        match.position = window % _SPAN
        match.words += WINDOW_WEIGHT * (scores.get(window, 0) + headings[item]) / best_possible
