"""Text to index terms: stems, the parts of identifiers, and pairs of CJK characters."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise

import Stemmer

_CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
_LETTER = rf"(?:[^\W_{_CJK}]|[\u0900-\u0e7f])"  # Indic and Thai vowel signs are not \w.
_WORD = re.compile(rf"[{_CJK}]+|{_LETTER}+(?:(?:_+|-|\.|::){_LETTER}+)*(?:\+\+|#(?!\w))?")
_ASCII_WORD = re.compile(r"[^\W_]+(?:(?:_+|-|\.|::)[^\W_]+)*(?:\+\+|#(?!\w))?", re.ASCII)
_PART = re.compile(r"[A-Z]+(?=[A-Z][a-z]{2})|[A-Z]?[a-z0-9]+|[A-Z]+[a-z0-9]*")
_IS_CJK = re.compile(f"[{_CJK}]")
_CONTRACTION = re.compile(r"(?:n['’]t|['’](?:s|re|ve|ll|d|m))\b", re.IGNORECASE)
_ACCENTS = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_LONGEST_TERM = 48
_STOP_WORDS = """
    a about after all also am an and any are as at be been before being but by can could did do
    does for from had has have he her here him his how i if in into is it its me my of on or our
    she should so some than that the their them then there these they this those to too us very
    was we were what when where which who whom why will with would you your al con de del el en
    es la las lo los para por que se un una y
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def terms_of(text: str) -> list[str]:
    return list(chain.from_iterable(terms_of_each(text.split())))


def terms_of_each(chunks: Iterable[str]) -> Iterator[tuple[str, ...]]:
    """A chunk is text with no space in it."""
    return map(_known_chunks.__getitem__, chunks)


def query_terms(text: str) -> list[str]:
    """Distinct terms. A run of CJK is sought by its pairs, as its single characters match all."""
    terms = terms_of(text)
    paired = {character for term in terms if len(term) == 2 for character in term}
    return list(dict.fromkeys(t for t in terms if not (_IS_CJK.match(t) and t in paired)))


class _Known(dict[str, tuple[str, ...]]):
    """A cache whose hits run no Python code: this is the inner loop of capture."""

    def __init__(self, analyse: Callable[[str], tuple[str, ...]], size: int) -> None:
        self._analyse, self._size = analyse, size

    def __missing__(self, text: str) -> tuple[str, ...]:
        terms = self._analyse(text)
        if len(self) >= self._size:
            self.clear()
        if len(text) < 100 and (len(text) < 12 or text.isascii()):
            self[text] = terms
        return terms


def _analyse(chunk: str) -> tuple[str, ...]:
    if not chunk.isascii():
        chunk = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", chunk)))
    if "'" in chunk or "’" in chunk:
        chunk = _CONTRACTION.sub("", chunk)
    words = (_ASCII_WORD if chunk.isascii() else _WORD).findall(chunk)
    if len(words) == 1:
        return _known_words[words[0]]
    return tuple(chain.from_iterable(map(_known_words.__getitem__, words)))


def _terms_of_word(word: str) -> tuple[str, ...]:
    if word.isascii() and word.isalnum() and word[1:].lower() == word[1:]:  # As most are.
        forms = [word.lower()[:_LONGEST_TERM]]
    elif _IS_CJK.match(word):
        return (*word, *map("".join, pairwise(word)))
    elif word.endswith(("++", "#")):
        return (re.sub(r"[-_.:]", "", word).casefold()[-_LONGEST_TERM:],)
    else:
        forms = _forms_of(word)
    with _stemmer_lock:
        return tuple(_stemmer.stemWords([form for form in forms if form not in STOP_WORDS]))


def _forms_of(word: str) -> list[str]:
    if word.isascii():
        parts = list(map(str.lower, _PART.findall(word)))
    else:
        pieces = re.split(r"_+|-|\.|::", word)
        split = (
            p for piece in pieces for p in (_PART.findall(piece) if piece.isascii() else [piece])
        )
        parts = [part.casefold().translate(_PLAIN_LETTERS) for part in split]
    # The parts again as one term: `PAY-204` then ranks above "pay" and "204" far apart, and
    # `get_user` finds `getUser`.
    return [
        form[:_LONGEST_TERM] for form in ([*parts, "".join(parts)] if len(parts) > 1 else parts)
    ]


_known_chunks, _known_words = _Known(_analyse, 30_000), _Known(_terms_of_word, 20_000)
