"""Checks that the files and symbols a memory cites are still in the checkout.

An anchor is `path`, `path#symbol` or `#symbol`. Nothing outside the repository is looked at.
Much that is picked out of a text only looks like a path, so such an anchor is gone only if git
remembers that it was once there.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass

from mori_client.checkout import Checkout
from mori_client.hooks.anchors.git_history import History, Unknown, fitting
from mori_common.home import read_text
from mori_common.identity import is_windows_path
from mori_common.types import Json

_MAX_FILE_BYTES = 1_000_000
_MOST_FILES = 20
_NAMES_A_FILE = re.compile(r"(?![\w-]+\.\w+/)[^\s:]*\w\.[A-Za-z]\w{0,9}")  # Not a URL.
_LINE_OR_HEADING = re.compile(r"L?\d+(?:-L?\d+)?|[a-z0-9]+(?:-[a-z0-9]+)+")


@dataclass(frozen=True)
class _Verdict:
    is_present: bool | None = None  # None if it cannot be told.
    moved_to: str = ""
    is_committed: bool = True  # False if the change is still uncommitted.
    is_proven: bool = True  # False if git never saw it; this clone may just be behind.


class AnchorCheck:
    def __init__(self, checkout: Checkout, seconds: float) -> None:
        self._checkout = checkout
        self._root = os.path.realpath(checkout.root)
        self._history = History(self._root, seconds)
        self._verdicts: dict[tuple[str, bool], _Verdict] = {}

    def report(self, memories: list[Json]) -> list[Json]:
        """One finding for each memory that could be checked in time."""
        self._check_all(
            list({(a, bool(m.get("distilled"))) for m in memories for a in m["anchors"]})
        )
        return [finding for memory in memories if (finding := self._finding(memory))]

    def _finding(self, memory: Json) -> Json | None:
        is_guess = bool(memory.get("distilled"))
        verdicts = {a: self._verdicts.get((a, is_guess), _Verdict()) for a in memory["anchors"]}
        if all(verdict.is_present is None for verdict in verdicts.values()):
            return None
        is_settled = all(verdict.is_committed for verdict in verdicts.values())
        extras = {
            "moved": {a.partition("#")[0]: v.moved_to for a, v in verdicts.items() if v.moved_to},
            "unsure": [anchor for anchor, v in verdicts.items() if v.is_present is None],
            "unproven": [anchor for anchor, v in verdicts.items() if not v.is_proven],
        }
        return {
            "id": memory["id"],
            "gone": [anchor for anchor, v in verdicts.items() if v.is_present is False],
            "default_branch": is_settled and self._checkout.on_default_branch,
            **{name: value for name, value in extras.items() if value},
            **({"head_at": self._history.head_at} if extras["unproven"] else {}),
        }

    def _exists(self, anchor: str) -> bool:
        path = anchor.partition("#")[0]
        return bool(path) and os.path.exists(os.path.join(self._root, path))

    def _check_all(self, anchors: list[tuple[str, bool]]) -> None:
        """Cheapest first. Set order varies by process, so no anchor always misses the deadline."""
        anchors.sort(key=lambda each: not self._exists(each[0]))
        for looks_far_back in (False, True):
            self._history.looks_far_back = looks_far_back
            for each in (each for each in anchors if each not in self._verdicts):
                with suppress(Unknown):
                    self._verdicts[each] = self._judge(*each)

    def _judge(self, anchor: str, is_guess: bool) -> _Verdict:
        path, _, symbol = anchor.partition("#")
        if self._history.is_late() or (path and not self._is_inside(path)):
            return _Verdict()
        names = (
            [] if _LINE_OR_HEADING.fullmatch(symbol) else re.findall(r"\w+", symbol.split("(")[0])
        )
        symbol = names[-1] if names else ""  # Of `Cart.total()`, the file has only `total`.
        if not path:
            return self._judge_symbol(symbol, [], is_guess) if symbol else _Verdict()
        if self._exists(path):
            return self._judge_symbol(symbol, [path], is_guess) if symbol else _Verdict(True)
        if not (files := self._files_like(path)):
            return self._judge_absent(path, symbol, is_guess)
        # A file's path ends with it: it is relative to a subfolder, or was moved into one.
        removed = self._history.exact_removals(path)
        if removed and (new := self._history.new_path(path, removed)):
            return _Verdict(True, new, all(removed.values()))
        return self._judge_symbol(symbol, files, is_guess) if symbol else _Verdict(True)

    def _files_like(self, path: str) -> list[str]:
        tracked = self._history.tracked
        return [n for n in fitting(path, tracked) if tracked[n] == "S" or self._exists(n)]

    def _judge_absent(self, path: str, symbol: str, is_guess: bool) -> _Verdict:
        history = self._history
        removed = history.removals(path)
        if not removed and (is_guess or not _NAMES_A_FILE.fullmatch(path)):
            return _Verdict(True if history.recent == "HEAD" or "/" in path[:-1] else None)
        is_committed = all(removed.values())
        if removed and (new := history.new_path(path, removed)):
            if symbol and self._judge_symbol(symbol, [new], is_guess).is_present is False:
                return _Verdict(False, is_committed=is_committed)
            return _Verdict(True, new, is_committed)
        if removed:
            return _Verdict(history.is_ignored([*removed]), is_committed=is_committed)
        return _Verdict(True) if history.may_be_elsewhere(path) else self._unproven()

    def _unproven(self) -> _Verdict:
        return _Verdict(False, is_proven=False) if self._history.head_at else _Verdict()

    def _judge_symbol(self, symbol: str, files: list[str], is_guess: bool) -> _Verdict:
        """Looks for the symbol in `files`, or in the whole repository if there are none."""
        history, files = self._history, files[:_MOST_FILES]
        if files:
            if not all(map(self._is_readable, files)):
                return _Verdict(any(os.path.isdir(f"{self._root}/{f}") for f in files) or None)
            word = re.compile(rf"(?<!\w){re.escape(symbol)}(?!\w)")
            if any(word.search(read_text(os.path.join(self._root, name))) for name in files):
                return _Verdict(True)
        elif history.git("grep", "--untracked", "-lIwF", "-e", symbol):
            return _Verdict(True)
        if history.git("grep", "-lIwF", "-e", symbol, "HEAD", "--", *files):
            return _Verdict(False, is_committed=False)
        if history.ever_held(symbol, files):
            return _Verdict(bool(files) and history.is_ignored(files))
        is_prose = bool(files) and files[0].lower().endswith((".md", ".rst"))
        is_elsewhere = is_guess or is_prose or history.ever_held(symbol, files, on_branches=True)
        return _Verdict(True) if is_elsewhere else self._unproven()

    def _is_readable(self, name: str) -> bool:
        full = os.path.join(self._root, name)
        is_file = self._is_inside(name) and os.path.isfile(full)
        return is_file and os.path.getsize(full) <= _MAX_FILE_BYTES

    def _is_inside(self, path: str) -> bool:
        if path[0] in "/~$%" or is_windows_path(path) or ".." in path.split("/"):
            return False
        full = os.path.realpath(os.path.join(self._root, path))
        return (full + os.sep).startswith(self._root + os.sep)
