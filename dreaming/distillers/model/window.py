"""Splits a record into calls that fit a small model's context window."""

import json
from collections.abc import Iterator, Sequence

from dreaming.distillers.model.record import as_json


def size_of(lines: Sequence[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)


def first_part(lines: Sequence[str], room: int) -> tuple[list[str], list[str]]:
    """As many lines as fit in so many bytes, and the rest. A line that is too long is divided."""
    divided = [piece for line in lines for piece in _divided(line, room)]
    number, used = 1, size_of(divided[:1])
    while number < len(divided) and (used := used + size_of([divided[number]])) <= room:
        number += 1
    return divided[:number], divided[number:]


def _divided(line: str, room: int) -> Iterator[str]:
    fields = json.loads(line) if size_of([line]) > room else {}
    text = fields.get("text", "")
    if len(text) < 200:
        yield line
        return
    middle = len(text) // 2
    ends = (text.rfind(end, middle // 2, middle) for end in ("\n", ". ", "。", " "))
    cut = next((end + 1 for end in ends if end > 0), middle)
    for half in (text[:cut], text[cut:]):
        yield from _divided(as_json(**{**fields, "text": half}), room)
