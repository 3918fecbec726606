"""What distilling some documents would cost, at the most. It calls no model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields

from dreaming.distillers.model.calling import background_room, call_room, parts_of
from dreaming.distillers.model.prompting import INSTRUCTIONS, MAX_REPLY_TOKENS, SCHEMA
from dreaming.distillers.model.record import as_line
from dreaming.distillers.model.window import size_of
from dreaming.findings import Segment
from dreaming.llm import budget, gateway, traits
from ingest.documents.parsers.parts import WHOLE_FORMS
from ingest.models import Document, Ingestion, Section
from mori_common.text import count

NEEDS_MODEL = "reading an image needs a model"
_OVERHEAD_BYTES = len(INSTRUCTIONS) + len(str(SCHEMA))
# An image is read in one call, and what was read is distilled in another.
_IMAGE_INPUT_TOKENS = 8_000
_CHUNK_CHARACTERS = 24_000
_OF_A_SEGMENT = {field.name for field in fields(Segment)}


@dataclass
class Estimate:
    calls: int = 0
    input_tokens: int = 0

    def add(self, segments: Sequence[Segment]) -> "Estimate":
        room = call_room() if segments else 0
        for part in parts_of([as_line(segment) for segment in segments], room):
            self.calls += 1
            size = size_of(part) + background_room(room) + _OVERHEAD_BYTES
            self.input_tokens += budget.estimate_tokens(size)
        return self

    def add_image(self) -> None:
        self.calls += 2
        self.input_tokens += _IMAGE_INPUT_TOKENS

    @property
    def output_tokens(self) -> int:
        return self.calls * traits.answer_room(gateway.traits_for("dream"), MAX_REPLY_TOKENS)

    @property
    def dollars(self) -> float | None:
        return budget.price(self.input_tokens, self.output_tokens)

    def __str__(self) -> str:
        tokens = count(self.input_tokens + self.output_tokens, "token")
        cost = "no price is set" if self.dollars is None else f"${self.dollars:.2f}"
        return f"{count(self.calls, 'model call')} and at most {tokens}: {cost}"


def uses_model(job: Ingestion, document: Document | None = None) -> bool:
    """Whether a model reads it. A rule file or a decision record is proposed word for word."""
    is_whole = document is not None and document.format in WHOLE_FORMS
    return not is_whole and job.project.may_send(may_leave=job.may_leave)


def chunks(document: Document, sections: Iterable[Section]) -> Iterator[tuple[list[Segment], int]]:
    """What to distil at a time, with the number of its last section."""
    segments: list[Segment] = []
    size, last = 0, 0
    for section in sections:
        if size > _CHUNK_CHARACTERS:
            yield segments, last
            segments, size = [], 0
        last = section.number or last + 1
        if section.data["form"] != "context" and not section.is_old:
            segments.append(segment_of(document, section))
            size += len(as_line(segments[-1]))
    if last:
        yield segments, last


def segment_of(document: Document, section: Section) -> Segment:
    is_located = document.format in ("pdf", "commits")
    source = f"{document.path}, {section.data['heading'][:19]}" if is_located else document.path
    link = f"/documents/{document.pk}?at={section.number}#section-{section.number}"
    facts = {name: value for name, value in section.data.items() if name in _OF_A_SEGMENT}
    return Segment(text=section.text, source=source, link=link, **facts)
