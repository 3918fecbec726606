"""What distilling some documents would cost, at the most. It calls no model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from dreaming.distillers import background
from dreaming.distillers.base import Segment
from dreaming.distillers.model import INSTRUCTIONS, MAX_REPLY_TOKENS, SCHEMA
from dreaming.distillers.record import as_line
from dreaming.llm import budget
from dreaming.material import CHUNK_CHARACTERS
from ingest.documents import parsers, uploads
from ingest.models import Document, Section
from memories.models import Project
from mori.core.actors import Actor
from mori_client.common.files import AlreadyKnown, Skipped
from mori_client.common.shapes import Json
from mori_client.common.text import count

NEEDS_MODEL = "reading an image needs a model"
_OVERHEAD_BYTES = len(INSTRUCTIONS) + len(str(SCHEMA)) + background.MAX_BYTES
# An image is read in one call, and what was read is distilled in another.
_IMAGE_INPUT_TOKENS = 8_000


@dataclass
class Estimate:
    calls: int = 0
    input_tokens: int = 0

    def add(self, segments: Sequence[Segment]) -> "Estimate":
        if segments:
            size = sum(len(as_line(segment).encode()) + 1 for segment in segments)
            self.calls += 1
            self.input_tokens += budget.estimate_tokens(size + _OVERHEAD_BYTES)
        return self

    def add_image(self) -> "Estimate":
        self.calls += 2
        self.input_tokens += _IMAGE_INPUT_TOKENS
        return self

    @property
    def dollars(self) -> float | None:
        return budget.price(self.input_tokens, self.calls * MAX_REPLY_TOKENS)

    def __str__(self) -> str:
        tokens = count(self.input_tokens + self.calls * MAX_REPLY_TOKENS, "token")
        cost = "no price is set" if self.dollars is None else f"${self.dollars:.2f}"
        return f"{count(self.calls, 'model call')} and at most {tokens}: {cost}"


def chunks(document: Document, sections: Iterable[Section]) -> Iterator[tuple[list[Segment], int]]:
    """What to distil at a time, with the number of its last section."""
    segments: list[Segment] = []
    size, last = 0, 0
    for section in sections:
        if size > CHUNK_CHARACTERS:
            yield segments, last
            segments, size = [], 0
        last = section.number or last + 1
        if section.data["form"] != "context":
            segments.append(_segment(document, section))
            size += len(as_line(segments[-1]))
    if last:
        yield segments, last


def _segment(document: Document, section: Section) -> Segment:
    is_located = document.format in ("pdf", "commits")
    source = f"{document.path}, {section.data['heading'][:19]}" if is_located else document.path
    link = f"/documents/{document.pk}?at={section.number}#section-{section.number}"
    return Segment(text=section.text, source=source, link=link, **section.data)


def preview(
    actor: Actor, project: Project, files: Sequence[tuple[str, bytes]], force: bool
) -> Json:
    estimate, rows = Estimate(), []
    uses_model = project.uses_model
    for path, data in files:
        document, sections = uploads.draft_document(actor, project, path, data), []
        try:
            if document.content and not force:
                uploads.check_not_ingested(document)
            if document.content:
                parsed = parsers.parse(document.path, bytes(document.content))
                sections = uploads.new_sections(document, parsed, force=force)
        except Skipped as cause:
            document.note, document.was_known = str(cause), isinstance(cause, AlreadyKnown)
        for segments, _ in chunks(document, sections):
            estimate.add(segments)
        is_image = document.format == "image"
        if is_image:
            estimate.add_image()
            document.note = "" if uses_model else NEEDS_MODEL
        size = len(sections) or int(is_image and uses_model)
        rows.append(
            {
                "path": document.path,
                "sections": size,
                "note": document.note,
                "known": document.was_known,
            }
        )
    estimate = estimate if uses_model else Estimate()
    summary = f"It would take {estimate}." if uses_model else "It would be free: no model is used."
    costs = {"calls": estimate.calls, "dollars": estimate.dollars, "summary": summary}
    return {
        "status": "preview",
        "documents": rows,
        "proposals": [],
        "errors": [],
        "estimate": costs,
    }
