"""A text's keywords. Recall uses the same ones on the client and on the server.

Search has a real stemmer. This one is crude, because a hook has only the standard library.
"""

from __future__ import annotations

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


def keywords(text: str) -> list[str]:
    """Stems, in order. An identifier gives its parts, and then itself whole."""
    return [stem for chunk in text.split() for stem in _known[chunk]]


class _KnownChunks(dict[str, list[str]]):
    def __missing__(self, chunk: str) -> list[str]:
        if chunk.isascii() and chunk.isalpha() and (chunk.islower() or chunk.istitle()):
            parts = [chunk.lower()]
        else:
            parts = [part for word in chunk.translate(_BREAKS).split() for part in _parts(word)]
        if len(self) > 60_000:
            self.clear()
        stems = [_stem(part) for part in parts if len(part) > 1 and part not in SILENT_WORDS]
        return self.setdefault(chunk, stems) if len(chunk) <= _LONGEST else stems


_known = _KnownChunks()


def place_words(branch: str, files: Sequence[str]) -> str:
    """What a branch's name, and those of the latest files, say about the work."""
    names = [path.rpartition("/")[2].partition(".")[0] for path in files[:3]]
    return " ".join([*([] if branch in TRUNKS else [branch.rpartition("/")[2]]), *names])


def _parts(word: str) -> list[str]:
    if not word.isascii():
        word = _plain(word)
        if max(word, default="") >= "\u3040":  # CJK has no spaces, so use character pairs.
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
    pairs = (word[i : i + 2] for i in range(len(word) - 1))
    others = "".join(c if c < "\u3040" else " " for c in word)
    return [*(pair for pair in pairs if min(pair) >= "\u3040"), *_parts(others)]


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
