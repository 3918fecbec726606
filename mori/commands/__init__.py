"""The server's commands. Django is imported only once one of them runs."""

import os
from collections.abc import Callable
from functools import wraps

from mori_client.commands.common import Options
from mori_client.common.errors import ClientError

Command = Callable[[Options], int | None]


def start_django(*, open_the_store: bool = True) -> None:
    import django
    from django.core import checks

    os.umask(0o077)
    os.environ["DJANGO_SETTINGS_MODULE"] = "mori.settings"
    django.setup()

    from mori.checks import check_settings
    from mori.store.opening import open_store

    if errors := [problem for problem in check_settings() if isinstance(problem, checks.Error)]:
        raise ClientError(" ".join(f"{error.msg} {error.hint}" for error in errors))
    if open_the_store:
        open_store()


def explained(command: Command) -> Command:
    """Shows the server's expected failures as messages."""

    @wraps(command)
    def run(options: Options) -> int | None:
        from django.db import DatabaseError

        from memories.errors import Refusal

        try:
            return command(options)
        except Refusal as refusal:
            raise ClientError(str(refusal)) from refusal
        except DatabaseError as error:
            raise ClientError(f"The database failed: {error}") from error

    return run


def on_the_store(command: Command) -> Command:
    """For a command that works on the store itself, beside a running server or without one."""

    @wraps(command)
    def run(options: Options) -> int | None:
        start_django()
        return command(options)

    return explained(run)
