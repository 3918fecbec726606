"""Finds what to ingest on this machine: files, commits and past sessions."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mori_client.checkout import run_git
from mori_client.common.errors import ClientError
from mori_client.common.files import Skipped, check_file, safe_content
from mori_client.workspace import Workspace

MAX_FILES = 5_000
_GIT_SECONDS = 60
_UNITS = {"h": "hours", "d": "days", "w": "weeks"}
_COMMIT_FIELDS = {"sha": "%H", "author": "%an", "timestamp": "%aI", "subject": "%s", "body": "%b"}


@dataclass(frozen=True)
class Found:
    path: str
    content: bytes = b""
    skipped: str = ""


def files_in(source: str, workspace: Workspace) -> Iterator[Found]:
    """A file that is named is read even if git ignores it."""
    top = Path(source).expanduser().resolve()
    if not top.exists():
        raise ClientError(f"{source} does not exist.")
    paths = _unignored(top) if top.is_dir() else [top]
    if len(paths) > MAX_FILES:
        raise ClientError(f"{source} holds over {MAX_FILES:,} files. Name the folders that matter.")
    root = Path(workspace.root) if top.is_relative_to(workspace.root) else top.parent
    for path in paths:
        yield read_file(path, path.relative_to(root).as_posix(), workspace)


def read_file(path: Path, name: str, workspace: Workspace) -> Found:
    policy = workspace.policy()
    try:
        if path.is_symlink() or not path.is_file():
            raise Skipped("not a plain file")
        if policy.ignores(name):
            raise Skipped("the project ignores this path")
        check_file(name, path.stat().st_size)
        return Found(name, safe_content(name, path.read_bytes(), policy.redact))
    except (Skipped, OSError) as cause:
        return Found(name, skipped=getattr(cause, "strerror", None) or str(cause))


def _unignored(folder: Path) -> list[Path]:
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names = run_git(str(folder), *listing, timeout=_GIT_SECONDS)
    if names is None:  # No repository, but git can still read its .gitignore files.
        with tempfile.TemporaryDirectory() as empty:
            run_git(empty, "init", "--bare", timeout=_GIT_SECONDS)
            borrowed = (f"--git-dir={empty}", "--work-tree=.")
            names = run_git(str(folder), *borrowed, *listing, timeout=_GIT_SECONDS)
    if names is None:
        raise ClientError("Reading a folder needs git, for its .gitignore. Name the files instead.")
    return sorted({folder / name for name in names.split("\0") if name})


def commits_in(workspace: Workspace, since: str) -> Found:
    span = re.fullmatch(r"(\d+)([hdw])", since)
    if span:
        since = f"{span[1]} {_UNITS[span[2]]} ago"
    elif not re.fullmatch(r"\d{4}-\d\d-\d\d\S*", since):
        raise ClientError(f"--since is 6h, 30d, 4w or a date; not {since!r}.")
    layout = "%x00".join(_COMMIT_FIELDS.values())
    options = ("-z", "--reverse", "--no-merges", f"--since={since}", f"--format={layout}")
    log = run_git(workspace.root, "log", *options, timeout=_GIT_SECONDS)
    if log is None:
        raise ClientError(f"{workspace.root} is not a git repository with commits.")
    values, width = log.split("\0")[:-1], len(_COMMIT_FIELDS)
    rows = (values[start : start + width] for start in range(0, len(values), width))
    text = "\n".join(json.dumps(dict(zip(_COMMIT_FIELDS, row, strict=False))) for row in rows)
    name = f"git/{workspace.origin()['branch'] or 'HEAD'}.jsonl"
    if not text:
        return Found(name, skipped="no commits in that time")
    return Found(name, safe_content(name, text.encode(), workspace.policy().redact))


def past_sessions() -> Iterator[tuple[Workspace, Path]]:
    """Each Claude Code and Codex transcript, with the place where its session ran."""
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    codex = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()
    for path in sorted([*claude.glob("projects/*/*.jsonl"), *codex.glob("sessions/**/*.jsonl")]):
        with path.open("rb") as file:
            folder = re.search(rb'"cwd": ?("(?:[^"\\]|\\.)*")', file.read(500_000))
        if folder:
            yield Workspace(json.loads(folder[1])), path
