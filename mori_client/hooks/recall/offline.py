"""Recall by words alone, from the local copy, for when the server cannot be asked."""

from __future__ import annotations

from mori_client.hooks.recall.canon_cache import Canon
from mori_common.language.keywords import place_words
from mori_common.language.relevance import THRESHOLD, WordMatch, odds
from mori_common.path_scopes import applies_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import Candidate, Json

_CONSIDERED = 8


def recall_offline(question: Json, *, explain: bool = False) -> list[Candidate]:
    """`question` is what `POST /api/recall` takes."""
    canon, files = Canon(question["project"]), question.get("files", [])
    if not canon.size:
        return []
    match = WordMatch(canon.postings, canon.size)
    place = place_words(question.get("branch", ""), files)
    match.ask(question["text"], question.get("previous", ""), place)
    found: list[Candidate] = []
    for row in match.best_rows(_CONSIDERED):
        if (score := odds(match.signals(row), canon.size)) > THRESHOLD or explain:
            why = match.explain(row, match.signals(row)) if explain else {}
            found.append({**canon.entry(row), "score": round(score, 2), "explain": why})
    folder = question.get("path", "")
    true_here = (
        each for each in found if applies_in(each["paths"], folder, files, question["text"])
    )
    return sorted(true_here, key=lambda each: -each["score"])
