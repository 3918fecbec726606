"""Claude Code's and Codex's records of a session."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ingest.documents.parsers.parts import Parsed, Part, records
from mori_client.common.events import TEXT_LIMITS
from mori_client.common.identity import relative_path
from mori_client.common.text import cap, strip_injected
from mori_client.common.voices import Passage, Voice, passages
from mori_client.harnesses.tools import text_of, tool_event

_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary")
_CODEX_TURNS = {"user_message": "prompt", "UserMessage": "prompt"}
_CODEX_TURNS |= {"agent_message": "reply", "AgentMessage": "reply"}
_NOTE = "note"  # The form of a part that may be a copy of a turn.
Record = dict[str, Any]


def parse(path: str, text: str) -> Parsed | None:
    if not text.startswith("{"):
        return None
    reader = _Reader()
    parts = _without_copies([found for record in records(text) for found in reader.read(record)])
    return Parsed("transcript", parts, session_id=reader.session_id) if reader.recognised else None


def _without_copies(found: list[Part]) -> list[Part]:
    """Both harnesses note some turns twice. The note stays only where it is the sole record."""
    turns = Counter((part.voice, part.text) for part in found if part.form != _NOTE)
    parts = []
    for part in found:
        if part.form != _NOTE:
            parts.append(part)
        elif turns[part.voice, part.text]:
            turns[part.voice, part.text] -= 1
        else:
            parts.append(replace(part, form="turn"))
    return parts


def _is_from_a_person(record: Record) -> bool:
    origin = _object(record.get("origin")).get("kind", "human")
    is_prompt = record.get("commandMode", "prompt") == "prompt"
    return origin == "human" and is_prompt and not any(map(record.get, _NOT_SAID))


def _object(value: object) -> Record:
    return value if isinstance(value, dict) else {}


class _Reader:
    def __init__(self) -> None:
        self.recognised, self.session_id, self.folder, self.at = False, "", "", ""
        self.calls: dict[str, tuple[object, object]] = {}

    def read(self, record: Record) -> Iterator[Part]:
        kind, payload = record.get("type"), _object(record.get("payload"))
        self.at = text_of(record.get("timestamp"))
        self.folder = text_of(record.get("cwd") or payload.get("cwd")) or self.folder
        if kind == "session_meta":
            self.recognised, self.session_id = True, text_of(payload.get("id"))
        elif kind == "response_item":
            self.recognised = True
            yield from self._codex(payload)
        elif kind == "event_msg":
            self.recognised = True
            yield from self._codex_note(payload)
        elif kind in ("user", "assistant") and isinstance(record.get("message"), dict):
            self.recognised, self.session_id = True, text_of(record.get("sessionId"))
            if _is_from_a_person(record):
                yield from self._blocks(kind, record["message"].get("content"))
        elif kind == "queue-operation" and record.get("operation") == "enqueue":
            yield from self._turn("prompt", text_of(record.get("content")), _NOTE)
        elif (queued := _object(record.get("attachment"))).get("type") == "queued_command":
            is_typed = _is_from_a_person(record) and _is_from_a_person(queued)
            yield from self._turn("prompt", text_of(queued.get("prompt")) if is_typed else "")

    def _codex_note(self, payload: Record) -> Iterator[Part]:
        item = _object(payload.get("item")) or payload
        kind = _CODEX_TURNS.get(text_of(item.get("type")))
        if kind:
            yield from self._turn(kind, text_of(item.get("message") or item.get("content")), _NOTE)

    def _codex(self, item: Record) -> Iterator[Part]:
        kind, call = text_of(item.get("type")), text_of(item.get("call_id"))
        if kind == "message":
            yield from self._blocks(item.get("role"), item.get("content"))
        elif kind.endswith("_call"):
            arguments = next(records(text_of(item.get("arguments"))), {"input": item.get("input")})
            command = arguments.get("command") or arguments.get("cmd")
            if command:
                arguments["command"] = command[-1] if isinstance(command, list) else command
            self.calls[call] = item.get("name"), arguments
        elif kind.endswith("_call_output"):
            result = next(records(text_of(item.get("output"))), {"output": item.get("output")})
            status = _object(result.get("metadata")).get("exit_code")
            yield from self._tool(
                call, result.get("output"), None if status is None else bool(status)
            )

    def _blocks(self, role: object, content: object) -> Iterator[Part]:
        blocks = content if isinstance(content, list) else [{"text": content}]
        kind = {"user": "prompt", "assistant": "reply"}.get(text_of(role))
        for block in map(_object, blocks):
            if block.get("type") == "tool_use":
                self.calls[text_of(block.get("id"))] = block.get("name"), block.get("input")
            elif block.get("type") == "tool_result":
                call = text_of(block.get("tool_use_id"))
                yield from self._tool(call, block.get("content"), bool(block.get("is_error")))
            elif kind:
                yield from self._turn(kind, text_of(block.get("text")))

    def _turn(self, kind: str, text: str, form: str = "turn") -> Iterator[Part]:
        for said in passages(kind, strip_injected(text)):
            if said.voice != Voice.HARNESS:
                yield self._part(said, TEXT_LIMITS[kind], form)

    def _part(self, said: Passage, limit: int, form: str = "turn") -> Part:
        text, about = cap(said.text, limit), said.about[:400]
        return Part(text, form, voice=said.voice.value, about=about, at=self.at, identity=self.at)

    def _tool(self, call: str, output: object, failed: bool | None) -> Iterator[Part]:
        name, arguments = self.calls.pop(call, ("", {}))
        event = tool_event(name, arguments, output, failed=failed)
        text, failed = strip_injected(event["text"]), event.get("failed", False)
        heard = passages("tool", text, tool=event["tool"], failed=failed)
        if spoken := [said for said in heard if said.voice == Voice.USER]:
            yield from (self._part(said, TEXT_LIMITS["prompt"]) for said in spoken)
            return
        yield Part(
            cap(text, TEXT_LIMITS["tool"]),
            "context" if "mori" in event["tool"].lower() else "turn",
            heading=event["tool"][:100],
            voice=Voice.TOOL.value,
            command=cap(event["input"], 2_000),
            failed=failed,
            edited=event.get("edited", False),
            files=tuple(relative_path(path, self.folder) for path in event.get("files", [])[:20]),
            at=self.at,
            identity=json.dumps([self.at, call]),
        )
