"""A guard in words, and as the one line in which a person writes it."""

from __future__ import annotations

import json
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from mori_common.types import Guard, Json

KEYS = ("command", "after", "edit", "adds", "with", "unless", "action", "ci")
YES_OR_NO = {"yes": True, "true": True, "no": False, "false": False}
_VERBS = {"block": "Stops", "ask": "Asks the user before", "warn": "Warns of"}


def in_words(guard: Guard) -> str:
    """Such as "Stops `gh pr create`, until `make test` has passed since the last edit."."""
    what = f"`{guard['command']}`" if "command" in guard else f"a change to `{guard['edit']}`"
    if "after" in guard:
        what += f", until `{guard['after']}` has passed since the last edit"
    what += f" that adds a match of `{guard['adds']}`" if "adds" in guard else ""
    what += f" with none to `{guard['with']}`" if "with" in guard else ""
    what += f", except `{guard['unless']}`" if "unless" in guard else ""
    only_agents = "" if guard.get("ci", True) else " The gate lets it by."
    return f"{_VERBS[guard.get('action', 'block')]} {what}.{only_agents}"


def all_in_words(guards: Sequence[Guard]) -> list[str]:
    """Commands that are guarded alike share a sentence."""
    alike: dict[str, list[Guard]] = {}
    for guard in guards:
        alike.setdefault(str({**guard, "command": ""}), []).append(guard)
    return [
        in_words(first | {"command": "`, `".join(each["command"] for each in (first, *rest))})
        if "command" in first
        else in_words(first)
        for first, *rest in alike.values()
    ]


def as_line(guard: Guard) -> str:
    """`command: gh pr create; after: make test`."""
    given: Json = dict(guard)
    spelled = {name: {True: "yes", False: "no"}.get(given[name], given[name]) for name in given}
    line = "; ".join(f"{name}: {spelled[name]}" for name in KEYS if name in spelled)
    return line if from_line(line) == guard else json.dumps(guard, ensure_ascii=False)


def from_line(line: str) -> Json:
    """Not yet checked. JSON is read too. Raises ValueError."""
    if line.lstrip().startswith("{"):
        return dict(json.loads(line))
    start, *parts = re.split(rf"(?i)(?:^|;)\s*({'|'.join(KEYS)}):", line)
    if start.strip() or not parts:
        raise ValueError("begin it with `command:` or `edit:`")
    guard: Json = {name.lower(): value.strip() for name, value in zip(parts[::2], parts[1::2])}
    if "ci" in guard:
        guard["ci"] = YES_OR_NO.get(guard["ci"].lower())
    return guard
