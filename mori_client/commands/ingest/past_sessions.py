"""The past sessions that each harness keeps on this machine."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from mori_client.workspace import Workspace
from mori_common.harnesses import NAMES, get_harness
from mori_common.home import read_text
from mori_common.types import Json
from mori_common.upload_rules import Skipped

_FOLDER = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)*")')


def past_sessions() -> Iterator[tuple[Workspace, Path]]:
    """Each transcript that is a file, with the place where its session ran."""
    for harness in map(get_harness, NAMES):
        home = Path(harness.home())
        for path in sorted(home.glob(harness.transcripts)) if harness.transcripts else ():
            if folder := _folder_of(path):
                yield Workspace(folder), path


def _folder_of(transcript: Path) -> str:
    """A session's folder: Gemini CLI stores it a level up, Cline alongside, the others inside."""
    if transcript.parent.name == "chats" and (
        noted := read_text(str(transcript.parents[1] / ".project_root"))
    ):
        return noted.strip()
    try:
        with transcript.with_name(transcript.name.replace(".messages.", ".")).open("rb") as file:
            found = _FOLDER.search(file.read(500_000))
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


def opencode_sessions(store: Path) -> Iterator[Json]:
    """Sessions in `opencode export` format. Reads no other table: some hold credentials."""
    try:
        with closing(sqlite3.connect(f"{store.resolve().as_uri()}?mode=ro", uri=True)) as db:
            top = "SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY time_created"
            for session, folder in db.execute(top).fetchall():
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
