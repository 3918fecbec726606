"""Tab completion, through argcomplete."""

import argparse
import os
import sys
from collections.abc import Callable

from mori_common.command_line import Commands, Options, add_command
from mori_common.errors import ClientError


def register(commands: Commands) -> None:
    parser = add_command(commands, "completion", completion)
    parser.add_argument("shell", choices=("bash", "zsh", "fish", "powershell"), help="your shell")


def completion(options: Options) -> None:
    """Print a script for tab completion. In ~/.bashrc: eval "$(mori completion bash)"."""
    if sys.version_info < (3, 10):
        raise ClientError("Tab completion needs Python 3.10 or later.")
    from argcomplete.shell_integration import shellcode

    print(shellcode(["mori"], shell=options.shell))


def answer_the_shell(parser: Callable[[], argparse.ArgumentParser]) -> None:
    """If the completion script started this process, prints the completions and exits."""
    if "_ARGCOMPLETE" in os.environ:
        from argcomplete import autocomplete

        autocomplete(parser())
