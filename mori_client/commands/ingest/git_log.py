"""A checkout's commits, as the server takes them."""

from __future__ import annotations

import json
from datetime import datetime

from mori_client.capture_policy import CapturePolicy
from mori_client.checkout import run_git
from mori_client.commands.ingest.gathering import GIT_SECONDS, Found, made_safe
from mori_client.workspace import Workspace
from mori_common.errors import ClientError
from mori_common.language.keywords import TRUNKS
from mori_common.text import count
from mori_common.types import Json

_NEXT_COMMIT, _FILES_OF_A_COMMIT = "\x01mori\x01", 100
_FIELDS = {"sha": "%H", "author": "%an", "timestamp": "%aI", "subject": "%s", "body": "%b"}
_LAYOUT = f"--format={_NEXT_COMMIT}{'%x00'.join(_FIELDS.values())}"


def commits_in(workspace: Workspace, since: datetime) -> Found:
    """Its note says which window was read."""
    start = f"--since=@{max(int(since.timestamp()), 1)} +0000"
    commits = read_log(
        workspace, "--reverse", "--no-merges", "--no-renames", "--name-status", start
    )
    if commits is None:
        raise ClientError(f"{workspace.root} is not a git repository with commits.")
    name, window = f"git/{workspace.origin()['branch'] or 'HEAD'}.jsonl", f"since {since:%Y-%m-%d}"
    if not commits:
        return Found(
            name, skipped=f"no commits in that time, {window}; --since reaches further back"
        )
    unmerged = _unmerged(workspace)
    lines = (json.dumps({**each, "merged": each["sha"] not in unmerged}) for each in commits)
    found = made_safe(name, "\n".join(lines).encode(), workspace)
    days = sorted(commit["timestamp"][:10] for commit in commits)
    note = f"{count(len(commits), 'commit')} {window}, made from {days[0]} to {days[-1]}"
    return Found(name, found.content, found.skipped, note)


def read_log(workspace: Workspace, *options: str) -> list[Json] | None:
    git = ("--literal-pathspecs", "log", "-z", "--no-show-signature", _LAYOUT, *options)
    if (log := run_git(workspace.root, *git, timeout=GIT_SECONDS)) is None:
        return None
    policy = workspace.policy()
    return [_commit(entry, policy) for entry in log.split(_NEXT_COMMIT)[1:]]


def _commit(entry: str, policy: CapturePolicy) -> Json:
    """Parses a `git log` entry: its fields, then a status letter and a path for each file."""
    values = entry.split("\0")
    changes = values[len(_FIELDS) :]
    kept = (path for how, path in zip(changes[::2], changes[1::2]) if how.strip() != "D")
    files = [path for path in kept if not policy.ignores(path)]
    return {**dict(zip(_FIELDS, values)), "files": files[:_FILES_OF_A_COMMIT]}


def _unmerged(workspace: Workspace) -> set[str]:
    """HEAD's commits that are not on the default branch. With no such branch, HEAD is it."""

    def git(*arguments: str) -> list[str]:
        return (run_git(workspace.root, *arguments, timeout=GIT_SECONDS) or "").split()

    named = git("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")
    names = [ref.removeprefix("refs/remotes/origin/") for ref in named] or TRUNKS
    for name in names:
        places = f"refs/heads/{name}", f"refs/remotes/origin/{name}"
        if trunks := git("for-each-ref", "--format=%(refname)", *places):
            return set(git("rev-list", "HEAD", "--not", *trunks))
    return set()
