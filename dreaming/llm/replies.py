"""Finds the JSON in a model's reply, among fences, prose and reasoning."""

import re
from typing import Any

import json_repair

_TAGS = "think|thinking|thought|reasoning|reflection"
_REASONING_END = re.compile(rf"</(?:{_TAGS})>", re.IGNORECASE)
_REASONING_START = re.compile(rf"<(?:{_TAGS})>", re.IGNORECASE)
_OPENING = re.compile(r"""\{\s*["']|\[\s*\{|(?m:^\s*\[\s*\]\s*$)""")
_STRING = re.compile(r'"(?:[^"\\]|\\.?)*(?:"|\Z)', re.DOTALL)


def without_reasoning(reply: str) -> str:
    """Strip reasoning, since JSON in it is only a draft. Some servers omit the opening tag."""
    if _OPENING.match(reply.lstrip()) and "<" not in _STRING.sub("", reply):
        return reply  # Any such tag here is inside a string.
    answer = _REASONING_END.split(reply)[-1]
    return _REASONING_START.split(answer)[0].strip()


def find_object(reply: str, key: str) -> dict[str, Any] | None:
    values, skeleton = _read(reply)
    objects = [value for value in values if isinstance(value, dict) and key in value]
    return objects[-1] if objects and not _is_cut_off(skeleton) else None


def find_items(reply: str, key: str, item_key: str) -> tuple[list[Any], bool]:
    """The list under `key` (or a bare list of what has `item_key`), and whether it was whole.

    From a reply that was cut off, only the items that were finished: half a rule can be false.
    """
    values, skeleton = _read(reply)
    objects = [value for value in values if isinstance(value, dict)]
    lists = [found[key] for found in objects if isinstance(found.get(key), list)]
    bare = [found for found in objects if item_key in found]
    items = max(reversed(lists), key=bool, default=bare)
    if not _is_cut_off(skeleton):
        return items, bool(lists or bare or skeleton.replace(" ", "").startswith("[]"))
    return (items if skeleton.rstrip(", \n]").endswith("}") else items[:-1]), False


def _read(reply: str) -> tuple[list[Any], str]:
    """Its JSON values, mended where need be, and their text without the strings."""
    answer = without_reasoning(reply)
    answer = answer[opening.start() :].strip() if (opening := _OPENING.search(answer)) else ""
    try:
        found = json_repair.loads(answer)
    except (RecursionError, ValueError):
        found = []
    values = found if isinstance(found, list) else [found]
    flat = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return flat, _STRING.sub("", answer)


def _is_cut_off(skeleton: str) -> bool:
    return sum(map(skeleton.count, "[{")) > sum(map(skeleton.count, "]}"))
