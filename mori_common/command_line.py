"""Building the `mori` command line, and printing from it."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING

from mori_common import text
from mori_common.compat import parse_iso
from mori_common.errors import ClientError
from mori_common.home import home_path


def shell_line(command: list[str]) -> str:
    return windows_line(command) if sys.platform == "win32" else shlex.join(command)


def hook_line(command: list[str]) -> str:
    """Exits 0 even if Python or the client is missing: to most agents, 2 means "block this"."""
    if sys.platform == "win32":
        return ending_in_success(windows_line(command))
    # It names its own shell, since some agents use none, and some the user's.
    return shlex.join(["/bin/sh", "-c", '"$@" 2>/dev/null; exit 0', "mori", *command])


def ending_in_success(line: str) -> str:
    """For sh and PowerShell, which stop at `#`; and for cmd, to which all before `&` is a word."""
    return f"{line} ; exit 0 # & exit 0"


def windows_line(command: list[str]) -> str:
    """One line that cmd, PowerShell and Git Bash all read alike, since an agent may use any.

    PowerShell takes a line that starts with a quote for a string, so the program's path is quoted
    a folder at a time: `C:/"Program Files"/Python/python.exe`.
    """
    program, *arguments = words = [word.replace("\\", "/") for word in command]
    if expanded := next((word for word in words if re.search(r"[$`%“”]", word)), ""):
        raise ClientError(
            f"No quoting of {expanded} suits every shell on Windows. Keep Python and MORI_HOME in"
            " folders with no $, ` or % in their names."
        )
    return " ".join(["/".join(map(_quoted, program.split("/"))), *map(_quoted, arguments)])


def _quoted(word: str) -> str:
    return word if re.fullmatch(r"[\w.:/-]*", word) else f'"{word}"'


if TYPE_CHECKING:
    from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Options = argparse.Namespace


def add_command(
    commands: Commands,
    name: str,
    run: Callable[[Options], int | None],
    *,
    project: bool = False,
    data: bool = False,
) -> argparse.ArgumentParser:
    """The function's docstring is the command's help."""
    description = " ".join((run.__doc__ or "").split())
    summary = description.partition(". ")[0].removesuffix(".")
    parser = commands.add_parser(name, help=summary, description=description)
    parser.set_defaults(run=run)
    if project:
        parser.add_argument("--project", "-p", help="a name or identity (default: this folder's)")
    if data:
        add_json(parser)
    return parser


def add_group(commands: Commands, name: str, summary: str) -> Commands:
    return add_actions(commands.add_parser(name, help=summary, description=f"{summary}."))


def add_actions(parser: argparse.ArgumentParser) -> Commands:
    parser.set_defaults(run=lambda _: parser.print_help())
    return parser.add_subparsers(title="commands", metavar="COMMAND")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def show(options: Options, data: object, words: str) -> None:
    print(json.dumps(data, indent=2, ensure_ascii=False) if options.json else words)


def confirm(question: str) -> bool:
    return sys.stdin.isatty() and input(f"{question} [y/N] ").strip().lower() in ("y", "yes")


def ago(moment: str | float | None) -> str:
    if moment and isinstance(moment, str):
        moment = parse_iso(moment).timestamp()
    return text.ago(float(moment)) if moment else "never"


def own_command() -> str:
    """How to type `mori` in a new terminal and reach this installation and its data."""
    program = os.path.abspath(sys.argv[0])
    on_path = shutil.which("mori")
    in_venv = os.environ.get("VIRTUAL_ENV") and program.startswith(os.environ["VIRTUAL_ENV"])
    if on_path and os.path.realpath(on_path) == os.path.realpath(program) and not in_venv:
        words = ["mori"]
    elif program.endswith("__main__.py"):
        words = [sys.executable, "-m", os.path.basename(os.path.dirname(program))]
    else:
        is_script = program.endswith((".py", ".pyz")) or not os.access(program, os.X_OK)
        words = [sys.executable, program] if is_script else [program]
    moved = home_path() != os.path.expanduser(os.path.join("~", ".mori"))
    prefix = f"MORI_HOME={shell_line([home_path()])} " if moved and os.name != "nt" else ""
    return prefix + shell_line(words)
