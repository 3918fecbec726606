"""Gemini CLI, and Qwen Code, which began as a fork of it."""

from collections.abc import Iterator

from ingest.documents.parsers.parts import Part
from ingest.documents.parsers.transcripts.reading import Reader, Record, part_of
from mori_common.harnesses.gemini_cli import without_wrapping
from mori_common.harnesses.tool_calls import objects, text_of


class GeminiCli(Reader):
    harness = "gemini-cli"

    @staticmethod
    def recognises(record: Record) -> bool:
        is_a_reply = record.get("type") == "gemini" and "timestamp" in record
        return is_a_reply or {"projectHash", "sessionId"} <= record.keys()

    def read(self, records: list[Record]) -> Iterator[Part]:
        header = next(filter(self.recognises, records))
        self.session_id = text_of(header.get("sessionId"))
        # A message is written again as it grows. Older versions keep them all in the header.
        listed = [m for r in records for m in [*objects(r.get("messages")), r] if "type" in m]
        messages = {text_of(m.get("id", place)): m for place, m in enumerate(listed)}
        for message in () if header.get("kind") == "subagent" else messages.values():
            self.note_time(message.get("timestamp"))
            content = message.get("displayContent") or message.get("content")
            if message["type"] == "user":
                yield from self._said("prompt", content)
            elif message["type"] == "gemini":
                yield from self._said("reply", content)
            for call in objects(message.get("toolCalls")):
                self.calls[text_of(call.get("id"))] = call.get("name"), call.get("args")
                yield from self._results(call.get("result"), failed=call.get("status") == "error")

    def _said(self, kind: str, content: object) -> Iterator[Part]:
        for part in objects(content) or [{"text": content}]:
            if not (part.get("thought") or text_of(part.get("text")).startswith("<qwen:")):
                yield from self.turn(kind, part.get("text"))

    def _results(self, parts: object, *, failed: bool) -> Iterator[Part]:
        for result in filter(None, (part_of(part, "functionResponse") for part in objects(parts))):
            response = part_of(result, "response")
            output = without_wrapping(text_of(response.get("error") or response.get("output")))
            is_error = failed or "error" in response
            yield from self.tool(text_of(result.get("id")), output, is_error or None)


class QwenCode(GeminiCli):
    harness = "qwen-code"

    @staticmethod
    def recognises(record: Record) -> bool:
        return "sessionId" in record and "parts" in part_of(record, "message")

    def read(self, records: list[Record]) -> Iterator[Part]:
        for record in filter(self.recognises, records):
            kind, parts = record.get("type"), record["message"]["parts"]
            self.session_id, self.folder = text_of(record["sessionId"]), text_of(record.get("cwd"))
            self.branch = text_of(record.get("gitBranch")) or self.branch
            self.note_time(record.get("timestamp"))
            if record.get("isSidechain"):
                continue
            if kind == "user" and record.get("provenance", "real_user") == "real_user":
                typed = part_of(record, "systemPayload").get("displayText")
                yield from self._said("prompt", typed or parts)
            elif kind == "assistant":
                yield from self._said("reply", parts)
                for call in (part_of(part, "functionCall") for part in objects(parts)):
                    self.calls[text_of(call.get("id"))] = call.get("name"), call.get("args")
            elif kind == "tool_result":
                failed = part_of(record, "toolCallResult").get("status") == "error"
                yield from self._results(parts, failed=failed)
