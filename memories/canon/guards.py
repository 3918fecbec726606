"""What a guard may be. Every guard that is stored has passed `clean_guards`."""

import re
from collections.abc import Sequence
from typing import Any, cast

from memories.canon.guard_patterns import check_pattern
from mori_common.guards.matching import ACTIONS
from mori_common.guards.wording import KEYS, YES_OR_NO, from_line
from mori_common.language.shell_syntax import commands_in
from mori_common.redaction import redact
from mori_common.text import clean, spell_out
from mori_common.types import Guard
from mori_core.errors import Invalid

MAX_GUARDS, MAX_CHARACTERS = 30, 300
_GOES_WITH = {"command": {"after"}, "edit": {"adds", "with", "ci"}}


def clean_guards(guards: object, patterns: Sequence[str] = ()) -> list[Guard]:
    """A slip is refused and not mended: a guard that is misread binds nobody, or everybody."""
    if not isinstance(guards, list) or len(guards) > MAX_GUARDS:
        raise Invalid(f"guards must be a list, of {MAX_GUARDS} at most.")
    cleaned: list[Guard] = []
    for number, given in enumerate(guards, 1):
        try:
            guard = _guard(given, patterns)
        except ValueError as error:
            raise Invalid(f"Guard {number} is not valid: {error}.") from error
        cleaned += [guard] * (guard not in cleaned)
    return cleaned


def read_guards(text: str) -> list[Guard]:
    """From what a person typed, one a line."""
    guards = []
    for number, line in enumerate(filter(str.strip, text.splitlines()), 1):
        try:
            guards.append(from_line(line))
        except (ValueError, RecursionError) as error:
            raise Invalid(f"Guard {number} cannot be read: {error}.") from error
    return clean_guards(guards)


def sound_guards(guards: object, patterns: Sequence[str] = ()) -> list[Guard]:
    """The valid ones among guesses, where a bad one must not cost its memory."""
    sound: list[Guard] = []
    for given in guards[: MAX_GUARDS * 5] if isinstance(guards, list) else ():
        try:
            guard = _guard(from_line(given) if isinstance(given, str) else given, patterns)
        except (ValueError, RecursionError):
            continue
        sound += [guard] * (guard not in sound)
    return sound[:MAX_GUARDS]


def _guard(given: Any, patterns: Sequence[str]) -> Guard:
    if not isinstance(given, dict) or len(kinds := given.keys() & _GOES_WITH) != 1:
        raise ValueError('it needs either "command" or "edit"')
    [kind] = kinds
    if odd := given.keys() - {kind, "unless", "action", *_GOES_WITH[kind]}:
        raise ValueError(f'"{kind}" does not go with "{clean(min(map(str, odd)))[:40]}"')
    if {"adds", "with"} <= given.keys():
        raise ValueError('it takes "adds" or "with", and not both')
    if given.get("action", ACTIONS[0]) not in ACTIONS:
        raise ValueError(f'"action" is one of {", ".join(ACTIONS)}')
    guard = {name: given[name] for name in KEYS if name in given}
    if "ci" in guard:
        if (is_checked := YES_OR_NO.get(str(guard["ci"]).lower())) is None:
            raise ValueError('"ci" is true or false')
        guard["ci"] = is_checked
    for name in guard.keys() - {"action", "ci"}:
        check = _pattern if name == "adds" else _command if kind == "command" else _glob
        try:
            guard[name] = check(_text(guard[name], patterns))
        except ValueError as error:
            raise ValueError(f'its "{name}" is refused, as {error}') from error
    return cast(Guard, guard)


def _text(value: object, patterns: Sequence[str]) -> str:
    if not isinstance(value, str) or not value.strip() or len(value) > MAX_CHARACTERS:
        raise ValueError(f"it must be text of 1 to {MAX_CHARACTERS} characters")
    if not value.isprintable() or spell_out(value) != value:
        raise ValueError("it has a line break, or a character that cannot be seen")
    if redact(value, patterns) != value:
        raise ValueError("it looks like a secret")
    return value


def _pattern(text: str) -> str:
    check_pattern(text)
    return text


def _command(text: str) -> str:
    commands = commands_in(text)
    if len(commands) != 1 or commands[0].writes or not commands[0].layers:
        raise ValueError("it must be one program with its words: no &&, pipe or redirection")
    if commands[0].layers[0] != commands[0].words or commands[0].words[0][:1] in "-":
        raise ValueError("it must begin with a program's name")
    if text.split()[-1] == "*" and "rm" not in commands[0].words:
        raise ValueError("it takes no wildcard: any further words match already")
    return text.strip()


def _glob(text: str) -> str:
    path = text.strip().replace("\\", "/").removeprefix("./")
    if ".." in path.split("/") or path[1:3] == ":/" or path[:1] in "~!" or not path.strip("/."):
        raise ValueError("it must be a path or a glob inside the repository")
    if re.search(r"[;,] ", path):
        raise ValueError("it must be one path or glob. Write several as {a,b}")
    return path
