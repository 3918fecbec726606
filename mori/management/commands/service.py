"""`mori service`: starts the embedded server with the user's login."""

import plistlib
import sys
from argparse import ArgumentParser
from pathlib import Path

from mori_common.command_line import Options, add_actions, add_command, shell_line
from mori_common.errors import ClientError
from mori_common.home import home_path, make_private_folder, write_atomically
from mori_core.commands import MoriCommand

_PATHS = {
    "systemd": "~/.config/systemd/user/mori.service",
    "launchd": "~/Library/LaunchAgents/mori.server.plist",
}
_UNIT = """[Unit]
Description=Mori, shared memory for coding agents

[Service]
Environment={home}
ExecStart={command}
Restart=on-failure
RestartSec=5
NoNewPrivileges=true

[Install]
WantedBy=default.target
"""


def _path(options: Options) -> Path:
    if options.manager is None:
        raise ClientError("This system has neither systemd nor launchd.")
    return Path(_PATHS[options.manager]).expanduser()


def _unit_word(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def install(options: Options) -> None:
    """Write a user service that runs `mori up`, and print the command that starts it. It takes its
    settings from MORI_HOME/settings.json."""
    path, command = _path(options), [sys.executable, "-m", "mori", "up"]
    if options.manager == "systemd":
        words = " ".join(_unit_word(word).replace("$", "$$") for word in command)
        content = _UNIT.format(home=_unit_word(f"MORI_HOME={home_path()}"), command=words).encode()
        start, log = "systemctl --user enable --now mori", "journalctl --user -u mori"
    else:
        make_private_folder(home_path())
        log = home_path("server.log")
        job = {"Label": "mori.server", "ProgramArguments": command, "RunAtLoad": True}
        job |= {"EnvironmentVariables": {"MORI_HOME": home_path()}, "Umask": 0o077}
        job |= {"KeepAlive": {"SuccessfulExit": False}}
        content = plistlib.dumps({**job, "StandardOutPath": log, "StandardErrorPath": log})
        start = f"launchctl bootstrap gui/$(id -u) {shell_line([str(path)])}"
    write_atomically(str(path), content, mode=0o644)
    print(f"Wrote {path}\nStart it:  {start}\nIts log, with the admin's link:  {log}")


def uninstall(options: Options) -> None:
    """Remove that service's file. Mori's data stays."""
    _path(options).unlink(missing_ok=True)
    stop = {
        "systemd": "systemctl --user disable --now mori",
        "launchd": "launchctl bootout gui/$(id -u)/mori.server",
    }
    print(f"Removed. If it is running:  {stop[options.manager]}")


class Command(MoriCommand):
    help = "Run the server under systemd or launchd."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = add_actions(parser)
        default = {"darwin": "launchd", "linux": "systemd"}.get(sys.platform)
        for name, run in (("install", install), ("uninstall", uninstall)):
            action = add_command(actions, name, run)
            action.add_argument(
                "--manager", choices=_PATHS, default=default, help="default: this OS's"
            )
