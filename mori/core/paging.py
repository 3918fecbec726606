from functools import cached_property
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet

PAGES_AHEAD = 20


class LookAheadPaginator(Paginator[Any]):
    """Counts only as far as some pages past the one asked for, so a list's size costs nothing."""

    def __init__(self, rows: QuerySet[Any], per_page: int, page: int | None) -> None:
        super().__init__(rows, per_page)
        self._rows = rows
        self._horizon = (max(page or 1, 1) - 1 + PAGES_AHEAD) * per_page

    @cached_property
    def count(self) -> int:
        return min(self._counted, self._horizon)

    @property
    def has_more(self) -> bool:
        return self._counted > self._horizon

    @cached_property
    def _counted(self) -> int:
        return self._rows.order_by().values("pk")[: self._horizon + 1].count()
