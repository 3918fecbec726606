from collections.abc import Iterator

from ingest.documents.parsers.parts import Part
from ingest.documents.parsers.transcripts.reading import KINDS, NOTE, Reader, Record, part_of
from mori_client.harnesses.tools import text_of

_NOT_SAID = ("isMeta", "isSidechain", "isCompactSummary")


class ClaudeCode(Reader):
    @staticmethod
    def recognises(record: Record) -> bool:
        return text_of(record.get("type")) in KINDS and "content" in part_of(record, "message")

    def read(self, records: list[Record]) -> Iterator[Part]:
        for record in records:
            self.note_time(record.get("timestamp"))
            self.folder = text_of(record.get("cwd")) or self.folder
            if self.recognises(record):
                self.session_id = text_of(record.get("sessionId"))
                if _is_from_a_person(record):
                    yield from self.blocks(record["type"], record["message"]["content"])
            elif record.get("type") == "queue-operation" and record.get("operation") == "enqueue":
                yield from self.turn("prompt", record.get("content"), NOTE)
            elif (queued := part_of(record, "attachment")).get("type") == "queued_command":
                is_typed = _is_from_a_person(record) and _is_from_a_person(queued)
                yield from self.turn("prompt", queued.get("prompt") if is_typed else "")


def _is_from_a_person(record: Record) -> bool:
    origin = part_of(record, "origin").get("kind", "human")
    is_prompt = record.get("commandMode", "prompt") == "prompt"
    return origin == "human" and is_prompt and not any(map(record.get, _NOT_SAID))
