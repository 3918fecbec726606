from collections.abc import Iterator
from dataclasses import replace

from ingest.documents.parsers.parts import Part
from ingest.documents.parsers.transcripts.reading import NOTE, Reader, Record, part_of
from mori_common.harnesses.tool_calls import text_of
from mori_common.language.voices import Voice
from mori_common.upload_rules import json_object

_TURNS = {"user_message": "prompt", "UserMessage": "prompt"}
_TURNS |= {"agent_message": "reply", "AgentMessage": "reply"}


class Codex(Reader):
    harness = "codex"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("session_meta", "response_item", "event_msg")

    def read(self, records: list[Record]) -> Iterator[Part]:
        # A fork goes on with a copy of its parent's rollout, that one's heading included.
        own = next((part_of(r, "payload") for r in records if r.get("type") == "session_meta"), {})
        self.session_id = text_of(own.get("id"))
        self.branch = text_of(part_of(own, "git").get("branch"))
        is_subagent = "subagent" in text_of([own.get("source"), own.get("thread_source")])
        for part in self._parts_of(records):
            is_an_order = is_subagent and part.voice == Voice.USER
            yield replace(part, voice=Voice.AGENT.value) if is_an_order else part

    def _parts_of(self, records: list[Record]) -> Iterator[Part]:
        for record in records:
            kind, payload = record.get("type"), part_of(record, "payload")
            self.note_time(record.get("timestamp"))
            self.folder = text_of(payload.get("cwd")) or self.folder
            if kind == "response_item":
                yield from self._item(payload)
            elif kind == "event_msg":
                item = part_of(payload, "item") or payload
                if turn := _TURNS.get(text_of(item.get("type"))):
                    yield from self.turn(turn, item.get("message") or item.get("content"), NOTE)

    def _item(self, item: Record) -> Iterator[Part]:
        kind, call = text_of(item.get("type")), text_of(item.get("call_id"))
        if kind == "message":
            yield from self.blocks(item.get("role"), item.get("content"))
        elif kind.endswith("_call"):
            arguments = json_object(text_of(item.get("arguments"))) or {"input": item.get("input")}
            command = arguments.get("command") or arguments.get("cmd")
            if command:
                arguments["command"] = command[-1] if isinstance(command, list) else command
            self.calls[call] = item.get("name"), arguments
        elif kind.endswith("_call_output"):
            result = json_object(text_of(item.get("output"))) or {"output": item.get("output")}
            status = part_of(result, "metadata").get("exit_code")
            yield from self.tool(
                call, result.get("output"), None if status is None else bool(status)
            )
