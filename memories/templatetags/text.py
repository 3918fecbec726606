from collections.abc import Mapping

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from memories import rendering
from memories.canon.content import Content, content_of
from memories.canon.formats import summary_of
from memories.models import Memory, MemoryType
from mori_common.guards.wording import all_in_words
from mori_common.text import count
from mori_core.times import ago

register = template.Library()
register.filter("markdown", rendering.markdown)
register.filter("reveal", rendering.reveal)
register.filter("highlight", rendering.highlight)
register.filter("count", count)
register.filter("ago", ago)
register.filter("guard_words", all_in_words)


@register.filter
def summary(memory: Memory) -> str:
    return summary_of(memory.type, memory.body)


@register.filter
def body(source: Memory | Content, linked: Mapping[str, Memory] | None = None) -> SafeString:
    """Of a memory or of proposed content: Markdown, unless a program reads it."""
    content = source if isinstance(source, dict) else content_of(source)
    if content["type"] == MemoryType.PLAYBOOK:
        return format_html('<pre tabindex="0">{}</pre>', rendering.reveal(content["body"]))
    links = {name: memory.get_absolute_url() for name, memory in (linked or {}).items()}
    return rendering.markdown(content["body"], links)


@register.filter
def inline_code(text: str) -> SafeString:
    parts = [rendering.reveal(part) for part in text.split("`")]
    return format_html_join(
        "", "{}", ([format_html("<code>{}</code>", p) if i % 2 else p] for i, p in enumerate(parts))
    )


@register.filter
def of(values: Mapping[object, object], key: object) -> object:
    return values.get(key, "")
