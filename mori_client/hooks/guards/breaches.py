"""The guards that one call would break, in this checkout."""

from __future__ import annotations

import os

from mori_client.checkout import find_checkout, run_git
from mori_client.workspace import Workspace
from mori_common.guards import matching
from mori_common.guards.commands import git_arguments, spellings_of
from mori_common.home import read_text
from mori_common.identity import relative_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterator

    from mori_client.hooks.recall.canon_cache import Canon
    from mori_common.guards.calls import Call, Edit
    from mori_common.types import Binding

    Breach = tuple[Binding, str]  # With the file that breaks it, if one does.

_MOST_FILES = 2_000


def place_of(workspace: Workspace, path: str) -> tuple[str, str]:
    """The root of the project's worktree that holds a path, and the path from there.

    Both are empty for a path elsewhere. A link is followed, since an edit would follow it.
    """
    whole = os.path.realpath(os.path.join(workspace.folder, os.path.expanduser(path)))
    ours, holder = workspace.checkout, workspace.checkout and find_checkout(whole)
    root = (
        holder.root if ours and holder and holder.common_dir == ours.common_dir else workspace.root
    )
    inside = "" if whole == root else relative_path(whole, root)
    return ("", "") if os.path.isabs(inside) else (root, inside)


def _is_another_repository(workspace: Workspace, folder: str) -> bool:
    """A rule holds in its own project, and in a folder that is nobody's."""
    whole = os.path.join(workspace.folder, os.path.expanduser(folder))
    there = Workspace(whole, forgiving=True)
    return bool(there.checkout and there.checkout.remote_url) and there.project != workspace.project


def breaches_in(
    call: Call, canon: Canon, workspace: Workspace, passed: Container[str], *, is_done: bool = False
) -> Iterator[Breach]:
    """Once it `is_done`, neither the file nor git can say how things were before."""
    for command in call.commands:
        if guards := canon.guards(*(f"run {words[0]}" for words in spellings_of(command))):
            root, folder = place_of(workspace, command.folder)
            if root or not _is_another_repository(workspace, command.folder):
                yield from ((g, "") for g in matching.stopping(guards, command, folder, passed))
        if canon.watches and not is_done and git_arguments(command, "commit") is not None:
            from mori_client.hooks.guards.commits import breaches_of_commit

            yield from breaches_of_commit(call, command, canon.guards("with"), workspace)
    for edit in call.edits:
        root, named = place_of(workspace, edit.path)
        for path in _files_meant(edit, root, named) if root else ():
            guards = [g for g in canon.guards_of_file(path) if "with" not in g["guard"]]
            old, new = edit.old or "", edit.new
            if not is_done and new and any("adds" in each["guard"] for each in guards):
                old, new = _in_whole_lines(edit, read_text(os.path.join(root, path)))
            for binding in matching.covering(guards, path, new):
                if "adds" not in binding["guard"] or matching.added_lines(binding, old, new):
                    yield binding, path


def _files_meant(edit: Edit, root: str, path: str) -> list[str]:
    """A folder or a glob stands for the files that git tracks there."""
    is_many = "*" in path or os.path.isdir(os.path.join(root, path))
    if not (path and edit.may_be_many and is_many):
        return [path] * bool(path)
    wanted = f":(glob){path}" if "*" in path else f":(literal){path}"
    tracked = run_git(root, "ls-files", "-z", "--", wanted, timeout=1) or ""
    return [path, *tracked.split("\0")[:-1][:_MOST_FILES]]


def _in_whole_lines(edit: Edit, text: str) -> tuple[str, str]:
    """What it replaces, and with what. A change to part of a line can complete a match."""
    if edit.old is None:
        return text, edit.new
    before, found, after = text.partition(edit.old) if edit.old else ("", "", "")
    start, end = (before.rpartition("\n")[2], after.partition("\n")[0]) if found else ("", "")
    return f"{start}{edit.old}{end}", f"{start}{edit.new}{end}"
