"""The files that a diff changes, and their whole texts on either side.

Texts are read as blobs and not from a patch, so a `.gitattributes` cannot hide a change.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass

from mori_client.gate.repository import fork_point, git, is_shallow, names_from, resolve
from mori_common.encodings import decode_file

MAX_BYTES = 20 * 1024 * 1024  # Of a file on disk, that is read for what it adds.
_ON_DISK = "disk"


@dataclass(frozen=True)
class Change:
    """A path is empty where there is no file. The two differ for one that was renamed."""

    old_path: str
    path: str
    old_blob: str = ""
    blob: str = ""


class Diff:
    """From where the work left `base`, to a commit, to the index, or else to the files on disk."""

    def __init__(self, folder: str, base: str, commit: str = "", *, staged: bool = False) -> None:
        upward = git(folder, "rev-parse", "--show-cdup", "--show-prefix").decode().split("\n")
        self._root, self.prefix = os.path.join(folder, upward[0]), "".join(upward[1:2])
        start = resolve(folder, base) if base else ""
        fork = start and fork_point(folder, start, commit or "HEAD")
        self.is_a_guess = bool(start) and not fork and is_shallow(folder)
        start = (
            fork or start or git(folder, "hash-object", "-t", "tree", "--stdin").decode().strip()
        )
        ends = [start, commit] if commit else ["--cached", start] if staged else [start]
        options = "--raw", "-z", "-M", "--no-abbrev", "--no-relative", "--no-ext-diff"
        self.changes = _changes(names_from(self._root, "diff", *options, *ends, "--"))
        if not (commit or staged):
            new = names_from(self._root, "ls-files", "-z", "--others", "--exclude-standard")
            self.changes += [Change("", path, blob=_ON_DISK) for path in new if path[-1] != "/"]
        self.paths = {path for each in self.changes for path in (each.old_path, each.path) if path}

    def texts(self, changes: Sequence[Change]) -> dict[Change, tuple[str, str]]:
        """Each one's old text and its new one."""
        wanted = sorted(
            {b for each in changes for b in (each.old_blob, each.blob)} - {"", _ON_DISK}
        )
        printed = (
            git(self._root, "cat-file", "--batch", given="\n".join([*wanted, ""]).encode())
            if wanted
            else b""
        )
        blobs, at = {"": b""}, 0
        for blob in wanted:
            start = printed.index(b"\n", at) + 1
            size = int(printed[at:start].split()[2])
            blobs[blob], at = printed[start : start + size], start + size + 1
        return {
            each: (
                _as_text(blobs[each.old_blob]),
                _as_text(self._read(each.path) if each.blob == _ON_DISK else blobs[each.blob]),
            )
            for each in changes
        }

    def _read(self, path: str) -> bytes:
        whole = os.path.join(self._root, path)
        if os.path.islink(whole) or not os.path.isfile(whole):
            return b""
        with open(whole, "rb") as file:
            return file.read(MAX_BYTES)


def _as_text(data: bytes) -> str:
    return decode_file(data) if data else ""


def _changes(fields: list[str]) -> list[Change]:
    changes, rest = [], iter(fields)
    for facts in rest:
        old_mode, mode, old_blob, blob, status = facts[1:].split()
        old_path = next(rest)
        path = next(rest) if status[0] in "RC" else old_path
        blob = blob if blob.strip("0") else _ON_DISK
        changes.append(
            Change(
                old_path * (status[0] not in "AC"),
                path * (status[0] != "D"),
                old_blob * old_mode.startswith("100"),  # A link or a submodule has no text.
                blob * mode.startswith("100"),
            )
        )
    return changes
