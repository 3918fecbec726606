"""Finds what to ingest on this machine: files and past sessions."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from mori_client.checkout import find_checkout, run_git
from mori_client.commands.ingest import past_sessions
from mori_client.commands.ingest.rule_links import RuleLinks, as_linked
from mori_client.workspace import Workspace
from mori_common.errors import ClientError
from mori_common.inline_images import without_images
from mori_common.types import Json
from mori_common.upload_rules import (
    AGENT_MEMORY,
    REMOVED,
    Skipped,
    check_file,
    is_json,
    media_type,
    read_safely,
    safe_content,
)

MAX_FILES = 5_000
READ_AS = "the same file as"
GIT_SECONDS = 60
_AT_A_ROOT = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".cursor", ".claude", ".github", ".clinerules")
_DOCUMENTS = (".md", ".mdc", ".mdx", ".rst", ".adoc", ".txt", ".pdf", ".docx", ".ipynb", "")
_LARGEST_TRANSCRIPT = 2**30  # Bytes, with its images.


@dataclass(frozen=True)
class Found:
    path: str
    content: bytes = b""
    skipped: str = ""
    note: str = ""  # What the server cannot tell from it: its encoding, or a log's window.


def files_in(source: str, workspace: Workspace, encoding: str = "") -> Iterator[Found]:
    """A file that is named is read even if git ignores it. Code comes last, as it matters least."""
    top, root = _top_and_root(source, workspace)
    if past_sessions.is_opencode_store(top):
        yield from (found for _, found in _opencode_sessions(top, workspace))
        return
    is_a_folder = top.is_dir() and top == Path(os.path.realpath(top))
    paths = [path for path in _unignored(top) if os.path.lexists(path)] if is_a_folder else [top]
    if len(paths) > MAX_FILES:
        raise ClientError(f"{source} holds over {MAX_FILES:,} files. Name the folders that matter.")
    is_linked = top != Path(os.path.realpath(top))
    listed = _unignored(root) if root != top and (root / ".git").exists() else paths
    links = RuleLinks(root, listed, named=top if is_linked else None)
    for path in sorted(
        links.among(paths, top), key=lambda path: path.suffix.lower() not in _DOCUMENTS
    ):
        is_a_note = path.match("projects/*/memory/*.md") and not (root / ".git").exists()
        name = AGENT_MEMORY + path.name if is_a_note else path.relative_to(root).as_posix()
        if link := links.read_in_place_of(path):
            yield Found(name, skipped=f"{READ_AS} {link}")
            continue
        found = read_file(links.targets.get(path, path), name, workspace, encoding)
        if top.is_dir() and media_type(found.content).startswith("image/"):
            found = Found(
                name, skipped="an image cannot be redacted, so is read only if you name it"
            )
        yield found


def _top_and_root(source: str, workspace: Workspace) -> tuple[Path, Path]:
    """The source, and the folder that its files' paths start from."""
    given = Path(os.path.abspath(os.path.expanduser(source)))
    top = as_linked(given) or Path(os.path.realpath(given))
    if not top.exists():
        raise ClientError(f"{source} does not exist.")
    is_inside = top.is_relative_to(workspace.root)
    if is_inside and workspace.checkout:
        return top, Path(workspace.root)
    if checkout := find_checkout(str(top if top.is_dir() else top.parent)):
        return top, Path(checkout.root)
    # Without git, rule files mark a project's root. They must not be scoped to a subfolder.
    if not is_inside and any((top / name).exists() for name in _AT_A_ROOT):
        return top, top
    return top, Path(workspace.root) if is_inside else top.parent


def origin_of(source: str, workspace: Workspace) -> tuple[str, int]:
    """A name for the folder that the source's paths start from, and its last commit's time."""
    root = str(_top_and_root(source, workspace)[1])
    there = workspace if root == workspace.root else Workspace(root)
    made_at = (
        run_git(root, "log", "-1", "--format=%ct", timeout=GIT_SECONDS) if there.checkout else 0
    )
    return there.project, int(made_at or 0)


def removed_from(source: str, workspace: Workspace, ingested: list[Json]) -> Iterator[Found]:
    """Of the files that the server has from this place, those that have gone from the source.

    A clone that is behind, or sparse, lacks files that nobody has removed.
    """
    top, root = _top_and_root(source, workspace)
    for file in ingested:
        path = root / file["path"]
        if file["path"].startswith(AGENT_MEMORY):
            continue
        if not path.is_relative_to(top) or path.exists():
            continue
        git = partial(run_git, str(root), "--literal-pathspecs", timeout=GIT_SECONDS)
        is_left_out = (git("ls-files", "-t", "--", file["path"]) or "").startswith("S")
        was_here = file["yours"] or git("log", "-1", "--format=%H", "--", file["path"])
        if was_here and not is_left_out:
            yield Found(file["path"], skipped=REMOVED)


def read_file(path: Path, name: str, workspace: Workspace, encoding: str = "") -> Found:
    policy = workspace.policy()
    try:
        if path.is_symlink() or not path.is_file():
            raise Skipped("not a plain file")
        if policy.ignores(name) or policy.ignores(workspace.relative(str(path))):
            raise Skipped("the project ignores this path")
        size = path.stat().st_size
        may_shrink = is_json(name) and size < _LARGEST_TRANSCRIPT
        check_file(path.as_posix(), 0 if may_shrink else size)
        with path.open("rb") as file:
            data = b"".join(map(without_images, file)) if may_shrink else file.read()
        content, note = read_safely(name, data, policy.redact, encoding)
        return Found(name, content, note=note)
    except (Skipped, OSError) as cause:
        return Found(name, skipped=getattr(cause, "strerror", None) or str(cause))


def _unignored(folder: Path) -> list[Path]:
    listing = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names = run_git(str(folder), *listing, timeout=GIT_SECONDS)
    if names is None:  # No repository, but git can still read its .gitignore files.
        with tempfile.TemporaryDirectory() as empty:
            run_git(empty, "init", "--bare", timeout=GIT_SECONDS)
            borrowed = (f"--git-dir={empty}", "--work-tree=.")
            names = run_git(str(folder), *borrowed, *listing, timeout=GIT_SECONDS)
    if names is None:
        raise ClientError("Reading a folder needs git, for its .gitignore. Name the files instead.")
    return sorted({folder / name for name in names.split("\0") if name})


def sessions_of_the_past(
    places: past_sessions.Places, since: datetime | None
) -> Iterator[tuple[Workspace, Iterable[Found]]]:
    """Each past session with the workspace where it ran. Files are read lazily."""
    for place, path in past_sessions.past_sessions(places, since):
        yield place, map(read_file, [path], [past_sessions.name_of(path)], [place])
    for store in past_sessions.opencode_stores():
        yield from (
            (place, [found]) for place, found in _opencode_sessions(store, None, places, since)
        )


def _opencode_sessions(
    store: Path,
    only_for: Workspace | None = None,
    places: past_sessions.Places | None = None,
    since: datetime | None = None,
) -> Iterator[tuple[Workspace, Found]]:
    """OpenCode's database holds the sessions of every project; `only_for` selects one's."""
    places = places or past_sessions.Places()
    try:
        for session in past_sessions.opencode_sessions(store, since):
            place, name = places.of(session["info"]["directory"]), f"{session['info']['id']}.json"
            if place and (
                only_for is None
                or (place.project == only_for.project and not place.policy().is_opted_out)
            ):
                yield place, made_safe(name, without_images(json.dumps(session).encode()), place)
    except Skipped as cause:
        yield only_for or Workspace(os.getcwd()), Found(store.name, skipped=str(cause))


def made_safe(name: str, data: bytes, workspace: Workspace) -> Found:
    try:
        return Found(name, safe_content(name, data, workspace.policy().redact))
    except Skipped as cause:
        return Found(name, skipped=str(cause))
