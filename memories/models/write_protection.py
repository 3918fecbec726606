"""Makes the ORM refuse to change a guarded table except through that table's write function."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from django.db import models

Row = TypeVar("Row", bound=models.Model)
_unlocked: ContextVar[type[models.Model] | None] = ContextVar("unlocked", default=None)


class BypassError(RuntimeError):
    pass


@contextmanager
def unlocked(model: type[models.Model]) -> Iterator[None]:
    token = _unlocked.set(model)
    try:
        yield
    finally:
        _unlocked.reset(token)


def _check(model: type[models.Model]) -> None:
    if _unlocked.get() is not model:
        raise BypassError(f"{model.__name__} rows change only through their write function.")


class GuardedQuerySet(models.QuerySet[Row]):
    def update(self, **values: Any) -> int:
        _check(self.model)
        return super().update(**values)

    def delete(self) -> tuple[int, dict[str, int]]:
        _check(self.model)
        return super().delete()

    def bulk_create(self, *args: Any, **kwargs: Any) -> list[Row]:
        _check(self.model)
        return super().bulk_create(*args, **kwargs)


class GuardedModel(models.Model):
    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        _check(type(self))
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        _check(type(self))
        return super().delete(*args, **kwargs)
