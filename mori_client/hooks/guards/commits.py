"""Guards with `with`: which files a commit would hold, and which a turn has left changed."""

from __future__ import annotations

import os

from mori_client.checkout import run_git
from mori_client.hooks.guards.breaches import place_of
from mori_common.guards.commands import git_arguments
from mori_common.guards.matching import lacking_company
from mori_common.language.shell_syntax import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator

    from mori_client.hooks.guards.breaches import Breach
    from mori_client.workspace import Workspace
    from mori_common.guards.calls import Call
    from mori_common.language.shell_syntax import Command
    from mori_common.types import Binding

_VALUED = ("--message", "--file", "--author", "--date", "--fixup", "--squash", "--trailer")
_UNTRACKED = "??"


class _CannotTell(Exception):
    pass


def breaches_of_commit(
    call: Call, commit: Command, guards: list[Binding], workspace: Workspace
) -> Iterator[Breach]:
    try:
        files = _files_of(call, commit, workspace) if guards else set()
    except _CannotTell:
        return
    yield from (
        (binding, path) for binding in guards for path in lacking_company(binding, files)[:1]
    )


def breaches_of_turn(
    guards: list[Binding], workspace: Workspace, edited: Collection[str], since: float
) -> Iterator[tuple[Breach, str]]:
    """Each with a mark that changes with its file. Changes from before `since` are the user's."""
    try:
        changed = _status(workspace.root) if workspace.checkout else dict.fromkeys(edited, "")
    except _CannotTell:
        return
    for binding in guards:
        for path in lacking_company(binding, {*changed, *edited}):
            whole = os.path.join(workspace.root, path)
            at = os.path.getmtime(whole) if os.path.exists(whole) else 0
            if path in changed and (path in edited or at >= since):
                yield (binding, path), f"{binding['id']} {path} {at}"


def _files_of(call: Call, commit: Command, workspace: Workspace) -> set[str]:
    """What is staged, and what this same line would stage first."""
    folder = _folder_of(commit, workspace)
    options, paths = _options_and_paths(git_arguments(commit, "commit") or [])
    changed = _status(folder)
    files = {path for path, state in changed.items() if state[0] not in " ?"}
    if paths:
        files = set(_status(folder, *paths)) | (files if {"-i", "--include"} & options else set())
    if {"-a", "--all"} & options:
        files |= {path for path, state in changed.items() if state != _UNTRACKED}
    if "--amend" in options:
        files |= set(_git(folder, "show", "--format=", "--name-only", "--no-renames", "-z"))
    place = call.commands.index(commit)
    for earlier in call.commands[:place]:
        for verb in ("add", "stage", "rm", "mv"):
            if (arguments := git_arguments(earlier, verb)) is not None:
                flags, named = _options_and_paths(arguments)
                added = _status(_folder_of(earlier, workspace), *named)
                skips = _UNTRACKED if {"-u", "--update"} & flags else ""
                files |= {path for path, state in added.items() if state != skips}
    edits = (edit for edit in call.edits if edit.after_commands < place and not edit.is_a_log)
    return files | {place_of(workspace, edit.path)[1] for edit in edits}


def _folder_of(command: Command, workspace: Workspace) -> str:
    root, inside = place_of(workspace, command.folder)
    if not root or UNKNOWN in inside:
        raise _CannotTell
    return os.path.join(root, inside)


def _options_and_paths(arguments: list[str]) -> tuple[set[str], list[str]]:
    options, paths, rest = set[str](), [], iter(arguments)
    for word in rest:
        if word.startswith("--"):
            options.add(word)
            takes_a_value = word in _VALUED
        elif word.startswith("-"):
            valued = next((at for at, letter in enumerate(word) if letter in "mFCct"), len(word))
            options.update(f"-{letter}" for letter in word[1:valued])
            takes_a_value = valued == len(word) - 1
        elif UNKNOWN in word:
            raise _CannotTell
        else:
            paths.append(word)
            continue
        if takes_a_value:
            next(rest, "")
    return options, paths


def _status(folder: str, *paths: str) -> dict[str, str]:
    """By its path from the root, each changed file's two letters: for the index, and the disk."""
    lines = _git(folder, "status", "--porcelain", "-z", "--no-renames", "-uall", "--", *paths)
    return {line[3:]: line[:2] for line in lines}


def _git(folder: str, *arguments: str) -> list[str]:
    if (printed := run_git(folder, *arguments, timeout=1)) is None:
        raise _CannotTell
    return list(filter(None, printed.split("\0")))
