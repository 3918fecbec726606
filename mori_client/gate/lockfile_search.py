"""Finds the lockfiles in a folder, or in a commit."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from mori_client.gate.lockfiles import MAX_BYTES, Lockfile, ecosystem_of, read_lockfile
from mori_client.gate.repository import git, names_from
from mori_common.errors import ClientError

_INSTALLED = {"node_modules", ".git", ".venv", "site-packages"}


def in_folder(folder: str, ecosystems: Collection[str]) -> list[Lockfile]:
    found = []
    for name in sorted(name for name in _files_of(folder) if ecosystem_of(name) in ecosystems):
        path = Path(folder, name)
        if _INSTALLED.isdisjoint(name.split("/")) and os.path.lexists(path):
            if not path.is_file():
                raise ClientError(f"{path} cannot be read: it is not a plain file.")
            with path.open("rb") as file:
                found.append(read_lockfile(name, file.read(MAX_BYTES + 1)))
    return found


def _files_of(folder: str) -> set[str]:
    """This checkout's own: none that git ignores, and none of a checkout inside it."""
    try:
        listed = names_from(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    except (ClientError, OSError):  # It is no checkout, or there is no git.
        listed = []
    return set(listed or _walk(folder))


def _walk(folder: str) -> Iterator[str]:
    def fail(error: OSError) -> None:
        raise error

    for current, children, names in os.walk(folder, onerror=fail):
        own = (child for child in children if not Path(current, child, ".git").exists())
        children[:] = set(own) - _INSTALLED
        yield from (Path(current, name).relative_to(folder).as_posix() for name in names)


def in_commit(
    folder: str, commit: str, ecosystems: Collection[str], *, strict: bool = True
) -> list[Lockfile]:
    """Unless `strict`, skips unreadable lockfiles, so that a commit which fixes one can pass."""
    found = []
    for line in git(folder, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
        facts, _, path = line.decode(errors="replace").partition("\t")
        if ecosystem_of(path) in ecosystems and not _INSTALLED & set(path.split("/")):
            mode, _, blob, size = facts.split()
            try:
                if not mode.startswith("100") or int(size) > MAX_BYTES:
                    raise ClientError(
                        f"{path} cannot be read: it is too large, or not a plain file."
                    )
                found.append(read_lockfile(path, git(folder, "cat-file", "blob", blob)))
            except ClientError:
                if strict:
                    raise
    return found
