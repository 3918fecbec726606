from functools import cached_property
from typing import Any, TypeVar

from django.core.paginator import Paginator
from django.db.models import Model, QuerySet

PAGES_AHEAD = 20
Row = TypeVar("Row", bound=Model)


def one_page(rows: QuerySet[Row], limit: int, offset: int = 0) -> tuple[list[Row], bool]:
    """A page of rows, and whether more follow, so that `count` is not mistaken for a total."""
    found = list(rows[offset : offset + limit + 1])
    return found[:limit], len(found) > limit


class LookAheadPaginator(Paginator[Any]):
    """Counts only as far as some pages past the one asked for, so a list's size costs nothing."""

    def __init__(
        self, rows: QuerySet[Any], per_page: int, page: int | None, *, cut_at: int | None = None
    ) -> None:
        """`cut_at` is for rows that are only the first so many of a longer list."""
        super().__init__(rows, per_page)
        self._rows, self._cut_at = rows, cut_at
        self._horizon = (max(page or 1, 1) - 1 + PAGES_AHEAD) * per_page

    @cached_property
    def count(self) -> int:
        return min(self._counted, self._horizon)

    @property
    def has_more(self) -> bool:
        return self._counted > self._horizon or self._counted == self._cut_at

    @cached_property
    def _counted(self) -> int:
        return self._rows.order_by().values("pk")[: self._horizon + 1].count()
