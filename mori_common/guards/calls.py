"""What a tool call is about to do, whichever harness makes it: commands, and edits to files."""

from __future__ import annotations

import posixpath
import re

from mori_common.guards.commands import git_arguments, git_folders
from mori_common.harnesses.tool_calls import as_object, is_an_editor, objects, paths_in, text_of
from mori_common.language.launchers import program_name
from mori_common.language.shell_syntax import UNKNOWN, commands_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from mori_common.language.shell_syntax import Command
    from mori_common.types import Json

_COMMAND_KEYS = ("command", "commands", "cmd", "CommandLine")
_FOLDER_KEYS = ("workdir", "working_directory", "dir_path", "directory", "cwd", "Cwd")
_OLD_KEYS = "old_string oldString old_str old_text oldText old_value before TargetContent"
_NEW_KEYS = "new_string newString new_str new_text newText new_value after ReplacementContent"
_WHOLE_KEYS = "content file_text CodeContent new_source"
_PATCH = "*** Begin Patch"
_PATCH_HEADERS = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")
_PRINTERS = ("cat", "echo", "printf", "tee")


class Edit:
    def __init__(self, path: str, new: str = "", old: str | None = "") -> None:
        self.path, self.new = path, new
        self.old = old  # None: it replaces all that the file holds.
        self.is_a_log = False  # A program's output, which is no change to the work.
        self.may_be_many = False  # A shell's operand, which can be a folder or a glob.
        self.after_commands = 0  # How many of its line's commands come before it.


class Call:
    """Its paths are as they were given, so relative ones start from the session's folder."""

    def __init__(self, tool: str, arguments: object) -> None:
        given = as_object(arguments)
        self.line, self.commands, self.edits = "", list["Command"](), list[Edit]()
        self.unedited_from = 0  # The first of its commands that no edit in place comes after.
        self.is_in_background = bool(given.get("run_in_background") or given.get("is_background"))
        texts = (given.get(key) for key in ("command", "patchText", "patch", "input"))
        if patch := next((t for t in texts if isinstance(t, str) and _is_a_patch(t)), ""):
            self.edits = list(_patched(patch))
        elif paths := paths_in(given):
            is_an_edit = is_an_editor(tool) and given.get("command") != "view"
            self.edits = [_edit_of(path, given) for path in paths] if is_an_edit else []
        else:
            self._read_shell(given)

    def _read_shell(self, given: Json) -> None:
        said = next((given[key] for key in _COMMAND_KEYS if given.get(key)), "")
        if isinstance(said, list) and "commands" not in given:  # A program and its arguments.
            said = " ".join(map(_quoted, said))
        lines = said if isinstance(said, list) else [said]
        more = [_quoted(word) for word in given.get("args") or () if isinstance(word, str)]
        lines = [
            " ".join([text_of(as_object(line).get("command") or line), *more]) for line in lines
        ]
        folder = next((given[key] for key in _FOLDER_KEYS if isinstance(given.get(key), str)), "")
        self.line = "\n".join(lines)
        self.commands = [command for line in lines for command in commands_in(line)]
        fresh: set[Command] = set()
        for place, command in enumerate(self.commands):
            command.follows = [earlier for earlier in command.follows if earlier in fresh]
            fresh.add(command)
            command.folder = posixpath.join(folder, command.folder)
            shells_folder = command.folder
            command.folder = posixpath.join(command.folder, *git_folders(command))
            for edit in _edits_by(command):
                start = shells_folder if edit.old is None or edit.is_a_log else command.folder
                edit.path = posixpath.join(start, edit.path)
                edit.after_commands = place
                self.edits += [] if UNKNOWN in edit.path else [edit]
                if _edits_in_place(command) and not edit.is_a_log:
                    self.unedited_from, fresh = place + 1, set()


def _quoted(word: object) -> str:
    return "'{}'".format(text_of(word).replace("'", "'\\''"))


def _is_a_patch(text: str) -> bool:
    return text.lstrip().startswith(_PATCH)


def _patched(patch: str) -> Iterator[Edit]:
    """Codex's format, which others have taken up. A moved file's lines go with its new name."""
    files: list[tuple[str, list[str]]] = []
    for line in patch.splitlines():
        if line.startswith(_PATCH_HEADERS):
            files.append((line.partition(":")[2].strip(), []))
        elif files:
            files[-1][1].append(line)
    for path, lines in files:
        new, old = ("\n".join(line[1:] for line in lines if line[:1] == sign) for sign in "+-")
        yield Edit(path, new, old)


def _edit_of(path: str, given: Json) -> Edit:
    parts = [given, *(part for value in given.values() for part in objects(value))]

    def all_of(keys: str) -> str:
        values = (part.get(key) for part in parts for key in keys.split())
        return "\n".join(value for value in values if isinstance(value, str))

    whole = all_of(_WHOLE_KEYS)
    return Edit(path, whole, None) if whole else Edit(path, all_of(_NEW_KEYS), all_of(_OLD_KEYS))


def _edits_by(command: Command) -> Iterator[Edit]:
    """The plain ways in which a shell changes a file. What a script does cannot be known."""
    program, arguments, operands = _parts_of(command)
    teed = [(name, "-a" in arguments) for name in operands if program == "tee"]
    for name, appends in (*command.writes, *teed):
        text = _printed_by(command)
        edit = Edit(name, text, "" if appends else None)
        edit.is_a_log = program not in _PRINTERS or (program == "tee" and not text)
        yield edit
    if program == "apply_patch":
        yield from _patched(command.input or " ".join(operands))
    for name in _changed_by(command):
        edit = Edit(name)
        edit.may_be_many = program != "cp"
        yield from [edit] * (name not in ("{}", "+", ";"))  # Of `find -exec`.


def _parts_of(command: Command) -> tuple[str, list[str], list[str]]:
    """Its program, its arguments, and those of them that are no options."""
    path, *arguments = command.layers[-1] if command.layers else ["echo"]
    return program_name(path), arguments, [word for word in arguments if word[:1] not in "-"]


def _printed_by(command: Command) -> str:
    program, _, operands = _parts_of(command)
    if program in ("echo", "printf"):
        return " ".join(operands).replace("\\n", "\n")
    source = command.piped_from
    is_passed_on = source and program == "tee" and _parts_of(source)[0] in ("cat", "echo", "printf")
    return _printed_by(source) if source and is_passed_on else command.input


def _changed_by(command: Command) -> list[str]:
    program, arguments, operands = _parts_of(command)
    if program in ("rm", "unlink", "mv", "truncate"):
        return operands
    if program == "cp" and operands:
        *sources, target = [*operands[1:], f"{operands[0]}/"] if "-t" in arguments else operands
        return [target + posixpath.basename(s) for s in sources] if target[-1] == "/" else [target]
    if program != "apply_patch" and _edits_in_place(command):
        scripts = [word for option, word in zip(arguments, arguments[1:]) if option in ("-e", "-f")]
        return [word for word in operands if word not in (scripts or operands[:1])]
    named = git_arguments(command, "rm") or git_arguments(command, "mv") or []
    only_looks = not {"--cached", "-n", "--dry-run"}.isdisjoint(named)
    return [] if only_looks else [word for word in named if word[:1] != "-"]


def _edits_in_place(command: Command) -> bool:
    program, arguments, _ = _parts_of(command)
    can_edit = program in ("sed", "gsed", "perl")
    in_place = (re.match(r"--in-place|-[0-9Ealnprswz]*i", word) for word in arguments)
    return program == "apply_patch" or (can_edit and any(in_place))
