"""Proposes what Claude Code and Codex have written into their own memories of a project.

Only with the consent that `mori install` asks for, and only where sessions are captured.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mori_client.config import load_config
from mori_client.private_marks import marks_of, unrepeated
from mori_client.transport import Server, ServerError
from mori_client.workspace import Workspace
from mori_common.home import fingerprint, read_state, read_text, write_state
from mori_common.redaction import scrub
from mori_common.redaction.private_tags import PLACEHOLDER, without_private_parts
from mori_common.text import clean, one_line
from mori_common.types import Json

HARNESSES = ("claude-code", "codex")
CONSENT_KEY = "agent_memory"
QUESTION = (
    "Claude Code and Codex keep notes of their own on each project. Send the new and changed ones,"
    " of captured projects only, to your team's review queue?"
)
_MAX_CHARACTERS = 4_000
_MAX_AT_ONCE = 50
_STATE = "agent-memory.json"
_ABOUT_THE_USER = re.compile(r"""(?im)\btype:\s*["']?user\b""")
_CODEX_MARKS = re.compile(rf"(?m)\[Task \d+\]|^{re.escape(PLACEHOLDER)}")
_CODEX_SECTIONS = ("user preferences", "reusable knowledge", "failures and how to do differently")


@dataclass(frozen=True)
class Note:
    origin: str  # Identifies the note, even after it is edited.
    text: str


def send_notes(server: Server, session: Json) -> None:
    """`session` is the local session state. Notes that the server cannot take are sent later."""
    if not load_config().get(CONSENT_KEY) or "origin" not in session or "opted_out_in" in session:
        return
    workspace = Workspace(session["origin"]["cwd"])
    policy, sent = workspace.policy(), read_state(_STATE)
    if not (policy.enabled and policy.assistant_text):
        return
    notes = {
        fingerprint(f"{server.url} {workspace.project} {note.origin}"): note
        for note in (*_claude_notes(workspace, session), *_codex_notes(workspace))
    }
    fresh = [key for key, note in notes.items() if sent.get(key) != fingerprint(note.text)]
    for key in fresh[:_MAX_AT_ONCE]:
        texts = {
            "text": unrepeated(notes[key].text, marks_of(session["id"])),
            "note": notes[key].origin,
        }
        body = {name: scrub(text, _MAX_CHARACTERS, policy.redact) for name, text in texts.items()}
        try:
            server.post("/api/remember", {**body, "project": workspace.project})
        except ServerError as error:
            if error.status not in (400, 403, 422):  # Those are about this note.
                return
            if error.status == 403:  # Perhaps a firewall, so try it again later.
                continue
        write_state({**read_state(_STATE), key: fingerprint(notes[key].text)}, _STATE)


def _claude_notes(workspace: Workspace, session: Json) -> Iterator[Note]:
    """Claude Code's topic files. Skips MEMORY.md (their index) and personal `user` notes."""
    for folder in dict.fromkeys(_claude_folders(workspace, session)):
        for path in sorted(folder.glob("*")):
            is_topic = path.suffix.lower() == ".md" and path.stem.upper() != "MEMORY"
            if is_topic and path.is_file() and not path.is_symlink():
                text = clean(read_text(str(path))).strip()
                if text and not _ABOUT_THE_USER.search(text.partition("\n---")[0]):
                    yield Note(f"Claude Code, {path.name}", text)


def _claude_folders(workspace: Workspace, session: Json) -> Iterator[Path]:
    """Skips a memory folder shared by all projects: its notes could be about any of them."""
    projects = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser() / "projects"
    if session.get("harness") == "claude-code" and session.get("transcript"):
        beside = Path(session["transcript"]).parent
        projects = beside.parent
        yield beside / "memory"
    # A repository's worktrees share the memory of its main checkout.
    root = (workspace.checkout and workspace.checkout.main_root) or workspace.root
    yield projects / re.sub("[^a-zA-Z0-9]", "-", root) / "memory"


def _codex_notes(workspace: Workspace) -> Iterator[Note]:
    """Codex's MEMORY.md has a block for each task group, which names the folder it applies to."""
    home = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()
    handbook = clean(read_text(str(home / "memories" / "MEMORY.md")))
    for block in without_private_parts(re.split(r"(?m)^# Task Group:", handbook))[1:]:
        if not _applies_to(block, workspace):
            continue
        for section in re.split(r"(?m)^## ", block)[1:]:
            heading, _, bullets = section.partition("\n")
            is_lasting = heading.strip().lower() in _CODEX_SECTIONS
            for bullet in re.split(r"(?m)^- ", bullets)[1:] if is_lasting else ():
                text = " ".join(_CODEX_MARKS.sub("", bullet).split())
                # A bullet has no name, so its first words identify it.
                yield Note(f"Codex, “{one_line(text, 50)}”", text)


def _applies_to(block: str, workspace: Workspace) -> bool:
    """Every folder that it names must be this project's, or it would carry another's notes."""
    named = re.search(r"(?m)^applies_to:.*?cwd=([^;\n]*)", block)
    places = re.split(r",| and | or ", named[1]) if named else []
    folders = [os.path.expanduser(place.strip(" `'\"").removesuffix("/*")) for place in places]
    return bool(folders) and all(
        os.path.isabs(folder)
        and os.path.isdir(folder)
        and Workspace(folder).project == workspace.project
        for folder in folders
    )
