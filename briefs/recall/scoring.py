"""The approved memories that bear on a prompt. It only reads: the client says what it told."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from briefs.recall.catalogue import Catalogue, catalogue_for, doubts_in
from memories.models import Project
from memories.search import vectors
from memories.usage import counting
from mori_common.language.keywords import place_words
from mori_common.language.relevance import THRESHOLD, WordMatch, odds
from mori_common.path_scopes import applies_in
from mori_common.types import Candidate, CanonEntry
from mori_core.actors import Actor

MAX_CANDIDATES = 8
_CONSIDERED = 40  # By words, and as many by meaning.
_EMBEDDED = (400, 200)  # Characters of the prompt, and of the one before.
# Similarity is measured from its mean. These are a prior for that mean, for a small canon.
_USUAL_CLOSENESS, _USUAL_COUNTS_AS = 0.15, 20
_MULTILINGUAL_WEIGHT = 1.4  # Chosen on `benchmarks.languages shop`.


@dataclass(frozen=True)
class Query:
    text: str
    previous: str = ""
    branch: str = ""
    folder: str = ""
    files: Sequence[str] = ()


def recall(
    actor: Actor, project: Project | None, query: Query, *, explain: bool
) -> list[Candidate]:
    """Relevant memories, best first. With `explain`, also those below the threshold."""
    catalogue = catalogue_for(actor, project)
    found: list[Candidate] = []
    indexed = catalogue.indexed() or catalogue
    match, weighed = weigh(indexed, query)
    scores = {row: odds(signals, match.total) for row, signals in weighed.items()}
    for row in sorted(scores, key=lambda row: (-scores[row], row)):
        current = catalogue.rows.get(indexed.entries[row]["id"])
        if current is None or not (explain or scores[row] > THRESHOLD):
            continue
        entry = catalogue.entries[current]
        if applies_in(entry["paths"], query.folder, query.files, query.text):
            why = match.explain(row, weighed[row]) if explain else {}
            found.append({**entry, "score": round(scores[row], 2), "explain": why})
    doubts = doubts_in(catalogue.scopes) if found else {}
    for candidate in found:
        candidate["doubt"] = doubts.get(candidate["id"], "")
    return found[:MAX_CANDIDATES]


def weigh(catalogue: Catalogue, query: Query) -> tuple[WordMatch, dict[int, dict[str, float]]]:
    """The signals of each row that is worth considering."""
    index = catalogue.index()
    match = WordMatch(lambda word: index.get(word, ""), len(catalogue.entries))
    match.ask(query.text, query.previous, place_words(query.branch, query.files))
    weighed = {row: match.signals(row) for row in match.best_rows(_CONSIDERED)}
    for row, closeness in _similarities(catalogue, query, list(weighed)).items():
        weighed[row] = {**match.signals(row), "meaning": closeness}
    return match, weighed


def _similarities(catalogue: Catalogue, query: Query, rows: list[int]) -> dict[int, float]:
    """Embedding similarity of those rows and of the nearest ones. Skips any not yet embedded."""
    texts = (" ".join(text.split()) for text in (query.text, query.previous))
    said = " ".join(text[:limit] for text, limit in zip(texts, _EMBEDDED, strict=True)).strip()
    if not said or not catalogue.entries:
        return {}
    ids, closeness, is_multilingual = vectors.similarities("memory", catalogue.scopes, said)
    is_canon = np.isin(ids, np.fromiter(catalogue.rows, np.int64))
    ids, closeness = ids[is_canon], closeness[is_canon]
    usual = (closeness.sum() + _USUAL_CLOSENESS * _USUAL_COUNTS_AS) / (len(ids) + _USUAL_COUNTS_AS)
    wanted = np.isin(ids, [catalogue.entries[row]["id"] for row in rows])
    wanted[np.argsort(-closeness)[:_CONSIDERED]] = True
    above = (closeness[wanted] - usual) * (_MULTILINGUAL_WEIGHT if is_multilingual else 1)
    pairs = zip(ids[wanted].tolist(), above.tolist(), strict=True)
    return {catalogue.rows[pk]: value for pk, value in pairs}


def canon_for_client(catalogue: Catalogue, limit: int) -> list[CanonEntry]:
    """Up to `limit`: the most used, then those citing files, which only a client can check."""
    entries, doubts = catalogue.entries, doubts_in(catalogue.scopes)
    if len(entries) > limit:
        wanted = counting.demand(catalogue.scopes)
        entries = sorted(entries, key=lambda e: (-wanted[e["id"]], not e["anchors"] + e["paths"]))
    return [{**entry, "doubt": doubts.get(entry["id"], "")} for entry in entries[:limit]]
