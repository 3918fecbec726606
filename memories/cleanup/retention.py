"""What expires. Each app declares its rules; approved memory has none."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from memories import audit
from memories.canon.writes import write_memory
from memories.cleanup import backups
from memories.models import Memory, Project, Tier
from mori_common.text import count
from mori_core.actors import Actor
from mori_core.declarations import declared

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


def project_rule(what: str, model: Any, time_field: str, *, spared: Q | None = None) -> Rule:
    """For rows that last as long as their project keeps its events, unless they are `spared`."""
    return Rule(
        what,
        period,
        lambda: model.objects.filter(past_retention(time_field)).exclude(spared or Q()),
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


SESSION_SUMMARIES = Rule(
    "Session summaries",
    lambda: f"{settings.MORI_EPHEMERAL_DAYS} days, unless saved",
    _expired_ephemera,
    _erase,
)


def sweep() -> None:
    removed: Counter[str] = Counter()
    for rule in declared().retention_rules:
        while ids := list((expired := rule.expired()).values_list("pk", flat=True)[:BATCH]):
            with audit.governed_write():
                rule.remove(expired.filter(pk__in=ids))
            removed[rule.what] += len(ids)
    removed += Counter({"Automatic backups": backups.remove_old()})
    if removed:
        detail = ", ".join(f"{what.lower()}: {number}" for what, number in removed.items())
        audit.record(Actor.console("sweep"), "store.sweep", "expired data", detail=detail)


def period() -> str:
    own = Project.objects.exclude(retention_days=None).values_list("name", "retention_days")
    exceptions = "".join(f"; {name}: {days}" for name, days in own)
    return f"{settings.MORI_EVENT_DAYS} days from receipt{exceptions}"


def past_retention(time_field: str, project_field: str = "project") -> Q:
    """Rows older than their project's period, which is the server's unless the project has its
    own."""
    expired = Q(pk__in=[])
    for days in {None, *Project.objects.values_list("retention_days", flat=True)}:
        cutoff = days_ago(days or settings.MORI_EVENT_DAYS)
        expired |= Q(**{f"{project_field}__retention_days": days, f"{time_field}__lt": cutoff})
    return expired
