"""Users' text on a page: escaped, with invisible characters made visible."""

import re

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

from mori_client.common.text import HIDDEN

# No raw HTML, and no images: loading one would tell its host who is reading.
_markdown = MarkdownIt("js-default", {"html": False}).disable("image")


def _spell_out(text: str) -> str:
    return re.sub(HIDDEN, lambda match: f"⟦U+{ord(match[0]):04X}⟧", text)


def reveal(text: str) -> SafeString:
    return escape(_spell_out(text))


def preformatted(text: str) -> SafeString:
    return format_html('<div class="text">{}</div>', reveal(text))


def markdown(text: str) -> SafeString:
    tokens = _markdown.parse(_spell_out(text))
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):  # Below the page's own headings.
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
        token.attrs.pop("style", None)
    return SafeString(_markdown.renderer.render(tokens, _markdown.options, {}))


def highlight(text: str, quote: str) -> SafeString:
    before, found, after = text.partition(quote) if quote else (text, "", "")
    if not found:
        return reveal(text)
    return format_html("{}<mark>{}</mark>{}", reveal(before), reveal(found), reveal(after))
