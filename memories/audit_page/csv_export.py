import csv
import io
from collections.abc import Iterator, Sequence
from itertools import chain

from django.db.models import QuerySet

from memories.audit_page.sentences import sentence
from memories.models import AuditEntry
from mori_core.actors import Actor

_COLUMNS = (
    "id",
    "at",
    "actor",
    "op",
    "project",
    "subject",
    "detail",
    "content_hash",
    "batch",
    "hash",
    "person",
)


def csv_lines(entries: QuerySet[AuditEntry], reader: Actor) -> Iterator[str]:
    """`reader` limits which versions of memories the sentences quote."""
    header = [*_COLUMNS, "sentence"]
    rows: Iterator[Sequence[object]] = (
        [*(_value(entry, name) for name in _COLUMNS), sentence(reader, entry)]
        for entry in entries.select_related("project").order_by("id").iterator()
    )
    for row in chain([header], rows):
        line = io.StringIO()
        csv.writer(line).writerow(_as_text("" if value is None else str(value)) for value in row)
        yield line.getvalue()


def _value(entry: AuditEntry, column: str) -> object:
    if column == "project":
        return entry.project and entry.project.identity
    return getattr(entry, column)


def _as_text(value: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
