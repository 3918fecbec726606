"""The whole store as JSON lines: the one format of backups, exports and moves.

The first line names the migrations that the rows fit. Each table is a line that names its columns,
then a list for each row. The last line counts the rows, so that a file cut short is noticed.
"""

import base64
import gzip
import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import date
from itertools import groupby, islice
from pathlib import Path
from typing import IO, Any

from django.core.management.color import no_style
from django.db import DatabaseError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from memories.search.sources import reindex_everything
from mori.store.migrating import Migrations, migrate_at_once
from mori_common import VERSION
from mori_common.errors import ClientError

FORMAT = 1
_INDEX_TABLES = ("memories_indexeditem", "memories_passage", "memories_embedding")
_DRAFT = ".restoring"
_BATCH = 1_000


def _tables(migrations: Migrations) -> dict[str, Any]:
    """The models as they were at those migrations, with none of their behaviour."""
    state = MigrationExecutor(connection).loader.project_state(migrations)
    return {m._meta.db_table: m for m in state.apps.get_models(include_auto_created=True)}


@contextmanager
def _snapshot() -> Iterator[None]:
    """A read-only transaction with a consistent snapshot, which blocks no writer."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
        return
    connection.cursor().execute("BEGIN DEFERRED")
    try:
        yield
    finally:
        connection.cursor().execute("ROLLBACK")


def _encode(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    raise TypeError(f"A {type(value).__name__} cannot be archived.")


def write_archive(path: Path, *, with_index: bool) -> int:
    """Returns the number of rows. A name that ends in `.gz` is compressed."""
    draft, rows = path.with_name(f"{path.name}.{os.getpid()}.part"), 0
    migrations = sorted(MigrationExecutor(connection).loader.applied_migrations)
    header = {"mori_archive": FORMAT, "version": VERSION, "migrations": migrations}
    encoder = json.JSONEncoder(default=_encode, sort_keys=True)
    try:
        with draft.open("wb") as raw, _snapshot():
            file = gzip.GzipFile("", "wb", 3, raw) if path.suffix == ".gz" else raw
            file.write(json.dumps({**header, "with_index": with_index}).encode() + b"\n")
            for table, model in sorted(_tables(migrations).items()):
                if table == "django_session" or (table in _INDEX_TABLES and not with_index):
                    continue
                columns = [field.attname for field in model._meta.concrete_fields]
                file.write(json.dumps({"table": table, "columns": columns}).encode() + b"\n")
                for row in (
                    models.QuerySet(model).order_by("pk").values_list(*columns).iterator(200)
                ):
                    file.write(encoder.encode(row).encode() + b"\n")
                    rows += 1
            file.write(json.dumps({"rows": rows}).encode() + b"\n")
            if file is not raw:
                file.close()
            raw.flush()
            os.fsync(raw.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return rows


def _open(path: Path) -> IO[str]:
    with path.open("rb") as file:
        start = file.read(4)
    if start.startswith(b"\x1f\x8b"):
        return gzip.open(path, "rt", encoding="utf-8")
    return path.open(encoding=json.detect_encoding(start))  # Strictly: damage must show.


def is_archive(path: Path) -> bool:
    try:
        with _open(path) as file:
            return file.read(16).startswith('{"mori_archive"')
    except (OSError, ValueError, EOFError, zlib.error):
        return False


def is_export(path: Path) -> bool:
    """Whether it was made to move a store, and not as a backup."""
    return not next(_lines(path))["with_index"]


def _lines(path: Path) -> Iterator[Any]:
    try:
        with _open(path) as file:
            yield from map(json.loads, filter(str.strip, file))
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ClientError(f"{path} is damaged ({error}). Nothing was changed.") from error


def check_archive(path: Path) -> int:
    """Reads it all, and returns the number of rows."""
    if not is_archive(path):
        raise ClientError(f"{path} is not a Mori backup or export.")
    lines = _lines(path)
    header, known = next(lines), MigrationExecutor(connection).loader.graph.nodes
    if header["mori_archive"] > FORMAT or any(tuple(m) not in known for m in header["migrations"]):
        raise ClientError(f"{path} comes from a newer Mori, {header['version']}. Upgrade first.")
    rows, last = 0, header
    for last in lines:
        rows += isinstance(last, list)
    if last != {"rows": rows}:
        raise ClientError(f"{path} is incomplete. Nothing was changed.")
    return rows


def load_archive(path: Path, *, finish: Callable[[], object]) -> None:
    """Replaces the store with a checked archive, migrated to this program's version.

    Until `finish` has run on the new store and all is committed, the old one stays as it is.
    """
    with _replacing_in_postgres() if connection.vendor == "postgresql" else _replacing_in_sqlite():
        _load(path)
        finish()


def _load(path: Path) -> None:
    header = next(_lines(path))
    migrations = [(app, name) for app, name in header["migrations"]]
    executor = MigrationExecutor(connection)
    latest = [node for node in migrations if not _has_successor(executor, node, migrations)]
    migrate_at_once(latest)
    tables = _tables(migrations)
    with transaction.atomic(), connection.cursor() as cursor:
        for model in tables.values():
            for field in model._meta.concrete_fields:
                field.auto_now = field.auto_now_add = False
        rows = _instances(path, tables)
        while batch := list(islice(rows, _BATCH)):
            for model, group in groupby(batch, type):
                table: models.QuerySet[Any] = models.QuerySet(model)
                table.bulk_create(group)
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
        connection.check_constraints()
    migrate_at_once()
    if not header["with_index"]:
        reindex_everything()


def _has_successor(executor: MigrationExecutor, node: tuple[str, str], among: Migrations) -> bool:
    return any(child.key in among for child in executor.loader.graph.node_map[node].children)


def _instances(path: Path, tables: dict[str, Any]) -> Iterator[Any]:
    model: Any = None
    fields: list[Any] = []
    for line in _lines(path):
        if isinstance(line, list):
            values = zip(fields, line, strict=True)
            yield model(**{f.attname: v if v is None else f.to_python(v) for f, v in values})
        elif "table" in line:
            model = tables[line["table"]]
            fields = [model._meta.get_field(column) for column in line["columns"]]


@contextmanager
def _replacing_in_postgres() -> Iterator[None]:
    applied = list(MigrationExecutor(connection).loader.applied_migrations)
    with transaction.atomic(), connection.cursor() as cursor:
        for table in (*_tables(applied), "django_migrations"):
            cursor.execute(f"DROP TABLE IF EXISTS {connection.ops.quote_name(table)} CASCADE")
        yield


@contextmanager
def _replacing_in_sqlite() -> Iterator[None]:
    """Builds a draft, then copies it, so that no page of the old store is left in the file."""
    store = connection.settings_dict["NAME"]
    discard_draft()
    connection.close()
    connection.settings_dict["NAME"] = f"{store}{_DRAFT}"
    try:
        yield
        with closing(sqlite3.connect(store, timeout=30)) as old:
            connection.connection.backup(old)
    except sqlite3.Error as error:
        raise DatabaseError(error) from error
    finally:
        connection.close()
        connection.settings_dict["NAME"] = store
        discard_draft()


def discard_draft() -> None:
    if connection.vendor == "sqlite":
        for suffix in ("", "-wal", "-shm"):
            Path(f"{connection.settings_dict['NAME']}{_DRAFT}{suffix}").unlink(missing_ok=True)
