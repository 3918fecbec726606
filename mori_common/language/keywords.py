"""A text's keywords. Recall uses the same ones on the client and on the server.

English is stemmed crudely, since a hook must start at once. Other languages go through Snowball
first.
"""

from __future__ import annotations

from mori_common.language.detection import ENGLISH, language_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

TRUNKS = ("main", "master", "trunk", "develop")
_SILENT = """
    a about actually after again all also am an and another any anything are aren as at back be
    been before being both but by can cannot could couldn did didn do does doesn doing don done
    each else even everything first for from get getting give go going good got guess had has
    have he her here him his hmm how if in into is isn it its just know last let lets like ll look
    make many maybe me mean more much my need new next no not now of off ok okay on one only or
    other our out over please put re really right said same say see seem seems she should shouldn
    show so some something still sure take tell than thanks that the their them then there these
    they thing things think this those to too try up us use used uses using ve very wait want was
    way we well were what when where which who why will with won would wouldn yeah yes you your
    add change check fix update work
    al con de del el en es la las lo los para por que se un una y
"""
SILENT_WORDS = frozenset(_SILENT.split())
_BREAKS = str.maketrans(dict.fromkeys("!\"#$%&'()*+,/:;<=>?@[\\]^`{|}~‘’“”—–…", " "))
_JOINTS = str.maketrans("._-", "   ")
_ENDINGS = (
    *("ations", "ation", "ating", "ated", "ates", "ate", "ings", "ing", "ions", "ion"),
    *("ies", "ied", "ers", "er", "ed", "es", "ly", "s", "e", "y"),
)
_LONGEST = 48


def keywords(text: str, language: str = "") -> list[str]:
    """Stems, in order. An identifier gives its parts, and then itself whole."""
    language = language or language_of(text)
    known = _known.get(language) or _known.setdefault(language, _KnownChunks(language))
    return [stem for chunk in text.split() for stem in known[chunk]]


class _KnownChunks(dict[str, list[str]]):
    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, chunk: str) -> list[str]:
        is_plain = chunk.isascii() and self._language == ENGLISH
        if is_plain and chunk.isalpha() and (chunk.islower() or chunk.istitle()):
            parts = [chunk.lower()]
        else:
            words = chunk.translate(_BREAKS).split()
            words = words if is_plain else [self._foreign_stem(word) for word in words]
            parts = [part for word in words for part in _parts(word)]
        if len(self) > 60_000:
            self.clear()
        stems = [_stem(part) for part in parts if len(part) > 1 and part not in SILENT_WORDS]
        return self.setdefault(chunk, stems) if len(chunk) <= _LONGEST else stems

    def _foreign_stem(self, word: str) -> str:
        """An identifier is left as it is. English endings come off afterwards, for loanwords."""
        bare = word.strip(".«»„¿¡").lower()
        language = "russian" if "\u0400" <= bare[-1:] <= "\u04ff" else self._language
        is_prose = bare.replace("-", "").isalpha() and not any(map(str.isupper, word[2:]))
        if language == ENGLISH or not is_prose or len(bare) > _LONGEST or bare in SILENT_WORDS:
            return word
        from mori_common.language.foreign_words import has_a_stemmer, stem_of

        if not has_a_stemmer(language):
            return word
        return "-".join(stem_of(part, language) for part in bare.split("-"))


_known: dict[str, _KnownChunks] = {}


def place_words(branch: str, files: Sequence[str]) -> str:
    """What a branch's name, and those of the latest files, say about the work."""
    names = [path.rpartition("/")[2].partition(".")[0] for path in files[:3]]
    return " ".join([*([] if branch in TRUNKS else [branch.rpartition("/")[2]]), *names])


def _parts(word: str) -> list[str]:
    if not word.isascii():
        word = _plain(word)
        if max(word, default="") >= "\u3040":
            return _mixed_script_parts(word)
    parts = [part for piece in word.translate(_JOINTS).split() for part in _split_camel_case(piece)]
    whole = ["".join(parts)] if len(parts) > 1 else []
    return [part[:_LONGEST] for part in (*parts, *whole) if not part.isdigit() or len(part) > 2]


def _plain(word: str) -> str:
    """Without accents, and with a space for each symbol."""
    from unicodedata import normalize

    bare = (c for c in normalize("NFKD", word) if not "\u0300" <= c <= "\u036f")
    composed = normalize("NFC", "".join(bare))
    return "".join(c if c.isalnum() or c <= "\u0e7f" else " " for c in composed)


def _mixed_script_parts(word: str) -> list[str]:
    from mori_common.language.foreign_words import pieces_of

    own = "".join(c if c >= "\u3040" else " " for c in word)
    return [*pieces_of(own), *_parts("".join(c if c < "\u3040" else " " for c in word))]


def _split_camel_case(piece: str) -> list[str]:
    if piece.islower() or piece.isupper():
        return [piece.lower()]
    starts = [
        i
        for i in range(1, len(piece))
        if piece[i].isupper() and (piece[i - 1].islower() or piece[i + 1 : i + 3].islower())
    ]
    return [piece[a:b].lower() for a, b in zip([0, *starts], [*starts, None])]


def _stem(word: str) -> str:
    if len(word) > 3 and word.endswith(_ENDINGS) and not word.endswith(("ss", "us")):
        for ending in _ENDINGS:
            if word.endswith(ending) and len(word) - len(ending) >= (3 if len(ending) < 4 else 4):
                word = word[: -len(ending)]
                break
    return word[:-1] if len(word) > 3 and word[-1] == word[-2] else word
