"""Which of a few dozen words a text holds, in less time than it takes to look for each."""

from __future__ import annotations

from itertools import filterfalse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_LETTERS = bytes(
    ord(chr(code).lower() if code < 128 and chr(code).isalpha() else " ") for code in range(256)
)
_MOST_REMEMBERED = 30_000


class Cues:
    """A server sees the same words again and again, so it remembers the cues that each holds."""

    def __init__(self, cues: Iterable[str]) -> None:
        self._cues = list(cues)
        self._plain: set[bytes] = set()
        self._holding: dict[bytes, list[str]] = {}

    def held_by(self, text: str) -> set[str]:
        """In any letter case, and also as a part of a longer word."""
        words = text.encode("ascii", "replace").translate(_LETTERS).split()
        held, new = set[str](), []
        for word in set(filterfalse(self._plain.__contains__, words)):
            if known := self._holding.get(word):
                held.update(known)
            else:
                new.append(word)
        return held.union(self._learn(new)) if new else held

    def _learn(self, words: list[bytes]) -> list[str]:
        if len(self._plain) + len(self._holding) > _MOST_REMEMBERED:
            self._plain, self._holding = set(), {}
        joined = b" ".join(words).decode()
        found = [cue for cue in self._cues if cue in joined]
        for word in (word for word in words if len(word) < 40):
            if held := found and [cue for cue in found if cue in word.decode()]:
                self._holding[word] = held
            else:
                self._plain.add(word)
        return found
