"""What a tool call is about to do, whichever harness makes it: commands, and edits to files."""

from __future__ import annotations

import posixpath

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


class Call:
    """Its paths are as they were given, so relative ones start from the session's folder."""

    def __init__(self, tool: str, arguments: object) -> None:
        given = as_object(arguments)
        self.line, self.commands, self.edits = "", list["Command"](), list[Edit]()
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
        for command in self.commands:
            command.folder = posixpath.join(folder, command.folder)
            shells_folder = command.folder
            command.folder = posixpath.join(command.folder, *git_folders(command))
            for edit in _edits_by(command):
                start = shells_folder if edit.old is None or edit.is_a_log else command.folder
                edit.path = posixpath.join(start, edit.path)
                self.edits += [] if UNKNOWN in edit.path else [edit]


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
    path, *arguments = command.layers[-1] if command.layers else ["echo"]
    program, operands = program_name(path), [word for word in arguments if word[:1] not in "-"]
    text = " ".join(operands).replace("\\n", "\n") if program in ("echo", "printf") else ""
    teed = [(name, "-a" in arguments) for name in operands if program == "tee"]
    for name, appends in (*command.writes, *teed):
        edit = Edit(name, text or command.input, "" if appends else None)
        edit.is_a_log = program not in _PRINTERS or (program == "tee" and not command.input)
        yield edit
    if program == "apply_patch":
        yield from _patched(command.input or " ".join(operands))
    elif program in ("rm", "unlink", "mv", "truncate"):
        yield from map(Edit, operands)
    elif program == "cp":
        yield from map(Edit, operands[-1:])
    elif program in ("sed", "gsed", "perl") and any(map(_edits_in_place, arguments)):
        yield from map(Edit, operands[1:])  # The first is its script.
    for verb in ("rm", "mv") if program == "git" and "--cached" not in arguments else ():
        yield from (Edit(word) for word in git_arguments(command, verb) or () if word[:1] != "-")


def _edits_in_place(option: str) -> bool:
    letters = option.partition(".")[0]
    return option.startswith("--in-place") or (option[:1] == "-" and "i" in letters[:4])
