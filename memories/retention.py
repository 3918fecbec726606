"""What expires. Each layer registers its rules; approved memory has none."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from memories import audit
from memories.models import Memory, Tier
from memories.writes import write_memory
from mori.core.actors import Actor
from mori_client.common.text import count

BATCH = 500  # Small transactions, so that capture never waits long.


def _delete(rows: QuerySet[Any]) -> None:
    rows.delete()


@dataclass(frozen=True)
class Rule:
    what: str
    period: Callable[[], str]
    expired: Callable[[], QuerySet[Any]]
    remove: Callable[[QuerySet[Any]], None] = _delete

    def due(self) -> int:
        return self.expired().count()


def days_ago(days: int) -> datetime:
    return timezone.now() - timedelta(days=min(days, 36_500))


def fixed_rule(what: str, days: int, model: Any, time_field: str = "at") -> Rule:
    return Rule(
        what,
        lambda: count(days, "day"),
        lambda: model.objects.filter(**{f"{time_field}__lt": days_ago(days)}),
    )


def _erase(memories: QuerySet[Memory]) -> None:
    for memory in memories:
        write_memory(
            actor=Actor.console("sweep"),
            memory=memory,
            fields={},
            op="memory.erase",
            note="expired",
        )


def _expired_ephemera() -> QuerySet[Memory]:
    old = Memory.objects.filter(
        tier=Tier.EPHEMERAL, updated_at__lt=days_ago(settings.MORI_EPHEMERAL_DAYS)
    )
    once_canon = Memory.history.filter(tier=Tier.CANONICAL).values("id")
    return old.filter(protected=False, supersedes=None).exclude(pk__in=once_canon)


RULES = [
    Rule(
        "Session summaries",
        lambda: f"{settings.MORI_EPHEMERAL_DAYS} days, unless saved",
        _expired_ephemera,
        _erase,
    )
]


def sweep() -> None:
    removed: dict[str, int] = {}
    for rule in RULES:
        while ids := list((expired := rule.expired()).values_list("pk", flat=True)[:BATCH]):
            with audit.governed_write():
                rule.remove(expired.filter(pk__in=ids))
            removed[rule.what] = removed.get(rule.what, 0) + len(ids)
    if removed:
        detail = ", ".join(f"{what.lower()}: {number}" for what, number in removed.items())
        audit.record(Actor.console("sweep"), "store.sweep", "expired data", detail=detail)
