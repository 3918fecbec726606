"""Offers the apps' management commands as `mori NAME`, without starting Django."""

from importlib import import_module

from django.core.management import find_commands, load_command_class

from mori_common.command_line import Commands

_APPS = ("mori", "governance", "memories", "ingest", "teamwork")
_FIRST = ("up", "web", "demo", "worker", "beat", "setup", "key", "invite")  # In the help.


def register(commands: Commands) -> None:
    found = {
        name: app
        for app in _APPS
        for name in find_commands(f"{import_module(app).__path__[0]}/management")
    }
    for name in dict.fromkeys([*_FIRST, *found]):
        if (spelled := name.replace("_", "-")) in commands.choices:
            continue
        command = load_command_class(found[name], name)
        summary = command.help.partition(". ")[0].removesuffix(".")
        parser = commands.add_parser(spelled, help=summary, description=command.help)
        parser.set_defaults(run=getattr(command, "run", None))
        command.add_arguments(parser)  # type: ignore[arg-type]
