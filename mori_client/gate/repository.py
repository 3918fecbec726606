"""What the gate asks git. A failure is an error here, since it must not look like a pass."""

from __future__ import annotations

import os
import subprocess

from mori_common.errors import ClientError


def git(folder: str, *arguments: str, given: bytes = b"") -> bytes:
    command = [
        "git",
        "-C",
        folder,
        "--no-replace-objects",
        "-c",
        "core.fsmonitor=false",
        *arguments,
    ]
    done = subprocess.run(command, capture_output=True, input=given, check=False)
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


def names_from(folder: str, *arguments: str) -> list[str]:
    """For a command that has been told, by `-z`, to end each name with a NUL."""
    return list(map(os.fsdecode, git(folder, *arguments).split(b"\0")[:-1]))


def has_file(folder: str, commit: str | None, path: str) -> bool:
    if commit:
        return bool(git(folder, "--literal-pathspecs", "ls-tree", commit, "--", path))
    return os.path.exists(os.path.join(folder, path))


def fork_point(folder: str, one: str, other: str) -> str:
    """The latest commit that both descend from; empty if they are unrelated."""
    try:
        return git(folder, "merge-base", one, other).decode().strip()
    except ClientError:
        return ""


def is_shallow(folder: str) -> bool:
    return git(folder, "rev-parse", "--is-shallow-repository").strip() == b"true"


def staged_tree(folder: str) -> str:
    return git(folder, "write-tree").decode().strip()
