"""Tells an agent the few approved memories that its work calls for, each once."""

from __future__ import annotations

from mori_client.common.text import one_line
from mori_client.hooks.ledger import MAIN, Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from mori_client.common.shapes import CanonEntry, HookEvent, Json
    from mori_client.harnesses.base import Harness
    from mori_client.workspace import Workspace

MAX_MEMORIES = 3
MAX_CHARACTERS_EACH = 700
ROOM = 2_000  # Bytes.
# A brief and a prompt's recall stay under 10,500 bytes as printed; under 10,000 if printed as one.
WITH_THE_BRIEF, IN_ONE_OUTPUT = 10_150, 9_900
_HEADING = "Approved team memory that may bear on {}:"
_SUBJECTS = {"prompt": "this", "failure": "this failure", "subagent": "this task"}
_MOST_CONSIDERED = 60


class Teller:
    """For one hook, and one reader: the main agent, or a subagent, whose context is its own."""

    def __init__(
        self, workspace: Workspace, session: Json, harness: Harness | None, reader: str = MAIN
    ) -> None:
        self._workspace, self._session, self._harness = workspace, session, harness
        self._ledger = Ledger(session.get("id", ""), reader)

    def tell(
        self, event: HookEvent, occasion: str, candidates: Iterable[CanonEntry], room: int = ROOM
    ) -> str:
        """What to tell, if anything. The event gains the receipt."""
        subject = _SUBJECTS.get(occasion) or one_line(", ".join(event.get("files", [])[:3]), 200)
        heading, lines = _HEADING.format(subject), {}
        room -= len(heading.encode())
        for entry in self._untold(event, occasion, candidates):
            line = self._line(entry, room)
            if len(line.encode()) < room:
                lines[entry["id"]], room = (entry["version"], line), room - len(line.encode()) - 1
            if len(lines) == MAX_MEMORIES:
                break
        claimed = self._ledger.claim(lines) if lines else set()
        if not claimed:
            return ""
        text = "\n".join([heading, *(line for pk, (_, line) in lines.items() if pk in claimed)])
        event["recalled"] = [
            f"{pk}:{version}" for pk, (version, _) in lines.items() if pk in claimed
        ]
        event["recalled_for"], event["recalled_bytes"] = occasion, len(text.encode())
        return text

    def _untold(
        self, event: HookEvent, occasion: str, candidates: Iterable[CanonEntry]
    ) -> Iterator[CanonEntry]:
        """A match that is known already still takes a place: or a weaker one would stand in."""
        told, loaded = None, None
        limit = _MOST_CONSIDERED if occasion == "file" else MAX_MEMORIES + 1
        for _, entry in zip(range(limit), candidates, strict=False):
            told = self._ledger.told() if told is None else told
            if entry["id"] not in told:
                from mori_client.common.sentences import is_said

                loaded = self._loaded() if loaded is None else loaded
                told[entry["id"]] = ""
                if entry["doubt"] or not is_said(entry["body"], loaded):
                    yield entry
                    continue
                self._ledger.claim([entry["id"]])
            if occasion != "file":
                event.setdefault("called_for", []).append(str(entry["id"]))

    def _loaded(self) -> set[str]:
        from mori_client.hooks.instructions import loaded_sentences

        return set(loaded_sentences(self._harness, self._workspace) if self._harness else ())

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
        """No network. A file that git saw renamed still brings what cites its old path."""
        from mori_client.hooks.canon import Canon

        canon, files = Canon(self._workspace.project), event.get("files", [])
        former = [
            old + path[len(new) :]
            for old, new in self._session.get("moved", {}).items()
            for path in files
            if path == new or path.startswith(new.rstrip("/") + "/")
        ]
        entries = (entry for path in (*files, *former) for entry in canon.about_file(path))
        return self.tell(event, "file", entries) if canon.size else ""


def recall_for(files: list[str], workspace: Workspace, session: Json) -> str:
    """The canon about some files that the session has not been told."""
    return Teller(workspace, session, None).about_files({"kind": "tool", "files": files})
