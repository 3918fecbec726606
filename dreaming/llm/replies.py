"""Finds the JSON in a model's reply, among fences, prose and reasoning."""

import json
import re
from collections.abc import Iterator
from typing import Any

_TAGS = "think|thinking|thought|reasoning|reflection"
_REASONING_END = re.compile(rf"</(?:{_TAGS})>", re.IGNORECASE)
_REASONING_START = re.compile(rf"<(?:{_TAGS})>", re.IGNORECASE)
_MAX_ATTEMPTS = 200
_decoder = json.JSONDecoder(strict=False)


def without_reasoning(reply: str) -> str:
    """JSON inside reasoning is a draft. Some servers leave out the opening tag."""
    if reply.lstrip().startswith(("{", "[")) and any(_values(reply, only_whole=True)):
        return reply  # Any such tag here is inside a string.
    answer = _REASONING_END.split(reply)[-1]
    return _REASONING_START.split(answer)[0].strip()


def find_object(reply: str, key: str) -> dict[str, Any] | None:
    objects = [v for v in _values(without_reasoning(reply)) if isinstance(v, dict) and key in v]
    return objects[-1] if objects else None


def find_items(reply: str, key: str, item_key: str) -> tuple[list[Any], bool]:
    """The list under `key` (or a bare list), and whether it was whole.

    From a reply that was cut off: the items that were finished, known by `item_key`.
    """
    lists, loose = [], []
    answer = without_reasoning(reply)
    for value in _values(answer):
        if isinstance(value, dict) and isinstance(value.get(key), list):
            lists.append(value[key])
        elif isinstance(value, dict) and item_key in value:
            loose.append(value)
        elif isinstance(value, list) and value and all(isinstance(i, dict) for i in value):
            lists.append(value)
    if lists:
        return max(reversed(lists), key=bool), True
    # `[]` is an answer when it stands alone, not when it is a field of an unfinished item.
    return loose, not loose and bool(
        re.search(r"(?m)^\s*\[\s*\]\s*$", answer)
    ) and "{" not in answer


def _values(text: str, *, only_whole: bool = False) -> Iterator[Any]:
    position, failures = 0, 0
    opening = re.compile(r'\{\s*"|\[\s*\{')
    while failures < _MAX_ATTEMPTS and (start := opening.search(text, position)):
        try:
            value, position = _decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position, failures = start.start() + 1, failures + 1
        else:
            if not only_whole or not (text[position:].strip() or text[: start.start()].strip()):
                yield value
        if only_whole:
            return
