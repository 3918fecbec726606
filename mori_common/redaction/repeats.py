"""Finds private text again, when an agent repeats it without its tags.

Only marks are kept of it: a hash of each pair of telling words, and of each word that is rare.
"""

from __future__ import annotations

import re
from zlib import crc32

from mori_common.language.keywords import SILENT_WORDS
from mori_common.redaction import replace_spans
from mori_common.redaction.private_tags import PLACEHOLDER, private_parts, without_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Set

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"  # Scripts in which each character counts as a word.
_WORD = rf"\[REDACTED:\w+\]|(?:\\[nrt])?(?P<word>\d+(?:,\d\d\d)+|[{_UNSPACED}]|[^\W_{_UNSPACED}]+)"
_VALUE = r"""(?m)[=:] *["']?((?=(?:[a-zA-Z.-]*\d){3})[\w.-]{7,}|[\w.-]{14,})["',]* *$"""
_SILENT = SILENT_WORDS | {"i", "s", "t"}
_MOST_CHARACTERS = 20_000
_FEW_WORDS = 4  # In so short a text, any word may be the secret.
# Such fields say where a thing belongs. They are no prose, and must go on matching.
_NAMES = ("project", "name", "id", "session_id", "cwd", "type", "role", "kind", "branch", "path")


def marks_of_private(text: str, *, only_closed: bool = False) -> set[str]:
    parts = private_parts(text, only_closed=only_closed)
    public = {word["word"].casefold() for word in _telling_words(without_private(text))}
    return {mark for part in parts for mark in _marks_of(part[:_MOST_CHARACTERS], public)}


def marks_of_values(settings: str) -> set[str]:
    """For a file such as `.env`: of each value that is long, or has several digits."""
    values = re.findall(_VALUE, settings[:_MOST_CHARACTERS])
    return {mark for value in values for mark in _marks_of(value, None)}


def _marks_of(text: str, public: Set[str] | None) -> Iterator[str]:
    """A word that is `public` has no mark of its own. With None, only a text's sole word has."""
    words = _telling_words(text)
    yield from (_mark(one, other) for one, other in zip(words, words[1:]))
    for word in words:
        if len(words) == 1 or (public is not None and _is_rare(word, text, len(words))):
            yield from () if word["word"].casefold() in (public or ()) else [_mark(word)]


def _is_rare(found: re.Match[str], text: str, among: int) -> bool:
    word, before = found["word"], text[: found.start()].rstrip(" \"'(")[-1:]
    is_a_name = word[0].isupper() and (before not in ".!?\n" or among <= _FEW_WORDS)
    least = 3 if is_a_name else 4 if not word.isalpha() else 5 if among <= _FEW_WORDS else 11
    return len(word) >= least


def _telling_words(text: str) -> list[re.Match[str]]:
    words = (found for found in re.finditer(_WORD, text) if found["word"])
    return [found for found in words if found["word"].casefold() not in _SILENT]


def _mark(*words: re.Match[str]) -> str:
    said = " ".join(word["word"] for word in words).casefold().replace(",", "")
    return f"{crc32(said.encode('utf-8', 'replace')):08x}"


def without_repeats(text: str, marks: Set[str]) -> str:
    words = _telling_words(text) if marks else []
    runs = [*((word,) for word in words), *zip(words, words[1:])]
    spans = [(run[0].start("word"), run[-1].end()) for run in runs if _mark(*run) in marks]
    return replace_spans(text, [(start, end, PLACEHOLDER) for start, end in spans])


def without_repeats_in(value: object, marks: Set[str]) -> object:
    """A JSON value, with them taken out of each string that is prose."""
    if not marks:
        return value
    if isinstance(value, dict):
        return {
            key: item
            if key in _NAMES and isinstance(item, str)
            else without_repeats_in(item, marks)
            for key, item in value.items()
        }
    if isinstance(value, (list, tuple)):
        return [without_repeats_in(item, marks) for item in value]
    return without_repeats(value, marks) if isinstance(value, str) else value
