"""What needs a connection of its own, whether to Postgres or to a pooler such as PgBouncer."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings

from mori_common.errors import ClientError

if TYPE_CHECKING:
    from psycopg import Connection

_MIGRATION_LOCK = 0x6D6F7269
_HEARTBEAT_SECONDS, _BEAT_SECONDS = 2, 0.2


def prepare() -> None:
    """Turns off JIT. It connects directly: Django's pool would hide a failure behind a timeout."""
    import psycopg

    with _connect() as database:
        # Compiling a search takes longer than running it, and a pooler passes on no options.
        if database.execute("SHOW jit").fetchone() == ("on",):
            statement = psycopg.sql.SQL("ALTER ROLE CURRENT_USER IN DATABASE {} SET jit = off")
            [(name,)] = database.execute("SELECT current_database()").fetchall()
            with suppress(psycopg.Error):  # Another process is doing it, or it is forbidden.
                database.execute(statement.format(psycopg.sql.Identifier(name)))
        if _is_pooled(database):
            _start_heartbeat()


@contextmanager
def migration_lock() -> Iterator[None]:
    """A transaction holds it, since a pooler could hand a session's lock to another process."""
    import psycopg

    database = _connect()
    try:
        while not _try_to_lock(database):
            database.execute("ROLLBACK")  # Or those who wait would fill a pooler's pool.
            time.sleep(0.2)
        yield
    finally:
        with suppress(psycopg.Error):
            database.execute("COMMIT")
        database.close()


def _try_to_lock(database: "Connection[Any]") -> bool:
    database.execute("BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0")
    taken = database.execute("SELECT pg_try_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
    return taken.fetchone() == (True,)


def other_processes() -> list[str]:
    """The other Mori processes connected to this database, by `application_name`."""
    query = (
        "SELECT application_name FROM pg_stat_activity"
        " WHERE datname = current_database() AND starts_with(application_name, 'mori ')"
        " AND application_name <> current_setting('application_name')"
    )
    with _connect() as database:
        if not _is_pooled(database):
            return sorted({name for (name,) in database.execute(query)})
        # A pooler's idle connections say nothing of who is behind it, so watch for heartbeats.
        names, deadline = set[str](), time.monotonic() + _HEARTBEAT_SECONDS * 2
        while time.monotonic() < deadline:
            names |= {name for (name,) in database.execute(f"{query} AND state = 'active'")}
            time.sleep(_BEAT_SECONDS / 10)
        return sorted(names)


def _connect() -> "Connection[Any]":
    import psycopg

    name = settings.DATABASES["default"]["OPTIONS"]["application_name"]
    try:
        return psycopg.connect(
            settings.MORI_DATABASE_URL,
            connect_timeout=5,
            application_name=name,
            autocommit=True,
            prepare_threshold=None,
        )
    except psycopg.Error as error:
        raise ClientError(f"Postgres cannot be reached: {str(error).splitlines()[0]}") from error


def _is_pooled(database: "Connection[Any]") -> bool:
    """A pooler makes up the process id that it gives when one connects."""
    return database.execute("SELECT pg_backend_pid()").fetchone() != (database.info.backend_pid,)


@cache
def _start_heartbeat() -> None:
    threading.Thread(target=_beat, daemon=True, name="heartbeat").start()


def _beat() -> None:
    import psycopg

    while True:
        time.sleep(_HEARTBEAT_SECONDS)
        with suppress(ClientError, psycopg.Error), _connect() as database:
            while database.execute("SELECT pg_sleep(%s)", [_BEAT_SECONDS]):
                time.sleep(_HEARTBEAT_SECONDS)
