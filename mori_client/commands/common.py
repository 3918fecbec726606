"""What commands share: declaring themselves, finding the project, printing."""

from __future__ import annotations

import argparse
import json
import os
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from mori_client.common import text
from mori_client.common.errors import ClientError
from mori_client.common.home import home_path
from mori_client.common.identity import normalise_project
from mori_client.common.older_python import parse_iso
from mori_client.hooks.drainer import flush
from mori_client.hooks.whereabouts import workspace_of_the_shell
from mori_client.install.bundle import shell_line
from mori_client.transport import Server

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


def project_of(options: Options) -> str:
    if options.project:
        note_if_unknown(options.project)
    return options.project or workspace_of_the_shell().project


def place_of(options: Options) -> dict[str, str]:
    """This folder and its branch, unless another project is being asked about."""
    here = workspace_of_the_shell()
    named = normalise_project(options.project or here.project)
    if named not in (here.project, here.project.rpartition("/")[2]):
        return {}
    return {"path": here.subfolder, "branch": here.checkout.branch if here.checkout else ""}


def note_if_unknown(reference: str) -> None:
    """A misspelt name would otherwise look like an empty project, or quietly make one."""
    with suppress(ClientError):  # The caller's own request reports any trouble.
        projects = Server.configured(timeout=5).get("/api/projects")["projects"]
        spellings = {s for p in projects for s in (p["name"], p["identity"], *p["aliases"])}
        if normalise_project(reference) not in spellings:
            known = ", ".join(project["name"] for project in projects[:20]) or "none"
            print(f"Note: there is no project {reference} yet. Known: {known}.", file=sys.stderr)


def up_to_date_server(timeout: float = 30) -> Server:
    """The server, once it has what is waiting in the spool."""
    with suppress(ClientError):  # The caller's own request reports any trouble.
        flush(Server.configured(timeout=5))
    return Server.configured(timeout)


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
