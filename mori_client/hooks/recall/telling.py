"""Tells an agent the few approved memories that its work calls for, each once."""

from __future__ import annotations

from itertools import islice

from mori_client.hooks.recall.already_told import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from mori_client.workspace import Workspace
    from mori_common.harnesses.base import Harness
    from mori_common.types import CanonEntry, HookEvent, Json

MAX_MEMORIES = 3
MAX_CHARACTERS_EACH = 700
ROOM = 2_000  # Bytes.
# A brief and a prompt's recall stay under 10,500 bytes as printed; under 10,000 if printed as one.
WITH_THE_BRIEF, IN_ONE_OUTPUT = 10_150, 9_900
_SUBJECTS = {
    "prompt": "that may bear on this",
    "failure": "that may bear on this failure",
    "subagent": "that may bear on this task",
    "file": "about this file",
}
_MAX_FILE_MATCHES = 30  # Memories considered for one tool call's files.


class Teller:
    """For one hook, and one reader: the main agent, or a subagent, whose context is its own."""

    def __init__(self, workspace: Workspace, session: Json, harness: Harness, reader: str) -> None:
        self._workspace, self._session, self._harness = workspace, session, harness
        self._ledger = Ledger(session["id"], reader)
        self._files_seen = Ledger(session["id"], f"{reader}, by file")
        self._loaded: set[str] | None = None
        self._files: list[str] = []  # The files that the reader has just touched.

    def tell(
        self, event: HookEvent, occasion: str, candidates: Iterable[CanonEntry], room: int = ROOM
    ) -> str:
        """The text to inject, if any. Records on `event` which memories were recalled.

        A match that was already told still uses a slot, or a weaker one would replace it.
        """
        heading = f"Approved team memory {_SUBJECTS[occasion]}:"
        limit = _MAX_FILE_MATCHES if occasion == "file" else MAX_MEMORIES + 1
        fresh, known = self._fresh_and_known(candidates, limit)
        lines, room = {}, room - len(heading.encode())
        for entry in fresh:
            if (size := len((line := self._line(entry, room)).encode())) < room:
                lines[entry["id"]], room = line, room - size - 1
        versions = {entry["id"]: entry["version"] for entry in fresh if entry["id"] in lines}
        claimed = self._ledger.claim(versions)
        if occasion == "file":  # A file is touched again and again, but counts once.
            had = {entry["id"]: entry["version"] for entry in known}
            self._files_seen.claim(had | versions)
            self._ledger.claim(had)  # What the harness has loaded for it stays loaded.
        if known:
            event["called_for"] = [str(entry["id"]) for entry in known]
        if not claimed:
            return ""
        text = "\n".join([heading, *(line for pk, line in lines.items() if pk in claimed)])
        event["recalled"] = [f"{pk}:{number}" for pk, number in versions.items() if pk in claimed]
        event["recalled_for"], event["recalled_bytes"] = occasion, len(text.encode())
        return text

    def _fresh_and_known(
        self, candidates: Iterable[CanonEntry], limit: int
    ) -> tuple[list[CanonEntry], list[CanonEntry]]:
        """Those to tell, and those that the reader has already."""
        entries = {entry["id"]: entry for entry in islice(candidates, limit)}
        told = self._ledger.told() if entries else {}
        fresh: list[CanonEntry] = []
        known = []
        for entry in entries.values():
            if len(fresh) == MAX_MEMORIES:
                break
            if told.get(entry["id"], 0) >= entry["version"] or self._is_loaded(entry):
                known.append(entry)
            else:
                fresh.append(entry)
        return fresh, known

    def _is_loaded(self, entry: CanonEntry) -> bool:
        """Whether an instruction file already says it. A memory in doubt is told regardless."""
        from mori_client.hooks.instruction_files import loaded_sentences
        from mori_common.language.already_said import is_said

        if self._loaded is None:
            self._loaded = set(loaded_sentences(self._harness, self._workspace, self._files))
        return not entry["doubt"] and is_said(entry["body"], self._loaded)

    def _line(self, entry: CanonEntry, room: int) -> str:
        doubt = entry["doubt"]
        if entry["id"] in self._session.get("gone", []):
            doubt = "what it cites is gone from this checkout"
        text, label = entry["text"], entry["label"]
        limit = MAX_CHARACTERS_EACH if text.isascii() else min(MAX_CHARACTERS_EACH, room // 4 + 99)
        if len(text) > limit:
            text, label = text[:limit].rstrip() + "…", f"(`memory_read` has the rest) {label}"
        return f"- {f'[STALE? {doubt}] ' * bool(doubt)}{text} {label}"

    def about_files(self, event: HookEvent) -> str:
        """Recall by file, with no network. A renamed file also matches its old path."""
        from mori_client.hooks.recall.canon_cache import Canon

        canon, files = Canon(self._workspace.project), event.get("files", [])
        former = [
            old + path[len(new) :]
            for old, new in self._session.get("moved", {}).items()
            for path in files
            if path == new or path.startswith(new.rstrip("/") + "/")
        ]
        if not canon.size:
            return ""
        self._files, self._loaded = files, None
        seen, root = self._files_seen.told(), self._workspace.root
        about = (entry for path in (*files, *former) for entry in canon.about_file(path, root))
        nearest = islice(about, 5 * _MAX_FILE_MATCHES)
        return self.tell(event, "file", (e for e in nearest if seen.get(e["id"], 0) < e["version"]))
