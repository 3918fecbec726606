"""Finds the lockfiles in a folder, or in a commit."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Collection
from pathlib import Path

from mori_client.gate.lockfiles import MAX_BYTES, Lockfile, ecosystem_of, read_lockfile
from mori_common.errors import ClientError

_INSTALLED = {"node_modules", ".git", ".venv", "site-packages"}


def git(folder: str, *arguments: str) -> bytes:
    command = [
        "git",
        "-C",
        folder,
        "--no-replace-objects",
        "-c",
        "core.fsmonitor=false",
        *arguments,
    ]
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    if done.returncode:
        raise ClientError(
            f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}"
        )
    return done.stdout


def resolve(folder: str, reference: str) -> str:
    try:
        found = git(folder, "rev-parse", "--verify", "--end-of-options", f"{reference}^{{commit}}")
    except ClientError as error:
        raise ClientError(f"{reference} is not a commit here. Is the clone shallow?") from error
    return found.decode().strip()


def in_folder(folder: str, ecosystems: Collection[str]) -> list[Lockfile]:
    def fail(error: OSError) -> None:
        raise error

    found = []
    for current, children, names in os.walk(folder, onerror=fail):
        children[:] = sorted(set(children) - _INSTALLED)
        for path in (
            Path(current, name) for name in sorted(names) if ecosystem_of(name) in ecosystems
        ):
            if not path.is_file():
                raise ClientError(f"{path} cannot be read: it is not a plain file.")
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
            found.append(read_lockfile(path.relative_to(folder).as_posix(), data))
    return found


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


def has_file(folder: str, commit: str | None, path: str) -> bool:
    if commit:
        return bool(git(folder, "--literal-pathspecs", "ls-tree", commit, "--", path))
    return os.path.exists(os.path.join(folder, path))


def are_related(folder: str, one: str, other: str) -> bool:
    try:
        return bool(git(folder, "merge-base", one, other))
    except ClientError:
        return False
