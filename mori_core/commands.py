"""The base of the server's commands, which `mori NAME` and `manage.py NAME` both run.

`mori` loads them before Django is set up, so they import models inside their functions.
"""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import wraps
from typing import Any

import django
from django.apps import apps
from django.conf import settings
from django.core import checks
from django.core.management.base import BaseCommand, CommandError
from django.db import DatabaseError
from django.utils.module_loading import import_string

from mori_common.command_line import Options
from mori_common.errors import ClientError, explain
from mori_core.errors import Refusal

SETTINGS_CHECKS = "mori"  # The tag of the system checks that stop a command.
Command = Callable[[Options], int | None]


class MoriCommand(BaseCommand):
    """Set `run`, whose docstring is the help; or set `help`, and add actions."""

    run: Command | None = None
    chooses_settings = False  # Its options change settings, so Django must not have started.
    requires_system_checks = ()

    def __init_subclass__(cls) -> None:
        cls.help = cls.help or " ".join((cls.run.__doc__ or "").split())

    def run_from_argv(self, argv: list[str]) -> None:
        if self.chooses_settings:
            os.execv(sys.executable, [sys.executable, "-m", "mori", *argv[1:]])
        super().run_from_argv(argv)

    def handle(self, *args: Any, **options: Any) -> None:
        if self.chooses_settings:
            raise CommandError("This needs a process of its own. Run it through `mori`.")
        run = options.get("run") or self.run
        try:
            with redirect_stdout(options.get("stdout") or sys.stdout):
                status = run(Options(**options)) if run else 0
        except (ClientError, OSError) as error:
            raise CommandError(explain(error)) from error
        if status:
            raise CommandError(f"It ended with status {status}.", returncode=status)


def start_django(*, open_the_store: bool = True) -> None:
    os.umask(0o077)
    if not apps.ready:
        os.environ["DJANGO_SETTINGS_MODULE"] = "mori.settings"
        gc.disable()  # Imports leave no garbage, and looking for it slows every start.
        django.setup()
        gc.freeze()
        gc.enable()
    problems = checks.run_checks(tags=[SETTINGS_CHECKS])
    if errors := [problem for problem in problems if problem.is_serious()]:
        raise ClientError(" ".join(f"{error.msg} {error.hint}" for error in errors))
    if open_the_store:
        import_string(settings.STORE_OPENER)()


def explained(command: Command) -> Command:
    """Decorator: turns a `Refusal` or a database error into a message, with no traceback."""

    @wraps(command)
    def run(options: Options) -> int | None:
        try:
            return command(options)
        except Refusal as refusal:
            raise ClientError(str(refusal)) from refusal
        except DatabaseError as error:
            raise ClientError(f"The database failed: {error}") from error

    return run


def on_the_store(command: Command) -> Command:
    """Decorator: sets up Django and opens the database first. A server may be running or not."""

    @wraps(command)
    def run(options: Options) -> int | None:
        start_django()
        return command(options)

    return explained(run)
