"""Plain SQL for the few tables that capture writes, where the ORM costs more than the database.

Values are always parameters. Table and column names come from code.
"""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any, TypeVar

from django.db import connection, connections, models

_ROWS_AN_INSERT = 100
Row = TypeVar("Row", bound=models.Model)


def insert_rows(
    table: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], ending: str = ""
) -> list[Any]:
    """Bulk INSERT of database-ready values. Returns the rows of any RETURNING in `ending`."""
    insert, marks = f"INSERT INTO {table} ({', '.join(columns)})", ", ".join(["%s"] * len(columns))
    returned: list[Any] = []
    with connection.cursor() as cursor:
        for start in range(0, len(rows), _ROWS_AN_INSERT):
            some = rows[start : start + _ROWS_AN_INSERT]
            values = ", ".join([f"({marks})"] * len(some))
            cursor.execute(f"{insert} VALUES {values} {ending}", [*chain(*some)])
            returned += cursor.fetchall() if "RETURNING" in ending else []
    return returned


def find_row(model: type[Row], *, lock: bool = False, **columns: Any) -> Row | None:
    """With `lock`, as `select_for_update(no_key=True)`."""
    database = connections["default"]
    names, readers = _reading(model, database.vendor)
    where = " AND ".join(f"{column} = %s" for column in columns)
    where += " FOR NO KEY UPDATE" * (lock and database.features.has_select_for_no_key_update)
    with database.cursor() as cursor:
        cursor.execute(
            f"SELECT {names} FROM {model._meta.db_table} WHERE {where}", [*columns.values()]
        )
        if (row := cursor.fetchone()) is None:
            return None
    values = list(row)
    for place, column, convert in readers:
        values[place] = convert(values[place], column, database)
    return model.from_db(database.alias, names.split(", "), values)


@cache
def _reading(model: type[models.Model], vendor: str) -> tuple[str, list[tuple[int, Any, Any]]]:
    columns = [field.get_col(model._meta.db_table) for field in model._meta.concrete_fields]
    readers = [
        (place, column, convert)
        for place, column in enumerate(columns)
        for convert in (
            *connection.ops.get_db_converters(column),
            *column.get_db_converters(connection),
        )
    ]
    return ", ".join(str(field.column) for field in model._meta.concrete_fields), readers


def save_row(row: models.Model, on_conflict: str = "") -> None:
    """As `save`, with no signals. A new row that `on_conflict` passes over is left with no id."""
    database, table = connections["default"], row._meta.db_table
    values = {
        str(field.column): field.get_db_prep_save(getattr(row, field.attname), database)
        for field in row._meta.concrete_fields
        if not field.primary_key
    }
    if row.pk is None:
        ids = insert_rows(table, [*values], [[*values.values()]], f"{on_conflict} RETURNING id")
        row.pk, row._state.adding = (ids[0][0], False) if ids else (None, True)
        return
    with database.cursor() as cursor:
        changes = ", ".join(f"{column} = %s" for column in values)
        cursor.execute(f"UPDATE {table} SET {changes} WHERE id = %s", [*values.values(), row.pk])
