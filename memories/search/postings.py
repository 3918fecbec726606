"""Which postings a query reads: a bounded number, but never only the newest."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from django.db import connection

from memories.search import backends
from memories.search.audiences import Audiences
from memories.search.backends import MAX_POSTINGS, Posting


@dataclass
class Reading:
    postings: dict[str, list[Posting]]
    quoted: dict[int, int] = field(default_factory=dict)  # Items, and where they quote the query.
    # Totals of all that could have been found.
    items: int = 0
    length: int = 0
    passages: int = 0


def read(kind: str, scopes: Sequence[int], terms: list[str], wanted: Audiences | None) -> Reading:
    reading = Reading({term: [] for term in terms})
    for part, audience in _parts(reading, kind, scopes, wanted):
        is_crowded = reading.passages > 3 * MAX_POSTINGS
        found = backends.postings(terms, part, audience=audience, is_crowded=is_crowded)
        _add_older_postings(found, reading.quoted, part, audience)
        for term, postings in found.items():
            reading.postings[term] += postings
    return reading


def _parts(
    reading: Reading, kind: str, scopes: Sequence[int], wanted: Audiences | None
) -> Iterator[tuple[str, str]]:
    """Yields each (partition, audience) to read; "" is everyone. Adds the totals to `reading`."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT scope, audience, count(*), sum(length), sum(passage_count)"
            f" FROM memories_indexeditem WHERE scope IN ({', '.join(['%s'] * len(scopes))})"
            " AND kind = %s GROUP BY scope, audience",
            [*scopes, kind],
        )
        rows = cursor.fetchall()
    has_others = wanted and any(row[1] not in wanted.named for row in rows)
    whole = scopes if wanted is None else wanted.whole_scopes() if has_others else ()
    present: dict[int, list[str]] = defaultdict(list)
    chosen: dict[int, list[str]] = defaultdict(list)
    for scope, audience, items, length, passages in rows:
        present[scope].append(audience)
        is_whole = scope in whole
        if is_whole or (wanted and audience in wanted.named):
            chosen[scope].append("" if is_whole else audience)
            reading.items += items
            reading.length += length
            reading.passages += passages
    for scope, audiences in chosen.items():
        for audience in dict.fromkeys(audiences) if len(present[scope]) > 1 else [""]:
            yield backends.partition(kind, scope), audience


def _add_older_postings(
    found: dict[str, list[Posting]], quoted: dict[int, int], part: str, audience: str
) -> None:
    """A common term has only its newest postings. Adds those of older passages that match well."""
    present = [term for term, postings in found.items() if postings]
    common = [term for term in present if len(found[term]) >= MAX_POSTINGS]
    if not common or len(present) < 2:
        return
    rarest = min(present, key=lambda term: len(found[term]))
    attempts = [present]
    if rarest not in common:  # The query may hold a word that the passage lacks.
        attempts += [[rarest], *([common] if len(common) > 1 else [])]
    known = {term: {posting[:2] for posting in found[term]} for term in common}
    for terms in attempts:
        for item, position, length, held in backends.closest(terms, part, audience):
            if len(present) == len(found) and _in_a_row(present, held):
                quoted[item] = position
            for term in common:
                if term in held and (item, position) not in known[term]:
                    known[term].add((item, position))
                    found[term].append(Posting(item, position, length, held[term]))


def _in_a_row(terms: list[str], held: dict[str, int]) -> bool:
    """The index knows the order only of terms that a passage has once."""
    once = [term for term in terms if held.get(term, 1) == 1]
    return len(once) > 2 and held.keys() >= {*terms} and " ".join(once) in " ".join(held)
