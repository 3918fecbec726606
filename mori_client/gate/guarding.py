"""Checks a diff against guards, and finds the canon that it touches."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mori_client.gate.diffs import Change, Diff
from mori_client.gate.judging import waiver_in_words
from mori_common.guards import matching
from mori_common.guards.wording import in_words
from mori_common.identity import path_matches
from mori_common.path_scopes import included, is_excepted
from mori_common.types import Binding, Json

_LINES_OF_A_FILE = 20


@dataclass(frozen=True)
class GuardBreach:
    memory: str  # Its handle.
    rule: str
    guard: str
    path: str
    line: int  # 0 for the file as a whole.
    is_a_warning: bool
    waiver: str = ""


@dataclass(frozen=True)
class Touched:
    memory: str
    title: str
    files: list[str]
    gone: list[str]  # What it cites and the diff removes, which makes it stale.


def binds_diffs(binding: Binding) -> bool:
    return "edit" in binding["guard"] and binding["guard"].get("ci", True)


def judge(diff: Diff, bindings: Sequence[Binding], waivers: Sequence[Json]) -> list[GuardBreach]:
    adding = [binding for binding in bindings if "adds" in binding["guard"]]
    read = [c for c in diff.changes if c.path and any(matching.covers(b, c.path) for b in adding)]
    texts = diff.texts(read)
    breaches = (
        GuardBreach(
            f"m:{binding['id']}",
            binding["rule"],
            in_words(binding["guard"]),
            path,
            line,
            is_a_warning=matching.action_of(binding) != matching.BLOCK,
            waiver=_waiver_for(binding, path, waivers),
        )
        for binding in bindings
        for path, line in _places(binding, diff, texts)
        if path.startswith(diff.prefix)
    )
    return sorted(dict.fromkeys(breaches), key=lambda breach: (breach.path, breach.line))


def _places(
    binding: Binding, diff: Diff, texts: dict[Change, tuple[str, str]]
) -> Iterator[tuple[str, int]]:
    if "with" in binding["guard"]:
        yield from ((path, 0) for path in matching.lacking_company(binding, diff.paths))
    elif "adds" not in binding["guard"]:
        yield from ((path, 0) for path in diff.paths if matching.covers(binding, path))
    else:
        for change, (old, new) in texts.items():
            if matching.covering([binding], change.path, new):
                # All of a file is new to a folder that it has moved into.
                before = (
                    old if change.old_path and matching.covers(binding, change.old_path) else ""
                )
                lines = matching.added_lines(binding, before, new)[:_LINES_OF_A_FILE]
                yield from ((change.path, line) for line in lines)


def _waiver_for(binding: Binding, path: str, waivers: Sequence[Json]) -> str:
    own = (waiver for waiver in waivers if waiver.get("memory_id") == binding["id"])
    fitting = (waiver for waiver in own if path_matches(path, waiver["path"] or "**"))
    return next(map(waiver_in_words, fitting), "")


def touched_canon(diff: Diff, canon: Sequence[Json]) -> list[Touched]:
    """The stale first. A memory for whole kinds of file, such as `*.ts`, is left out."""
    cited = {anchor.partition("#")[0] for memory in canon for anchor in memory["anchors"]}
    changes = {change.old_path: change for change in diff.changes if change.old_path in cited}
    with_symbols = {a.partition("#")[0] for memory in canon for a in memory["anchors"] if "#" in a}
    texts = diff.texts([change for path, change in changes.items() if path in with_symbols])
    found = []
    for memory in canon:
        places = [anchor.partition("#")[0] for anchor in memory["anchors"]]
        places += [path for path in included(memory["paths"]) if path[0] != "*"]
        files = sorted(
            path
            for path in diff.paths
            if any(matching.fits(path, place) for place in places)
            and not is_excepted(path, memory["paths"])
        )
        gone = [anchor for anchor in memory["anchors"] if _is_gone(anchor, changes, texts)]
        found += [Touched(f"m:{memory['id']}", memory["title"], files, gone)] * bool(files)
    return sorted(found, key=lambda each: not each.gone)


def _is_gone(anchor: str, changes: dict[str, Change], texts: dict[Change, tuple[str, str]]) -> bool:
    path, _, symbol = anchor.partition("#")
    if (change := changes.get(path)) is None:
        return False
    if change.path != path or not symbol:
        return change.path != path
    name = re.compile(rf"(?<!\w){re.escape(symbol.rpartition('.')[2])}(?!\w)")
    old, new = texts[change]
    return bool(name.search(old)) and not name.search(new)
