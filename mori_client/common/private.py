"""Text that a person has marked `<private>`."""

import re

PLACEHOLDER = "[REDACTED:private]"
# Between backticks the tag is being talked about, not used.
_TAG = r"(?i)(?:(?<!`)|(?!</?private>`))<(/?)private(?:\s[^<>]{0,80})?>"


def without_private(text: str) -> str:
    """A tag that is never closed hides the rest of the text."""
    if "<" not in text or "<private" not in text.lower():
        return text
    kept, position, depth = [], 0, 0
    for tag in re.finditer(_TAG, text):
        if not tag[1]:
            kept += [] if depth else [text[position : tag.start()], PLACEHOLDER]
            depth += 1
        elif depth:
            depth, position = depth - 1, tag.end()
    return "".join(kept if depth else [*kept, text[position:]])


def without_private_values(value: object) -> object:
    """A JSON value, with each of its strings treated so."""
    if isinstance(value, dict):
        return {key: without_private_values(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(without_private_values, value))
    return without_private(value) if isinstance(value, str) else value
