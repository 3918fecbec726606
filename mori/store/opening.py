"""Brings the store up to this program's version, or refuses to touch it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from governance.models import Proposal
from memories.models import Memory, Project
from mori.store.archive import write_archive
from mori_client.common.errors import ClientError
from mori_client.common.home import make_private_folder

_ADVISORY_LOCK = 0x6D6F7269
_MARKER = "store-created"


def open_store() -> None:
    _check_not_lost()
    connect()
    with _only_one_migrator():
        executor = MigrationExecutor(connection)
        applied, known = executor.loader.applied_migrations, executor.loader.graph
        if newer := sorted(
            f"{app}.{name}" for app, name in applied if (app, name) not in known.nodes
        ):
            raise ClientError(
                f"This store was upgraded by a newer Mori ({newer[0]}). Upgrade this program;"
                " nothing was changed."
            )
        if executor.migration_plan(known.leaf_nodes()):
            if applied:
                write_archive(backup_path("before-upgrade"), with_index=True)
            call_command("migrate", verbosity=0, skip_checks=True)
    if connection.vendor == "sqlite":
        (settings.MORI_HOME / _MARKER).touch()


def _check_not_lost() -> None:
    path, marker = Path(connection.settings_dict["NAME"]), settings.MORI_HOME / _MARKER
    if (
        connection.vendor == "sqlite"
        and marker.exists()
        and not (path.exists() and path.stat().st_size)
    ):
        raise ClientError(
            f"The store {path} is missing. Run `mori restore FILE`; or, to start afresh, delete"
            f" {marker}."
        )


def connect() -> None:
    """Directly, since the pool would hide the cause behind a timeout."""
    if connection.vendor == "postgresql":
        import psycopg

        try:
            psycopg.connect(settings.MORI_DATABASE_URL, connect_timeout=5).close()
        except psycopg.Error as error:
            raise ClientError(
                f"Postgres cannot be reached: {str(error).splitlines()[0]}"
            ) from error


@contextmanager
def _only_one_migrator() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.MORI_HOME / "migrate.lock", mode=0o600):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])


def backup_path(label: str) -> Path:
    folder: Path = settings.MORI_HOME / "backups"
    make_private_folder(str(folder))
    return folder / f"{label}-{timezone.now():%Y%m%d-%H%M%S-%f}.jsonl.gz"


def holds_data() -> bool:
    """More than a first start leaves behind."""
    if "memories_project" not in connection.introspection.table_names():
        return False
    return Project.objects.exists() or Memory.objects.exists() or Proposal.objects.exists()


def set_aside_if_damaged() -> str:
    """So that a restore can go ahead. Says what it did, if anything."""
    if connection.vendor != "sqlite":
        return ""
    try:
        if connection.cursor().execute("PRAGMA quick_check(1)").fetchone()[0] == "ok":
            return ""
    except DatabaseError as error:
        if isinstance(error, OperationalError):  # Busy or unreadable is not damaged.
            raise
    connection.close()
    store, kept = connection.settings_dict["NAME"], backup_path("damaged").with_suffix(".sqlite3")
    for suffix in ("", "-wal", "-shm"):
        if Path(f"{store}{suffix}").exists():
            Path(f"{store}{suffix}").rename(f"{kept}{suffix}")
    return f"The damaged store is in {kept}"
