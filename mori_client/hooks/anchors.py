"""Checks that the files and symbols a memory cites are still in the checkout.

An anchor is `path`, `path#symbol` or `#symbol`. Nothing outside the repository is looked at.
"""

import os
import re
import time

from mori_client.checkout import Checkout, read_text, run_git
from mori_client.common.identity import is_windows_path, path_matches
from mori_client.common.shapes import Json

_MAX_FILE_BYTES = 1_000_000


class AnchorCheck:
    def __init__(self, checkout: Checkout, seconds: float) -> None:
        self._checkout = checkout
        self._root = os.path.realpath(checkout.root)
        self._deadline = time.monotonic() + seconds
        self._listing: str | None = None

    def report(self, memories: list[Json]) -> list[Json]:
        """One finding for each memory that could be checked in time."""
        findings = []
        for memory in memories:
            verdicts = {anchor: self._is_present(anchor) for anchor in memory["anchors"]}
            gone = [anchor for anchor, present in verdicts.items() if present is False]
            if gone or (verdicts and all(verdicts.values())):
                settled = self._checkout.on_default_branch and all(map(self._is_committed, gone))
                findings.append({"id": memory["id"], "gone": gone, "default_branch": settled})
        return findings

    def _is_present(self, anchor: str) -> bool | None:
        """None when it cannot be told: out of time, outside the repository, or too large."""
        path, _, symbol = anchor.partition("#")
        if time.monotonic() > self._deadline:
            return None
        if not path:
            return self._found("grep", "--untracked", "-lIwF", "-e", symbol)
        if (full := self._inside(path)) is None:
            return None
        if not os.path.exists(full):
            if self._listing is None:
                self._listing = self._git("ls-files", "-co", "--exclude-standard", "-z")
            return None if self._listing is None else self._is_listed(path, self._listing)
        if not symbol or not os.path.isfile(full):
            return True
        if os.path.getsize(full) > _MAX_FILE_BYTES:
            return None
        return re.search(rf"(?<!\w){re.escape(symbol)}(?!\w)", read_text(full)) is not None

    def _is_listed(self, path: str, listing: str) -> bool:
        """People cite `models.py` or `*.sql` without the folder."""
        if "/" in path.rstrip("/") and "*" not in path:
            return False
        fragment = max(path.split("*"), key=len).strip("/")
        pattern = path.rstrip("/")
        names = (n for n in listing.split("\0") if fragment in n and path_matches(n, pattern))
        return any(os.path.lexists(os.path.join(self._root, name)) for name in names)

    def _is_committed(self, anchor: str) -> bool:
        """Whether the last commit lacks it too, so that it is more than an edit in progress."""
        path, _, symbol = anchor.partition("#")
        if symbol:
            return self._found("grep", "-lIwF", "-e", symbol, "HEAD", "--", path or ".") is False
        return self._found("ls-tree", "HEAD", "--", path) is False

    def _inside(self, path: str) -> str | None:
        if os.path.isabs(path) or is_windows_path(path) or ".." in path.split("/"):
            return None
        full = os.path.realpath(os.path.join(self._root, path))
        return full if (full + os.sep).startswith(self._root + os.sep) else None

    def _found(self, *arguments: str) -> bool | None:
        output = self._git(*arguments)
        return None if output is None else bool(output)

    def _git(self, *arguments: str) -> str | None:
        left = self._deadline - time.monotonic()
        return run_git(self._root, *arguments, timeout=left) if left > 0 else None
