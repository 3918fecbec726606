"""Markdown, plain text and source code."""

from ingest.documents.parsers.parts import Parsed, Part, chapters, paragraphs
from mori_client.common.front_matter import split_front_matter

_PROSE_ENDINGS = ("md", "markdown", "mdx", "txt", "rst", "adoc", "text")


def parse(text: str, form: str = "prose") -> Parsed:
    parts = [
        Part(paragraph, form, chapter.heading)
        for chapter in chapters(split_front_matter(text)[1])
        for paragraph in paragraphs(chapter.text)
    ]
    return Parsed("text", parts)


def parse_code(path: str, text: str) -> Parsed | None:
    _, dot, ending = path.rpartition("/")[2].lower().rpartition(".")
    if not dot or ending in _PROSE_ENDINGS:
        return None
    return Parsed("code", [Part(block, "code", files=(path,)) for block in paragraphs(text)])
