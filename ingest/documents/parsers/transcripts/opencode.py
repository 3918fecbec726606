from collections.abc import Iterator

from ingest.documents.parsers.parts import Part
from ingest.documents.parsers.transcripts.reading import Reader, Record, part_of
from mori_common.harnesses.opencode import typed_in
from mori_common.harnesses.tool_calls import objects, text_of


class OpenCode(Reader):
    """What `opencode export` prints."""

    harness = "opencode"

    @staticmethod
    def recognises(record: Record) -> bool:
        return "id" in part_of(record, "info") and "messages" in record

    def read(self, records: list[Record]) -> Iterator[Part]:
        session = next(filter(self.recognises, records))
        about = session["info"]
        self.session_id, self.folder = text_of(about["id"]), text_of(about.get("directory"))
        for message in () if about.get("parentID") else objects(session["messages"]):
            info, parts = part_of(message, "info"), objects(message.get("parts"))
            self.note_time(part_of(info, "time").get("created"))
            if info.get("role") == "user":
                yield from self.turn("prompt", typed_in(parts))
            elif info.get("summary") is not True:  # A compaction's.
                yield from self._answer(parts)

    def _answer(self, parts: list[Record]) -> Iterator[Part]:
        for part in parts:
            state, call = part_of(part, "state"), text_of(part.get("callID"))
            if part.get("type") == "text" and not part.get("synthetic"):
                yield from self.turn("reply", part.get("text"))
            elif part.get("type") == "tool":
                self.calls[call] = part.get("tool"), state.get("input")
                failed = state.get("status") == "error" or part_of(state, "metadata").get("exit")
                yield from self.tool(call, state.get("output") or state.get("error"), bool(failed))
