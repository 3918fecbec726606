"""Markdown, plain text and source code."""

from ingest.documents.parsers.markup import with_marked_headings
from ingest.documents.parsers.parts import Chapter, Parsed, Part, chapters, paragraphs
from mori_common.front_matter import split_front_matter

_PROSE_ENDINGS = ("md", "markdown", "mdx", "mdc", "txt", "rst", "adoc", "asciidoc", "text")


def parse(text: str, path: str = "") -> Parsed:
    found = chapters(with_marked_headings(path, split_front_matter(text)[1]))
    return Parsed("text", parts_of(found, "prose"))


def parts_of(found: list[Chapter], form: str) -> list[Part]:
    return [Part(text, form, each.heading) for each in found for text in paragraphs(each.text)]


def parse_code(path: str, text: str) -> Parsed | None:
    _, dot, ending = path.rpartition("/")[2].lower().rpartition(".")
    if not dot or ending in _PROSE_ENDINGS:
        return None
    return Parsed("code", [Part(block, "code", files=(path,)) for block in paragraphs(text)])
