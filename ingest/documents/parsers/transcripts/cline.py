from collections.abc import Iterator

from ingest.documents.parsers.parts import Part
from ingest.documents.parsers.transcripts.reading import Reader, Record, part_of
from mori_common.harnesses.tool_calls import objects, text_of


class Cline(Reader):
    harness = "cline"

    @staticmethod
    def recognises(record: Record) -> bool:
        return {"sessionId", "agent", "messages"} <= record.keys()

    def read(self, records: list[Record]) -> Iterator[Part]:
        session = next(filter(self.recognises, records))
        self.session_id = text_of(session["sessionId"])
        for message in objects(session["messages"]) if session["agent"] == "lead" else ():
            self.note_time(message.get("ts"))
            # 0 means that the harness wrote it.
            if part_of(message, "metadata").get("userRunSpan") != 0:
                for block in objects(message.get("content")) or [{"text": message.get("content")}]:
                    yield from self._block(message.get("role"), block)

    def _block(self, role: object, block: Record) -> Iterator[Part]:
        if block.get("name") == "submit_and_exit":
            yield from self.turn("reply", part_of(block, "input").get("summary"))
        else:
            failed = any(step.get("success") is False for step in objects(block.get("content")))
            yield from self.blocks(role, [{"is_error": failed, **block}])
