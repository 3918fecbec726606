"""The client's entry point."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def main(extra_commands: Sequence[str] = ()) -> int:
    """Run one command. `extra_commands` names modules that add commands to the parser."""
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and arguments[1:2] not in (["-h"], ["--help"]):
        from mori_client.hooks.entry import run_hook

        return run_hook(arguments[1:])

    if arguments == ["drain"]:  # Started by a hook, with only the standard library.
        from mori_client.hooks.spool.drainer import drain

        drain()
        return 0
    if arguments == ["dream-in-background"]:
        from mori_client.hooks.dreams.own_agent import run_in_background

        run_in_background()
        return 0
    from mori_client.commands import run_command

    return run_command(arguments, extra_commands)
