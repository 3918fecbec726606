"""What the readers of every harness's transcript share."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from ingest.documents.parsers.parts import Part
from mori_common.events import TEXT_LIMITS
from mori_common.harnesses.tool_calls import text_of, tool_event
from mori_common.identity import relative_path
from mori_common.language.voices import Passage, Voice, passages
from mori_common.redaction.repeats import marks_of_values, without_repeats
from mori_common.redaction.secret_files import secret_files_in, without_secret_contents
from mori_common.text import cap, strip_injected

NOTE = "note"  # The form of a part that may be a copy of a turn.
KINDS = {"user": "prompt", "assistant": "reply"}
Record = dict[str, Any]


def part_of(record: Record, key: str) -> Record:
    """The object under that key, or an empty one."""
    return value if isinstance(value := record.get(key), dict) else {}


class Reader(ABC):
    harness: str

    def __init__(self) -> None:
        self.session_id = self.folder = self.branch = self.at = ""
        self._marks: set[str] = set()  # Of the values that files of secrets have shown.
        self.calls: dict[str, tuple[object, object]] = {}

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool:
        """Whether only this harness writes such a record."""

    @abstractmethod
    def read(self, records: list[Record]) -> Iterator[Part]: ...

    def note_time(self, value: object) -> None:
        is_milliseconds = type(value) is int and 0 < value < 10**14
        moment = datetime.fromtimestamp(int(str(value)) / 1_000, UTC) if is_milliseconds else None
        self.at = moment.isoformat() if moment else text_of(value)

    def turn(self, kind: str, text: object, form: str = "turn") -> Iterator[Part]:
        for said in passages(kind, self._safe(text_of(text))):
            if said.voice != Voice.HARNESS:
                yield self._part(said, TEXT_LIMITS[kind], form)

    def tool(self, call: str, output: object, failed: bool | None) -> Iterator[Part]:
        name, arguments = self.calls.pop(call, ("", {}))
        event = tool_event(name, arguments, output, failed=failed)
        self._marks |= marks_of_values(event["text"]) if secret_files_in(event) else set()
        shown = {"input": event["input"], "text": event["text"]} | without_secret_contents(event)
        text, failed = self._safe(shown["text"]), event.get("failed", False)
        heard = passages("tool", text, event)
        if spoken := [said for said in heard if said.voice == Voice.USER or said.about]:
            yield from (self._part(said, TEXT_LIMITS["prompt"]) for said in spoken)
            return
        yield Part(
            cap(text, TEXT_LIMITS["tool"]),
            "context" if "mori" in event["tool"].lower() else "turn",
            heading=event["tool"][:100],
            voice=Voice.TOOL.value,
            command=cap(self._safe(shown["input"]), 2_000),
            failed=failed,
            edited=event.get("edited", False),
            files=tuple(relative_path(path, self.folder) for path in event.get("files", [])[:20]),
            at=self.at,
            identity=json.dumps([self.at, call]),
        )

    def blocks(self, role: object, content: object) -> Iterator[Part]:
        """A message in the shape of Anthropic's API, which several harnesses keep."""
        kind = KINDS.get(text_of(role))
        for block in content if isinstance(content, list) else [{"text": content}]:
            if not isinstance(block, dict):
                continue
            if block.get("type") == "tool_use":
                self.calls[text_of(block.get("id"))] = block.get("name"), block.get("input")
            elif block.get("type") == "tool_result":
                call = text_of(block.get("tool_use_id"))
                yield from self.tool(call, block.get("content"), bool(block.get("is_error")))
            elif kind:
                yield from self.turn(kind, block.get("text"))

    def _safe(self, text: str) -> str:
        return without_repeats(strip_injected(text), self._marks)

    def _part(self, said: Passage, limit: int, form: str = "turn") -> Part:
        text, about = cap(said.text, limit), said.about[:400]
        return Part(text, form, voice=said.voice.value, about=about, at=self.at, identity=self.at)
