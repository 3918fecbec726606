"""The command line. Each module has a `register` function that adds its commands."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from mori_client.commands import completion
from mori_common import VERSION
from mori_common.errors import ClientError, explain

_MODULES = (
    *("connection", "installation", "doctor", "project", "memory", "recall", "sync"),
    *("handoff", "ingest", "history", "consult"),
    *("messages", "listen", "requirements", "skills", "gate", "guards", "policy", "run"),
    *("review", "one_memory", "completion"),
)


def build_parser(extra_commands: Sequence[str] = ()) -> argparse.ArgumentParser:
    description = "Governed, shared memory for AI coding agents."
    parser = argparse.ArgumentParser(prog="mori", description=description)
    parser.add_argument("--version", action="version", version=f"mori {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in (*extra_commands, *(f"{__name__}.{name}" for name in _MODULES)):
        import_module(module).register(commands)
    parser.set_defaults(commands=list(commands.choices))
    return parser


def run_command(arguments: list[str], extra_commands: Sequence[str] = ()) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For a terminal that lacks UTF-8.
    parser = build_parser()
    if extra_commands and not set(arguments[:1]) & set(parser.get_default("commands")):
        parser = build_parser(extra_commands)  # Slower, since those import Django.
    if not extra_commands:
        parser.usage = "mori COMMAND ... (up, key, pack and so on need the full install)"
    options = argparse.Namespace()
    try:
        try:
            completion.answer_the_shell(lambda: build_parser(extra_commands))
            parser.parse_args(arguments, options)
            return int(getattr(options, "run", lambda _: parser.print_help())(options) or 0)
        finally:
            sys.stdout.flush()  # Here, where a closed pipe is caught, and not at exit.
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (ClientError, OSError) as error:
        print(f"mori: {explain(error)}", file=sys.stderr)
        return int(getattr(options, "failure_status", 1))
    except (KeyboardInterrupt, EOFError):
        return 130
