"""Finds the JSON in a model's reply, among fences, prose and reasoning."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

import json_repair

_TAGS = "think|thinking|thought|reasoning|reflection"
_REASONING_END = re.compile(rf"</(?:{_TAGS})>", re.IGNORECASE)
_REASONING_START = re.compile(rf"<(?:{_TAGS})>", re.IGNORECASE)
_OPENING = re.compile(r"""\{\s*["']|\[\s*\{""")
_STRING = re.compile(r"""(["'])(?:\\.?|(?!\1)[^\\])*+(?:\1|\Z)""", re.DOTALL)
_MAX_ATTEMPTS = _MAX_BRACKETS = 200
_MAX_REPAIRED = 20_000  # Characters. Repair can take time that grows with the square of this.
_decoder = json.JSONDecoder(strict=False)


def without_reasoning(reply: str) -> str:
    """JSON inside reasoning is a draft. Some servers leave out the opening tag."""
    if _OPENING.match(reply.lstrip()) and "<" not in _STRING.sub("", reply):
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
    return loose, "{" not in answer and bool(re.search(r"(?m)^[ \t]*\[\s*\][ \t\r]*$", answer))


def _values(text: str) -> Iterator[Any]:
    position, failures = 0, 0
    while failures < _MAX_ATTEMPTS and (start := _OPENING.search(text, position)):
        try:
            value, position = _decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            rest = text[start.start() :].rstrip("` \n")
            if not failures and _is_one_finished_value(rest):
                yield json_repair.loads(rest)
                return
            position, failures = start.start() + 1, failures + 1
        else:
            yield value


def _is_one_finished_value(text: str) -> bool:
    """A value that was cut off is never repaired, since half a rule can be false."""
    brackets = re.findall(r"[][{}]", _STRING.sub("", text)) if len(text) < _MAX_REPAIRED else []
    depths = list(accumulate(1 if bracket in "[{" else -1 for bracket in brackets))
    return len(depths) < _MAX_BRACKETS and depths[-1:] == [0] and 0 not in depths[:-1]
