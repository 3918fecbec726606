import io
import logging
import re

from ingest.documents.parsers.parts import Parsed, Part, pieces
from mori_client.common.files import Skipped

MAX_PAGES = 2_000
_FEWEST_WORDS = 3  # A scan may still carry a stray label.
logging.getLogger("pypdf").setLevel(logging.ERROR)  # It reports every flaw that it gets past.


def parse(content: bytes) -> Parsed:
    from pypdf import PdfReader

    try:
        reader = PdfReader(io.BytesIO(content))
        if reader.is_encrypted and not reader.decrypt(""):
            raise Skipped("encrypted")
        if len(reader.pages) > MAX_PAGES:
            raise Skipped(f"too large: the limit is {MAX_PAGES:,} pages")
        pages = [page.extract_text() for page in reader.pages]
    except Skipped:
        raise
    except Exception as error:  # A damaged file fails in ways that pypdf does not wrap.
        raise Skipped(f"a damaged PDF ({type(error).__name__})") from error
    if len({word for page in pages for word in page.split()}) < _FEWEST_WORDS:
        raise Skipped("no text: it holds only images")
    parts = [
        Part(piece, heading=f"page {number}")
        for number, text in enumerate(pages, 1)
        for piece in pieces(re.sub(r"(?<=[a-z,]) ?\n(?=[a-z])", " ", text))
    ]
    return Parsed("pdf", parts)
