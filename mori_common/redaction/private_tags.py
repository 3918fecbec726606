"""Text that a person has marked `<private>`."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

PLACEHOLDER = "[REDACTED:private]"
# Between backticks the tag is being talked about, not used.
_TAG = r"(?i)(?:(?<!`)|(?!</?private>`))<(/?)private(?:\s[^<>]{0,80})?>"


def without_private(text: str) -> str:
    """A tag that is never closed hides the rest of the text."""
    if "<" not in text or "<private" not in text.lower():
        return text
    return without_private_parts([text])[0]


def without_private_parts(parts: list[str]) -> list[str]:
    """The consecutive parts of one text: a tag that opens in one goes on hiding the next."""
    public, depth = [], 0
    for text in parts:
        kept, position = list[str](), 0
        for tag in re.finditer(_TAG, text):
            if not tag[1]:
                kept += [] if depth else [text[position : tag.start()], PLACEHOLDER]
                depth += 1
            elif depth:
                depth, position = depth - 1, tag.end()
        public.append("".join(kept if depth else [*kept, text[position:]]))
    return public


def private_parts(text: str, *, only_closed: bool = False) -> list[str]:
    """What `without_private` takes out."""
    parts, depth, start = [], 0, 0
    for tag in re.finditer(_TAG, text):
        if not tag[1]:
            start, depth = start if depth else tag.end(), depth + 1
        elif depth and not (depth := depth - 1):
            parts.append(text[start : tag.start()])
    return [*parts, text[start:]] if depth and not only_closed else parts


def without_private_values(value: object) -> object:
    """A JSON value with the private text removed from each of its strings."""
    if isinstance(value, dict):
        return {key: without_private_values(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(without_private_values, _without_private_blocks(value)))
    return without_private(value) if isinstance(value, str) else value


def _without_private_blocks(items: Sequence[object]) -> list[object]:
    """A message may come as several `{"text": …}` blocks."""
    blocks = {
        place: item
        for place, item in enumerate(items)
        if isinstance(item, dict) and isinstance(item.get("text"), str)
    }
    texts = iter(without_private_parts([block["text"] for block in blocks.values()]))
    return [
        {**blocks[place], "text": next(texts)} if place in blocks else item
        for place, item in enumerate(items)
    ]
