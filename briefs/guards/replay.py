"""Plays a session's stored calls past guards, as its hooks would have."""

import json
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from mori_common.guards import matching
from mori_common.guards.calls import Call, Edit
from mori_common.guards.commands import spellings_of, words_in
from mori_common.guards.progress import passed_after
from mori_common.identity import relative_path
from mori_common.types import Binding, EventData


@dataclass(frozen=True)
class Step:
    """One event."""

    number: int
    data: EventData
    output: str = ""


@dataclass(frozen=True)
class Meeting:
    number: int  # Of the event.
    subject: str  # The command, or the file.
    binding: Binding | None  # None: a near miss.


def replay(bindings: Sequence[Binding], steps: Iterable[Step], root: str = "") -> Iterator[Meeting]:
    """At most one for each call. A guard with `with` is checked once, when the steps end."""
    passed, edited = list[str](), dict[str, int]()
    for step in steps:
        call = call_of(step.data)
        call.commands = [each for each in call.commands if not _is_next_door(each.folder, root)]
        for edit in call.edits:
            edit.path = _inside(edit.path, root)
        if met := _meet(bindings, call, passed, root):
            yield Meeting(step.number, *met)
        if paths := [edit.path for edit in call.edits if edit.path and not edit.is_a_log]:
            passed, edited = [], dict.fromkeys(paths, step.number) | edited
        passed = passed_after(call, bindings, passed, step.output, failed=step.data.get("failed"))
    for binding in bindings:
        for path in matching.lacking_company(binding, edited)[:1]:
            yield Meeting(edited[path], path, binding)


def call_of(data: EventData) -> Call:
    """A long edit's input was cut short, so then only its file is known."""
    given = data.get("input", "")
    call = Call(data.get("tool", ""), {"command": given} if data.get("shell") else given)
    if data.get("edited"):
        texts, files = call.edits, data.get("files", [])
        is_whole = len(texts) == len(files)
        call.edits = [Edit(path, _readable(given)) for path in files]
        for edit, text in zip(call.edits, texts if is_whole else (), strict=False):
            edit.new, edit.old = text.new, text.old
    return call


def _readable(cut: str) -> str:
    """What is left of a whole file that was written. In a change, old and new cannot be told."""
    start = cut.partition('"content": "')[2].partition("\n")[0].rpartition("\\n")[0]
    try:
        return str(json.loads(f'"{start}"'))
    except ValueError:
        return ""


def _inside(path: str, root: str) -> str:
    """Empty for a path outside the checkout."""
    inside = posixpath.normpath(relative_path(path, root) if root else path)
    is_outside = inside[0] in "/~" or inside.startswith("..") or inside == "."
    return "" if is_outside else inside


def _is_next_door(folder: str, root: str) -> bool:
    """A hook asks git whether it is another repository. Here, a folder beside this one is."""
    whole = posixpath.normpath(posixpath.join(root, folder))
    beside = posixpath.dirname(root).rstrip("/") + "/"
    return bool(root) and whole.startswith(beside) and not f"{whole}/".startswith(f"{root}/")


def _meet(
    bindings: Sequence[Binding], call: Call, passed: list[str], root: str
) -> tuple[str, Binding | None] | None:
    for command in call.commands:
        for binding in matching.stopping(
            bindings, command, _inside(command.folder or ".", root), passed
        ):
            return call.line, binding
    for edit in (edit for edit in call.edits if edit.path):
        for binding in matching.covering(bindings, edit.path, edit.new):
            if "adds" not in binding["guard"] or matching.added_lines(
                binding, edit.old or "", edit.new
            ):
                return call.line or edit.path, binding
    return (near, None) if (near := _near_miss(bindings, call)) else None


def _near_miss(bindings: Sequence[Binding], call: Call) -> str:
    """A call that is let by, but has all of a guard's words but one, or is beside its files."""
    for guard in (binding["guard"] for binding in bindings):
        if "command" in guard:
            program, *wanted = words_in(guard["command"])
            verbs = wanted[: max(len(wanted) - 1, 1)] if len(wanted) > 1 else []
            for words in (words for command in call.commands for words in spellings_of(command)):
                if words[0] == program and {*verbs} <= {*words}:
                    return " ".join(words)
        elif not guard.keys() & {"adds", "with"} and (folder := folder_of(guard["edit"])):
            for edit in (edit for edit in call.edits if edit.path.startswith(folder)):
                return edit.path
    return ""


def folder_of(glob: str) -> str:
    """The folder that all its files are in, with a slash; empty for the root."""
    plain = glob.partition("*")[0].partition("{")[0].partition("?")[0].lstrip("/")
    return plain[: plain.rfind("/") + 1]
