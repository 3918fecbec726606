"""The past sessions that each harness keeps on this machine."""

from __future__ import annotations

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import datetime
from itertools import islice
from pathlib import Path

from mori_client.workspace import Workspace
from mori_client.worktrees import main_checkout_of
from mori_common.compat import parse_iso
from mori_common.errors import ClientError
from mori_common.harnesses import NAMES, get_harness
from mori_common.home import read_text
from mori_common.identity import normalise_remote
from mori_common.types import Json
from mori_common.upload_rules import Skipped

_FOLDER = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)*")')
_DATED = re.compile(rb'(?<!\\)"timestamp": ?"(\d{4}-[\d:.TZ+-]{14,30})"')
_FIRST_LINES, _TAIL_BYTES = 200, 2_000_000
_REMOTE = re.compile(rb'"repository_url": ?("[^"]*")')  # Codex notes it.


class Places:
    """Where past sessions ran. If that cannot be told, nor can whether it has opted out."""

    def __init__(self) -> None:
        self.lost = 0  # Sessions whose folder is gone, or has a marker that cannot be read.
        self._seen: dict[str, Workspace] = {}

    def of(self, folder: str, remote: str = "") -> Workspace | None:
        try:
            place = self._find(folder, remote)
        except ClientError:
            place = None
        self.lost += place is None
        return place and self._seen.setdefault(place.folder, place)

    def _find(self, folder: str, remote: str) -> Workspace | None:
        here = self._seen.get(folder) or (Workspace(folder) if os.path.isdir(folder) else None)
        # An editor may have made a removed worktree's folder again.
        main = "" if here and here.checkout else main_checkout_of(os.path.realpath(folder))
        if main or here:
            return (Workspace(main) if os.path.isdir(main) else None) if main else here
        if remote:
            clones = (Workspace(os.getcwd()), *self._seen.values())
            return next((c for c in clones if c.own_identity == normalise_remote(remote)), None)
        place = Workspace(folder)  # A subfolder, or a worktree that was kept inside its checkout.
        return place if place.checkout and place.root in place.folders_above() else None


def past_sessions(
    places: Places, since: datetime | None = None
) -> Iterator[tuple[Workspace, Path]]:
    """Each transcript that is a file, with the place where its session ran."""
    homes = ((Path(h.home()), h.transcripts) for h in map(get_harness, NAMES) if h.transcripts)
    paths = (path for home, name in homes for path in sorted(home.glob(name)))
    folders = {path: _folder_of(path) for path in paths if not since or _last_used(path) >= since}
    for path in sorted(folders, key=lambda path: not os.path.isdir(folders[path])):
        remote = "" if os.path.isdir(folders[path]) else _noted_in(path, _REMOTE)
        if folders[path] and (place := places.of(folders[path], remote)):
            yield place, path


def _last_used(transcript: Path) -> datetime:
    """By its own last date, since copying or restoring a file changes the file's."""
    with suppress(OSError), transcript.open("rb") as file:
        changed = os.fstat(file.fileno())
        file.seek(max(changed.st_size - _TAIL_BYTES, 0))
        with suppress(ValueError):
            return parse_iso(max(_DATED.findall(file.read())).decode()).astimezone()
        return datetime.fromtimestamp(changed.st_mtime).astimezone()
    return datetime.now().astimezone()  # Reading it will say what is wrong.


def _folder_of(transcript: Path) -> str:
    """A session's folder: Gemini CLI stores it a level up, Cline alongside, the others inside."""
    if transcript.parent.name == "chats" and (
        noted := read_text(str(transcript.parents[1] / ".project_root"))
    ):
        return noted.strip()
    return _noted_in(transcript.with_name(transcript.name.replace(".messages.", ".")), _FOLDER)


def _noted_in(path: Path, field: re.Pattern[bytes]) -> str:
    try:
        with path.open("rb") as file:
            # By lines, since a screenshot may come first.
            found = next(filter(None, map(field.search, islice(file, _FIRST_LINES))), None)
        return str(json.loads(found[1])) if found else ""
    except (OSError, ValueError):
        return ""


def name_of(transcript: Path) -> str:
    """The name to upload it under. Copilot CLI names every transcript `events.jsonl`."""
    is_unnamed = transcript.name == "events.jsonl"
    return f"{transcript.parent.name}/{transcript.name}" if is_unnamed else transcript.name


def opencode_stores() -> list[Path]:
    data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share").expanduser()
    return sorted(filter(is_opencode_store, data.glob("opencode/*.db")))


def is_opencode_store(path: Path) -> bool:
    return bool(re.fullmatch(r"opencode[\w-]*\.db", path.name))


def opencode_sessions(store: Path, since: datetime | None = None) -> Iterator[Json]:
    """Sessions in `opencode export` format. Reads no other table: some hold credentials."""
    try:
        with closing(sqlite3.connect(f"{store.resolve().as_uri()}?mode=ro", uri=True)) as db:
            top = """SELECT id, directory FROM session WHERE parent_id IS NULL
                AND id IN (SELECT session_id FROM message WHERE time_created >= ?)
                ORDER BY time_created"""
            for session, folder in db.execute(
                top, [since.timestamp() * 1e3 if since else 0]
            ).fetchall():
                yield {
                    "info": {"id": session, "directory": folder},
                    "messages": _messages(db, session),
                }
    except (sqlite3.Error, ValueError) as error:
        raise Skipped(f"OpenCode's store could not be read: {error}") from error


def _messages(db: sqlite3.Connection, session: str) -> list[Json]:
    rows = db.execute(
        "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", [session]
    )
    messages = {pk: {"info": json.loads(data), "parts": []} for pk, data in rows}
    parts = db.execute(
        "SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id", [session]
    )
    for message, data in parts:
        if message in messages:
            messages[message]["parts"].append(json.loads(data))
    return list(messages.values())
