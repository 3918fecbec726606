"""Reads a line of POSIX shell into the simple commands that it would run. It runs nothing.

A hook imports this, so it is written for the standard library. What is only known at run time,
such as a variable or a substitution's output, becomes `UNKNOWN`.
"""

from __future__ import annotations

import posixpath
import re

from mori_common.language.launchers import inline_script, layers_of, reads_a_script

UNKNOWN = "$"
_ENDS_A_WORD = " \t\r\n;&|()<>"
_PLAIN = re.compile(r"[^ \t\r\n;&|()<>'\"\\$`]+")
_OPERATOR = re.compile(
    r"[ \t\r]*(?:(\d*(?:<<[<-]?|[<>]&|>[>|]?|<>?)(?!\()|&>>?)|(&&|\|[|&]?|;;&?|[;&\n()]))?"
)
_THEN = re.compile(r"then\s")
_KEYWORDS = frozenset(
    ("if", "then", "elif", "else", "fi", "while", "until", "do", "done", "{", "}")
)
_LONGEST_CHAIN, _LONGEST_FOLDER = 50, 1_000


class Command:
    def __init__(self, folder: str, follows: list[Command]) -> None:
        self.words: list[str] = []
        self.layers: list[list[str]] = []  # `sudo npm i`, then `npm i`.
        self.folder = folder  # Where the line's `cd`s have led, from where it began.
        self.follows = follows  # It runs only if these have passed.
        self.writes: list[tuple[str, bool]] = []  # Each file, and whether it is appended to.
        self.input = ""  # A heredoc's text.
        self.piped_from: Command | None = None
        self.sets_the_status = False  # If the whole line passes, so has this.
        self.is_in_background = False


def commands_in(line: str) -> list[Command]:
    """In the order that they would start. Empty if the line cannot be parsed."""
    commands: list[Command] = []
    try:
        for command in _Reader(line, commands, "").read_list("", []):
            command.sets_the_status = True
    except (ValueError, RecursionError):
        return []
    return commands


class _Reader:
    def __init__(self, text: str, commands: list[Command], folder: str) -> None:
        self._text, self._at, self._commands, self._folder = text, 0, commands, folder
        self._heredocs: list[tuple[Command, str, bool]] = []
        self._passed: list[Command] = []  # Before the command that is being read.
        self._left: list[str] = []  # The folders that it has moved from.
        self._stops_at_a_failure = False  # `set -e`.

    def read_list(self, closer: str, given: list[Command]) -> list[Command]:
        """Reads up to `closer`. Returns the commands that have passed, if this list passes."""
        chain, last, latest = [*given], list[Command](), list[Command]()
        command, is_pattern, is_fallback = Command(self._folder, chain), False, False
        while True:
            self._passed = chain
            redirection, operator = self._operator()
            if redirection:
                self._redirect(command, redirection)
            elif operator is None:
                if not command.words and _THEN.match(self._text, self._at):
                    chain = command.follows = latest
                is_pattern = self._add_word(command, is_pattern)
            elif is_pattern and operator:  # Of a `case`, which ends with a lone parenthesis.
                is_pattern = operator != ")"
                command.words.clear()
            elif operator == "(":
                last = self._group(command, chain)
            else:
                last = [*self._finish(command), *last] if not is_fallback else self._drop(command)
                if operator == "\n":
                    self._read_heredocs()
                if operator == "&&":
                    chain, is_fallback = [*chain, *last][-_LONGEST_CHAIN:], False
                elif operator[:1] == "|":
                    is_fallback |= operator == "||"
                    chain = [*given] if is_fallback else chain
                elif command.words or last or is_fallback:  # Else the line only goes on below.
                    latest = [] if operator == "&" else [*chain, *last]
                    command.is_in_background = operator == "&"
                    chain = latest[-_LONGEST_CHAIN:] if self._stops_at_a_failure else [*given]
                    is_fallback = False
                if operator in ("", ")"):
                    if operator != closer:
                        raise ValueError("unbalanced parentheses")
                    return latest
                is_pattern, last = operator.startswith(";;"), []
                source, command = command, Command(self._folder, chain)
                command.piped_from = source if operator == "|" else None

    def _operator(self) -> tuple[str | None, str | None]:
        """A redirection, or else an operator: "" at the end, and None before a word."""
        match = _OPERATOR.match(self._text, self._at)
        assert match  # noqa: S101 (every part of it is optional)
        self._at = match.end()
        is_over = self._at == len(self._text) and not match[2]
        return match[1], "" if is_over else match[2]

    def _add_word(self, command: Command, is_pattern: bool) -> bool:
        """Returns whether a pattern of a `case` comes next."""
        if self._text[self._at] == "#":
            self._at = self._line_end()
        elif self._text.startswith("\\\n", self._at):
            self._at += 2
        else:
            word, words = self._word(), command.words
            if words[:1] == ["case"] and word == "in":
                words.clear()
                return True
            if words[:1] == ["function"] and word == "{":
                words.clear()
            elif words or word not in (*_KEYWORDS, "esac"):
                words.append(word)
            return is_pattern and word != "esac"
        return is_pattern

    def _group(self, command: Command, chain: list[Command]) -> list[Command]:
        is_an_array = bool(command.words) and command.words[-1].endswith("=")
        if is_an_array or self._text.startswith("(", self._at):  # Or arithmetic.
            self._skip_parentheses()
            return []
        command.words.clear()  # A function's name.
        return self._subshell(chain)

    def _subshell(self, chain: list[Command]) -> list[Command]:
        folder = self._folder
        passed = self.read_list(")", chain)
        self._folder, self._passed = folder, chain
        return passed

    def _skip_parentheses(self) -> None:
        depth = 1
        while depth:
            end = self._text.index(")", self._at)
            depth += self._text.count("(", self._at, end) - 1
            self._at = end + 1

    def _drop(self, command: Command) -> list[Command]:
        """After `||`, success proves neither side."""
        self._finish(command)
        return []

    def _finish(self, command: Command) -> list[Command]:
        """Returns the commands that have passed if this one does."""
        is_negated = command.words[:1] == ["!"]
        command.layers = layers_of(command.words[is_negated:])
        if not (command.layers or command.writes):
            return []
        self._commands.append(command)
        program, *arguments = command.layers[-1] if command.layers else [""]
        passed = [command]
        if program in ("cd", "pushd", "popd"):
            self._move(arguments or ["~"] * (program == "cd"))
        elif program == "set":
            self._stops_at_a_failure |= any(re.match(r"-[a-z]*e", word) for word in arguments)
        elif command.input and reads_a_script([program, *arguments]):
            passed += self._script(command.input, command)
        elif script := inline_script(program, arguments):
            passed += self._script(script, command)
        return [] if is_negated else passed

    def _move(self, arguments: list[str]) -> None:
        """With no folder named, it goes back: `cd -`, or `popd`."""
        target = next((word for word in arguments if word[:1] != "-"), "")
        if not target and self._left:
            self._folder = self._left.pop()
            return
        self._left.append(self._folder)
        whole = posixpath.normpath(posixpath.join(self._folder, target or UNKNOWN))
        self._folder = whole if len(whole) < _LONGEST_FOLDER else UNKNOWN

    def _script(self, script: str, within: Command) -> list[Command]:
        return _Reader(script, self._commands, within.folder).read_list("", within.follows)

    def _redirect(self, command: Command, redirection: str) -> None:
        while self._text.startswith((" ", "\t"), self._at):
            self._at += 1
        start, kind = self._at, redirection.lstrip("0123456789&")
        target = self._word()
        if kind in ("<<", "<<-"):
            self._heredocs.append((command, target, self._text[start : self._at] == target))
        elif kind == "<<<":
            command.input = target
        elif kind in (">", ">>", ">|") and command.words[:1] != ["[["]:
            command.writes.append((target, kind == ">>"))

    def _read_heredocs(self) -> None:
        waiting, self._heredocs = self._heredocs, []
        for command, delimiter, expands in waiting:
            lines = []
            while self._at < len(self._text):
                end = self._line_end()
                line, self._at = self._text[self._at : end], min(end + 1, len(self._text))
                if line.lstrip("\t").rstrip("\r") == delimiter:
                    break
                lines.append(line)
            command.input = "\n".join(lines)
            if command.layers and reads_a_script(command.layers[-1]):
                self._script(command.input, command)
            elif expands and "$(" in command.input:
                _Reader(command.input, self._commands, command.folder)._expanded("")

    def _line_end(self) -> int:
        end = self._text.find("\n", self._at)
        return len(self._text) if end < 0 else end

    def _word(self) -> str:
        text, parts = self._text, []
        while self._at < len(text):
            if plain := _PLAIN.match(text, self._at):
                parts.append(plain[0])
                self._at = plain.end()
            elif text.startswith(("<(", ">("), self._at) or text[self._at] in "$`":
                parts.append(self._substitution(is_quoted=False))
            elif text[self._at] in _ENDS_A_WORD:
                break
            else:
                parts.append(self._quoted())
        return "".join(parts)

    def _quoted(self) -> str:
        mark, self._at = self._text[self._at], self._at + 1
        if mark == '"':
            return self._expanded('"')
        start = self._at
        end = self._text.index("'", start) if mark == "'" else min(start + 1, len(self._text))
        self._at = end + (mark == "'")
        return self._text[start:end] if mark == "'" else self._text[start:end].strip("\n")

    def _expanded(self, closer: str, *, substitutes: bool = True) -> str:
        """Up to `closer`, which a backslash escapes. With none, up to the end."""
        text, parts = self._text, []
        special = re.compile(rf"[\\{closer}{'$`' * substitutes}]")
        while found := special.search(text, self._at):
            parts.append(text[self._at : found.start()])
            self._at = found.start()
            if found[0] == closer:
                self._at += 1
                return "".join(parts)
            if found[0] == "\\":
                escaped, self._at = text[self._at + 1 : self._at + 2], self._at + 2
                parts.append(
                    escaped.strip("\n") if escaped in f"$`\\\n{closer}" else f"\\{escaped}"
                )
            else:
                parts.append(self._substitution(is_quoted=True))
        if closer:
            raise ValueError("an open quote")
        return ""

    def _substitution(self, *, is_quoted: bool) -> str:
        opening = self._text[self._at : self._at + 2]
        if opening[0] == "`":
            self._at += 1
            script = self._expanded("`", substitutes=False)
            self._script(script, Command(self._folder, self._passed))
            return UNKNOWN
        if opening[1:] not in ("(", "{") and (is_quoted or opening != "$'"):
            self._at += 1
            return UNKNOWN
        self._at += 2
        if opening == "$'":
            return self._expanded("'", substitutes=False).replace("\\n", "\n")
        if opening == "${":
            self._expanded("}")
        elif self._text.startswith("(", self._at):
            self._skip_parentheses()
        else:
            self._subshell(self._passed)
        return UNKNOWN
