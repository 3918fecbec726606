"""Users' text on a page: escaped, with invisible characters made visible."""

import re
from collections.abc import Mapping

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from mori_common.text import spell_out

# No raw HTML, and no images: loading one would tell its host who is reading.
_markdown = MarkdownIt("js-default", {"html": False}).disable("image")
LINK = re.compile(r"\[\[([\w.-]{1,200})(?:\|[^\]]{0,200})?\]\]")


def _memory_link(state: StateInline, silent: bool) -> bool:
    found = LINK.match(state.src, state.pos, state.posMax)
    if not found or found[1] not in state.env["links"] or state.linkLevel:
        return False
    if not silent:
        state.push("link_open", "a", 1).attrs = {"href": state.env["links"][found[1]]}
        state.push("text", "", 0).content = found[0][2:-2].partition("|")[2] or found[1]
        state.push("link_close", "a", -1)
    state.pos = found.end()
    return True


_markdown.inline.ruler.before("link", "memory_link", _memory_link)


def reveal(text: str) -> SafeString:
    return escape(spell_out(text))


def preformatted(text: str) -> SafeString:
    return format_html('<div class="text">{}</div>', reveal(text))


def markdown(text: str, links: Mapping[str, str] | None = None) -> SafeString:
    """`links` gives the address of each memory that `[[name]]` may name."""
    tokens = _markdown.parse(spell_out(text), {"links": links or {}})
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
