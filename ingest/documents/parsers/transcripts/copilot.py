from collections.abc import Iterator

from ingest.documents.parsers.parts import Part
from ingest.documents.parsers.transcripts.reading import Reader, Record, part_of
from mori_common.harnesses.tool_calls import text_of


class Copilot(Reader):
    harness = "copilot"

    @staticmethod
    def recognises(record: Record) -> bool:
        return record.get("type") in ("session.start", "user.message") and "data" in record

    def read(self, records: list[Record]) -> Iterator[Part]:
        for record in records:
            kind, data = record.get("type"), part_of(record, "data")
            call = text_of(data.get("toolCallId"))
            self.note_time(record.get("timestamp"))
            if record.get("agentId") or data.get("parentToolCallId"):
                continue  # A subagent's.
            if kind == "session.start":
                self.session_id = text_of(data.get("sessionId"))
                self.folder = text_of(part_of(data, "context").get("cwd"))
                self.branch = text_of(part_of(data, "context").get("branch"))
            elif kind == "user.message" and data.get("source") in (None, "user"):
                yield from self.turn("prompt", data.get("content"))
            elif kind == "assistant.message":
                yield from self.turn("reply", data.get("content"))
            elif kind == "tool.execution_start":
                self.calls[call] = data.get("toolName"), data.get("arguments")
            elif kind == "tool.execution_complete":
                exit_code = part_of(data, "shellExecution").get("exitCode")
                failed = data.get("success") is False or exit_code
                output = data.get("result") or part_of(data, "error").get("message")
                yield from self.tool(call, output, True if failed else None)
