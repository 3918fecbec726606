"""One parser for each format. Each returns None for a file that is not of its kind."""

from ingest.documents.parsers import commits, decisions, pdf, prose, rules, transcripts
from ingest.documents.parsers.parts import Parsed
from mori_client.common.files import Skipped, media_type

_TEXT_PARSERS = (transcripts.parse, commits.parse, rules.parse, decisions.parse, prose.parse_code)


def parse(path: str, content: bytes) -> Parsed:
    """`content` has been through `safe_content`. An image has no parts until a model reads it."""
    if kind := media_type(content):
        parsed = pdf.parse(content) if kind == "application/pdf" else Parsed("image", [])
    else:
        text = content.decode()
        attempts = (parser(path, text) for parser in _TEXT_PARSERS)
        parsed = next(filter(None, attempts), None) or prose.parse(text)
    if not parsed.parts and parsed.format != "image":
        raise Skipped("no text")
    return parsed
