"""One parser for each format. Each returns None for a file that is not of its kind."""

import logging

from ingest.documents.parsers import (
    commits,
    decisions,
    markup,
    notes,
    pdf,
    prose,
    reviews,
    rules,
    transcripts,
)
from ingest.documents.parsers.parts import Parsed
from mori_common.upload_rules import DOCX, NO_TEXT, PDF, Skipped, media_type

_TEXT_PARSERS = (
    transcripts.parse,
    commits.parse,
    reviews.parse,
    notes.parse,
    rules.parse,
    prose.parse_code,
)

logger = logging.getLogger(__name__)


def parse(path: str, content: bytes) -> Parsed:
    """`content` has been through `safe_content`. An image has no parts until a model reads it."""
    try:
        parsed = _parse(path, content)
    except Skipped:
        raise
    except Exception as error:  # A damaged file fails in ways that no library lists.
        logger.debug("%s could not be read.", path, exc_info=error)
        raise Skipped(f"damaged, or not what its name says ({type(error).__name__})") from error
    if not parsed.parts and parsed.format != "image":
        raise Skipped(NO_TEXT)
    return parsed


def _parse(path: str, content: bytes) -> Parsed:
    if (kind := media_type(content)) == DOCX:
        return _written(path, markup.from_docx(content))
    if kind:
        return pdf.parse(content) if kind == PDF else Parsed("image", [])
    text = content.decode()
    if path.lower().endswith(".ipynb"):
        return prose.parse(markup.from_notebook(text))
    if markup.is_html(path, text):
        return _written(path, markup.from_html(text))
    attempts = (parser(path, text) for parser in _TEXT_PARSERS)
    return next(filter(None, attempts), None) or _written(path, text)


def _written(path: str, text: str) -> Parsed:
    return decisions.parse(path, text) or prose.parse(text, path=path)
