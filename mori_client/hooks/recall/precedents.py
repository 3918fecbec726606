"""Tells an agent what an earlier session, commit or review settled, each thing once.

No precedent is kept on this machine. It has only marks of the files and failures that have one, so
a tool's hook asks the server only when there is something to tell.
"""

from __future__ import annotations

import os

from mori_client.hooks.recall.already_told import Ledger
from mori_common.home import fingerprint, home_path, read_state, read_text, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from mori_client.workspace import Workspace
    from mori_common.harnesses.base import Harness
    from mori_common.types import HookEvent, Json, ToldPrecedent

ROOM = 2_470  # Bytes, without the marks around all that a hook tells.
_HEADING = (
    "Precedents: earlier words that may bear on this {}, oldest first. Nobody has reviewed them,"
    " and approved memory comes first. `source_read` opens the rest by its [handle]."
)
_MOST_FOR_FILES = 4  # In one session: an agent reads many files that it will not change.
_GIT_SECONDS = 0.1


def _marks_file(project: str) -> str:
    return home_path("cache", f"recall-{fingerprint(project)}.marks")


def keep_marks(project: str, marks: str) -> None:
    if marks != read_text(_marks_file(project)):
        write_atomically(_marks_file(project), marks.encode())


def ledger_of(session_id: str, reader: str) -> Ledger:
    return Ledger(session_id, f"{reader}, precedents")


class Precedents:
    """For one hook, and one reader."""

    def __init__(self, workspace: Workspace, session: Json, harness: Harness, reader: str) -> None:
        self._workspace, self._session, self._harness = workspace, session, harness
        self._told = ledger_of(session["id"], reader)
        self._asked = Ledger(session["id"], f"{reader}, marks")

    def tell(
        self, event: HookEvent, occasion: str, found: Sequence[ToldPrecedent], room: int = ROOM
    ) -> str:
        """The text to inject, if any. Records on `event` which precedents were told."""
        heading, told = _HEADING.format(occasion), self._told.told() if found else {}
        fresh = [each for each in found if each["id"] not in told and self._holds_here(each)]
        if any(each["is_the_last_word"] and each not in fresh for each in found):
            return ""  # Alone, the earlier one may be out of date.
        while (
            len("\n".join([heading, *(each["text"] for each in fresh)]).encode()) > room and fresh
        ):
            del fresh[0]
        claimed = self._told.claim({each["id"]: 1 for each in fresh})
        if not claimed:
            return ""
        event["precedents"] = sorted(map(str, claimed))
        return "\n".join([heading, *(each["text"] for each in fresh if each["id"] in claimed)])

    def _holds_here(self, precedent: ToldPrecedent) -> bool:
        """Not if its files are gone, or an instruction file has said it."""
        from mori_client.checkout import run_git
        from mori_client.hooks.instruction_files import loaded_sentences
        from mori_common.language.already_said import sentence_marks

        root, files = self._workspace.root, precedent["files"]
        gone, unseen = (
            [path for path in paths if not os.path.lexists(os.path.join(root, path))]
            for paths in (files, precedent["named"])
        )
        # What it only names may never have been a file.
        log = ("--literal-pathspecs", "log", "-1", "--format=%h", "--", *unseen)
        if 2 * len(gone) > len(files) or (unseen and run_git(root, *log, timeout=_GIT_SECONDS)):
            return False
        said = sentence_marks(precedent["said"])
        loaded = set(loaded_sentences(self._harness, self._workspace, files)) if said else set()
        return not said or 2 * len(loaded.intersection(said)) <= len(said)

    def for_failure(self, event: HookEvent) -> str:
        if not (known := read_text(_marks_file(self._workspace.project))):
            return ""
        from mori_common.language.failure_marks import failure_marks

        return self._for_marks(
            event, "failure", [m for m in failure_marks(event["text"]) if m in known]
        )

    def for_files(self, event: HookEvent) -> str:
        known = read_text(_marks_file(self._workspace.project))
        if not known or self._session.get("file_precedents", 0) >= _MOST_FOR_FILES:
            return ""
        from mori_common.language.failure_marks import short_mark

        marks = [mark for mark in map(short_mark, event["files"]) if mark in known]
        if told := self._for_marks(event, "file", marks):
            self._session["file_precedents"] = self._session.get("file_precedents", 0) + 1
        return told

    def _for_marks(self, event: HookEvent, occasion: str, marks: list[str]) -> str:
        """Each mark is asked about once, whatever comes of it."""
        asked = self._asked.told() if marks else {}
        if not self._asked.claim({int(m, 16): 1 for m in marks if int(m, 16) not in asked}):
            return ""
        from mori_client.hooks.recall.quick_question import QuickQuestion
        from mori_client.hooks.session_state import last_prompt_file

        question = {
            "project": self._workspace.project,
            "session_id": self._session["id"],
            "marks": marks[:20],
            "text": read_state(*last_prompt_file(self._session["id"])).get("text", ""),
        }
        answer = QuickQuestion("/api/precedents", question, self._session).answer() or {}
        return self.tell(event, occasion, answer.get("precedents", []))
