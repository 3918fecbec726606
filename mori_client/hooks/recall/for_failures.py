"""The memories that bear on a failed command, from the local copy.

Output shares stock words with nearly any memory, so likeness is not enough here: a memory must
all but quote a line of the error.
"""

from __future__ import annotations

from mori_client.hooks.recall.canon_cache import Canon
from mori_common.language.failure_marks import error_lines
from mori_common.language.keywords import keywords
from mori_common.language.relevance import rarity, rows_in
from mori_common.path_scopes import applies_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from mori_common.types import CanonEntry

_STOCK_WORDS = """error errors fail failed failure fatal exit code status test tests run task file
    line found expected got warning command output pass issues directory such traceback most recent
    call com"""
_STOCK = frozenset(keywords(_STOCK_WORDS))
_LINE_CHARACTERS, _CONSIDERED, _MOST = 240, 6, 2
# In rarity, where 1 is a word that only one memory has.
_MIN_RARITY, _UNIQUE, _MIN_SCORE, _COMMAND_BONUS = 0.45, 0.85, 1.7, 0.8
Words = dict[str, tuple[float, list[int]]]  # Each one's rarity, and the rows that have it.


def for_failure(project: str, folder: str, command: str, output: str) -> list[CanonEntry]:
    canon = Canon(project)
    if not canon.size:
        return []
    asked = _words(canon, command[:_LINE_CHARACTERS])
    scores: dict[int, float] = {}
    for line in error_lines(output):
        words = _words(canon, line)
        for row, score in _rows_quoting(line, words).items():
            beside = (w for word, (w, rows) in asked.items() if word not in words and row in rows)
            scores[row] = max(scores.get(row, 0), score + min(sum(beside), 2) / 4)
    likeliest = sorted(scores, key=lambda row: -scores[row])[:_CONSIDERED]
    entries = {row: canon.entry(row) for row in likeliest}
    program = " ".join(command.split()[:3])
    for row in (row for row in entries if " " in program and program in entries[row]["text"]):
        scores[row] += _COMMAND_BONUS
    least = max(_MIN_SCORE, 0.75 * max(scores.values(), default=0))
    said = f"{command} {output[-2_000:]}"
    best = [
        entries[row]
        for row in sorted(entries, key=lambda row: -scores[row])
        if scores[row] >= least
    ]
    return [entry for entry in best if applies_in(entry["paths"], folder, (), said)][:_MOST]


def _rows_quoting(line: str, words: Words) -> dict[int, float]:
    """Scores rows that have two adjacent words of the line, two very rare ones, or its code."""
    codes = {word for piece in line.split() if _is_code(piece) for word in keywords(piece)}
    shared: dict[int, list[tuple[int, float]]] = {}
    for place, (word, (weight, rows)) in enumerate(words.items()):
        for row in rows:
            shared.setdefault(row, []).extend([(place, weight)] * (2 if word in codes else 1))
    return {
        row: sum(weight for _, weight in found)
        for row, found in shared.items()
        if sum(weight >= _UNIQUE for _, weight in found) > 1
        or any(found[n][0] == found[n - 1][0] + 1 for n in range(1, len(found)))
    }


def _is_code(piece: str) -> bool:
    """Whether it is an error code, such as ECONNREFUSED or TS2345."""
    bare = piece.strip("[]():,'\"").replace("_", "")
    return bare.isalnum() and bare.isupper() and len(bare) > (7 if bare.isalpha() else 3)


def _words(canon: Canon, text: str) -> Words:
    """The text's rare words, in order. Paths are skipped: recall by file handles those."""
    plain = " ".join(word for word in text.split() if word.count("/") < 2)
    found: Words = {}
    for word in (word for word in dict.fromkeys(keywords(plain)) if word not in _STOCK):
        postings = canon.postings(word)
        if (weight := rarity(len(postings) // 3 or 1, canon.size)) >= _MIN_RARITY:
            found[word] = weight, rows_in(postings)
    return found
