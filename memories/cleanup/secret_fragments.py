"""Finds what is left of a leaked string: whole copies, and pieces left by truncation."""

import html
import json
import re
from collections.abc import Iterator
from os.path import commonprefix
from urllib.parse import quote, quote_plus

from django.utils.text import slugify

from mori_common.redaction import replace_spans

SHORTEST = 6
_PROBE = 8  # The shortest piece that is looked for.
_LONG_PIECE = 12
_MOST_PROBES = 40
# Signs of truncation: an ellipsis, the text's end, or the number added to a shortened name.
_CUT_AFTER = re.compile(r"\s*(?:…|\.\.\.|\[…|\Z)|(?:(?<=-)|-)(?:from-)?\d[\d-]*(?![\w-])")
_CUT_BEFORE = re.compile(r"(?:…|\.\.\.|…\]|\A)\s*\Z")


class SecretFragments:
    """A piece made of ordinary words is removed only where it was truncated, since innocent text
    has those words too. A piece with part of a key or a password is removed anywhere."""

    def __init__(self, text: str) -> None:
        # As JSON spells it, as a title has it on one line, and as a title's words appear in a name.
        forms = {text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}
        forms |= {" ".join(text.split()), slugify(text).replace("_", "-")}
        forms |= {quote(text, safe=""), quote_plus(text), html.escape(text)}  # In a URL or a page.
        self._forms = {_folded(form) for form in forms if len(form) >= SHORTEST}
        self._probes = {probe for form in self._forms for probe in _probes_of(form)}
        keys = (word for word in re.findall(r"[^\W_]{6,}", text) if not _is_ordinary(word))
        self._bits_of_keys = {bit for key in keys for bit in _telling_bits(_folded(key))}

    def may_be_in(self, value: str) -> bool:
        return any(map(_folded(value).__contains__, self._probes))

    def replace(self, value: str, replacement: str) -> str:
        return replace_spans(value, ((*span, replacement) for span in self._spans(_folded(value))))

    def _spans(self, value: str) -> Iterator[tuple[int, int]]:
        for form in self._forms:
            for start, end in _shared(value, form):
                if self._is_a_fragment(value, start, end, form):
                    yield start, end

    def _is_a_fragment(self, value: str, start: int, end: int, form: str) -> bool:
        piece = value[start:end]
        begins, ends = form.startswith(piece), form.endswith(piece)
        begins_or_cut = begins or _CUT_BEFORE.search(value, max(start - 6, 0), start)
        was_cut = bool(begins_or_cut and (ends or _CUT_AFTER.match(value, end)))
        has_a_key = not self._bits_of_keys.isdisjoint(_telling_bits(piece))
        is_long = len(piece) >= _LONG_PIECE
        return (begins and ends) or was_cut + has_a_key + is_long >= 2


def _folded(text: str) -> str:
    """In lower case, and of the same length."""
    return text.replace("İ", "i").lower()


def _is_ordinary(word: str) -> bool:
    return word.isalpha() and len(word) < 16 and (word[1:].islower() or word.isupper())


def _telling_bits(text: str) -> Iterator[str]:
    """Each stretch that is too long, or has too odd a character, to be shared by chance."""
    for at in range(len(text) - SHORTEST + 1):
        if not text[at : at + SHORTEST].isalpha():
            yield text[at : at + SHORTEST]
        elif at + _PROBE <= len(text):
            yield text[at : at + _PROBE]


def _probes_of(form: str) -> set[str]:
    step = max(_LONG_PIECE - _PROBE + 1, len(form) // _MOST_PROBES)
    return {form[-_PROBE:], *(form[at : at + _PROBE] for at in range(0, len(form) - _PROBE, step))}


def _shared(value: str, form: str) -> Iterator[tuple[int, int]]:
    """Each stretch of `value` that is also in `form`, grown from a probe to its full length."""
    for probe in _probes_of(form):
        for at in _places(value, probe):
            for there in _places(form, probe):
                before = _common(value[max(at - there, 0) : at][::-1], form[:there][::-1])
                yield at - before, at + _common(value[at : at + len(form)], form[there:])


def _common(first: str, second: str) -> int:
    return len(commonprefix([first, second]))  # noqa: RUF071 (by characters is what is meant)


def _places(text: str, part: str) -> Iterator[int]:
    at = -1
    while (at := text.find(part, at + 1)) >= 0:
        yield at
