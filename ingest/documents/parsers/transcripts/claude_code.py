from collections.abc import Iterator
from dataclasses import replace

from ingest.documents.parsers.parts import Part
from ingest.documents.parsers.transcripts.reading import KINDS, NOTE, Reader, Record, part_of
from mori_common.harnesses.rewinds import is_from_a_person, rewound
from mori_common.harnesses.tool_calls import text_of


class ClaudeCode(Reader):
    harness = "claude-code"

    @staticmethod
    def recognises(record: Record) -> bool:
        return text_of(record.get("type")) in KINDS and "content" in part_of(record, "message")

    def read(self, records: list[Record]) -> Iterator[Part]:
        taken_back = rewound(records)
        for place, record in enumerate(records):
            for part in self._parts_of(record):
                is_void = place in taken_back and part.form != NOTE
                yield replace(part, form="context") if is_void else part

    def _parts_of(self, record: Record) -> Iterator[Part]:
        self.note_time(record.get("timestamp"))
        self.folder = text_of(record.get("cwd")) or self.folder
        self.branch = text_of(record.get("gitBranch")) or self.branch
        if self.recognises(record):
            self.session_id = text_of(record.get("sessionId"))
            if is_from_a_person(record):
                yield from self.blocks(record["type"], record["message"]["content"])
        elif record.get("type") == "queue-operation" and record.get("operation") == "enqueue":
            yield from self.turn("prompt", record.get("content"), NOTE)
        elif (queued := part_of(record, "attachment")).get("type") == "queued_command":
            is_typed = is_from_a_person(record) and is_from_a_person(queued)
            yield from self.turn("prompt", queued.get("prompt") if is_typed else "")
