"""Brings the store up to this program's version, or refuses to touch it."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from filelock import FileLock

from governance.models import Proposal
from memories.cleanup import backups
from memories.models import Memory, Project
from memories.search.backends import ensure_index
from mori.store.archive import discard_draft, write_archive
from mori.store.migrating import migrate_at_once
from mori.store.postgres import sessions
from mori_common.errors import ClientError
from mori_common.home import make_private_folder

_MARKER = "store-created"
_UNFINISHED = "restore-unfinished"

logger = logging.getLogger(__name__)


def open_store() -> None:
    connect()
    with _migration_lock():
        _check_no_restore_was_cut_short()
        executor = MigrationExecutor(connection)
        applied, known = executor.loader.applied_migrations, executor.loader.graph
        if not applied:
            _check_not_lost()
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
            migrate_at_once()
        ensure_index(using=connection.alias)
    if connection.vendor == "sqlite":
        (settings.MORI_HOME / _MARKER).touch()


def _check_not_lost() -> None:
    path, marker = Path(connection.settings_dict["NAME"]), settings.MORI_HOME / _MARKER
    if connection.vendor == "sqlite" and marker.exists():
        raise ClientError(
            f"The store {path} is missing. Run `mori restore FILE`; or, to start afresh, delete"
            f" {marker}."
        )


def _check_no_restore_was_cut_short() -> None:
    marker = settings.MORI_HOME / _UNFINISHED
    if not marker.exists():
        return
    discard_draft()
    if not holds_data():
        raise ClientError(
            "A restore was interrupted, and the store is empty. Run `mori restore FILE` again; or,"
            f" to go on without it, delete {marker}."
        )
    logger.warning("A restore was interrupted. The store is whole, but may be the old one.")
    marker.unlink()


@contextmanager
def restoring() -> Iterator[None]:
    """No other process opens the store meanwhile, and the next one is told if this one dies."""
    marker = settings.MORI_HOME / _UNFINISHED
    with _migration_lock():
        require_no_other_process()
        marker.touch()
        try:
            yield
        except Exception:  # Its message says that it failed.
            marker.unlink()
            raise
        marker.unlink()


def require_no_other_process() -> None:
    if connection.vendor == "postgresql" and (others := sessions.other_processes()):
        raise ClientError(f"Stop the server first. This store is open in: {'; '.join(others)}.")


def connect() -> None:
    if connection.vendor == "postgresql":
        sessions.prepare()


def _migration_lock() -> AbstractContextManager[object]:
    if connection.vendor == "sqlite":
        return FileLock(settings.MORI_HOME / "migrate.lock", mode=0o600)
    return sessions.migration_lock()


def backup_path(label: str) -> Path:
    make_private_folder(str(backups.folder()))
    return backups.folder() / f"{label}-{timezone.now():%Y%m%d-%H%M%S-%f}.jsonl.gz"


def holds_data() -> bool:
    """Whether the store has any project, memory or proposal."""
    if "memories_project" not in connection.introspection.table_names():
        return False
    return Project.objects.exists() or Memory.objects.exists() or Proposal.objects.exists()


def set_aside_if_damaged() -> str:
    """Moves a corrupt SQLite file away, so that a restore can run. Returns a message, or ""."""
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
