"""Whether a command or a change breaks a guard. Hooks, the gate and the backtest all ask here.

Paths and folders are relative to the repository's root.
"""

from __future__ import annotations

import re

from mori_common.guards.commands import fulfils, runs
from mori_common.identity import path_matches
from mori_common.path_scopes import concerns, included, is_excepted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Container, Iterable, Iterator

    from mori_common.language.shell_syntax import Command
    from mori_common.types import Binding

BLOCK, ASK, WARN = ACTIONS = "block", "ask", "warn"
# These two bound a pattern's work: see `memories.canon.guard_patterns`.
LONGEST_LINE, LONGEST_SPACE = 1_000, 32
_OVERLAP = 100


def action_of(binding: Binding) -> str:
    return binding["guard"].get("action", BLOCK)


def stopping(
    bindings: Iterable[Binding], command: Command, folder: str, passed: Container[str]
) -> list[Binding]:
    """The guards that a command breaks. `passed` has each `after` that has passed since an edit."""
    said = " ".join(command.words)
    likely = (each for each in bindings if "command" in each["guard"] and each["needle"] in said)
    return [each for each in likely if _stops(each, command, folder, passed)]


def _stops(binding: Binding, command: Command, folder: str, passed: Container[str]) -> bool:
    guard = binding["guard"]
    if not runs(command, guard["command"]):
        return False
    if any(runs(command, each) for each in guard.get("unless", "").split(", ") if each):
        return False
    after = guard.get("after")
    if after and (after in passed or any(fulfils(earlier, after) for earlier in command.follows)):
        return False
    return _holds_in(binding["paths"], folder, command.words)


def _holds_in(paths: list[str], folder: str, words: list[str]) -> bool:
    """A rule for `web/` binds a command that runs there, or that names a path there."""
    places = included(paths)
    if is_excepted(folder, paths):
        return False
    if not places or any(place[:1] == "*" for place in places):
        return True
    named = (f"{folder}/{word.rpartition('=')[2]}".strip("/").removeprefix("./") for word in words)
    return concerns(paths, [folder, *named])


def covering(bindings: Iterable[Binding], path: str, text: str) -> list[Binding]:
    """The guards that writing this text to a file breaks, if it adds what they name."""
    likely = (each for each in bindings if "with" not in each["guard"] and each["needle"] in text)
    return [each for each in likely if covers(each, path)]


def covers(binding: Binding, path: str) -> bool:
    """Whether the guard is about this file."""
    guard, paths = binding["guard"], binding["paths"]
    if not fits(path, guard.get("edit", "")) or fits(path, guard.get("unless", "")):
        return False
    is_in_scope = any(path_matches(path, place) for place in included(paths) or ["**"])
    return is_in_scope and not is_excepted(path, paths)


def fits(path: str, pattern: str) -> bool:
    """Its plain parts are looked for first, since compiling hundreds of globs is slow."""
    plain = re.split(r"\{.*\}|\[.*\]|[*?/]", pattern.removeprefix("./"))
    if not (pattern and all(part in path for part in plain)):
        return False
    # A route's folder, such as `[id]`, is no set of letters.
    return path_matches(path, pattern) or path_matches(path, pattern.replace("[", "[[]"))


def lacking_company(binding: Binding, changed: Collection[str]) -> list[str]:
    """For a guard with `with`: the changed files that it covers, if their partner is unchanged."""
    partner = binding["guard"].get("with")
    if not partner or any(fits(path, partner) for path in changed):
        return []
    return sorted(path for path in changed if covers(binding, path))


def added_lines(binding: Binding, old: str, new: str) -> list[int]:
    """The numbers of the new text's lines that add a match. To move or keep one adds none."""
    pattern = re.compile(binding["guard"]["adds"])
    before, after = (list(_matches(pattern, binding["needle"], text)) for text in (old, new))
    surplus: dict[str, int] = {}
    for step, matches in ((1, after), (-1, before)):
        for _, _, found in matches:
            surplus[found] = surplus.get(found, 0) + step
    kept = {line for _, line, _ in before}
    added = [(number, line) for number, line, found in after if surplus[found] > 0]
    fresh = [number for number, line in added if line not in kept]
    return list(dict.fromkeys(fresh or [number for number, _ in added[-1:]]))


def _matches(pattern: re.Pattern[str], needle: str, text: str) -> Iterator[tuple[int, str, str]]:
    """Each match in each line: the line's number, the line, and what matched."""
    for number, line in enumerate(text.replace("\r\n", "\n").split("\n"), 1):
        if needle in line:
            short = re.sub(rf"(\s{{{LONGEST_SPACE}}})\s+", r"\1", line)
            for start in range(0, max(len(short) - _OVERLAP, 1), LONGEST_LINE - _OVERLAP):
                for found in pattern.finditer(short, start, start + LONGEST_LINE):
                    yield number, line.strip(), found[0].strip()
