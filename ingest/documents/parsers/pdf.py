import io
import logging
import re

from ingest.documents.parsers.parts import Parsed, Part, pieces
from mori_common.text import with_plain_spaces
from mori_common.upload_rules import Skipped

MAX_PAGES = 2_000
_LABEL = re.compile(r"[!-~]{1,20}")  # What a scan may still carry: one word, and page numbers.
logging.getLogger("pypdf").setLevel(logging.ERROR)  # It reports every flaw that it gets past.


def parse(content: bytes) -> Parsed:
    from pypdf import PdfReader

    try:
        reader = PdfReader(io.BytesIO(content))
        if reader.is_encrypted and not reader.decrypt(""):
            raise Skipped("encrypted")
        if len(reader.pages) > MAX_PAGES:
            raise Skipped(f"too large: the limit is {MAX_PAGES:,} pages")
        pages = [with_plain_spaces(page.extract_text()) for page in reader.pages]
        words = " ".join({word for page in pages for word in page.split() if not word.isdecimal()})
        is_bare = not words or _LABEL.fullmatch(words)
        if is_bare and any(page.images for page in reader.pages):
            raise Skipped("no text: it holds only images")
    except Skipped:
        raise
    except Exception as error:  # A damaged file fails in ways that pypdf does not wrap.
        raise Skipped(f"a damaged PDF ({type(error).__name__})") from error
    parts = [
        Part(piece, heading=f"page {number}")
        for number, text in enumerate(pages, 1)
        for piece in pieces(re.sub(r"(?<=[a-z,]) ?\n(?=[a-z])", " ", text))
    ]
    return Parsed("pdf", parts)
