import csv
import io
from collections.abc import Iterator
from itertools import chain

from django.db.models import QuerySet

from memories.models import AuditEntry

_COLUMNS = (
    "id",
    "at",
    "actor",
    "op",
    "project__identity",
    "subject",
    "detail",
    "content_hash",
    "batch",
    "hash",
)


def csv_lines(entries: QuerySet[AuditEntry]) -> Iterator[str]:
    header = [column.removesuffix("__identity") for column in _COLUMNS]
    for row in chain([header], entries.order_by("id").values_list(*_COLUMNS).iterator()):
        line = io.StringIO()
        csv.writer(line).writerow(_as_text("" if value is None else str(value)) for value in row)
        yield line.getvalue()


def _as_text(value: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
